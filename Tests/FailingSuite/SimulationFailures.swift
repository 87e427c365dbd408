import Stillwater
import TestSupport
import Testing

@Suite struct SimulationFailures {
  @Test func leaks() async {
    await simulate { sim in Task { try await sim.clock.sleep(for: .seconds(1)) } }
  }

  @Test func passes() async {
    await explore(runs: 10) { sim in #expect(sim.elapsed == .zero) }
  }

  @Test func expectsInASearch() async {
    await explore { sim in #expect(sim.choose(from: [1, 2]) == 1) }
  }

  #if INTERPOSED
    @Test func expectsInADetachedTask() async {
      await simulate { _ in Task.detached { #expect(Int("detached") != nil) } }
    }
  #endif

  #if compiler(>=6.3)
    @Test func cancelsItself() async {
      await explore { sim in
        _ = AsyncExpectation("never waited for")
        sim.queue("left behind").dispatch(after: .seconds(1)) {}
        try Test.cancel("not here")
      }
    }
  #endif
}
