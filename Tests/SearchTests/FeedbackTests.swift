import StillwaterSearch
import Testing

@Suite struct FeedbackTests {
  /// Each step is an agent and the lane that it enters.
  private func log(of steps: [(agent: Int, lane: Int32)]) -> OrderLog {
    let log = OrderLog()
    var jobs: [Int: Int32] = [:]
    for (agent, lane) in steps {
      jobs[agent, default: 0] += 1
      log.read(.run(agent: .root.followed(by: agent), job: jobs[agent]!))
      log.read(.enterLane(lane, .exclusive))
    }
    return log
  }

  @Test(arguments: 0..<UInt64(200)) func swappingTwoStepsChangesTheOrderingOnlyIfTheyShare(
    seed: UInt64
  ) {
    var random = Generator(seed: seed)
    let steps = (0..<8).map { _ in
      (agent: random.next(below: 3), lane: Int32(random.next(below: 3)))
    }
    guard
      let index = (0..<7).shuffled(using: &random).first(where: {
        steps[$0].agent != steps[$0 + 1].agent
      })
    else { return }
    var swapped = steps
    swapped.swapAt(index, index + 1)
    #expect(
      (log(of: steps).ordering == log(of: swapped).ordering)
        == (steps[index].lane != steps[index + 1].lane))
  }

  @Test(arguments: [1, 16_384, 300_000]) func aCountIsExactAtFirstAndThenClose(count: Int) {
    var distinct = DistinctCount()
    for hash in 0..<2 * UInt64(count) { distinct.insert(hash % UInt64(count)) }
    #expect(abs(distinct.count - count) <= (count > 16_384 ? count / 25 : 0))
  }

  private func end(work: Int, newOrderingsUntil last: Int, hasLead: Bool = false) -> (
    DefaultBudget.End, runs: Int
  ) {
    var budget = DefaultBudget()
    let feedback = Feedback()
    var run = 0
    while true {
      run += 1
      _ = feedback.makeLog()
      feedback.learn(
        from: Feedback.Run(
          constraints: [], work: work, distinction: .root.followed(by: min(run, last))))
      if let end = budget.spend(work, feedback: feedback, hasLead: hasLead) { return (end, run) }
    }
  }

  @Test func theBudgetFollowsTheOrderingsAndTheWork() {
    #expect(end(work: 20_000, newOrderingsUntil: 6) == (.driedUp, 200))
    #expect(end(work: 20_000, newOrderingsUntil: 400) == (.driedUp, 1_600))
    #expect(end(work: 20_000, newOrderingsUntil: .max) == (.ample, 7_072))
    #expect(end(work: 3_000_000_000, newOrderingsUntil: .max) == (.spent, 6))
    #expect(end(work: 1_000_000, newOrderingsUntil: 6, hasLead: true) == (.spent, 6_000))
  }
}
