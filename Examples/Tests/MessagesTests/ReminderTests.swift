import Messages
import Stillwater
import XCTest

/// An ordinary XCTest suite, but for its superclass. As an `XCTestCase` it would take over an hour.
final class ReminderTests: SimulatedTestCase {
  private var reminder = Reminder(every: 0)

  override func setUp() {
    reminder = Reminder(every: 300)
  }

  override func tearDown() {
    reminder.markRead()
  }

  func testNagsEveryFiveMinutes() {
    let nagged = expectation(description: "nagged")
    nagged.expectedFulfillmentCount = 3
    let start = Date()

    reminder.start { nagged.fulfill() }

    wait(for: [nagged], timeout: 1_000)
    XCTAssertEqual(Date().timeIntervalSince(start), 900, accuracy: 1)
  }

  func testIsSilentOnceRead() {
    let nagged = expectation(description: "nagged")
    nagged.isInverted = true

    reminder.start { nagged.fulfill() }
    reminder.markRead()

    wait(for: [nagged], timeout: 3_600)
  }
}
