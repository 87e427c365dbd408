import Foundation
import Stillwater
import TestSupport
import Testing

@MainActor private final class Banner {
  var isVisible = true

  init() {
    Task { [clock = Simulation.current.clock] in
      try await clock.sleep(for: .seconds(3))
      isVisible = false
    }
  }
}

@MainActor @Suite(.simulated) struct SimulatedSuiteTests {
  private let banner = Banner()

  @Test func aStoredFixtureIsOnTheTimeline() async {
    await Simulation.current.advance(by: .milliseconds(2_999))
    #expect(banner.isVisible)
    await Simulation.current.advance(by: .milliseconds(1))
    #expect(!banner.isVisible)
  }

  @Test(arguments: [3, 30]) func eachCaseHasARunOfItsOwn(seconds: Int) async {
    await Simulation.current.advance(by: .seconds(seconds))
    #expect(Simulation.current.elapsed == .seconds(seconds))
  }

  @Test(.simulated(leftovers: .cancel)) func theNearestTraitWins() {
    #expect(banner.isVisible)
  }

  @Test func aSimulateJoinsTheRun() async {
    await Simulation.current.advance(by: .seconds(1))
    await simulate(leftovers: .cancel) { sim in
      #expect(sim.elapsed == .seconds(1))
      #expect(banner.isVisible)
    }
  }

  @Test func knownIssuesAndConfirmationsWork() async {
    withKnownIssue { #expect(!banner.isVisible) }
    await confirmation { hidden in
      await Simulation.current.advance(by: .seconds(3))
      if !banner.isVisible { hidden() }
    }
  }

  #if INTERPOSED
    @Test func aSynchronousTestAdvances() {
      Simulation.current.advance(by: .seconds(3))
      #expect(!banner.isVisible)
    }
  #endif
}

@Suite(.explored(.random, runs: 25, seed: 7)) final class ExploredSuiteTests {
  private static let log = Log<String>()
  private let sim = Simulation.current

  init() {
    Self.log.add("init")
  }

  deinit {
    sim.note("This is a misuse once the run has ended.")
    Self.log.add("deinit")
  }

  @Test func eachRunHasAFreshSuite() async {
    async let first: Void = Task.yield()
    async let second: Void = Task.yield()
    _ = await (first, second)
    let entries = Self.log.entries
    #expect(entries.count { $0 == "init" } == entries.count { $0 == "deinit" } + 1)
  }
}

@Suite struct WholeTestReportTests {
  @Test func aTraitReportsEachFailureOnceOnItsOwnTest() async throws {
    let child = try await ChildProcess.swiftTesting("TraitFailures")
    let issues = child.lines(containing: "recorded an issue")
    #expect(issues.count == 5, "\(child.output)")
    for test in [
      "losesAnUpdate", "deadlocks", "throwsAnError", "exploresInOneRun", "isNotSimulated",
    ] {
      #expect(issues.count { $0.contains("\(test)()") } == 1)
    }
    #expect(child.lines(containing: "ran until it skipped").count == (isSwift63OrLater ? 1 : 0))
    #expect(child.output.contains("was used outside any run"))
    #expect(child.output.contains("would search nothing"))

    let line = try #require(
      child.lines(containing: "STILLWATER_REPLAY=3-").first { !$0.contains("fifo") })
    let replay = try await ChildProcess.swiftTesting(
      "losesAnUpdate", environment: ["STILLWATER_REPLAY": String(line.split(separator: "=")[1])])
    #expect(replay.output.contains("Expectation failed"))
  }

  @Test func aTestCaseReportsEachFailureOnceOnItsOwnTest() async throws {
    let child = try await ChildProcess.xctest("FailingSuite.ExploredXCTests")
    let expected = [
      "testLosesAnUpdate": "XCTAssertEqual failed", "testThrows": "threw error",
      "testNeverWaits": "unwaited expectation 'forgotten'",
      "testTimesOut": "Exceeded timeout",
      "testNeverEnds": Timelines.controlDispatch ? "Deadlock at 0s" : "Blocked",
    ]
    for (test, text) in expected {
      let errors = child.lines(containing: "error: ExploredXCTests.\(test) ")
      #expect(errors.count == 1 && errors[0].contains(text), "\(test): \(child.output)")
    }
    #expect(child.lines(containing: "error: ").count == expected.count)
    #expect(child.output.contains("replayed to confirm"))
    #expect(child.lines(containing: "testMeasures' passed").count == 1)
    #expect(child.output.contains("testMeasures' measured"))
    #expect(child.lines(containing: "ran until it skipped").count == 1)
    #expect(child.lines(containing: "testSkips' skipped").count == 1)
    #expect(child.lines(containing: "testIsABystander' passed").count == 1)
  }
}

private enum Timelines {
  #if INTERPOSED
    static let controlDispatch = true
  #else
    static let controlDispatch = false
  #endif
}
