/// Partial order sampling (Yuan, Yang and Gu, 2018).
///
/// Each pending operation has a random priority, and the highest goes next. Those that conflict with
/// it draw again, so an operation is not held back for ever by having lost to an unrelated one.
package final class POS: SamplingMethod {
  package let name: String = "POS"

  private static let atPoint: Int = -1

  private var generator: Generator = Generator(seed: 0)
  private var priorities: AgentTable = AgentTable()
  /// One more than the step for which each agent's priority was drawn, or `atPoint`.
  private var drawnFor: AgentTable = AgentTable()

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
    drawnFor.reset()
  }

  package func pick(_ decision: Decision) -> Int {
    let options = decision.options
    for option in options where drawnFor[option.agent] != option.step + 1 {
      // An agent that lost at a point comes back as a new step, with the same operation.
      if drawnFor[option.agent] != Self.atPoint { draw(for: option) }
      drawnFor[option.agent] = option.step + 1
    }
    if decision.kind == .interruption {
      draw(for: options[0])
      drawnFor[options[0].agent] = Self.atPoint
    }
    let pick = options.indexOfHighest { priorities[$0.agent] }
    drawnFor[options[pick].agent] = 0
    guard let used = options[pick].footprint else { return pick }
    for option in options where option.footprint?.conflicts(with: used) == true {
      drawnFor[option.agent] = 0
    }
    return pick
  }

  private func draw(for option: Option) {
    priorities[option.agent] = generator.next(below: .max)
  }
}
