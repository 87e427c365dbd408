/// Probabilistic concurrency testing (Burckhardt, Kothari, Musuvathi and Nagarakatte, 2010).
///
/// Each agent has a random priority, the highest runs, and at `depth - 1` random points the agent
/// that would run drops below all others. Unlike the paper, only real decisions count as points.
package final class PCT: StepPicker {
  package let name: String = "PCT"
  private let depth: Int
  @exclusivity(unchecked) private var seed: UInt64 = 0
  /// Latest first.
  @exclusivity(unchecked) private var changePoints: [Int] = []
  @exclusivity(unchecked) private var nextChangePoint: Int = -1
  @exclusivity(unchecked) private var position: Int = 0
  @exclusivity(unchecked) private var priorities: AgentTable = AgentTable()
  @exclusivity(unchecked) private var lowestPriority: Int = 0

  package init(depth: Int) {
    self.depth = depth
  }

  package func beginRun(seed: UInt64, length: Int) {
    var generator: Generator = Generator(seed: seed)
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

  package func pick(from options: UnsafeMutablePointer<Option>, count: Int) -> Int {
    while nextChangePoint == position {
      lowestPriority -= 1
      priorities[options[highest(of: options, count: count)].agent] = lowestPriority
      nextChangePoint = changePoints.popLast() ?? -1
    }
    position += 1
    return highest(of: options, count: count)
  }

  private func highest(of options: UnsafeMutablePointer<Option>, count: Int) -> Int {
    indexOfHighest(count: count) { (index: Int) -> Int in
      let agent: Int = options[index].agent
      let lowered: Int = priorities[agent]
      return lowered < 0 ? lowered : Generator.score(at: agent, seed: seed)
    }
  }
}
