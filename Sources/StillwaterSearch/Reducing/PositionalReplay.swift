/// Makes a run's choices again by counting decisions, and so whatever those are now called.
///
/// The run that made them must have been asked about every point.
package final class PositionalReplay: SearchStrategy {
  package let attention: Attention = .all

  private var remaining: ArraySlice<Choice>

  package init(_ choices: [Choice]) {
    remaining = choices[...]
  }

  package func beginRun() -> Bool { true }

  package func pick(_ decision: Decision) -> Int? {
    guard let choice: Choice = remaining.first, choice.position == decision.position else {
      return 0
    }
    remaining.removeFirst()
    return choice.pick < decision.count ? choice.pick : nil
  }

  package func endRun() {}
}
