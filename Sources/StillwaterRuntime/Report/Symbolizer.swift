import Foundation
import Synchronization

/// A function and line of the user's code.
struct Symbol: Hashable, Sendable {
  /// Such as `started in`, where the place is not simply where something goes on.
  var relation: String = ""
  var function: String = ""
  /// `File.swift:12`, or empty without debug information.
  var line: String = ""
  /// The whole path of that file.
  var path: String = ""

  var label: String { relation.isEmpty ? function : "\(relation) \(function)" }

  var source: SourceLine? {
    guard !path.isEmpty, let number = line.split(separator: ":").last.flatMap({ Int($0) })
    else { return nil }
    return SourceLine(fileID: path, filePath: path, line: number)
  }
}

/// Finds the user's code among a place's addresses, with the toolchain's `llvm-symbolizer`.
///
/// Without that tool or without symbols, places stay blank and a report has only names.
@available(Stillwater 1, *)
struct Symbolizer {
  /// The user's frame at each address, or `nil` if the code there is a library's or ours.
  private static let cache: Mutex<[UInt: Symbol?]> = Mutex([:])

  private static let checks: Mutex<[UInt: String]> = Mutex([:])

  private let symbols: [UInt: Symbol?]
  private let lockHelpers: Set<UInt>

  init(places: [Place]) {
    let addresses = Set(places.lazy.flatMap(\.addresses))
    // The lock is held throughout, so that parallel tests do not all look up the same addresses.
    symbols = Self.cache.withLock { cache in
      let missing: [UInt] = addresses.filter { cache[$0] == nil }
      if !missing.isEmpty { cache.merge(Self.lookUp(missing)) { $1 } }
      return cache.filter { addresses.contains($0.key) }
    }
    lockHelpers = addresses.filter(LockHelpers.contain)
  }

  func symbol(for place: Place) -> Symbol? {
    switch place {
    case .unknown: return nil
    case .line(let line): return Symbol(line: line.description, path: line.filePath)
    case .text(let text): return Symbol(function: text)
    case .frames, .start, .queued, .interrupted: break
    }
    let nearest = place.addresses.lazy.compactMap { symbols[$0] ?? nil }.first
    guard var symbol = calls(at: place).first ?? nearest else { return nil }
    if case .start = place { symbol.relation = "started in" }
    if case .queued = place { symbol.relation = "queued in" }
    if case .interrupted = place { symbol.relation = "interrupted in" }
    return symbol
  }

  /// The nearest caller that tells `place` from others on the same line, as in a helper for locking.
  func caller(telling place: Place, from others: [Place]) -> Symbol? {
    let own = calls(at: place)
    let depths = others.map(calls).filter { $0.first == own.first }.compactMap { other in
      zip(own, other).enumerated().first { $1.0 != $1.1 }?.offset
    }
    return depths.min().map { own[$0] }
  }

  /// The code that has used a property, if `place` is in one of its accessors or observers.
  func userOfAccessor(at place: Place) -> Symbol? {
    let isAccessor = { (symbol: Symbol) in
      symbol.function.contains(/\.(getter|setter|modify|read|willset|didset)$/)
    }
    let own = calls(at: place)
    return own.first.map(isAccessor) == true ? own.first { !isAccessor($0) } : nil
  }

  /// What the compiler checks with the trap at `address`, such as `arithmetic overflow`.
  static func failedCheck(at address: UInt) -> String? {
    let prefix = "Swift runtime failure: "
    return checks.withLock { known in
      let name: String? =
        known[address] ?? ask(about: [address]).split(separator: "\n").first.map(String.init)
      known[address] = name
      return name.flatMap { $0.hasPrefix(prefix) ? String($0.dropFirst(prefix.count)) : nil }
    }
  }

  /// Innermost first, from the code that asked a helper for a lock.
  func calls(at place: Place) -> [Symbol] {
    let all = place.addresses.filter { symbols[$0]??.line.isEmpty == false }
    let own = all.drop(while: lockHelpers.contains)
    return (own.isEmpty ? all[...] : own).compactMap { symbols[$0] ?? nil }
  }

  private static func lookUp(_ addresses: [UInt]) -> [UInt: Symbol?] {
    var result: [UInt: Symbol?] = Dictionary(uniqueKeysWithValues: addresses.map { ($0, nil) })
    let asked = addresses.filter { Toolchain.image(holding: $0)?.isUsers == true }
    // The tool may have failed for the moment only, so that is not remembered.
    guard let frames = userFrames(at: asked) else {
      return result.filter { !asked.contains($0.key) }
    }
    var found = zip(asked, frames).compactMap { address, symbol in
      symbol.map { (address: address, symbol: $0) }
    }
    addMissingLines(to: &found)
    for (name, (address, symbol)) in zip(FunctionName.readable(found.map(\.symbol.function)), found)
    {
      result[address] = .some(
        name.map { Symbol(function: $0, line: symbol.line, path: symbol.path) })
    }
    return result
  }

  /// A call that begins an access or fails a check has no line, but the code beside it has. An accessor that the compiler
  /// has written gets none, so that its caller stands for it.
  private static func addMissingLines(to found: inout [(address: UInt, symbol: Symbol)]) {
    let distances: [Int] = [1, 5, 9, 13, 21, 33, 49, -8, -16, -32, -64, -96, -128]
    let questions: [(index: Int, address: UInt)] = found.indices
      .filter {
        let (address, symbol) = found[$0]
        let isAccessor = FunctionName.isAccessor(symbol.function)
        return symbol.line.isEmpty && (!isAccessor || CallSite.isAccess(returningTo: address + 1))
      }
      .flatMap { index in distances.map { (index, found[index].address.advanced(by: $0)) } }
    for ((index, _), next) in zip(questions, userFrames(at: questions.map(\.address)) ?? []) {
      guard let next, found[index].symbol == Symbol(function: next.function) else { continue }
      found[index].symbol = next
    }
  }

  private static func userFrames(at addresses: [UInt]) -> [Symbol?]? {
    let output = ask(about: addresses)
    return output.isEmpty ? nil : output.components(separatedBy: "\n\n").map(userFrame)
  }

  private static func ask(about addresses: [UInt]) -> String {
    let questions = addresses.map { address in
      let image = Toolchain.image(holding: address)
      return "\"\(image?.path ?? "")\" 0x\(String(address - (image?.base ?? 0), radix: 16))"
    }
    return Toolchain.run("llvm-symbolizer", ["--no-demangle"], lines: questions)
  }

  /// An answer is a function and a `path:line:column` for each inlined frame, innermost first.
  private static func userFrame(in answer: String) -> Symbol? {
    let lines = answer.split(separator: "\n")
    for index in stride(from: 0, to: lines.count - 1, by: 2) {
      let name = lines[index]
      // The shim that a `Mutex` inlines is in C too.
      guard !lines[index + 1].contains("/CInterpose/"), !name.hasPrefix("_swift") else { continue }
      var symbol = Symbol(function: String(name), line: line(from: lines[index + 1].fileName))
      if !symbol.line.isEmpty {
        symbol.path = lines[index + 1].split(separator: ":").dropLast(2).joined(separator: ":")
      }
      // The user's extension of a library's type is named for that library, but has a line. So has a sanitizer's code.
      let isExtension =
        !symbol.line.isEmpty && !name.contains("Stillwater")
        && !symbol.path.contains("/compiler-rt/")
      if isUsers(name) || isExtension { return symbol }
    }
    return nil
  }

  /// `File.swift:12` for `File.swift:12:5`, and nothing for code that has no line.
  private static func line(from location: String) -> String {
    let parts = location.split(separator: ":")
    guard parts.count == 3, parts[0].contains(/\.(swift|c|cc|cpp|h|hpp)$/), parts[1] != "0" else {
      return ""
    }
    guard parts[0].hasPrefix("@__swiftmacro_") else { return "\(parts[0]):\(parts[1])" }
    // Code inside a macro is in a file named `…00<length><File>swift_…fMX<line - 1>_…`.
    let halves = parts[0].components(separatedBy: "fMX")
    guard halves.count > 1, let line = Int(halves[1].prefix(while: \.isNumber)),
      let start = halves[0].range(of: "00"),
      let end: Range<String.Index> = halves[0].range(of: "swift_", options: .backwards),
      start.upperBound < end.lowerBound
    else { return "" }
    let file = halves[0][start.upperBound..<end.lowerBound].drop(while: \.isNumber)
    return "\(file).swift:\(line + 1)"
  }

  private static func isUsers(_ name: Substring) -> Bool {
    if case .user = Author(ofSymbol: String(name)) { name.hasPrefix("$s") } else { false }
  }
}
