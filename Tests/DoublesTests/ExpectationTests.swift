import Dispatch
import Stillwater
import TestSupport
import Testing

@Suite struct ExpectationTests {
  @Test func waitsUntilItsCountIsReached() async {
    await simulate { sim in
      let loaded = AsyncExpectation("loaded", count: 2)
      loaded.fulfill()
      sim.after(30) { loaded.fulfill() }
      await loaded.wait(timeout: .seconds(60))
      #expect(sim.elapsed == .seconds(30))
    }
  }

  @MainActor @Test func waitsInRealTime() async {
    let loaded = AsyncExpectation("loaded")
    DispatchQueue.global().asyncAfter(deadline: .now() + .milliseconds(2)) { loaded.fulfill() }
    await loaded.wait(timeout: .seconds(Int64.max))
    await expectIssue(#"Timed out after 1ms waiting for "lost"."#, linesBelow: 1) {
      await AsyncExpectation("lost").wait(timeout: .milliseconds(1))
    }
  }

  @Test func aTimeoutNamesWhatIsMissing() async {
    let text = #"Timed out after 1s waiting for "b" (fulfilled 1 of 3 times), "c"."#
    await expectFailure(text, linesBelow: 4) { _ in
      let all = [AsyncExpectation("a"), AsyncExpectation("b", count: 3), AsyncExpectation("c")]
      all[0].fulfill()
      all[1].fulfill()
      await AsyncExpectation.wait(for: all, timeout: .seconds(1))
    }
  }

  @Test(arguments: [0, 1]) func theDeadlineIsInclusiveUnderEverySchedule(seconds: Int) async {
    await explore(.exhaustive()) { sim in
      let loaded = AsyncExpectation("loaded")
      Task {
        try await sim.clock.sleep(for: .seconds(seconds))
        await Task.yield()
        loaded.fulfill()
      }
      await loaded.wait(timeout: .seconds(seconds))
    }
  }

  @Test func anInvertedOneTakesItsWholeTimeout() async {
    await simulate { sim in
      let fetched = AsyncExpectation("fetched", count: 2, inverted: true)
      let shown = AsyncExpectation("shown")
      fetched.fulfill()
      shown.fulfill()
      await AsyncExpectation.wait(for: [fetched, shown], inOrder: true, timeout: .seconds(3_600))
      #expect(sim.elapsed == .seconds(3_600))
    }
  }

  @Test func anInvertedOneFailsAsSoonAsItIsFulfilled() async {
    let times = Log<Duration>()
    let text = "must not happen, but was fulfilled at ExpectationTests.swift:\(#line + 3)."
    await expectFailure(text, linesBelow: 3) { sim in
      let fetched = AsyncExpectation("fetched", inverted: true)
      sim.after(2) { fetched.fulfill() }
      await fetched.wait(timeout: .seconds(60))
      times.add(sim.elapsed)
    }
    #expect(times.entries.first == .seconds(2))
  }

  @Test func orderIsCheckedOnlyIfAskedFor() async {
    let text = #"Expected the order "b", "a", but they were fulfilled in the order "a", "b"."#
    await expectFailure(text, linesBelow: 6) { sim in
      let (a, b) = (AsyncExpectation("a"), AsyncExpectation("b"))
      a.fulfill()
      sim.after(1) { b.fulfill() }
      await AsyncExpectation.wait(for: [b, a, b], timeout: .seconds(2))
      await AsyncExpectation.wait(for: [a, b], inOrder: true, timeout: .zero)
      await AsyncExpectation.wait(for: [b, a], inOrder: true, timeout: .zero)
    }
  }

  @Test func severalTasksMayWaitForOne() async {
    await explore(runs: 100) { sim in
      let loaded = AsyncExpectation("loaded")
      async let other: Void = loaded.wait(timeout: .seconds(5))
      sim.after(1) { loaded.fulfill() }
      await loaded.wait(timeout: .seconds(5))
      await other
      #expect(sim.elapsed == .seconds(1))
    }
  }

  @Test func overFulfillingNamesBothPlaces() async {
    let file = "ExpectationTests.swift"
    let text = "met at \(file):\(#line + 3), and fulfilled again at \(file):\(#line + 5)."
    await expectFailure(text, linesBelow: 4) { _ in
      let loaded = AsyncExpectation("loaded")
      loaded.fulfill()
      await loaded.wait(timeout: .zero)
      loaded.fulfill()
    }
  }

  @Test(arguments: [false, true]) func oneNeverWaitedForFailsItsSimulation(inverted: Bool) async {
    await expectFailure(#""loaded" was never waited for"#, linesBelow: 1) { _ in
      AsyncExpectation("loaded", inverted: inverted).fulfill()
    }
  }

  @Test func aBodyThatThrowsIsNotAlsoBlamedForNotWaiting() async {
    await withKnownIssue {
      await simulate { _ in
        _ = AsyncExpectation("loaded")
        throw Bug()
      }
    } matching: {
      "\($0.comments)".contains("The body threw")
    }
  }

  @Test func aCancelledWaitEndsAtOnce() async {
    await simulate { sim in
      let waiter = Task { await AsyncExpectation("lost").wait(timeout: .seconds(60)) }
      await sim.settle()
      waiter.cancel()
      await waiter.value
      #expect(sim.elapsed == .zero)
    }
  }

  @Test func aHugeTimeoutEndsWithVirtualTime() async {
    await expectFailure("Timed out", linesBelow: 1) { _ in
      await AsyncExpectation("lost").wait(timeout: .seconds(Int64.max))
    }
    await expectFailure("fulfilled 0 of \(Int.max) times", linesBelow: 1) { _ in
      await AsyncExpectation("lost", count: .max).wait(timeout: .zero)
    }
  }

  @Test func argumentsWithNoMeaningAreAMisuse() async {
    for count in [0, -1] {
      await expectFailure("pass `inverted: true`", kind: .misuse, linesBelow: 1) { _ in
        let none = AsyncExpectation("none", count: count)
        none.fulfill()
        await none.wait(timeout: .seconds(1))
      }
    }
    await expectFailure("negative", kind: .misuse, linesBelow: 1) { _ in
      await AsyncExpectation("a").wait(timeout: .seconds(-1))
    }
    await expectFailure("nothing to wait for", kind: .misuse, linesBelow: 1) { _ in
      await AsyncExpectation.wait(for: [], timeout: .seconds(1))
    }
  }
}
