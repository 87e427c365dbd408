/// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010).
///
/// Each agent has a random priority, the highest runs, and at `depth - 1` random points the agent
/// that would run drops below all others. Unlike the paper, only real decisions count as points.
package final class PCT: SamplingMethod {
  package let name: String = "PCT"
  private let depth: Int
  private var seed: UInt64 = 0
  /// Latest first.
  private var changePoints: [Int] = []
  private var nextChangePoint: Int = -1
  private var position: Int = 0
  private var priorities: AgentTable = AgentTable()
  private var lowestPriority: Int = 0

  package init(depth: Int) {
    self.depth = depth
  }

  package func beginRun(seed: UInt64, length: Int) {
    var generator = Generator(seed: seed)
    self.seed = generator.next()
    changePoints = []
    while changePoints.count < min(depth - 1, length) {
      changePoints.append(generator.next(below: length))
    }
    changePoints.sort(by: >)
    nextChangePoint = changePoints.popLast() ?? -1
    position = 0
    priorities.reset()
    lowestPriority = 0
  }

  package func pick(_ decision: Decision) -> Int {
    let options = decision.options
    while nextChangePoint == position {
      lowestPriority -= 1
      priorities[options[highest(of: options)].agent] = lowestPriority
      nextChangePoint = changePoints.popLast() ?? -1
    }
    position += 1
    return highest(of: options)
  }

  private func highest(of options: Options) -> Int {
    options.indexOfHighest { option in
      let lowered = priorities[option.agent]
      return lowered < 0 ? lowered : Generator.score(at: option.agent, seed: seed)
    }
  }
}
