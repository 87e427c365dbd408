import Foundation

/// Turns the symbols of functions into what a reader would call them.
@available(Stillwater 1, *)
enum FunctionName {
  /// It is `nil` for code that the compiler made up, which has no line of its own.
  static func readable(_ symbols: [String]) -> [String?] {
    let names = demangled(symbols).map(shortened)
    // A macro such as `@Test` names what it makes by another symbol, which says what it was attached to.
    let inner = names.map { $0?.firstRange(of: /\$s\w+/) }
    var origins = demangled(
      zip(names, inner).compactMap { name, range in range.flatMap { name?[$0] }.map(String.init) })[
        ...]
    return zip(names, inner).map { name, range in
      guard let range else { return name }
      let origin = origins.popFirst()?.firstMatch(of: /expansion #\d+ of (\w+)/)?.1
      return origin.flatMap { name?.replacingCharacters(in: range, with: $0) }
    }
  }

  /// Whether a mangled name is that of a property's getter, setter or coroutine.
  static func isAccessor(_ symbol: some StringProtocol) -> Bool {
    ["vg", "vs", "vM", "vr"].contains(where: symbol.hasSuffix)
  }

  /// A symbol that cannot be demangled stays as it is.
  static func demangled(_ symbols: [String]) -> [String] {
    let names = Toolchain.run("swift-demangle", ["--simplified", "--compact"], lines: symbols)
      .split(separator: "\n")
    return names.count == symbols.count ? names.map(String.init) : symbols
  }

  /// `(2) suspend resume partial function for closure #1 in closure #2 in f()` is `closure in f()`.
  private static func shortened(_ name: String) -> String? {
    var function = name.replacingOccurrences(of: "static ", with: "")
    function = function.replacingOccurrences(of: "variable initialization expression of ", with: "")
    for prefix in ["partial function for ", "specialized "] {
      function = function.components(separatedBy: prefix).last ?? function
    }
    function = function.replacing(/^(\$defer #\d+ .*? in )+/, with: "")
    let madeUp = ["partial apply", "thunk for", "protocol witness", "outlined "]
    if madeUp.contains(where: function.hasPrefix) { return nil }
    guard function.contains("closure #") else { return function }
    let outermost = function.components(separatedBy: " in ").last ?? ""
    return outermost.isEmpty ? "closure" : "closure in \(outermost)"
  }
}
