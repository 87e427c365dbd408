import Foundation
import Stillwater
import TestSupport
import Testing
import XCTest

private actor Counter {
  var count = 0

  func add() async {
    let old = count
    await Task.yield()
    count = old + 1
  }
}

/// Gives 1 only if the second call overtakes the first one's delay.
private func countTwice() async -> Int {
  let counter = Counter()
  async let first: Void = counter.add()
  for _ in 0..<8 { await Task.yield() }
  await counter.add()
  await first
  return await counter.count
}

@Suite(.explored) struct TraitFailures {
  @Test func losesAnUpdate() async { #expect(await countTwice() == 2) }
  @Test func deadlocks() async {
    await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
  }
  @Test func throwsAnError() throws { throw Bug() }
  @Test(.simulated) func exploresInOneRun() async { await explore { _ in } }

  #if compiler(>=6.3)
    @Test func skips() async throws {
      _ = await countTwice()
      print("ran until it skipped")
      try Test.cancel()
    }
  #endif
}

@Suite struct TraitFailuresWithNone {
  @Test func isNotSimulated() async { await Simulation.current.settle() }
}

final class ExploredXCTests: ExploredTestCase {
  override class var limits: Simulation.Limits { .init(watchdog: .seconds(2)) }

  func testLosesAnUpdate() async {
    let count = await countTwice()
    XCTAssertEqual(count, 2)
  }

  func testThrows() throws { throw Bug() }
  func testNeverWaits() { _ = expectation(description: "forgotten") }
  func testMeasures() { measure {} }
  func testTimesOut() { wait(for: [expectation(description: "never")], timeout: 0.01) }
  func testNeverEnds() async {
    await withUnsafeContinuation { (_: UnsafeContinuation<Void, Never>) in }
  }

  func testSkips() async throws {
    _ = await countTwice()
    print("ran until it skipped")
    throw XCTSkip()
  }

  func testIsABystander() async throws {
    try await Simulation.current.clock.sleep(for: .seconds(1))
    XCTAssertEqual(Simulation.current.elapsed, .seconds(1))
  }
}

var wholeTestCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testLosesAnUpdate", asyncTest(ExploredXCTests.testLosesAnUpdate)),
      ("testThrows", ExploredXCTests.testThrows),
      ("testNeverWaits", ExploredXCTests.testNeverWaits),
      ("testMeasures", ExploredXCTests.testMeasures),
      ("testTimesOut", ExploredXCTests.testTimesOut),
      ("testNeverEnds", asyncTest(ExploredXCTests.testNeverEnds)),
      ("testSkips", asyncTest(ExploredXCTests.testSkips)),
      ("testIsABystander", asyncTest(ExploredXCTests.testIsABystander)),
    ])
  ]
}
