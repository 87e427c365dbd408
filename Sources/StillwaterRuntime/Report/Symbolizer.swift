import CInterpose
import Foundation
import Synchronization

/// A function and line of the user's code.
@available(Stillwater 1, *)
struct Symbol: Equatable, Sendable {
  var function: String = ""
  /// `File.swift:12`, or empty without debug information.
  var line: String = ""
}

/// Finds the user's code among a place's addresses, with the toolchain's `llvm-symbolizer`.
///
/// Without that tool or without symbols, places stay blank and a report has only names.
@available(Stillwater 1, *)
struct Symbolizer {
  /// The user's frame at each address, or `nil` if the code there is a library's or ours.
  private static let cache: Mutex<[UInt: Symbol?]> = Mutex([:])
  private static let ownModules: [String] = [
    "Stillwater", "StillwaterCore", "StillwaterDispatch", "StillwaterHTTP", "StillwaterKernel",
    "StillwaterRuntime",
  ]

  private let symbols: [UInt: Symbol?]

  init(places: [Place]) {
    let addresses: Set<UInt> = Set(places.flatMap(\.addresses))
    // The lock is held throughout, so that parallel tests do not all look up the same addresses.
    symbols = Self.cache.withLock { (cache: inout [UInt: Symbol?]) in
      let missing: [UInt] = addresses.filter { (address: UInt) in cache[address] == nil }
      if !missing.isEmpty { cache.merge(Self.lookUp(missing)) { $1 } }
      return cache
    }
  }

  func symbol(for place: Place) -> Symbol? {
    switch place {
    case .unknown: return nil
    case .line(let line): return Symbol(line: line.description)
    case .text(let text): return Symbol(function: text)
    case .frames, .start, .queued: break
    }
    let candidates: [Symbol] = place.addresses.compactMap { (address: UInt) in
      symbols[address] ?? nil
    }
    guard var symbol: Symbol = candidates.first(where: { !$0.line.isEmpty }) ?? candidates.first
    else { return nil }
    if case .start = place { symbol.function = "started in \(symbol.function)" }
    if case .queued = place { symbol.function = "queued in \(symbol.function)" }
    return symbol
  }

  private static func lookUp(_ addresses: [UInt]) -> [UInt: Symbol?] {
    var result: [UInt: Symbol?] = [:]
    var asked: [UInt] = []
    var questions: [String] = []
    for address: UInt in addresses {
      result[address] = .some(nil)
      guard let (path, offset) = Toolchain.userImage(holding: address) else { continue }
      asked.append(address)
      questions.append("\"\(path)\" 0x\(String(offset, radix: 16))")
    }
    let output: String = Toolchain.run("llvm-symbolizer", ["--no-demangle"], lines: questions)
    // The tool may have failed for the moment only, so that is not remembered.
    if output.isEmpty { return result.filter { !asked.contains($0.key) } }
    var found: [(address: UInt, symbol: Symbol)] = []
    for (address, answer) in zip(asked, output.components(separatedBy: "\n\n")) {
      if let symbol: Symbol = userFrame(in: answer) { found.append((address, symbol)) }
    }
    let names: [Substring] = Toolchain.run(
      "swift-demangle", ["--simplified", "--compact"], lines: found.map(\.symbol.function)
    ).split(separator: "\n")
    for (index, (address, symbol)) in found.enumerated() {
      let name: String = names.count == found.count ? String(names[index]) : symbol.function
      result[address] = .some(shortened(name).map { Symbol(function: $0, line: symbol.line) })
    }
    return result
  }

  /// An answer is a function and a `path:line:column` for each inlined frame, innermost first.
  private static func userFrame(in answer: String) -> Symbol? {
    let lines: [Substring] = answer.split(separator: "\n")
    for index: Int in stride(from: 0, to: lines.count - 1, by: 2) {
      let name: Substring = lines[index]
      let symbol: Symbol = Symbol(
        function: String(name), line: line(from: lines[index + 1].fileName))
      // The user's extension of a library's type is named for that library, but has a line.
      let isExtension: Bool = !symbol.line.isEmpty && !name.contains("Stillwater")
      if isUsers(name) || isExtension { return symbol }
    }
    return nil
  }

  /// `File.swift:12` for `File.swift:12:5`, and nothing for code that has no line.
  private static func line(from location: String) -> String {
    let parts: [Substring] = location.split(separator: ":")
    guard parts.count == 3, parts[0].hasSuffix(".swift"), parts[1] != "0" else { return "" }
    guard parts[0].hasPrefix("@__swiftmacro_") else { return "\(parts[0]):\(parts[1])" }
    // Code inside a macro is in a file named `…00<length><File>swift_…fMX<line - 1>_…`.
    let halves: [String] = parts[0].components(separatedBy: "fMX")
    guard halves.count > 1, let line: Int = Int(halves[1].prefix(while: \.isNumber)),
      let start: Range<String.Index> = halves[0].range(of: "00"),
      let end: Range<String.Index> = halves[0].range(of: "swift_", options: .backwards),
      start.upperBound < end.lowerBound
    else { return "" }
    let file: Substring = halves[0][start.upperBound..<end.lowerBound].drop(while: \.isNumber)
    return "\(file).swift:\(line + 1)"
  }

  /// A mangled name begins with its module's length and name, unless it is the standard library's.
  private static func isUsers(_ name: Substring) -> Bool {
    guard name.hasPrefix("$s") else { return false }
    let modules: [String] = ownModules + ["Testing", "Dispatch", "Synchronization"]
    let rest: Substring = name.dropFirst(2)
    if modules.contains(where: { rest.hasPrefix("\($0.utf8.count)\($0)") }) { return false }
    return rest.first?.isNumber == true
  }

  /// `(2) suspend resume partial function for closure #1 in closure #2 in f()` is `closure in f()`.
  /// Returns `nil` for code that the compiler made up, which has no line of its own.
  private static func shortened(_ name: String) -> String? {
    var function: String = name.replacingOccurrences(of: "static ", with: "")
    for prefix: String in ["partial function for ", "specialized "] {
      function = function.components(separatedBy: prefix).last ?? function
    }
    let madeUp: [String] = ["partial apply", "thunk for", "protocol witness", "outlined "]
    if madeUp.contains(where: function.hasPrefix) { return nil }
    guard function.contains("closure #") else { return function }
    let outermost: String = function.components(separatedBy: " in ").last ?? ""
    return outermost.isEmpty ? "closure" : "closure in \(outermost)"
  }
}
