/// What one agent did from a place where the search could have switched to the next such place.
struct Stretch {
  struct Use {
    let subject: Int
    let access: Access
  }

  /// `nil` for what the run does by itself while it is idle.
  let agent: StableID?
  /// The decision that let it go, if there was a choice.
  let position: Int?
  /// The index of its first event.
  let start: Int
  /// What it used that another agent could have used first.
  var uses: [Use] = []
  /// The queues that it entered or left. Their order is settled when their line is joined.
  var passages: [Use] = []
  /// The stretches without which the agent would not have been ready.
  var causes: [Int] = []
  /// The agents that were ready before it, and that it made wait.
  var displaced: [StableID] = []
  /// Whether it has begun to wait for a task, whose end now does more than it did before.
  var awaitsTask: Bool = false
  /// Whether it must be taken to conflict with every other.
  var isOpaque: Bool = false
  /// Whether a decision was made inside it, so that another time it may do something else.
  var hasChoice: Bool = false
}
