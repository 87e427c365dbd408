#if INTERPOSED
  import StillwaterRuntime
  import StillwaterWorkers
  import XCTest

  /// The test program's side of an XCTest test that runs in workers. Use it on the main thread.
  enum XCTestHost {
    /// Takes the statics back to before XCTest made its instances, as they are in a worker, which makes none.
    private final class Rewinder: XCTestObservation {
      private let statics: FreshStatics = FreshStatics()

      func testBundleWillStart(_ testBundle: Bundle) { statics.restore(keepingBusyOnes: false) }
    }

    nonisolated(unsafe) private static var entries: [XCTestCaseEntry] = []

    static func willRun(_ entries: [XCTestCaseEntry], arguments: [String]) {
      Self.entries = entries
      let classNames = entries.filter { $0.testCaseClass is SimulatedTestCase.Type }
        .map { String(reflecting: $0.testCaseClass) }
      let selected =
        arguments.last?.split(separator: ",").map { String($0.prefix { $0 != "/" }) } ?? []
      guard Placement.prefersInPlace, !selected.isEmpty, selected.allSatisfy(classNames.contains)
      else {
        return
      }
      XCTestObservationCenter.shared.addTestObserver(Rewinder())
    }

    /// Returns false if the test is to be run for real instead.
    static func perform(_ test: TestMethod, as testCase: SimulatedTestCase) -> Bool {
      if let mistake = WorkerPool.shared.mistake {
        TestReporter.fail(mistake, at: .unknown)
        return true
      }
      let index = entries.firstIndex {
        $0.testCaseClass == test.type && $0.allTests.contains { $0.0 == test.name }
      }
      guard let index, !Placement.prefersInPlace else { return performInPlace(test, as: testCase) }
      warnOfUnknownNames(in: type(of: testCase))
      let result = RemoteTest(
        CaseKey(test: "\(index)", arguments: test.name), of: TestProgram(currentFor: .xctest)
      )
      .performBlocking()
      for record in result.records { record.repeat(in: testCase) }
      guard case .cannotRun(let reason) = result.ending else {
        return result.ending != .wantsRealRun
      }
      warnOfSharedProcess(since: reason, at: .unknown)
      return !test.search(recordingIn: testCase).wantsRealRun
    }

    private static func performInPlace(_ test: TestMethod, as testCase: SimulatedTestCase) -> Bool {
      Placement.isAloneInXCTest.store(true, ordering: .relaxed)
      defer { Placement.isAloneInXCTest.store(false, ordering: .relaxed) }
      return !test.search(recordingIn: testCase).wantsRealRun
    }

    private static func warnOfUnknownNames(in type: SimulatedTestCase.Type) {
      guard !type.realTests.isEmpty else { return }
      let names = entries.filter { $0.testCaseClass == type }.flatMap { $0.allTests.map(\.0) }
      for name in type.realTests.subtracting(names).sorted() {
        reportWarningOnce(
          "`realTests` names \"\(name)\", which is no test of \(type). Write a method's name without `()`.",
          at: .unknown)
      }
    }
  }

  extension Record {
    /// XCTest's own call for a skip is not public, so a test case that shares the run throws one.
    private final class Skipper: XCTestCase {
      var run: XCTestRun?

      override var testRun: XCTestRun? { run }
    }

    fileprivate func `repeat`(in testCase: XCTestCase) {
      let (file, line) = (location?.filePath ?? SourceLine.unknown.filePath, location?.line ?? 0)
      guard case .skip(let explanation) = kind else {
        return testCase.recordFailure(
          withDescription: comments.joined(separator: "\n"), inFile: file, atLine: line,
          expected: true)
      }
      let skipper = Skipper(name: testCase.name) { _ in
        let (file, line) = (XCTestBridge.shared.staticString(file), UInt(line))
        try XCTSkipIf(
          explanation == "required false value but got true", comments.first, file: file, line: line
        )
        try XCTSkipUnless(
          explanation != "required true value but got false", comments.first, file: file, line: line
        )
        throw XCTSkip(explanation ?? comments.first, file: file, line: line)
      }
      skipper.run = testCase.testRun
      skipper.invokeTest()
    }
  }
#endif
