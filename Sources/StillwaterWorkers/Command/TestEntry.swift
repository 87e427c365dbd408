import StillwaterRuntime

/// A test, as a worker lists it for the command.
package struct TestEntry: Codable, Sendable {
  package enum Mode: Codable, Sendable {
    case none
    /// It is simulated or explored by a trait or by its class.
    case timeline
    /// It asks to be an ordinary test.
    case real
    case ownProcess
  }

  /// As `swift test` filters by it, such as `AppTests.CacheTests/evicts()`.
  package let name: String
  /// The arguments that make its program run it and no other, in the ordinary way.
  package let selection: [String]
  package let location: SourceLine
  package var mode: Mode = .none
  /// Empty if a condition has turned it off.
  package var cases: [CaseKey] = []
  /// The suite or test whose cases must not run at the same time, if it is in one.
  package var serialGroup: String?

  package init(name: String, selection: [String], location: SourceLine) {
    (self.name, self.selection, self.location) = (name, selection, location)
  }
}
