/// Makes each of a run's choices wherever its decision comes up, and leaves out those that do not.
///
/// The reducer tries a part of a schedule with this.
package final class LooseReplay: SearchStrategy {
  package let attention: Attention

  /// Latest first. An agent that keeps being passed over is at one decision many times.
  private var choices: [StableID: [Choice]]

  package init(_ choices: [Choice]) {
    self.choices = Dictionary(grouping: choices.reversed(), by: \.question)
    attention = choices.isEmpty ? .none : .all
  }

  package func beginRun() -> Bool { true }

  package func pick(_ decision: Decision) -> Int? {
    guard let choice: Choice = choices[decision.question]?.popLast() else { return 0 }
    guard decision.isAmongAgents else { return min(choice.pick, decision.count - 1) }
    return decision.options.firstIndex { $0.id == choice.agent } ?? 0
  }

  package func endRun() {}
}
