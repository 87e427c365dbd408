/// Runs one given schedule. With no choices, that is first in, first out.
package final class Replay: SearchStrategy {
  private let choices: [Choice]
  private let isStrict: Bool
  private var nextIndex: Int = 0
  private var nextPosition: Int
  private var hasRun: Bool = false

  /// A strict replay stops at a choice that no longer fits. A lenient one does its best.
  package init(_ choices: [Choice], isStrict: Bool) {
    self.choices = choices
    self.isStrict = isStrict
    nextPosition = choices.isEmpty ? -1 : choices[0].position
  }

  package var expectsMoreDecisions: Bool {
    isStrict && nextPosition >= 0
  }

  package func beginRun() -> Bool {
    !hasRun
  }

  package func pick(_ decision: Decision) -> Int? {
    guard decision.position == nextPosition else { return 0 }
    let choice: Choice = choices[nextIndex]
    let isInRange: Bool = choice.pick < decision.count
    if isStrict && !(isInRange && decision.check(for: choice.pick) == choice.check) {
      return nil
    }
    nextIndex += 1
    nextPosition = nextIndex < choices.count ? choices[nextIndex].position : -1
    return isInRange ? choice.pick : decision.count - 1
  }

  package func endRun() {
    hasRun = true
  }
}
