#if os(Linux)
  import Foundation
  import XCTest

  /// What a test case keeps to itself, read by reflection.
  @available(Stillwater 1, *)
  struct TestCaseInternals {
    private let testCase: XCTestCase

    init(of testCase: XCTestCase) {
      self.testCase = testCase
    }

    /// Whether the test has called `measure`.
    var hasMeasured: Bool {
      Self.property("_performanceMeter", of: testCase, in: XCTestCase.self)
        .flatMap { Mirror(reflecting: $0).descendant("some") } != nil
    }

    var skip: XCTSkip? { Self.property("skip", of: testCase, in: XCTestCase.self) as? XCTSkip }

    /// Those that the test has made and not yet cleared.
    var expectations: [XCTestExpectation] {
      Self.property("_allExpectations", of: testCase, in: XCTestCase.self) as? [XCTestExpectation]
        ?? []
    }

    /// XCTest checks this only for the instance that it runs itself.
    func failIfNotWaitedFor() {
      let unwaited: [XCTestExpectation] = expectations.filter {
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

    private static func property(_ name: String, of object: AnyObject, in type: AnyClass) -> Any? {
      sequence(first: Mirror(reflecting: object), next: \.superclassMirror)
        .first { $0.subjectType == type }?.descendant(name)
    }
  }
#endif
