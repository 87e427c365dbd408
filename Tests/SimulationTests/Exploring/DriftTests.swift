import Stillwater
import TestSupport
import Testing

@Suite struct DriftTests {
  /// Sleeps for a millisecond, and hopes that a task has finished by then.
  private let hope: @Sendable (Simulation) async throws -> Void = { sim in
    let log = Log<String>()
    Task {
      await Task.yield()
      log.add("saved")
    }
    try await sim.clock.sleep(for: .milliseconds(1))
    if log.entries.isEmpty { throw Bug() }
  }

  @Test(arguments: [Explorer.Strategy.portfolio, .exhaustive()], [0, 999, 1_000])
  func aTimerOvertakesByUpToTheDrift(strategy: Explorer.Strategy, microseconds: Int) async {
    let outcome = await Explorer(strategy).run(drift: .microseconds(microseconds), hope)
    #expect(outcome.failure?.kind == (microseconds == 1_000 ? .threw : nil))
  }

  @Test func theTokenNeedsNoDriftAndTheTraceShowsIt() async throws {
    let found = try #require(await Explorer().run(drift: .milliseconds(1), hope).failure)
    #expect(found.text.contains("moves on, although work is ready"))
    #expect(await Explorer(.replay(found.token)).run(hope).failure?.kind == .threw)
  }

  @Test func aSampledRunMayDriftMoreThanOnce() async {
    let outcome = await Explorer().run(drift: .milliseconds(1)) { sim in
      let first = await Task { try await hope(sim) }.result
      try await sim.clock.sleep(for: .seconds(1))
      if case .failure = first { try await hope(sim) }
    }
    #expect(outcome.failure?.kind == .threw)
  }

  @Test func latenessDoesNotAddUp() async {
    await explore(runs: 300, leftovers: .cancel, drift: .milliseconds(2)) { sim in
      Task { while true { try await sim.clock.sleep(for: .milliseconds(1)) } }
      for _ in 0..<10 { await Task.yield() }
      #expect(sim.elapsed <= .milliseconds(2))
    }
  }

  @Test func theClockStandsStillForASettle() async {
    await explore(runs: 200, leftovers: .cancel, drift: .seconds(1), switching: .atSuspensions) {
      sim in
      let log = Log<Duration>()
      Task { try await sim.clock.sleep(for: .milliseconds(1)) }
      Task {
        for _ in 0..<3 { await Task.yield() }
        log.add(sim.elapsed)
      }
      await sim.settle()
      #expect(log.entries == [.zero])
    }
  }

  @Test func oneAgentMayBeHeldUpForTheWholeDriftWhileOthersGoOn() async {
    let seen = Log<[Duration]>()
    await explore(runs: 200, drift: .seconds(15)) { sim in
      let ticker = Task {
        for _ in 0..<10 { try await sim.clock.sleep(for: .seconds(1)) }
        return sim.elapsed
      }
      let late = Task { sim.elapsed }
      seen.add([try await ticker.value, await late.value])
    }
    #expect(seen.entries.contains([.seconds(10), .seconds(15)]))
    #expect(seen.entries.allSatisfy { $0[1] <= .seconds(15) })
  }

  @Test func aLoopThatPollsForAPausedAgentIsNoFailure() async {
    let outcome = await Explorer(runs: 60).run(drift: .seconds(1)) { _ in
      let log = Log<Int>()
      Task { log.add(1) }
      while log.entries.isEmpty { await Task.yield() }
    }
    #expect(outcome.failure == nil)
  }

  @Test func aNegativeDriftIsAMisuse() async {
    #expect(await Explorer().run(drift: .seconds(-1)) { _ in }.failure?.kind == .misuse)
  }
}
