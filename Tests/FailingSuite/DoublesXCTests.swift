import Dispatch
import Stillwater
import XCTest

var doublesCases: [XCTestCaseEntry] {
  [
    testCase([
      ("testBlockingWaits", DoublesXCTests.testBlockingWaits),
      ("testChecks", asyncTest(DoublesXCTests.testChecks)),
      ("testOverFulfilsOnAThread", DoublesXCTests.testOverFulfilsOnAThread),
      ("testOverFulfilsAStoredProperty", DoublesXCTests.testOverFulfilsAStoredProperty),
      ("testLeavesAnExpectation", DoublesXCTests.testLeavesAnExpectation),
      ("testIsABystander", DoublesXCTests.testIsABystander),
    ])
  ]
}

/// Each line that must fail ends in a comment with the text that its failure must have.
final class DoublesXCTests: XCTestCase {
  nonisolated(unsafe) static var leftBehind: AsyncExpectation?
  let stored = AsyncExpectation("stored")

  func testBlockingWaits() {
    let brief = Duration.milliseconds(1)
    AsyncExpectation("lost").wait(timeout: brief)  // fails: after 1ms waiting for "lost"
    eventually(within: brief) { false }  // fails: to become true within 1ms
    eventually(within: brief, equals: 2) { 1 }  // fails: at the end it was 1
    always(for: brief) { false }  // fails: to stay true for 1ms
    always(for: brief, equals: 2) { 1 }  // fails: to stay 2 for 1ms
    never(for: brief) { true }  // fails: never to be true for 1ms
    never(for: brief, equals: 1) { 1 }  // fails: never to be 1 for 1ms
    try? waitForCallback(timeout: brief) { _ in }  // fails: waiting for the callback
  }

  func testChecks() async {
    Spy<Int, Void>("save").expectCalled()  // fails: Expected save to be called
    await eventually(within: .milliseconds(1)) { false }  // fails: to become true
    await simulate { _ in
      await AsyncExpectation("lost").wait(timeout: .seconds(3_600))  // fails: after 1h
    }
  }

  func testOverFulfilsOnAThread() {
    let loaded = AsyncExpectation("loaded")
    onAnotherThread {
      loaded.fulfill()
      loaded.fulfill()  // fails: "loaded" was fulfilled 2 times
    }
  }

  func testOverFulfilsAStoredProperty() {
    stored.fulfill()
    stored.fulfill()  // fails: "stored" was fulfilled 2 times
  }

  func testLeavesAnExpectation() {
    Self.leftBehind = AsyncExpectation("left behind")
  }

  func testIsABystander() throws {
    let leftBehind = try XCTUnwrap(Self.leftBehind)
    leftBehind.fulfill()
    leftBehind.fulfill()
    onAnotherThread { leftBehind.fulfill() }
  }
}

/// Runs `work` on a thread that knows no test, and waits for it.
func onAnotherThread(_ work: @escaping @Sendable () -> Void) {
  let done = DispatchSemaphore(value: 0)
  Thread.detachNewThread {
    work()
    done.signal()
  }
  done.wait()
}
