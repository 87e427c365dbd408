import Foundation
import XCTest

/// The expectations that a test case has made and not yet cleared, which XCTest keeps to itself.
@available(Stillwater 1, *)
struct Expectations {
  private let testCase: XCTestCase

  init(of testCase: XCTestCase) {
    self.testCase = testCase
  }

  private var all: [XCTestExpectation] {
    Self.property("_allExpectations", of: testCase, in: XCTestCase.self) as? [XCTestExpectation]
      ?? []
  }

  /// XCTest checks this only for the instance that it runs itself.
  func failIfNotWaitedFor() {
    let unwaited: [XCTestExpectation] = all.filter {
      Self.property("_hasBeenWaitedOn", of: $0, in: XCTestExpectation.self) as? Bool == false
    }
    guard let first: XCTestExpectation = unwaited.first else { return }
    let source: Mirror? = Self.property(
      "creationSourceLocation", of: first, in: XCTestExpectation.self
    )
    .map(Mirror.init(reflecting:))
    let names: String = unwaited.map { "'\($0.expectationDescription)'" }.joined(separator: ", ")
    testCase.recordFailure(
      withDescription:
        "Failed due to unwaited expectation\(unwaited.count > 1 ? "s" : "") \(names)",
      inFile: source?.descendant("file") as? String ?? "",
      atLine: Int(source?.descendant("line") as? UInt ?? 0), expected: true)
  }

  /// XCTest's own traps off the main thread, which is where a test is without interposition.
  @MainActor
  func wait(timeout: TimeInterval, file: StaticString, line: Int, handler: XCWaitCompletionHandler?)
  {
    guard !Thread.isMainThread else {
      return testCase.waitForExpectations(
        timeout: timeout, file: file, line: line, handler: handler)
    }
    let awaited: [XCTestExpectation] = all
    guard !awaited.isEmpty, !Timeline.controlsDispatch else {
      let problem: String = awaited.isEmpty ? "with no expectations" : "off the main thread"
      return testCase.recordFailure(
        withDescription: "API violation - waitForExpectations was called \(problem).",
        inFile: "\(file)", atLine: line, expected: false)
    }
    testCase.wait(for: awaited, timeout: timeout, file: file, line: line)
    handler?(Timeline.current?.hasFailed == true ? XCTestError(.timeoutWhileWaiting) : nil)
  }

  private static func property(_ name: String, of object: AnyObject, in type: AnyClass) -> Any? {
    sequence(first: Mirror(reflecting: object), next: \.superclassMirror)
      .first { $0.subjectType == type }?.descendant(name)
  }
}
