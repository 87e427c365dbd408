/// Holds every agent back after the same number of steps, then lets them finish one at a time.
///
/// It aims at bugs that need *all* of many similar tasks to be half way through, which the other
/// pickers reach less often the more tasks there are. An agent that starts others is never held.
package final class PileUp: StepPicker {
  package let name: String = "pile-up"
  @exclusivity(unchecked) private var generator: Generator = Generator(seed: 0)
  @exclusivity(unchecked) private var stepsTaken: AgentTable = AgentTable()
  @exclusivity(unchecked) private var childCounts: AgentTable = AgentTable()
  /// The most steps seen from an agent that starts no others.
  @exclusivity(unchecked) private var longestAgent: Int = 0
  @exclusivity(unchecked) private var holdAfter: Int = 0
  @exclusivity(unchecked) private var releaseSeed: UInt64 = 0
  @exclusivity(unchecked) private var releasesNewestFirst: Bool = false

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    generator = Generator(seed: seed)
    holdAfter = generator.next(below: longestAgent + 1)
    releaseSeed = generator.next()
    releasesNewestFirst = generator.next(below: 2) == 0
    stepsTaken.reset()
    childCounts.reset()
  }

  package func pick(from options: UnsafeMutablePointer<Option>, count: Int) -> Int {
    childCounts[options[count - 1].parent] += 1
    let pick: Int = indexOfHighest(count: count) { (index: Int) -> Int in
      score(of: options[index].agent)
    }
    let agent: Int = options[pick].agent
    stepsTaken[agent] += 1
    if childCounts[agent] == 0, stepsTaken[agent] > longestAgent {
      longestAgent = stepsTaken[agent]
    }
    return pick
  }

  /// Agents that are free to run score above zero, and those that are held score below.
  private func score(of agent: Int) -> Int {
    let rank: Int = releasesNewestFirst ? agent : Generator.score(at: agent, seed: releaseSeed)
    let isHeld: Bool = stepsTaken[agent] >= holdAfter && childCounts[agent] == 0
    return isHeld ? rank - Int.max : rank
  }
}
