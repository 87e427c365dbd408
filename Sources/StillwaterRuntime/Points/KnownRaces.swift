/// The variables whose data races a search is to go on from.
@available(Stillwater 1, *)
package struct KnownRaces {
  /// Those that have raced, as the user has named them.
  package private(set) var seen: Set<String> = []

  private let names: [String]
  /// By what `VariableName.at` gives. Demangling a static's name takes a tool.
  private var matches: [String: String?] = [:]

  package init(_ names: [String] = []) {
    self.names = names
  }

  /// Returns whether the variable is one of them.
  mutating func waive(_ variable: String) -> Bool {
    guard !names.isEmpty else { return false }
    if matches[variable] == nil {
      // A generic type may be named without its arguments.
      let forms = [variable, variable.replacing(/<.*>/, with: "")].map(VariableName.readable)
      matches[variable] = .some(
        names.first { name in forms.contains { $0 == name || $0.hasSuffix(".\(name)") } })
    }
    guard let name = matches[variable] ?? nil else { return false }
    seen.insert(name)
    return true
  }
}
