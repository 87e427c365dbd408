import App
import XCTest

final class PassingXCTests: XCTestCase {
  private var steps: [String] = []

  override func setUp() { steps.append("setUp") }

  func testWaitsForAnHour() {
    let done = expectation(description: "done")
    DispatchQueue.global().asyncAfter(deadline: .now() + 3_600) { done.fulfill() }
    wait(for: [done], timeout: 4_000)
    XCTAssertEqual(steps, ["setUp"])
  }

  func testSkips() throws { throw XCTSkip("It is not for this machine.") }

  func testMeasures() {
    measure { _ = (0..<10).reduce(0, +) }
  }
}

final class FailingXCTests: XCTestCase {
  private struct Mistake: Error {}

  func testAdds() { Counter().add(inParallel: 2) }
  func testThrows() throws { throw Mistake() }

  func testTimesOut() {
    wait(for: [expectation(description: "never")], timeout: 0.01)
  }

  func testCountsOnAnOrder() async {
    let values = await withTaskGroup { group in
      for value in 0..<2 { group.addTask { value } }
      return await group.reduce(into: []) { $0.append($1) }
    }
    XCTAssertEqual(values, [0, 1])
  }
}
