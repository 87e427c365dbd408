#if os(Linux)
  import Foundation
  import StillwaterRuntime
  import XCTest

  /// The record of one run of a test whose class is not ours. An instance tells its record of the errors that it has
  /// caught and of the waits that have failed, and XCTest makes one only for the instance that it runs itself.
  @available(Stillwater 1, *)
  final class AdoptedRun: XCTestCaseRun {
    private static let property: StoredProperty? = StoredProperty(
      "testRun", of: XCTestCase.self, as: XCTestRun?.self)

    private var link: TimelineLink?

    /// XCTest records nothing before a start, and `start()` would tell its observers of another test.
    override var startDate: Date? { .distantPast }

    static func install(in testCase: XCTestCase, for timeline: Timeline) {
      // A record keeps its test, which must be released within the run.
      let record = AdoptedRun(test: XCTestCase(name: testCase.name) { _ in })
      record.link = timeline.link
      property?.set(record as XCTestRun?, in: testCase)
      if testCase.testRun !== record {
        timeline.fail(
          Finding(
            .escaped, "This XCTest does not keep a test's record where Stillwater expects it."))
      }
    }

    override func recordFailure(
      withDescription description: String, inFile filePath: String?, atLine lineNumber: Int,
      expected: Bool
    ) {
      let location = SourceLine(fileID: filePath ?? "", filePath: filePath ?? "", line: lineNumber)
      guard let timeline = link?.timeline else {
        return TestReporter.printLate(description, at: location)
      }
      timeline.failAssertion(description, at: location, isExpected: expected)
    }
  }
#endif
