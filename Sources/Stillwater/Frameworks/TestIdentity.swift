import Testing

/// Which test some code belongs to, so that a late failure is never charged to another.
@available(Stillwater 1, *)
package enum TestIdentity: Equatable, Sendable {
  case swiftTesting(Test.ID)
  /// An XCTest test by its number, or code that is in no test that it knows of.
  case other(Int)

  static var current: TestIdentity {
    if let test: Test = Test.current { return .swiftTesting(test.id) }
    return .other(XCTestBridge.shared.testNumber)
  }
}
