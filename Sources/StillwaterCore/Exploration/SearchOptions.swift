/// The arguments of one search that say what its schedules may be.
@available(Stillwater 1, *)
package struct SearchOptions: Sendable {
  let drift: Duration
  let switching: Explorer.Switching
  let readsEnvironment: Bool

  package init(drift: Duration, switching: Explorer.Switching, readsEnvironment: Bool) {
    self.drift = drift
    self.switching = switching
    self.readsEnvironment = readsEnvironment
  }
}
