#if INTERPOSED
  import BugCorpus
  import Foundation
  import Stillwater
  import TestSupport
  import Testing
  import XCTest

  private func runOnSecondChoice(_ program: TrapProgram, isBroken: Bool) async {
    await program.run(Simulation.current.choose(from: [false, isBroken]))
  }

  @Suite(.explored) struct TrapFailures {
    @Test(arguments: TrapProgram.all) func broken(_ program: TrapProgram) async {
      await runOnSecondChoice(program, isBroken: true)
    }

    @Test(arguments: TrapProgram.all) func twin(_ program: TrapProgram) async {
      await runOnSecondChoice(program, isBroken: false)
    }
  }

  final class TrapXCTests: ExploredTestCase {}

  var trapCases: [XCTestCaseEntry] {
    let tests = TrapProgram.all.enumerated().flatMap { index, program in
      [true, false].map { isBroken in
        (
          "test\(isBroken ? "Broken" : "Twin")\(index)",
          asyncTest { (_: TrapXCTests) in { await runOnSecondChoice(program, isBroken: isBroken) } }
        )
      }
    }
    return [testCase(tests)]
  }

  /// This one is meant to pass. It is here because it counts the threads of a whole process.
  @Test func manyTraps() async throws {
    let (queue, lock) = (DispatchQueue(label: "shared"), NSLock())
    for round in 0..<10_000 {
      let program = TrapProgram.all[round % 1_000 == 1 ? 9 : round % 7]
      let outcome = await Explorer(.replay("2-fifo-bdf9")).run { _ in
        if round % 2 == 0 { queue.sync { lock.withLock { precondition(round < 0) } } }
        await program.run(true)
      }
      try #require(outcome.failure?.kind == .trapped)
    }
    await explore { _ in queue.sync { lock.withLock {} } }
    #expect(try FileManager.default.contentsOfDirectory(atPath: "/proc/self/task").count < 32)
  }
#else
  import XCTest

  var trapCases: [XCTestCaseEntry] { [] }
#endif
