import Messages
import Stillwater
import XCTest

/// With the queues injected, these are plain synchronous tests.
final class MessageLoaderTests: XCTestCase {
  private let completion = Spy<[String], Void>()

  func testLoadsThroughSynchronousQueues() {
    // Arrange
    let loader = MessageLoader(background: SyncQueue.background, main: ImmediateQueue()) { ["hi"] }

    // Act
    loader.load(completion: completion.callAsFunction)

    // Assert
    XCTAssertEqual(completion.calls, [["hi"]])
  }

  func testCallsBackOnlyOnTheMainQueue() {
    // Arrange
    let (background, main) = (FakeQueue(), FakeQueue())
    let loader = MessageLoader(background: background, main: main) { ["hi"] }

    // Act
    loader.load(completion: completion.callAsFunction)
    background.runAll()

    // Assert
    XCTAssertEqual(completion.callCount, 0)
    XCTAssertEqual(main.pendingCount, 1)
    main.runNext()
    XCTAssertEqual(completion.calls, [["hi"]])
  }
}
