import Stillwater
import TestSupport
import Testing

@Suite struct AsyncSpyTests {
  @Test func callsAreAnsweredInAnyOrder() async {
    await simulate { sim in
      let fetch = AsyncSpy<String, Int>()
      let answers = Log<Int>()
      for key in ["a", "b"] { Task { answers.add(try await fetch(key)) } }
      let first = try await fetch.nextCall()
      let second = try await fetch.nextCall()
      #expect([first.arguments, second.arguments] == ["a", "b"])
      #expect(fetch.pendingCount == 2)
      second.resume(returning: 2)
      await sim.settle()
      #expect(answers.entries == [2])
      first.resume(returning: 1)
      await sim.settle()
      #expect(answers.entries == [2, 1])
      #expect(fetch.pendingCount == 0)
      #expect(sim.elapsed == .zero)
    }
  }

  @MainActor @Test func worksInRealTimeAndAsAFunctionValue() async throws {
    let fetch = AsyncSpy<String, Int>()
    let function: @Sendable (String) async throws -> Int = fetch.callAsFunction
    let task = Task { try await function("a") }
    try await fetch.nextCall(timeout: generous).resume(throwing: Bug())
    await #expect(throws: Bug()) { try await task.value }
    fetch.expectCalled(with: "a", times: 1)
  }

  @Test func aStubAnswersAfterItsDelay() async {
    await simulate { sim in
      let fetch = AsyncSpy<Int, Int>(returning: 1, then: 2, after: .seconds(30))
      let answers = try await [fetch(0), fetch(0), fetch(0)]
      #expect(answers == [1, 2, 2])
      #expect(sim.elapsed == .seconds(90))
      fetch.stub(with: .failure(Bug()), then: .success(3), after: .seconds(-1))
      await #expect(throws: Bug()) { try await fetch(0) }
      #expect(try await fetch(0) == 3)
      fetch.stub(returning: 4)
      #expect(try await fetch(0) == 4)
      #expect(try await AsyncSpy<Int, Int> { $0 * 2 }(4) == 8)
      await #expect(throws: Bug()) { try await AsyncSpy<Void, Int>(throwing: Bug())() }
      #expect(sim.elapsed == .seconds(90))
    }
  }

  @Test func aStubTakesRealTimeOutsideASimulation() async throws {
    let fetch = AsyncSpy<Void, Int>(returning: 1, after: .milliseconds(5))
    let start = ContinuousClock.now
    #expect(try await fetch() == 1)
    #expect(start.duration(to: .now) >= .milliseconds(5))
  }

  @Test func aStubWithNoDelayStillLetsOthersRun() async {
    let outcome = await Explorer().run { @MainActor _ in
      let fetch = AsyncSpy<Void, Void>(returning: ())
      let log = Log<String>()
      let other = Task { log.add("other") }
      try await fetch()
      #expect(log.entries.isEmpty)
      await other.value
    }
    #expect(outcome.failure?.kind == .assertion)
  }

  @Test func removingTheStubParksCallsAgain() async {
    await simulate { _ in
      let save = AsyncSpy<Int, Void>(returning: ())
      try await save(1)
      save.removeStub()
      async let saved: Void = save(2)
      let call = try await save.nextCall()
      #expect(call.arguments == 2)
      call.resume()
      try await saved
    }
  }

  @Test(arguments: [false, true]) func cancellationIsRecordedAndThrows(isEarly: Bool) async {
    await simulate { sim in
      let fetch = AsyncSpy<String, Int>()
      let task = Task { try await fetch("a") }
      if !isEarly { await sim.settle() }
      task.cancel()
      let call = try await fetch.nextCall()
      #expect(call.isCancelled)
      call.resume(returning: 1)
      await #expect(throws: CancellationError.self) { try await task.value }
      #expect(fetch.cancelledCalls == ["a"])
      #expect(fetch.pendingCount == 0)
    }
  }

  @Test func aStubbedCallIsCancelledInItsDelay() async {
    await simulate { sim in
      let fetch = AsyncSpy<String, Int>(returning: 1, after: .seconds(9))
      let task = Task { try await fetch("a") }
      await sim.advance(by: .seconds(1))
      task.cancel()
      await #expect(throws: CancellationError.self) { try await task.value }
      #expect(fetch.cancelledCalls == ["a"])
      #expect(sim.elapsed == .seconds(1))
    }
  }

  @Test func resetKeepsOnlyCallsThatStillWait() async {
    await simulate { sim in
      let fetch = AsyncSpy<Int, Void>()
      Task { try await fetch(1) }.cancel()
      Task { try await fetch(2) }
      await sim.settle()
      fetch.reset()
      #expect(fetch.calls.isEmpty && fetch.cancelledCalls.isEmpty)
      let call = try await fetch.nextCall()
      #expect(call.arguments == 2)
      call.resume()
    }
  }

  @Test func answeringTwiceFailsAndNamesBothPlaces() async {
    let text = #"fetch("a") was answered twice: at AsyncSpyTests.swift:\#(#line + 5), and again"#
    await expectFailure(text, linesBelow: 5) { _ in
      let fetch = AsyncSpy<String, Int>("fetch")
      Task { try await fetch("a") }
      let call = try await fetch.nextCall()
      call.resume(returning: 1)
      call.resume(throwing: Bug())
    }
  }

  @Test(arguments: [Simulation.Failure.Kind.deadlock, .leak])
  func aCallNeverAnsweredIsNamed(kind: Simulation.Failure.Kind) async throws {
    let failure = await failure { _ in
      let fetch = AsyncSpy<String, Int>("fetch")
      let task = Task { try await fetch("a") }
      if kind == .deadlock { _ = try await task.value }
    }
    #expect(failure?.kind == kind)
    #expect(try #require(failure).text.contains(#"was never answered: 1. fetch("a")"#))
  }

  @Test func aCallNeverAnsweredDoesNotHangARealTest() async {
    await expectIssue(#"fetch("a") was not answered within 1ms"#, linesBelow: 1) {
      let fetch = AsyncSpy<String, Int>("fetch")
      fetch.patience = .milliseconds(1)
      #expect((try? await fetch("a")) == nil)
    }
  }

  @Test func nextCallFailsIfNoneComes() async {
    await expectFailure("Expected a call of fetch within 1h, but none came.", linesBelow: 1) { _ in
      _ = try await AsyncSpy<String, Int>("fetch").nextCall()
    }
    await expectFailure("call `removeStub()` first. Its calls so far: 1.", linesBelow: 3) { _ in
      let fetch = AsyncSpy<String, Int>(returning: 1)
      _ = try await fetch("a")
      _ = try await fetch.nextCall(timeout: .zero)
    }
    await expectIssue("within 1ms, but none came.", linesBelow: 1) {
      _ = try? await AsyncSpy<String, Int>().nextCall(timeout: .milliseconds(1))
    }
    await expectFailure("negative", kind: .misuse, linesBelow: 1) { _ in
      _ = try await AsyncSpy<String, Int>().nextCall(timeout: .seconds(-1))
    }
  }
}
