import Foundation
import TestSupport
import Testing

/// Failures really fail the right test, as seen from outside the process.
@Suite struct ReportingTests {
  @Test func underSwiftTesting() async throws {
    let child = try await ChildProcess.swiftTesting("SimulationFailures")
    #expect(child.status == 1)
    #expect(child.lines(containing: "Test passes() passed").count == 1)
    #expect(
      child.lines(containing: "cancelsItself() was cancelled").count == (isSwift63OrLater ? 1 : 0))
    var expected = [
      "leaks() recorded an issue at SimulationFailures.swift:7:",
      "expectsInASearch() recorded an issue at SimulationFailures.swift:15:",
    ]
    #if INTERPOSED
      expected.append("expectsInADetachedTask() recorded an issue at SimulationFailures.swift:20:")
    #endif
    #expect(child.lines(containing: "recorded an issue").count == expected.count)
    for line in expected { #expect(child.output.contains(line)) }
    #expect(child.output.contains("Expectation failed: (sim.choose(from: [1, 2]) → 2) == 1"))
  }

  @Test func underXCTest() async throws {
    let child = try await ChildProcess.xctest("FailingSuite.SimulationXCTests")
    #expect(child.status == 1)
    #expect(child.lines(containing: "testPasses' passed").count == 1)
    #expect(child.lines(containing: ":19: error: SimulationXCTests.testThrows ").count == 1)
    #expect(child.lines(containing: ":30: error: SimulationXCTests.testAssertsInADet").count == 1)
    #expect(child.lines(containing: ":38: error: SimulationXCTests.testThrowsInASearch").count == 1)
    // The assertion itself, once, and then its trace and token.
    #expect(child.lines(containing: ":34: error: SimulationXCTests.testAssertsInASe").count == 2)
    #expect(child.lines(containing: "XCTAssertNotEqual failed").count == 1)
    #expect(child.lines(containing: "chose 2 at").count == 1)
    #expect(child.lines(containing: "STILLWATER_REPLAY=").count == 2)
  }

  @Test(.enabled(if: hasToolchainSymbols)) func underXCTestAFailureHasNoEcho() async throws {
    let child = try await ChildProcess.xctest("FailingSuite.EchoXCTests")
    #expect(child.lines(containing: "error: EchoXCTests.testUnwraps").count == 1)
    #expect(child.lines(containing: "XCTAssertEqual failed").count == 1)
    #expect(!child.output.contains("was used after"))
    #expect(child.lines(containing: "after its test or run had ended").count == 1)
    #expect(child.lines(containing: "testIsABystander' passed").count == 1)
    #if INTERPOSED
      #expect(child.output.contains("Exceeded timeout of 0.01 seconds"))
    #endif
  }

  @Test func aCrashPrintsItsTokenFirstAndTheTokenReplays() async throws {
    // Swift's backtracer hangs under the thread sanitizer, and the address sanitizer reports in its place.
    let backtrace = isSanitizerOn ? "enable=no" : "enable=yes,symbolicate=off"
    let crash = try await ChildProcess.swiftTesting(
      "crashes", environment: ["SWIFT_BACKTRACE": backtrace])
    let parts = crash.output.components(separatedBy: "STILLWATER_REPLAY=")
    try #require(parts.count == 2)
    #expect(parts[1].contains("Program crashed") || isSanitizerOn)

    let token = String(parts[1].prefix { !$0.isNewline })
    let replay = try await ChildProcess.swiftTesting(
      "expectsInASearch", environment: ["STILLWATER_REPLAY": token])
    #expect(replay.output.contains("→ 2) == 1"))
    #expect(!replay.output.contains("Found on run"))
  }

  @Test(arguments: ["damagesTheHeap", "trapsOnARealThread"])
  func aTrapThatIsNotSafeToSurvivePrintsItsTokenToo(test: String) async throws {
    // A sanitizer has an allocator of its own.
    if isSanitizerOn && test == "damagesTheHeap" { return }
    let crash = try await ChildProcess.swiftTesting(
      test, environment: ["SWIFT_BACKTRACE": "enable=no"])
    #expect(crash.lines(containing: "STILLWATER_REPLAY=").count == 1)
    #expect(crash.lines(containing: "Test run with").isEmpty)
  }

  @Test func aBusyThreadPoolDoesNotTripTheWatchdog() async throws {
    let child = try await ChildProcess.swiftTesting("BusyPool")
    #expect(child.status == 0, "\(child.output)")
    #expect(child.lines(containing: "outsideWorkMayWaitForOtherTests() passed").count == 1)
  }

  @Test func theEnvironmentSetsRunsSeedAndShard() async throws {
    let whole = try await schedules([:])
    #expect(whole.count == 12)
    #expect(try await schedules(["STILLWATER_RUNS": " 5 "]) == Array(whole.prefix(5)))
    #expect(try await Set(schedules(["STILLWATER_SEED": "1"])).isDisjoint(with: whole))
    let halves =
      try await schedules(["STILLWATER_SHARD": "1/2"]) + schedules(["STILLWATER_SHARD": "2/2"])
    #expect(halves.sorted() == whole.sorted())
  }

  @Test(.enabled(if: isPlainDebugBuild)) func aShardClaimsOnlyItsOwnPart() async throws {
    let child = try await ChildProcess.swiftTesting(
      "printsItsCoverage", environment: ["STILLWATER_SHARD": "2/2"])
    #expect(child.output.contains("complete for this shard"))
  }

  @Test(arguments: ["printsEachSchedule", "printsItsCoverage"])
  func aShardWithNoRunSaysSo(test: String) async throws {
    let child = try await ChildProcess.swiftTesting(
      test, environment: ["STILLWATER_SHARD": "5000/5000", "STILLWATER_RUNS": "1000"])
    #expect(child.status == 0 && child.output.contains("this shard has checked nothing"))
  }

  @Test func aRandomSeedIsPrintedAndRepeats() async throws {
    let child = try await ChildProcess.swiftTesting(
      "printsEachSchedule", environment: ["STILLWATER_SEED": "random"])
    let seed = try #require(child.output.firstMatch(of: /STILLWATER_SEED=(\d+)/)?.1)
    #expect(
      try await schedules(["STILLWATER_SEED": String(seed)]) == child.lines(containing: "schedule ")
    )
  }

  @Test(arguments: [
    ("SEED", "-1"), ("RUNS", "many"), ("SHARD", "3/2"), ("SHARD", "0/2"), ("REPLAY", "1-"),
  ])
  func aBadValueNamesItsVariable(name: String, value: String) async throws {
    let child = try await ChildProcess.swiftTesting(
      "printsEachSchedule", environment: ["STILLWATER_\(name)": value])
    #expect(child.status == 1)
    #expect(child.output.contains("STILLWATER_\(name) "))
  }

  #if INTERPOSED
    @Test func blockingAndDeadlockedRunsLeaveFewThreads() async throws {
      let child = try await ChildProcess.swiftTesting("ThreadCount")
      #expect(child.status == 0, "\(child.output)")
      #expect(child.lines(containing: "threads at most").count == 1)
    }
  #endif

  private func schedules(_ environment: [String: String]) async throws -> [String] {
    try await ChildProcess.swiftTesting("printsEachSchedule", environment: environment)
      .lines(containing: "schedule ")
  }
}
