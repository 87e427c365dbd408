import Testing

/// Which test some code belongs to, so that a late failure is never charged to another.
@available(Stillwater 1, *)
enum TestIdentity: Equatable, Sendable {
  case swiftTesting(Test.ID)
  /// An XCTest test by its number, or code that is in no test that it knows of.
  case other(Int)

  static var current: TestIdentity {
    if let test: Test = Test.current { return .swiftTesting(test.id) }
    return .other(XCTestBridge.shared.testNumber)
  }

  /// Fails this test if the caller is part of it, and otherwise only prints the finding.
  func reportIfStillCurrent(_ finding: Finding) {
    guard let location: SourceLine = finding.location else { return }
    if self == .current {
      TestReporter.fail(finding.message, at: location)
    } else {
      TestReporter.printLate(finding.message, at: location)
    }
  }
}
