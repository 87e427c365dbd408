/// The agents that need not be tried next, because that would only repeat a run (Godefroid, 1996).
///
/// Once an agent has been tried at a decision, it sleeps in the runs that pick another there. It wakes
/// when something is done that conflicts with what it did.
struct SleepSet {
  struct Sleeper {
    let agent: StableID
    let footprint: Footprint
    /// Resources with a higher number were first used after the decision. Another run may number
    /// those differently, so any of them may be any other.
    let newestResource: ResourceID

    fileprivate func conflicts(with other: Footprint) -> Bool {
      footprint.resource > newestResource
        ? other.resource > newestResource : footprint.conflicts(with: other)
    }
  }

  private var sleepers: [Sleeper] = []

  var isEmpty: Bool { sleepers.isEmpty }

  func contains(_ option: Option) -> Bool {
    sleepers.contains { $0.agent == option.id }
  }

  mutating func insert(_ sleeper: Sleeper) {
    sleepers.append(sleeper)
  }

  /// Code that cannot be seen into has no footprint, and conflicts with everything.
  mutating func wake(by footprint: Footprint?) {
    sleepers.removeAll { footprint.map($0.conflicts) ?? true }
  }
}
