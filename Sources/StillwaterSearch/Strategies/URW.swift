/// Uniform random walk (Zhao, Wolff, Mathur and Roychoudhury, 2025).
///
/// An agent is picked in proportion to the steps that it and its unborn descendants have left, which
/// makes all interleavings about equally likely. The paper counts steps in one trial run. A picker
/// sees only the steps that had rivals, so this keeps the most that any earlier run has shown.
package final class URW: StepPicker {
  package let name: String = "URW"
  @exclusivity(unchecked) private var generator: Generator = Generator(seed: 0)
  /// What this run has shown so far.
  @exclusivity(unchecked) private var stepsTaken: AgentTable = AgentTable()
  @exclusivity(unchecked) private var parents: AgentTable = AgentTable()
  @exclusivity(unchecked) private var lastAgent: Int = 0
  @exclusivity(unchecked) private var mostSteps: AgentTable = AgentTable()
  /// What earlier runs predict: each agent's steps with its descendants', and those left.
  @exclusivity(unchecked) private var familySteps: AgentTable = AgentTable()
  @exclusivity(unchecked) private var stepsLeft: AgentTable = AgentTable()

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
    familySteps.reset()
    stepsLeft.reset()
    // A child's number is above its parent's, so one pass downwards sums each family.
    var agent: Int = lastAgent
    while agent > 0 {
      mostSteps[agent] = max(mostSteps[agent], stepsTaken[agent] + 1)
      familySteps[agent] += mostSteps[agent]
      stepsLeft[agent] = familySteps[agent]
      familySteps[max(0, parents[agent])] += familySteps[agent]
      agent -= 1
    }
    stepsTaken.reset()
    parents.reset()
    lastAgent = 0
  }

  package func pick(from options: UnsafeMutablePointer<Option>, count: Int) -> Int {
    var total: Int = 0
    var index: Int = 0
    while index < count {
      noticeBirth(of: options[index])
      index += 1
    }
    while index > 0 {
      index -= 1
      total += weight(of: options[index].agent)
    }
    var ticket: Int = generator.next(below: total) - weight(of: options[0].agent)
    while ticket >= 0 {
      index += 1
      ticket -= weight(of: options[index].agent)
    }
    stepsTaken[options[index].agent] += 1
    stepsLeft[options[index].agent] -= 1
    return index
  }

  private func weight(of agent: Int) -> Int {
    let left: Int = stepsLeft[agent]
    return left > 0 ? left : 1
  }

  /// Once a child is on offer itself, its parent no longer stands in for it.
  private func noticeBirth(of option: Option) {
    guard parents[option.agent] == 0 else { return }
    parents[option.agent] = option.parent == 0 ? -1 : option.parent
    stepsLeft[option.parent] -= familySteps[option.agent]
    lastAgent = max(lastAgent, option.agent)
  }
}
