#if INTERPOSED
  import Foundation
  import TestSupport
  import Testing

  extension ChildProcess {
    /// The processes in which the tests have printed `what`.
    fileprivate func processes(saying what: String) -> Set<Int32> {
      Set(
        lines(containing: "\(what) in ").compactMap { Int32($0.split(separator: " ").last ?? "") })
    }

    fileprivate var token: String? {
      lines(containing: "STILLWATER_REPLAY=").first?.split(separator: "=").last.map(String.init)
    }

    fileprivate func says(_ text: String) -> Bool {
      output.replacing(/\s+/, with: " ").contains(text)
    }
  }

  @Suite struct WorkerTests {
    @Test func theTestProgramShowsWhatATestRecordsInAWorker() async throws {
      let child = try await ChildProcess.swiftTesting("WorkerRecords|workerRecords|LockedSuite")
      let shown =
        [
          "fails() recorded an issue at InWorkers.swift:", "(1 + 1 → 2) == 3 ↳ a comment",
          "Bool(false) ↳ on purpose", "knowsAnIssue() passed", "Attached 'note.txt' to attaches()",
          "Caught error: Bug", "exits() passed", "with 3 test cases passed",
          "since its arguments are different in each process", "UnderAnOuterTrait() passed",
          "AVerifiedCall() passed", "AMissingCall() failed", "LockedSuiteA passed",
          "LockedSuiteB passed",
        ]
        + (isSwift63OrLater
          ? [
            "cancels() was cancelled", "hidesItsCancellation() was cancelled", "not today",
            "recorded a warning",
          ] : [])
      for text in shown { #expect(child.says(text), "\(text): \(child.output)") }
      #expect(child.lines(containing: "recorded an issue").count == 3)
      #expect(child.lines(containing: "case 2 in").count == 2)
      #expect(child.processes(saying: "disabled").isEmpty)
      #expect(child.processes(saying: "real") == [child.process])
      #expect(child.processes(saying: "simulated").subtracting([child.process]).count == 1)
    }

    @Test(.enabled(if: isDebugBuild)) func soDoesXCTest() async throws {
      let child = try await ChildProcess.xctest("FailingSuite.WorkerXCTests")
      let shown = [
        "testSeesItsClassSetUp' passed", "required false value but got true - not today",
        "`realTests` names \"testIsGone\"", "did not repeat in a new process",
        "Carried over from before the search, with whatever runs have done to it: Registry.shared.",
      ]
      for text in shown { #expect(child.says(text), "\(text): \(child.output)") }
      #expect(child.lines(containing: "error: ").count == 1 && !child.says("ExploredTestCase"))
      #expect(child.processes(saying: "real") == [child.process])
      #expect(child.processes(saying: "explored").subtracting([child.process]).count == 1)
    }

    @Test func aWorkerDoesNotKeepAnotherTestsDescriptorOpen() async throws {
      let child = try await ChildProcess.swiftTesting("lacksTheProgramsDescriptor")
      #expect(child.says("lacksTheProgramsDescriptor() passed"), "\(child.output)")
    }

    @Test func aCrashFailsOneTestWithItsToken() async throws {
      let child = try await ChildProcess.swiftTesting("WorkerCrashes")
      #expect(child.status == 1 && child.lines(containing: "recorded an issue").count == 2)
      #expect(
        child.says("4 test cases passed") && child.says("ended by signal 9"), "\(child.output)")
      let replay = try await ChildProcess.swiftTesting(
        "followsAWildPointer",
        environment: [
          "STILLWATER_REPLAY": try #require(child.token), "SWIFT_BACKTRACE": "enable=no",
        ])
      #expect(replay.says("This schedule crashed the process"))
    }

    @Test func noWorkerOutlivesTheTestProgram() async throws {
      // The output ends only when every process that has it has ended.
      let child = try await ChildProcess.swiftTesting("workerOutlivesNothing")
      #expect(child.status == 128 + SIGKILL && child.processes(saying: "waiting").count == 1)
    }

    @Test func theFailureIsTheSameWithAnyNumberOfWorkers() async throws {
      var reports: Set<[String]> = []
      for jobs in ["1", "2", "5"] {
        let child = try await ChildProcess.swiftTesting(
          "failsInALateLeg", environment: ["STILLWATER_JOBS": jobs])
        reports.insert(child.lines(containing: "Found on run") + [try #require(child.token)])
      }
      #expect(reports.count == 1)
    }

    @Test(.enabled(if: isDebugBuild)) func aLongSearchSpreadsUnlessItHasRealEffects() async throws {
      let child = try await ChildProcess.swiftTesting(
        "SpreadSearches", environment: ["STILLWATER_JOBS": "3"])
      #expect(child.lines(containing: "pure in").count == 750)
      #expect(child.processes(saying: "pure").count > 1)
      #expect(child.processes(saying: "writing").count == 1)
    }

    @Test func aWorkerThatHasGrownIsReplacedInTheMiddleOfASearch() async throws {
      let child = try await ChildProcess.swiftTesting("outgrowsItsWorker")
      #expect(child.status == 0 && child.lines(containing: "grown in").count == 100)
      #expect(isSanitizerOn || child.processes(saying: "grown").count > 4)
    }

    @Test func aTimeLimitCancelsTheSearchInItsWorker() async throws {
      let child = try await ChildProcess.swiftTesting("CancelledInItsWorker")
      #expect(child.status == 0 && child.says("came back"), "\(child.output)")
    }

    @Test func aReplayRunsInPlaceWithFreshStatics() async throws {
      let found = try await ChildProcess.swiftTesting("failsInPlace")
      let environment = ["STILLWATER_REPLAY": try #require(found.token)]
      let alone = try await ChildProcess.swiftTesting("failsInPlace", environment: environment)
      #expect(alone.says("as written") && alone.processes(saying: "replayed") == [alone.process])
      let beside = try await ChildProcess.swiftTesting(
        "failsInPlace|isReal", environment: environment)
      #expect(
        beside.says("as written") && !beside.processes(saying: "replayed").contains(beside.process))
    }

    @Test func aBadNumberOfJobsIsAFailureThatSaysSo() async throws {
      let child = try await ChildProcess.swiftTesting(
        "prints", environment: ["STILLWATER_JOBS": "many"])
      #expect(child.status == 1 && child.says("STILLWATER_JOBS must be a whole number"))
    }
  }
#endif
