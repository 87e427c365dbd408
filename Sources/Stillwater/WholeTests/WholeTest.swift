import StillwaterRuntime
import Testing

/// One case of a Swift Testing test that has a trait of ours.
@available(Stillwater 1, *)
struct WholeTest {
  let test: Test
  /// The traits that come after ours, the suite's initializer and the test's function.
  let body: BorrowedFunction

  init(_ test: Test, body: BorrowedFunction) {
    (self.test, self.body) = (test, body)
  }

  var location: SourceLine {
    let source = test.sourceLocation
    return SourceLine(fileID: source.fileID, filePath: source.filePath, line: source.line)
  }

  /// `nil` if the test is an ordinary one.
  func makeSession() -> Session? {
    TestMode(of: test).timeline.map {
      Session($0.mode, $0.options, at: location, isWholeTest: true)
    }
  }

  func performInPlace() async throws {
    if let session = makeSession() {
      _ = await session.perform { _ in try await body.call() }
      guard session.settings.wantsRealRun else { return }
    }
    try await body.call()
  }
}
