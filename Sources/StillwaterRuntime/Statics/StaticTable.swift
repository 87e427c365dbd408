import CInterpose
import Foundation

/// The statics and globals of the user's modules and their dependencies, found by their symbols.
@available(Stillwater 1, *)
final class StaticTable: @unchecked Sendable {
  struct Variable {
    let name: String
    /// Empty for a static that has no size.
    var bytes: UnsafeMutableRawBufferPointer = .init(start: nil, count: 0)
    /// Swift's `once_t`, for a static that is initialized at its first use.
    var token: UnsafeMutablePointer<Int32>?

    var firstWord: UInt? { UnsafeMutableRawBufferPointer(rebasing: bytes.prefix(8)).words.first }

    /// False until a static that is initialized at its first use has been used.
    var hasValue: Bool { token.map { $0.pointee != 0 } ?? true }
  }

  static let shared: StaticTable = StaticTable()

  private static let tokenSuffix: String = "_Wz"
  /// Foundation's shared centres, stores and caches. The rest of its statics no test can tell from fresh ones.
  private static let inFoundation: [String] = [
    "Essentials14_defaultCenter", "Foundation18registeredDefaults",
    "URLProtocolC26_registeredProtocolClasses",
    "HTTPCookieStorageC06sharedD0", "HTTPCookieStorageC20sharedCookieStorages",
    "URLCredentialStorageC7_shared", "URLCacheC7_shared",
  ]

  private(set) var variables: [Variable] = []
  /// The variables of the user's C, each with its first bytes. They are never reset, since a library in C may
  /// have told the system where they are.
  private var variablesInC: [(variable: Variable, first: [UInt8])] = []
  private var indexByToken: [UnsafeMutableRawPointer: Int] = [:]
  /// False if the program has no symbols.
  private(set) var isKnown: Bool = false

  var changedInC: [String] {
    variablesInC.filter { $0.variable.bytes.copy() != $0.first }.prefix(8).map(\.variable.name)
  }

  func holds(token: UnsafeMutableRawPointer) -> Bool { indexByToken[token] != nil }

  func variable(guardedBy token: UnsafeMutableRawPointer) -> Variable? {
    indexByToken[token].map { variables[$0] }
  }

  /// Such as `Cache.shared`, or `nil` if `token` guards none of these.
  func name(guardedBy token: UnsafeMutableRawPointer) -> String? {
    variable(guardedBy: token).map { VariableName.readable($0.name) }
  }

  private init() {
    var addresses: [UInt] = []
    stillwater_visit_images { addresses.append($0) }
    var symbols: [Variable] = []
    for image in addresses.compactMap(Toolchain.image(holding:)) {
      guard image.isUsers || image.name.hasPrefix("libFoundation") else { continue }
      for entry in SymbolTable.entries(of: image, onlyWritable: true) {
        let start = UnsafeMutableRawPointer(bitPattern: entry.start)
        let isSwift = entry.name.pointee == UInt8(ascii: "$")
        guard !isSwift || Self.isStorage(entry.name) else { continue }
        let name = String(cString: entry.name)
        let variable = Variable(name: name, bytes: .init(start: start, count: Int(entry.size)))
        if !image.isUsers {
          if Self.inFoundation.contains(where: name.contains) { symbols.append(variable) }
        } else if !isSwift {
          // The others are a sanitizer's, the linker's or C++'s.
          guard !name.hasPrefix("_"), !name.contains("@"), entry.size <= 4_096 else { continue }
          variablesInC.append((variable, variable.bytes.copy()))
        } else if Author.isOwn(storage: name) {
          isKnown = true
        } else {
          symbols.append(variable)
        }
      }
    }
    pair(symbols)
  }

  /// A global ends in `vp`, and a static in `vpZ`. An optimized build may also lay a static's object out in
  /// the file, under a name that ends in `Tv`, a number and `_`.
  private static func isStorage(_ name: UnsafePointer<CChar>) -> Bool {
    let end = String(cString: name + max(0, strlen(name) - 6)).utf8
    let last = String(decoding: end.filter { !(0x30...0x39).contains($0) }, as: UTF8.self)
    return ["vp", "vpZ", "Tv_", tokenSuffix].contains(where: last.hasSuffix)
  }

  /// A token is named as its static is, up to where that name goes on with the type.
  private func pair(_ symbols: [Variable]) {
    let stems = symbols.map { symbol in
      let isToken = symbol.name.hasSuffix(Self.tokenSuffix)
      let stem = symbol.name.utf8.dropLast(isToken ? Self.tokenSuffix.utf8.count : 0)
      return (stem: Array(stem), isToken: isToken, symbol: symbol)
    }
    var openStem: [UInt8]?
    for (stem, isToken, symbol) in stems.sorted(by: { $0.stem.lexicographicallyPrecedes($1.stem) })
    {
      if isToken, let token = symbol.bytes.baseAddress {
        indexByToken[token] = variables.count
        variables.append(
          Variable(name: symbol.name, token: token.assumingMemoryBound(to: Int32.self)))
        openStem = stem
      } else if let prefix = openStem.take(), stem.starts(with: prefix) {
        variables.append(
          Variable(name: symbol.name, bytes: symbol.bytes, token: variables.removeLast().token))
      } else {
        variables.append(symbol)
      }
    }
  }
}
