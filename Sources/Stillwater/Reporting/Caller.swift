/// Whoever began a wait. Under XCTest, another test may be running by the time that it fails.
@available(Stillwater 1, *)
struct Caller: Sendable {
  private let test: TestIdentity = .current

  func fail(_ message: String, at location: SourceLine) {
    if Run.enclosing == nil && test != .current {
      TestReporter.printLate(message, at: location)
    } else {
      reportFailure(.assertion, message, at: location)
    }
  }
}
