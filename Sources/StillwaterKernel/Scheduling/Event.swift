/// What the scheduler tells its observer. Reports are made from these.
package enum Event {
  /// An agent was picked. It is forced if a strategy went against the default on the way there.
  case step(Agent, isForced: Bool)
  /// The step in progress has made this agent, or has ended its wait.
  case woke(Agent)
  /// The schedule that is being replayed does not fit the program.
  case diverged
  /// The run has used up its steps, and `next` would have taken another.
  case outOfSteps(next: Agent)
  /// Each of these agents waits for something that the next one holds.
  case cycle([Agent])
  /// The scheduler was asked for something that cannot happen. That is a bug of ours.
  case brokenInvariant(String)
}

package protocol RunObserver: AnyObject {
  /// Every event but `step` and `woke` has stopped the scheduler.
  func observe(_ event: Event)
}
