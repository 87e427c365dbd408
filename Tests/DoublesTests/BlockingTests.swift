import Dispatch
import Stillwater
import TestSupport
import XCTest

/// The blocking forms, each waiting for work on the main queue. `OwnershipTests` sees them fail.
final class BlockingTests: XCTestCase {
  func testExpectations() {
    let (first, second) = (AsyncExpectation("first"), AsyncExpectation("second"))
    DispatchQueue.main.async { first.fulfill() }
    first.wait(timeout: generous)
    DispatchQueue.main.async { second.fulfill() }
    AsyncExpectation.wait(for: [first, second], inOrder: true, timeout: generous)
    AsyncExpectation("absent", inverted: true).wait(timeout: .milliseconds(1))
  }

  func testPolling() {
    let spy = Spy<Void, Void>()
    DispatchQueue.main.async { spy() }
    eventually(within: generous) { spy.callCount == 1 }
    DispatchQueue.main.async { spy() }
    eventually(within: generous, equals: 2) { spy.callCount }
    always(for: .milliseconds(1)) { spy.callCount == 2 }
    always(for: .zero, equals: 2) { spy.callCount }
    never(for: .milliseconds(1)) { spy.callCount == 3 }
    never(for: .zero, equals: 3) { spy.callCount }
  }

  func testCallbacks() throws {
    let value: Int = try waitForCallback(timeout: .seconds(Int64.max)) { done in
      DispatchQueue.main.async { done(4) }
    }
    XCTAssertEqual(value, 4)
    let loaded: Int = try waitForCallback(timeout: generous) { done in
      DispatchQueue.main.async { done(Result<Int, Bug>.success(5)) }
    }
    XCTAssertEqual(loaded, 5)
    try waitForCallback(timeout: generous) { DispatchQueue.main.async(execute: $0) }
  }

  func testWaitsNestOnOtherThreads() {
    let (inner, outer) = (AsyncExpectation("inner"), AsyncExpectation("outer"))
    DispatchQueue.global().async {
      DispatchQueue.main.async { inner.fulfill() }
      inner.wait(timeout: generous)
      outer.fulfill()
    }
    outer.wait(timeout: generous)
  }
}
