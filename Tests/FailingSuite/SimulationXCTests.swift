import Stillwater
import TestSupport
import XCTest

var simulationCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testThrows", asyncTest(SimulationXCTests.testThrows)),
      ("testPasses", asyncTest(SimulationXCTests.testPasses)),
      ("testAssertsInADetachedTask", asyncTest(SimulationXCTests.testAssertsInADetachedTask)),
      ("testAssertsInASearch", asyncTest(SimulationXCTests.testAssertsInASearch)),
      ("testThrowsInASearch", asyncTest(SimulationXCTests.testThrowsInASearch)),
    ])
  ]
}

final class SimulationXCTests: XCTestCase {
  func testThrows() async {
    await simulate { _ in throw Bug("thrown under XCTest") }
  }

  func testPasses() async {
    await explore(runs: 10) { @MainActor sim in
      try await sim.clock.sleep(for: .seconds(1))
      XCTAssertEqual(sim.elapsed, .seconds(1))
    }
  }

  func testAssertsInADetachedTask() async {
    await simulate { _ in Task.detached { XCTFail("in a detached task") } }
  }

  func testAssertsInASearch() async {
    await explore { sim in XCTAssertNotEqual(sim.choose(from: [1, 2]), 2) }
  }

  func testThrowsInASearch() async {
    await explore { sim in
      if sim.choose(from: [false, true]) { throw Bug("searched") }
    }
  }
}
