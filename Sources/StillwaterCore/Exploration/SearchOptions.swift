/// The arguments of one search that say what its schedules may be.
@available(Stillwater 1, *)
package struct SearchOptions: Sendable {
  package var drift: Duration = .zero
  package var switching: Explorer.Switching = .anywhere
  /// Tokens to replay before the search.
  package var regressions: [String] = []
  package var knownRaces: [String] = []
  package var readsEnvironment: Bool = false
  /// The most real time that the default budget may take.
  package var cap: Duration?
  /// How many searches of the test, with the same seed, this one is to be different from.
  package var round: Int = 0
  /// Only a whole test that has its process to itself has one.
  package var supervisor: (any Supervisor)?

  package init() {}

  package init(
    drift: Duration, switching: Explorer.Switching, regressions: [String], knownRaces: [String]
  ) {
    (self.drift, self.switching, self.regressions, self.knownRaces) = (
      drift, switching, regressions, knownRaces
    )
  }
}
