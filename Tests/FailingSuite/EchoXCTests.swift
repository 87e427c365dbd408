import Stillwater
import TestSupport
import XCTest

var echoCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testUnwraps", asyncTest(EchoXCTests.testUnwraps)),
      ("testAssertsOnMain", asyncTest(EchoXCTests.testAssertsOnMain)),
      ("testWaitsWithXCTest", asyncTest(EchoXCTests.testWaitsWithXCTest)),
      ("testLeavesAWait", asyncTest(EchoXCTests.testLeavesAWait)),
      ("testIsABystander", asyncTest(EchoXCTests.testIsABystander)),
    ])
  ]
}

/// Failures that must be shown once, and must not come back in a later test.
final class EchoXCTests: XCTestCase {
  static let gate = AsyncStream<Void>.makeStream()
  static let waits = Log<Task<Void, Never>>()

  func testUnwraps() async {
    await simulate { _ in _ = try XCTUnwrap(Int("x")) }
  }

  func testAssertsOnMain() async {
    await explore { @MainActor sim in
      XCTAssertEqual(1, 2)
      await sim.settle()
    }
  }

  func testWaitsWithXCTest() async {
    #if INTERPOSED
      await simulate { [self] _ in await fulfillment(of: [XCTestExpectation()], timeout: 0.01) }
    #endif
  }

  func testLeavesAWait() async {
    await withCheckedContinuation { begun in
      Self.waits.add(
        Task {
          await eventually(within: .zero) {
            begun.resume()
            for await _ in Self.gate.stream {}
            return false
          }
        })
    }
  }

  func testIsABystander() async throws {
    Self.gate.continuation.finish()
    await Self.waits.entries.first?.value
    try await Task.sleep(for: .milliseconds(100))
  }
}
