import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct LargeSearchTests {
  @Test func aBugInTheMiddleOfManyTasksIsFoundAndReplays() async throws {
    let body: @Sendable (Simulation) async throws -> Void = { _ in
      let log = Log<Int>()
      let tasks = (0..<600).map { index in Task { log.add(index) } }
      for task in tasks { await task.value }
      if log.entries.filter([290, 310].contains) != [290, 310] { throw Bug() }
    }
    let found = try #require(await Explorer(runs: 100).run(body).failure)
    #expect(await Explorer(.replay(found.token)).run(body).failure?.kind == .threw)
  }

  #if INTERPOSED
    /// Foundation starts operations under its queue's lock, and each that ends wants that lock.
    @Test func aCrowdThatWaitsForALockDoesNotUseUpTheThreads() async {
      let outcome = await Explorer(runs: 3).run { _ in
        let queue = OperationQueue()
        for _ in 0..<10_000 { queue.addOperation {} }
        await withCheckedContinuation { done in queue.addBarrierBlock { done.resume() } }
      }
      #expect(outcome.failure == nil)
    }
  #endif

  /// Taking turns run by run, the slow search would have had as many runs as the quick one.
  @Test func searchesShareTheEngineByTime() async {
    let slowRuns = Log<Int>()
    let slow = Task {
      await explore(runs: 1_000_000) { _ in
        slowRuns.add(0)
        Task {}
        for _ in 0..<20_000 { await Task.yield() }
      }
    }
    while slowRuns.entries.isEmpty { try? await Task.sleep(for: .milliseconds(1)) }
    let seen = Log<Int>()
    await explore(runs: 100) { _ in
      seen.add(slowRuns.entries.count)
      await Task {}.value
    }
    slow.cancel()
    _ = await slow.value
    #expect(seen.entries.count == 100 && Set(seen.entries).count < 50)
  }
}
