import Dispatch
import Stillwater
import TestSupport
import Testing

@Suite struct PollingTests {
  @Test func eventuallyReturnsAtTheInstantThatItHolds() async {
    await simulate { sim in
      let spy = Spy<Void, Void>()
      sim.after(7) { spy() }
      await eventually(within: .seconds(60)) { spy.callCount == 1 }
      #expect(sim.elapsed == .seconds(7))
    }
  }

  @Test func anHourCostsNoMoreLooksThanASecond() async {
    var looks: [Int] = []
    for seconds in [1, 3_600] {
      await simulate { sim in
        let look = Spy<Void, Bool>(returning: true)
        await always(for: .seconds(seconds)) { look() }
        #expect(sim.elapsed == .seconds(seconds))
        looks.append(look.callCount)
      }
    }
    #expect(looks == [3, 3])
  }

  @Test func aStateThatLastsANanosecondIsSeenUnderEverySchedule() async {
    await explore(.exhaustive()) { sim in
      let state = PropertySpy(value: "idle")
      let task = Task {
        try await sim.clock.sleep(for: .seconds(5))
        state.value = "busy"
        try await sim.clock.sleep(for: .nanoseconds(1))
        state.value = "idle"
      }
      await eventually(within: .seconds(60), equals: "busy") { state.value }
      try await task.value
    }
  }

  @Test func eventuallyFailsWithWhatItLastSaw() async {
    let text = "Expected the condition to become true within 1s, but at the end it was false."
    await expectFailure(text, linesBelow: 1) { _ in
      await eventually(within: .seconds(1)) { false }
    }
    await expectFailure(#""c" within 2s, but at the end it was "b"."#, linesBelow: 3) { sim in
      let state = PropertySpy(value: "a")
      sim.after(1) { state.value = "b" }
      await eventually(within: .seconds(2), equals: "c") { state.value }
    }
    await expectFailure(#"at the end it threw Bug(what: "bug")"#, linesBelow: 1) { _ in
      await eventually(within: .seconds(1)) { throw Bug() }
    }
  }

  @Test func aConditionThatThrowsIsNotTrueYet() async {
    await simulate { sim in
      let read = ThrowingSpy<Void, Bool>(throwing: Bug())
      sim.after(3) { read.stub(returning: true) }
      await eventually(within: .seconds(9)) { try read() }
      #expect(sim.elapsed == .seconds(3))
    }
  }

  @Test func alwaysAndNeverPassAfterTheirWholeDuration() async {
    await simulate { sim in
      await always(for: .seconds(1)) { true }
      await always(for: .seconds(1), equals: 1) { 1 }
      await never(for: .seconds(1)) { false }
      await never(for: .seconds(1), equals: 1) { 2 }
      #expect(sim.elapsed == .seconds(4))
    }
  }

  @Test func alwaysAndNeverFailAtOnce() async {
    await expectFailure("to stay 0 for 9s, but after 2s it was 1.", linesBelow: 4) { sim in
      let state = PropertySpy(value: 0)
      sim.after(2) { state.value = 1 }
      sim.after(2.000_001) { state.value = 0 }
      await always(for: .seconds(9), equals: 0) { state.value }
    }
    await expectFailure("never to be true for 9s, but after 9s it was true", linesBelow: 3) { sim in
      let spy = Spy<Void, Void>()
      sim.after(9) { spy() }
      await never(for: .seconds(9)) { spy.callCount > 0 }
    }
    await expectFailure("to stay true for 1s, but after 0s it was false.", linesBelow: 1) { _ in
      await always(for: .seconds(1)) { false }
    }
    await expectFailure("never to be 1 for 1s, but after 0s it was 1.", linesBelow: 1) { _ in
      await never(for: .seconds(1), equals: 1) { 1 }
    }
    await expectFailure("but after 0s it threw Bug", linesBelow: 1) { _ in
      await never(for: .seconds(1)) { throw Bug() }
    }
  }

  @Test func conditionsMayAwaitAnActor() async {
    await explore(runs: 200) { sim in
      let counter = Counter()
      Task {
        try await sim.clock.sleep(for: .seconds(2))
        await counter.increment()
      }
      await eventually(within: .seconds(9), equals: 1) { await counter.value }
      #expect(sim.elapsed == .seconds(2))
    }
  }

  @MainActor @Test func conditionsShareTheCallersActor() async {
    var count = 0
    await simulate { _ in
      Task { count += 1 }
      await eventually(within: .zero) { count == 1 }
    }
    Task { count += 1 }
    await eventually(within: generous) { count == 2 }
  }

  @Test func waitsNestAndOverlap() async {
    await explore(runs: 200) { sim in
      let log = Log<String>()
      sim.after(1) { log.add("a") }
      async let guarded: Void = never(for: .seconds(5)) { log.text == "ba" }
      let follower = Task {
        await eventually(within: .seconds(5)) { log.text == "a" }
        log.add("b")
      }
      await eventually(within: .seconds(5)) {
        await eventually(within: .seconds(5)) { log.text.hasPrefix("a") }
        return log.text == "ab"
      }
      #expect(sim.elapsed == .seconds(1))
      await follower.value
      await guarded
    }
  }

  @Test(arguments: [0, 3]) func workThatAConditionStartsIsSeen(seconds: Int) async {
    await simulate { sim in
      let log = Log<String>()
      await eventually(within: .seconds(60)) {
        if log.entries.isEmpty {
          log.add("asked ")
          sim.after(Double(seconds)) { log.add("loaded") }
        }
        return log.text == "asked loaded"
      }
      #expect(sim.elapsed == .seconds(seconds))
    }
  }

  @Test func aConditionThatWakesAnotherTaskLetsTimePass() async {
    await simulate(limits: .init(steps: 1_000)) { sim in
      let (requests, ask) = AsyncStream<CheckedContinuation<Bool, Never>>.makeStream()
      Task { for await request in requests { request.resume(returning: sim.elapsed > .zero) } }
      sim.after(1) {}
      await eventually(within: .seconds(9)) { await withCheckedContinuation { ask.yield($0) } }
      #expect(sim.elapsed == .seconds(1))
      ask.finish()
    }
  }

  @Test func manyChangesAtOneInstantAreAllSeen() async {
    await simulate { sim in
      let state = PropertySpy(value: 0)
      let watcher = Task { await eventually(within: .seconds(9), equals: 200) { state.value } }
      for step in 1...100 {
        Task { state.value = step }
        await eventually(within: .seconds(9), equals: step) { state.value }
      }
      for step in 101...200 {
        await sim.settle()
        state.value = step
      }
      await watcher.value
      #expect(sim.elapsed == .zero)
    }
  }

  @Test func aCancelledPollEndsAtOnceAndDoesNotFail() async {
    await explore(runs: 100) { sim in
      let poller = Task { await eventually(within: .seconds(60)) { false } }
      await sim.advance(by: .seconds(sim.choose(from: [0, 1])))
      let start = sim.elapsed
      poller.cancel()
      await poller.value
      #expect(sim.elapsed == start)
    }
    await simulate(leftovers: .cancel) { _ in Task { await always(for: .seconds(9)) { true } } }
    let poller = Task { await eventually(within: .seconds(Int64.max)) { false } }
    poller.cancel()
    await poller.value
  }

  @Test func pollsInRealTime() async {
    let spy = Spy<Void, Void>()
    await never(for: .milliseconds(2)) { spy.callCount > 0 }
    DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(2)) { spy() }
    await eventually(within: generous, equals: 1) { spy.callCount }
    await expectIssue("to become 2 within 2ms, but at the end it was 1.", linesBelow: 1) {
      await eventually(within: .milliseconds(2), equals: 2) { spy.callCount }
    }
  }

  @Test func looksOnceMoreAtARealDeadline() async {
    let start = ContinuousClock.now
    await eventually(within: .milliseconds(20)) {
      start.duration(to: .now) >= .milliseconds(20)
    }
  }

  @Test func oddDurationsHaveADefinedResult() async {
    await expectFailure("negative", kind: .misuse, linesBelow: 1) { _ in
      await always(for: .seconds(-1)) { true }
    }
    await expectFailure("at the end it was false", linesBelow: 1) { _ in
      await eventually(within: .seconds(Int64.max)) { false }
    }
    await expectIssue("within 0s", linesBelow: 0) { await eventually(within: .zero) { false } }
  }

  @Test func aBlockingFormWaitsInVirtualTime() {
    simulate { sim in
      let log = Log<Int>()
      sim.after(600) { log.add(1) }
      never(for: .seconds(599)) { !log.entries.isEmpty }
      eventually(within: .seconds(3_600), equals: [1]) { log.entries }
      #expect(sim.elapsed == .seconds(600))
    }
  }

  @MainActor @Test func aBlockingFormInATaskOfTheMainActorIsAMisuse() async {
    func check() { never(for: .seconds(1)) { false } }
    await expectIssue("would stop the main actor", linesBelow: -1) { check() }
  }
}

private actor Counter {
  var value = 0

  func increment() {
    value += 1
  }
}
