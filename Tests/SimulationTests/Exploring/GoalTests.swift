import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct GoalTests {
  private func twoTasks(_ sim: Simulation) async -> [Int] {
    let log = Log<Int>()
    for index in 0..<2 { Task { log.add(index) } }
    await sim.settle()
    return log.entries
  }

  @Test(arguments: [[1, 0], [0, 0]]) func aSearchFailsIfNoRunReachesAGoal(order: [Int]) async {
    let outcome = await Explorer(runs: 50).run { sim in
      sim.sometimes("this order", await twoTasks(sim) == order)
    }
    #expect(outcome.failure?.kind == (order == [0, 0] ? .assertion : nil))
    #expect(
      outcome.description.contains(#"None of 50 runs made "this order" true"#) == (order == [0, 0]))
  }

  @Test func simulateIgnoresAGoal() async {
    let log = Log<Int>()
    await simulate { sim in
      sim.sometimes("never", false)
      log.add(1)
    }
    #expect(log.entries == [1])
  }

  @Test func anOpenGoalKeepsTheDefaultSearchGoing() async {
    var runCount = 0
    let outcome = await Explorer().run { sim in
      runCount += 1
      sim.sometimes("late", await twoTasks(sim).count == 2 && runCount == 900)
    }
    #expect(outcome.failure == nil && outcome.runs >= 900)
  }

  @Test(arguments: [false, true]) func anInvariantIsCheckedAfterEveryStep(isFixed: Bool)
    async throws
  {
    let body: (Simulation) async throws -> Void = { sim in
      let leaders = PropertySpy(value: 0)
      sim.invariant("one leader") { leaders.value <= 1 }
      for _ in 0..<2 {
        Task { @MainActor in
          guard leaders.value == 0 else { return }
          if !isFixed { await Task.detached {}.value }
          leaders.value += 1
          await Task.detached {}.value
          leaders.value -= 1
        }
      }
      await sim.settle()
    }
    let failure = await Explorer(runs: 100).run(body).failure
    #expect(failure?.kind == (isFixed ? nil : .assertion))
    guard let failure else { return }
    #expect(failure.description.contains(#"The invariant "one leader" does not hold"#))
    #expect(await Explorer(.replay(failure.token)).run(body).failure?.kind == .assertion)
  }

  @Test func whatAnInvariantCapturesIsLetGoBeforeLeaksAreCounted() async {
    final class Ticker {
      let task = Task {
        let (stream, input) = AsyncStream<Void>.makeStream()
        for await _ in stream { input.finish() }
      }
      deinit { task.cancel() }
    }
    let outcome = await Explorer(runs: 5).run { sim in
      let ticker = Ticker()
      sim.invariant("ticks") { !ticker.task.isCancelled }
    }
    #expect(outcome.failure == nil)
  }

  @Test func regressionsAreReplayedBeforeTheSearch() async throws {
    let body = { (isFixed: Bool) in
      { (sim: Simulation) in if sim.choose(from: Array(0..<500)) == 321 && !isFixed { throw Bug() }
      }
    }
    let token = try #require(await Explorer(.exhaustive()).run(body(false)).failure).token
    #expect(await Explorer(runs: 1).run(body(false)).failure == nil)
    #expect(await Explorer(runs: 1).run(regressions: [token], body(false)).failure?.kind == .threw)
    let fixed = await Explorer(runs: 3).run(regressions: [token], body(true))
    #expect(fixed.failure == nil && fixed.runs == 3)
    #expect(await Explorer().run(regressions: ["3-cut"], body(true)).failure?.kind == .misuse)
  }

  @Test(arguments: [(101, 0, true), (200, 0, false), (101, 1, false)])
  func timersThatNearlyMeetAreMentionedIfThereIsNoDrift(later: Int, drift: Int, isMentioned: Bool)
    async
  {
    let outcome = await Explorer(runs: 5).run(drift: .milliseconds(drift)) { sim in
      async let first: Void = sim.clock.sleep(for: .milliseconds(100))
      try await sim.clock.sleep(for: .milliseconds(later))
      try await first
    }
    #expect(outcome.description.contains("nearly met, at 100ms and 101ms") == isMentioned)
  }

  @Test func theTestsOwnAdvanceIsNoNearMiss() async {
    let outcome = await Explorer(runs: 5).run { sim in
      Task { try await sim.clock.sleep(for: .milliseconds(300)) }
      await sim.advance(by: .milliseconds(299))
      await sim.advance(by: .milliseconds(1))
    }
    #expect(outcome.failure == nil && !outcome.description.contains("nearly met"))
  }

  #if INTERPOSED
    private final class Helper<Value>: @unchecked Sendable {
      var calls = 0
    }

    @Test(.enabled(if: isPlainDebugBuild), arguments: ["Helper.calls", "calls", "Other.calls"])
    func aKnownRaceIsWaivedByItsName(name: String) async {
      let outcome = await Explorer(runs: 20).run(knownRaces: [name]) { _ in
        let helper = Helper<Int>()
        DispatchQueue.concurrentPerform(iterations: 2) { _ in helper.calls += 1 }
      }
      #expect(outcome.failure?.kind == (name == "Other.calls" ? .dataRace : nil))
      #expect(outcome.description.contains("known data race on \(name)") == (name != "Other.calls"))
    }

    @Test(arguments: ["1", "3"]) func workersPoolTheirGoalsAndSayTheirNotesOnce(jobs: String)
      async throws
    {
      let child = try await ChildProcess.swiftTesting(
        "GoalsInWorkers", environment: ["STILLWATER_JOBS": jobs])
      #expect(child.lines(containing: "recorded an issue").count == 1, "\(child.output)")
      #expect(child.lines(containing: #"None of 3000 runs made "never" true"#).count == 1)
      #expect(child.lines(containing: "note: Two timers nearly met").count == 1)
    }
  #endif
}
