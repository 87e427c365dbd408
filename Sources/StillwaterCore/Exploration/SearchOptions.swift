/// The arguments of one search that say what its schedules may be.
@available(Stillwater 1, *)
package struct SearchOptions: Sendable {
  let drift: Duration
  let switching: Explorer.Switching
  let readsEnvironment: Bool
  /// Only a whole test that has its process to itself has one.
  package var supervisor: (any Supervisor)?

  package init(drift: Duration, switching: Explorer.Switching, readsEnvironment: Bool) {
    self.drift = drift
    self.switching = switching
    self.readsEnvironment = readsEnvironment
  }
}
