/// Holds every agent back after the same number of steps, then lets them finish one at a time.
///
/// It aims at bugs that need *all* of many similar tasks to be half way through, which the other
/// methods reach less often the more tasks there are. An agent that starts others is never held.
package final class PileUp: SamplingMethod {
  package let name: String = "pile-up"
  private var stepsTaken: AgentTable = AgentTable()
  private var childCounts: AgentTable = AgentTable()
  /// The most steps seen from an agent that starts no others.
  private var longestAgent: Int = 0
  private var holdAfter: Int = 0
  private var releaseSeed: UInt64 = 0
  private var releasesNewestFirst: Bool = false

  package init() {}

  package func beginRun(seed: UInt64, length: Int) {
    var generator = Generator(seed: seed)
    // There are few ways to pile up, so each is tried in turn.
    holdAfter = holdAfter < longestAgent ? holdAfter + 1 : 0
    if holdAfter == 0 { releasesNewestFirst.toggle() }
    releaseSeed = generator.next()
    stepsTaken.reset()
    childCounts.reset()
  }

  package func pick(_ decision: Decision) -> Int {
    let options = decision.options
    childCounts[options[options.count - 1].parent] += 1
    let pick = options.indexOfHighest { score(of: $0.agent) }
    let agent = options[pick].agent
    stepsTaken[agent] += 1
    if childCounts[agent] == 0, stepsTaken[agent] > longestAgent {
      longestAgent = stepsTaken[agent]
    }
    return pick
  }

  /// Agents that are free to run score above zero, and those that are held score below.
  private func score(of agent: Int) -> Int {
    let rank = releasesNewestFirst ? agent : Generator.score(at: agent, seed: releaseSeed)
    let isHeld = stepsTaken[agent] >= holdAfter && childCounts[agent] == 0
    return isHeld ? rank - Int.max : rank
  }
}
