import Stillwater
import TestSupport
import Testing

@Suite struct AdviceTests {
  @Test(arguments: [false, true]) func aWaiterThatIsCancelled(isCancelled: Bool) async throws {
    let failure = await failure { _ in
      let task = Task { await waitForEver() }
      if isCancelled { task.cancel() }
      await task.value
    }
    let text = try #require(failure).text
    #if INTERPOSED
      #expect(text.contains("body is suspended, waiting for task 1"))
    #endif
    #expect(text.contains("task 1 is suspended, and is cancelled") == isCancelled)
    #expect(text.contains("withTaskCancellationHandler") == isCancelled)
    #expect(text.contains("sim.outside") == !isCancelled)
  }

  #if INTERPOSED
    @Test func tasksThatAwaitEachOther() async throws {
      actor Pair {
        var tasks: [Task<Void, Never>] = []

        func tangle() async {
          tasks = [1, 0].map { other in Task { await self.tasks[other].value } }
          await tasks[0].value
        }
      }
      let text = try #require(await failure { _ in await Pair().tangle() }).text
      #expect(text.contains("Task 1 and task 2 await each other") && !text.contains("sim.outside"))
    }
  #endif

  @Test func aDeadlockThatNeedsAForcedChoiceIsNotBlamedOnRealWork() async throws {
    let outcome = await Explorer().run { sim in
      if sim.choose(from: [false, true]) { await waitForEver() }
    }
    let text = try #require(outcome.failure).text
    #expect(text.contains("a wake-up is lost") && !text.contains("sim.outside"))
  }

  @Test(arguments: [false, true]) func timeHelpsALeakOnlyIfSomethingIsDue(sleeps: Bool) async throws
  {
    let failure = await failure { sim in
      Task {
        if sleeps { try await sim.clock.sleep(for: .seconds(1)) } else { await waitForEver() }
      }
    }
    #expect(try #require(failure).text.contains("sim.advance") == sleeps)
  }
}

private func waitForEver() async {
  await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
}
