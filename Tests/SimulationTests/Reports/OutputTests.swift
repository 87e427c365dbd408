import Foundation
import Stillwater
import TestSupport
import Testing

@Suite struct OutputTests {
  #if INTERPOSED
    @Test func theFailingRunsLinesAreItsRows() async throws {
      let outcome = await Explorer().run { sim in
        let balance = sim.choose(from: [10, -32])
        print("balance is", balance)
        puts("from C: \(balance)")
        try FileHandle.standardError.write(contentsOf: Data("<warning> \(balance)\n".utf8))
        if balance < 0 { throw Bug() }
      }
      let failure = try #require(outcome.failure)
      for line in ["balance is -32", "from C: -32", "<warning> -32"] {
        #expect(failure.text.contains("body prints \(line) OutputTests.swift:"), "\(failure)")
      }
      #expect(failure.html.contains("&#60;warning&#62; -32") && !failure.text.contains("is 10"))
    }

    @Test func aPassingSearchShowsOneRunsAndAFailingOneNoneOfItsOwn() async throws {
      let output = try await ChildProcess.swiftTesting("printsIn").output
      #expect(output.ranges(of: "a passing run").count == 1, "\(output)")
      #expect(output.ranges(of: "a failing search").count == 1, "\(output)")
    }

    @Test(arguments: [
      ("1", "no debugger is attached"), ("99", "no trace with such a step"),
      ("x", "must be the number"),
    ])
    func aBreakThatCannotStopSaysWhy(row: String, reason: String) async throws {
      let child = try await ChildProcess.swiftTesting(
        "printsInAFailingSearch",
        environment: ["STILLWATER_REPLAY": try await token(), "STILLWATER_BREAK": row])
      #expect(child.output.contains(reason), "\(child.output)")
    }

    private func token() async throws -> String {
      try #require(
        await Explorer().run { if $0.choose(from: [false, true]) { throw Bug() } }.failure
      ).token
    }
  #endif

  @Test func aReportHasABoundWhateverTheRun() async throws {
    let outcome = await Explorer().run { sim in
      for index in 0..<10_000 { sim.note("\(index) \(String(repeating: "long ", count: 100))") }
      throw Bug(String(repeating: "line\n", count: 100_000))
    }
    let failure = try #require(outcome.failure)
    #expect(
      failure.description.split(separator: "\n").count < 250 && failure.html.utf8.count < 2_000_000)
  }
}
