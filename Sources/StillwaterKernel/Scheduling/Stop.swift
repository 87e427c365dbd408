/// Why the scheduler has stopped by itself.
package enum Stop {
  /// The run has used up its steps, and `next` would have taken another.
  case outOfSteps(next: Agent)
  /// Each of these agents waits for something that the next one holds.
  case cycle([Agent])
  /// The scheduler was asked for something that cannot happen. That is a bug of ours.
  case brokenInvariant(String)
}
