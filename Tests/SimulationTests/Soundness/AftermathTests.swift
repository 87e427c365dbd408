import Foundation
import Stillwater
import StillwaterRuntime
import TestSupport
import Testing

/// Callers share the load that is in flight.
private actor Loader {
  private var inFlight: Task<Int, any Error>?

  func load(_ work: @escaping @Sendable () async throws -> Void) async throws -> Int {
    if let inFlight { return try await inFlight.value }
    let task = Task {
      try await work()
      return 1
    }
    inFlight = task
    defer { inFlight = nil }
    return try await task.value
  }
}

/// What a run leaves to the tests that come after it.
@Suite struct AftermathTests {
  @Test func aFailedRunsTasksAreCancelledAndEndInSilence() async throws {
    let loader = Loader()
    let outcome = await Explorer(.fifo).run { sim in
      Task {
        _ = try? await loader.load { try await sim.clock.sleep(for: .seconds(1)) }
        Issue.record("after the verdict")
      }
      await sim.settle()
      throw Bug()
    }
    #expect(outcome.failures.map(\.kind) == [.threw])
    await simulate { _ in _ = try await loader.load {} }
    #expect(try await loader.load {} == 1)
  }

  @Test func aTaskThatIgnoresItsCancellationDoesNotKeepTheRun() async {
    let failure = await failure { sim in
      Task { while true { try? await sim.clock.sleep(for: .seconds(1)) } }
    }
    #expect(failure?.kind == .leak)
  }

  /// A cancelled run waits only so long for its real work, which here would wait behind the whole suite.
  @Test func cancellingTheTestCancelsTheBodyAndIsNoFailure() async throws {
    let child = try await ChildProcess.swiftTesting("isCancelledDuringRealWork")
    #expect(child.lines(containing: "DuringRealWork() passed").count == 1, "\(child.output)")
  }

  @Test func theWatchdogStopsAnAsyncLoopThatNeverSuspends() async {
    struct Endless: AsyncSequence, AsyncIteratorProtocol {
      let stop: Flag
      func makeAsyncIterator() -> Self { self }
      mutating func next() async -> Int? { stop.isSet ? nil : 1 }
    }
    for _ in 0..<5 {
      let stop = Flag()
      let failure = await failure(limits: .init(steps: .max, watchdog: .milliseconds(50))) { _ in
        for await _ in Endless(stop: stop).map({ $0 + 1 }) {}
      }
      stop.set()
      #expect(failure?.kind == .blocked)
    }
  }

  #if INTERPOSED
    @Test func aRunThatMeetsWhatWasLeftStuckNamesTheEarlierTest() async {
      let loader = Loader()
      let first = await failure { _ in
        _ = try await loader.load { await withUnsafeContinuation { _ in } }
      }
      #expect(first?.kind == .deadlock && first?.text.contains("earlier test") == false)
      let second = await failure { _ in _ = try await loader.load {} }
      #expect(second?.text.contains("an earlier test (aRunThatMeetsWhatWasLeftStuck") == true)
    }

    @Test func cancelledLeftoversAreReleased() async {
      final class Witness: Sendable {}
      let alive = Log<@Sendable () -> Bool>()
      await explore(runs: 20, leftovers: .cancel) { _ in
        let witness = Witness()
        alive.add { [weak witness] in witness != nil }
        Task {
          try? await Task.sleep(for: .seconds(9))
          _ = witness
        }
        DispatchQueue.global().asyncAfter(deadline: .now() + 9) { _ = witness }
      }
      #expect(alive.entries.count > 1 && !alive.entries.contains { $0() })
    }

    @Test(arguments: 0..<4, 0..<3) func aParkedStepDoesNotKeepItsRun(place: Int, call: Int) async {
      let runs = Log<@Sendable () -> Bool>()
      let waits: [@Sendable () -> Void] = [
        { DispatchSemaphore(value: 0).wait() }, { sleep(99) },
        {
          let condition = NSCondition()
          condition.withLock { condition.wait() }
        },
      ]
      let wait = waits[call]
      await explore(runs: 5, leftovers: .cancel) { sim in
        // Only the run holds its link.
        runs.add { [weak link = sim.timeline.link] in link == nil }
        let queues = [DispatchQueue.global(), .main, DispatchQueue(label: "q")]
        if place < 3 { queues[place].async(execute: wait) } else { Thread.detachNewThread(wait) }
      }
      await eventually(within: generous) { runs.entries.allSatisfy { $0() } }
    }
  #endif
}
