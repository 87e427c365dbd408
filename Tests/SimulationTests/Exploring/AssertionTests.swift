import Foundation
import Stillwater
import TestSupport
import Testing
import XCTest

@Suite struct AssertionTests {
  @Test func anExpectationDrivesTheSearchAndIsRecordedOnce() async throws {
    let issues = await recordedIssues {
      await explore { sim in
        let number = sim.choose(from: [1, 2, 3])
        #expect(number != 3, "my comment")
      }
    }
    let issue = try #require(issues.first)
    #expect(issues.count == 1)
    #expect(issue.sourceLocation?.line == #line - 5)
    #expect("\(issue)".contains("(number → 3) != 3"))
    #expect("\(issue)".contains("my comment"))
    #expect("\(issue)".contains("STILLWATER_REPLAY="))
  }

  @Test func aRequirementIsOneFailureAndNotAlsoAnError() async {
    let issues = await recordedIssues {
      await simulate { _ in _ = try #require(Int("x")) }
    }
    #expect(issues.count == 1)
  }

  @Test func skippingWithXCTestIsAMisuse() async {
    #expect(await failure { _ in throw XCTSkip() }?.text.contains("before this call") == true)
  }

  @Test func simulateReportsEveryFailedExpectation() async {
    let issues = await recordedIssues {
      await simulate { _ in
        for number in 1...3 { #expect(number == 2) }
      }
    }
    #expect(issues.count == 2)
  }

  @Test func aKnownIssueInsideTheBodyIsNoFailure() async {
    let outcome = await explore(runs: 20) { _ in
      withKnownIssue { #expect(Int("x") != nil) }
    }
    #expect(outcome.runs == 20)
  }

  @Test func aKnownIssueInsideTheBodyTakesOurOwnChecksToo() async {
    let outcome = await explore(runs: 3) { _ in
      withKnownIssue { Spy<Int, Void>().expectCalled() }
      await withKnownIssue { await eventually(within: .seconds(1)) { false } }
    }
    #expect(outcome.runs == 3)
  }

  @Test(arguments: 0..<20)
  func parallelSearchesSeeOnlyTheirOwnIssues(_ index: Int) async {
    let outcome = await Explorer(runs: 50).run { sim in
      #expect(sim.choose(from: [true, index.isMultiple(of: 2)]), "case \(index).")
    }
    #expect(
      outcome.failure?.text.contains("case \(index).") == (index.isMultiple(of: 2) ? nil : true))
  }

  @Test func anExpectationInOutsideWorkFailsTheRun() async {
    let failure = await failure { sim in
      try await sim.outside { #expect(Int("x") != nil) }
    }
    #expect(failure?.kind == .assertion)
  }

  @Test func anExpectationInRealWorkThatOutlivesItsRunFailsTheTest() async {
    let (gate, opener) = AsyncStream<Void>.makeStream()
    let issues = await recordedIssues {
      var late: Task<Void, Never>?
      await simulate { sim in
        late = try await sim.outside {
          Task {
            for await _ in gate {}
            #expect(Int("late") != nil)
          }
        }
      }
      opener.finish()
      await late?.value
    }
    #expect(issues.count == 1)
  }

  #if INTERPOSED
    @TaskLocal private static var mine = 0

    @Test func anExpectationInADetachedTaskOrABlockFailsTheRun() async {
      let detached = await failure { _ in await Task.detached { #expect(Int("x") != nil) }.value }
      #expect(detached?.kind == .assertion)
      let block = await failure { _ in DispatchQueue.global().async { #expect(Int("x") != nil) } }
      #expect(block?.kind == .assertion)
    }

    @Test func aDetachedTaskInheritsNoOtherTaskLocalValue() async {
      await Self.$mine.withValue(7) {
        await simulate { _ in
          #expect(Self.mine == 7)
          #expect(await Task.detached { Self.mine }.value == 0)
        }
      }
    }
  #endif

  private func recordedIssues(_ body: () async -> Void) async -> [Issue] {
    let issues = Log<Issue>()
    await withKnownIssue {
      await body()
    } matching: {
      issues.add($0)
      return true
    }
    return issues.entries
  }
}
