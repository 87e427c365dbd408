import Dispatch
import Stillwater
import TestSupport
import Testing

/// Our own doubles, searched for races, and then raced for real.
@Suite struct RaceTests {
  @Test(arguments: [false, true]) func asyncSpySurvivesCancellationAnywhere(isStubbed: Bool) async {
    let endings = Log<Bool>()
    let outcome = await explore(.exhaustive(), runs: 20_000) { sim in
      let fetch = AsyncSpy<Int, Int>()
      if isStubbed { fetch.stub(returning: 2, after: .seconds(1)) }
      let task = Task { try await fetch(1) }
      sim.cancelAnywhere(task)
      let call = isStubbed ? nil : try await fetch.nextCall()
      call?.resume(returning: 2)
      let answer = try? await task.value
      #expect(fetch.calls == [1] && fetch.pendingCount == 0)
      #expect(fetch.cancelledCalls == (answer == 2 ? [] : [1]))
      #expect(call == nil || call?.isCancelled == (answer == nil))
      endings.add(answer == nil)
    }
    #expect(outcome.hasRunAll)
    #expect(Set(endings.entries) == [false, true])
  }

  @Test func aCancelledNextCallLosesNoCall() async {
    let outcome = await explore(.exhaustive(), runs: 20_000) { sim in
      let save = AsyncSpy<Void, Void>()
      let taker = Task { try await save.nextCall() }
      sim.cancelAnywhere(taker)
      let caller = Task { try await save() }
      if let call = try? await taker.value {
        call.resume()
      } else {
        try await save.nextCall().resume()
      }
      try await caller.value
      #expect(sim.elapsed == .zero)
    }
    #expect(outcome.hasRunAll)
  }

  @Test func anExpectationSurvivesCancellationAnywhere() async {
    let outcome = await explore(.exhaustive(), runs: 20_000) { sim in
      let loaded = AsyncExpectation("loaded", count: 2)
      let waiter = Task { await loaded.wait(timeout: .seconds(9)) }
      sim.cancelAnywhere(waiter)
      for _ in 0..<2 { Task { loaded.fulfill() } }
      await waiter.value
      #expect(sim.elapsed == .zero)
    }
    #expect(outcome.hasRunAll)
  }

  @Test func theClockSurvivesCancellationAnywhere() async {
    let endings = Log<Bool>()
    let outcome = await explore(.exhaustive(), runs: 20_000) { sim in
      let sleeper = Task { try await sim.clock.sleep(for: .seconds(9)) }
      sim.cancelAnywhere(sleeper)
      let hasSlept = (try? await sleeper.value) != nil
      #expect(hasSlept ? sim.elapsed == .seconds(9) : sleeper.isCancelled)
      endings.add(hasSlept)
    }
    #expect(outcome.hasRunAll)
    #expect(Set(endings.entries) == [false, true])
  }

  @Test func pollsAndCallbacksSurviveCancellationAnywhere() async {
    await explore { sim in
      let log = Log<Int>()
      let task = Task {
        try await waitForCallback(timeout: .seconds(9)) { sim.after(0, $0) }
        await eventually(within: .seconds(9)) { log.entries == [1] }
      }
      sim.cancelAnywhere(task)
      await sim.advance(by: .seconds(1))
      log.add(1)
      _ = await task.result
      #expect(sim.elapsed == .seconds(1))
    }
  }

  @Test func asyncSpyHoldsWhenRealThreadsAnswerAndCancel() async throws {
    let fetch = AsyncSpy<Int, Int>()
    let tasks = (0..<500).map { number in Task.detached { try await fetch(number) } }
    DispatchQueue.global().async { for task in tasks.reversed() { task.cancel() } }
    var calls: [AsyncSpy<Int, Int>.Call] = []
    for _ in tasks {
      let call = try await fetch.nextCall(timeout: generous)
      DispatchQueue.global().async { call.resume(returning: call.arguments) }
      calls.append(call)
    }
    for call in calls {
      let answer = try? await tasks[call.arguments].value
      #expect(answer == (call.isCancelled ? nil : call.arguments))
    }
    #expect(Set(fetch.cancelledCalls) == Set(calls.filter(\.isCancelled).map(\.arguments)))
    #expect(fetch.pendingCount == 0)
  }

  @Test func anExpectationHoldsWhenRealThreadsFulfilAndCancel() async {
    for _ in 0..<100 {
      let loaded = AsyncExpectation("loaded", count: 8)
      let fulfilled = Spy<Void, Void>()
      let cancelled = Task.detached { await loaded.wait(timeout: generous) }
      for _ in 0..<8 {
        DispatchQueue.global().async {
          fulfilled()
          loaded.fulfill()
          cancelled.cancel()
        }
      }
      await loaded.wait(timeout: generous)
      fulfilled.expectCalled(times: 8)
      await cancelled.value
    }
  }

  @Test func theClockHoldsWhenARealThreadCancelsItsSleeper() async {
    await simulate { sim in
      let sleepers = (0..<50).map { _ in Task { try await sim.clock.sleep(for: .seconds(9)) } }
      await sim.settle()
      try await sim.outside {
        DispatchQueue.concurrentPerform(iterations: sleepers.count) { sleepers[$0].cancel() }
      }
      for sleeper in sleepers {
        await #expect(throws: CancellationError.self) { try await sleeper.value }
      }
      #expect(sim.elapsed == .zero)
    }
  }
}
