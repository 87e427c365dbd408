#if INTERPOSED
  import Foundation
  import Stillwater
  import TestSupport
  import Testing
  import XCTest

  private func blockForATask() {
    let done = DispatchSemaphore(value: 0)
    Task { done.signal() }
    done.wait()
  }

  @Suite struct NarrowPoolTests {
    @Test func aTaskThatBlocksForATaskIsADeadlockWithItsOwnAdvice() async throws {
      let body: (Simulation) async -> Void = { _ in await Task { blockForATask() }.value }
      let failure = try #require(await Explorer().run(body).failure)
      #expect(failure.kind == .deadlock && failure.text.contains("one thread for each core"))
      #expect(failure.text.contains("has no thread to run on"))
      #expect(await Explorer(.fifo).run(body).failure == nil)
    }

    @Test func aTaskThatHasWaitedForTheMainQueueGivesItsThreadBack() async {
      let outcome = await Explorer().run { _ in
        let lock = NSLock()
        let onMain = Task { @MainActor in for _ in 0..<2 { lock.withLock {} } }
        await Task.detached {
          lock.withLock {}
          DispatchQueue.main.sync {}
        }.value
        await onMain.value
      }
      #expect(outcome.failure == nil)
    }

    @Test func theBodyAndTheMainActorHaveThreadsOfTheirOwn() async {
      let outcome = await Explorer(.exhaustive()).run { _ in
        blockForATask()
        await Task { @MainActor in blockForATask() }.value
      }
      #expect(outcome.failure == nil)
    }

    @Test(.explored(.exhaustive()), .timeLimit(.minutes(10))) func soHasAWholeTest() async {
      blockForATask()
      #expect(Simulation.current.elapsed == .zero)
    }

    @Test func aSectionOfALockIsNoSuchWait() async {
      let outcome = await Explorer(.exhaustive()).run { _ in
        let (lock, log) = (NSLock(), Log<Int>())
        await withTaskGroup { group in
          for index in 0..<2 { group.addTask { lock.withLock { log.add(index) } } }
        }
      }
      #expect(outcome.failure == nil)
    }

    /// On one thread the second task would be late, which only a drift may make it.
    @Test func aWaitThatEndsByItselfMakesNoTaskLate() async {
      let outcome = await Explorer(.exhaustive()).run { sim in
        let blocking = Task {
          let done = DispatchSemaphore(value: 0)
          DispatchQueue.global().asyncAfter(deadline: .now() + 5) { done.signal() }
          _ = { done.wait() }()
        }
        try await Task.sleep(for: .seconds(1))
        #expect(sim.elapsed == .seconds(1))
        await blocking.value
      }
      #expect(outcome.failure == nil)
    }

    @Test func aTimeoutOfTheTestDoesNotHideTheCause() async {
      let outcome = await Explorer().run { @MainActor _ in
        let done = AsyncExpectation("done")
        Task.detached {
          blockForATask()
          done.fulfill()
        }
        await done.wait(timeout: .seconds(5))
      }
      #expect(outcome.failure?.text.contains("cooperative pool") == true)
    }
  }

  final class NarrowPoolXCTests: ExploredTestCase {
    override class var explorer: Explorer { Explorer(runs: 30) }

    func testAnAsyncTestMayBlock() async {
      blockForATask()
      XCTAssertEqual(Simulation.current.elapsed, .zero)
    }
  }
#endif
