/// Uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025).
///
/// An agent is picked in proportion to the steps that it and its unborn descendants have left, which
/// makes all interleavings about equally likely. The paper counts steps in one trial run. A method
/// sees only the steps that had rivals, so this keeps the most that any earlier run has shown.
package final class URW: SamplingMethod {
  package let name: String = "URW"
  private var generator: Generator = Generator(seed: 0)
  /// What this run has shown so far.
  private var stepsTaken: AgentTable = AgentTable()
  private var parents: AgentTable = AgentTable()
  private var lastAgent: Int = 0
  private var mostSteps: AgentTable = AgentTable()
  /// What earlier runs predict: each agent's steps with its descendants', and those left.
  private var familySteps: AgentTable = AgentTable()
  private var stepsLeft: AgentTable = AgentTable()

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
    familySteps.reset()
    stepsLeft.reset()
    // A child's number is above its parent's, so one pass downwards sums each family.
    for agent in stride(from: lastAgent, to: 0, by: -1) {
      mostSteps[agent] = max(mostSteps[agent], stepsTaken[agent] + 1)
      familySteps[agent] += mostSteps[agent]
      stepsLeft[agent] = familySteps[agent]
      familySteps[max(0, parents[agent])] += familySteps[agent]
    }
    stepsTaken.reset()
    parents.reset()
    lastAgent = 0
  }

  package func pick(_ decision: Decision) -> Int {
    let options = decision.options
    for option in options {
      noticeBirth(of: option)
    }
    var draw = generator.next(below: options.reduce(0) { $0 + weight(of: $1.agent) })
    let pick = options.firstIndex { option in
      draw -= weight(of: option.agent)
      return draw < 0
    }
    let agent = options[pick ?? 0].agent
    stepsTaken[agent] += 1
    stepsLeft[agent] -= 1
    return pick ?? 0
  }

  private func weight(of agent: Int) -> Int { max(1, stepsLeft[agent]) }

  /// Once a child is on offer itself, its parent no longer stands in for it.
  private func noticeBirth(of option: Option) {
    guard parents[option.agent] == 0 else { return }
    parents[option.agent] = option.parent == 0 ? -1 : option.parent
    stepsLeft[option.parent] -= familySteps[option.agent]
    lastAgent = max(lastAgent, option.agent)
  }
}
