/// The agents that need not be tried next, because that would only repeat a run (Godefroid, 1996).
///
/// Once an agent has been tried at a decision, it sleeps in the runs that pick another there. It wakes
/// when something is done that conflicts with what it did.
struct SleepSet {
  struct Sleeper {
    let agent: StableID
    /// How many subjects had been used at the decision. Another run may number later ones differently.
    let subjectCount: Int
    private let uses: [Stretch.Use]
    /// Whether it used something that was there at the decision, but had no number yet.
    private let hasUnnumberedUse: Bool

    /// Returns `nil` if the stretch says too little about what the agent would do another time.
    init?(after stretch: Stretch, subjectCount: Int, subjects: Subjects) {
      guard let agent = stretch.agent, !stretch.isOpaque, !stretch.hasChoice else { return nil }
      (self.agent, self.subjectCount) = (agent, subjectCount)
      let all = stretch.uses + stretch.passages
      uses = all.filter { $0.subject < subjectCount }
      hasUnnumberedUse = all.dropFirst().contains {
        $0.subject >= subjectCount && subjects.origins[$0.subject].event <= stretch.start
      }
    }

    fileprivate func conflicts(with stretch: Stretch, since start: Int, in subjects: Subjects)
      -> Bool
    {
      // A stretch's first use is of its own agent. A sleeper that used an agent was not its first user.
      stretch.isOpaque || stretch.displaced.contains(agent) || stretch.awaitsTask
        || (stretch.uses + stretch.passages).enumerated().contains { index, use in
          guard use.subject < subjectCount else {
            return index > 0 && hasUnnumberedUse && subjects.origins[use.subject].event <= start
          }
          return uses.contains {
            $0.subject == use.subject && $0.access.conflicts(with: use.access)
          }
        }
    }
  }

  /// Each with the index of the event before which it fell asleep.
  private var sleepers: [(sleeper: Sleeper, since: Int)] = []

  func contains(_ agent: StableID) -> Bool { sleepers.contains { $0.sleeper.agent == agent } }

  mutating func insert(_ sleeper: Sleeper, atEvent event: Int) {
    sleepers.append((sleeper, event))
  }

  mutating func wake(by stretch: Stretch, in subjects: Subjects) {
    sleepers.removeAll {
      stretch.agent == nil || stretch.agent == $0.sleeper.agent
        || $0.sleeper.conflicts(with: stretch, since: $0.since, in: subjects)
    }
  }
}
