#if os(Linux)
  import Foundation
  import StillwaterRuntime
  import XCTest

  /// An XCTest case whose tests each run once on a virtual timeline, as in `simulate`.
  ///
  /// Each run has an instance of its own. Its stored properties, `setUp`, test method, teardown and
  /// `deinit` are all on the timeline. With interposition the runs are made in a worker process, with fresh statics.
  @available(Stillwater 1, *)
  open class SimulatedTestCase: XCTestCase {
    /// What becomes of work that is unfinished when a test has been torn down.
    open class var leftovers: Simulation.Leftovers { .fail }
    /// When to give up on a run.
    open class var limits: Simulation.Limits { Simulation.Limits() }
    /// What `Date()` is as a run begins.
    open class var startingAt: Date { Date(timeIntervalSinceReferenceDate: 0) }
    /// The names of the methods that are ordinary tests, such as `"testThroughput"`.
    open class var realTests: Set<String> { [] }

    class var mode: Session.Mode { .simulate }
    class var options: RunOptions {
      RunOptions(leftovers: leftovers, limits: limits, start: startingAt)
    }

    private let methodName: String
    private let method: XCTestCaseClosure
    /// Set in an instance that was made for a run: that run, and the instance that XCTest knows.
    var origin: (link: TimelineLink, case: SimulatedTestCase)?

    /// XCTest calls this.
    public required init(name: String, testClosure: @escaping XCTestCaseClosure) {
      (methodName, method) = (name, testClosure)
      super.init(name: name, testClosure: testClosure)
    }

    /// The record of the whole test. XCTest allows one skip in it.
    open override var testRun: XCTestRun? {
      guard let origin else { return super.testRun }
      return origin.case.testRun?.hasBeenSkipped == true ? nil : origin.case.testRun
    }

    /// Makes the runs, or in the instance of one, performs the test.
    open override func invokeTest() {
      guard origin == nil, !Self.realTests.contains(methodName) else { return super.invokeTest() }
      let test = TestMethod(type: Self.self, name: methodName, closure: method)
      #if INTERPOSED
        let isDone = XCTestHost.perform(test, as: self)
      #else
        let isDone = !test.search(recordingIn: self).wantsRealRun
      #endif
      if !isDone { super.invokeTest() }
    }

    /// Makes a failure that of the run, which reports it once, with its trace.
    open override func recordFailure(
      withDescription description: String, inFile filePath: String, atLine lineNumber: Int,
      expected: Bool
    ) {
      let location: SourceLine = SourceLine(fileID: filePath, filePath: filePath, line: lineNumber)
      guard let timeline: Timeline = origin?.link.timeline ?? Timeline.enclosing else {
        guard origin == nil else { return TestReporter.printLate(description, at: location) }
        return super.recordFailure(
          withDescription: description, inFile: filePath, atLine: lineNumber, expected: expected)
      }
      timeline.failAssertion(description, at: location, isExpected: expected)
    }
  }

  @available(Stillwater 1, *)
  extension Timeline {
    /// Takes a failure as XCTest records it.
    func failAssertion(_ description: String, at location: SourceLine, isExpected: Bool) {
      // XCTest gives an error that was thrown no line.
      let hasThrown: Bool = location.line == 0 && !isExpected
      if hasThrown { noteBodyFailed() }
      let finding: Finding = Finding(
        hasThrown ? .threw : .assertion, description, at: location.line > 0 ? location : nil)
      if !fail(finding) { TestReporter.printLate(description, at: location) }
    }
  }
#endif
