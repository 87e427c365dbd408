#if os(Linux) && !INTERPOSED
  import Foundation
  import XCTest

  @available(Stillwater 1, *)
  extension SimulatedTestCase {
    /// Waits for every expectation that the test has made.
    ///
    /// Without interposition a test is on one of our threads, where XCTest's own would trap. That
    /// cannot be overridden, so this has fewer parameters, which makes Swift prefer it.
    @preconcurrency @MainActor
    public func waitForExpectations(timeout: TimeInterval, handler: XCWaitCompletionHandler? = nil)
    {
      let expectations: [XCTestExpectation] = TestCaseInternals(of: self).expectations
      if expectations.isEmpty {
        let message: String = "There is nothing to wait for: make an expectation first."
        return reportFailure(.misuse, message, at: .unknown)
      }
      let hadFailed: Bool = Timeline.current?.hasFailed == true
      wait(for: expectations, timeout: timeout, file: "<unknown>", line: 0)
      let hasTimedOut: Bool = !hadFailed && Timeline.current?.hasFailed == true
      handler?(hasTimedOut ? XCTestError(.timeoutWhileWaiting) : nil)
    }
  }
#endif
