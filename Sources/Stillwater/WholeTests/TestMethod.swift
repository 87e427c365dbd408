#if os(Linux)
  import StillwaterRuntime
  import XCTest

  /// One XCTest test on a timeline, which makes an instance of its class for each run.
  @available(Stillwater 1, *)
  final class TestMethod {
    let type: XCTestCase.Type
    let name: String
    private let closure: XCTestCaseClosure
    /// That of the run in progress, or of one that did not get to its end, which is never released.
    private weak var instance: XCTestCase?
    private var skip: XCTSkip?

    init(type: XCTestCase.Type, name: String, closure: @escaping XCTestCaseClosure) {
      (self.type, self.name, self.closure) = (type, name, closure)
    }

    /// Makes the runs. `testCase` is the one that XCTest is running.
    func search(recordingIn testCase: SimulatedTestCase, prepare: (Session) -> Void = { _ in })
      -> (wantsRealRun: Bool, skip: XCTSkip?)
    {
      let own = (type as? SimulatedTestCase.Type).map { (mode: $0.mode, options: $0.options) }
      guard let (mode, options) = own ?? Placement.adoptedTimeline else { return (true, nil) }
      let session = Session(
        mode, options, at: .unknown, isWholeTest: true, name: "\(type).\(name)")
      session.hasComeToMeasurement = { [self] in
        instance.map(TestCaseInternals.init)?.hasMeasured == true
      }
      prepare(session)
      BlockingSession(session) { [self] in try runOnce($0, recordingIn: testCase) }
        .perform()
      return (session.settings.wantsRealRun, skip)
    }

    private func runOnce(_ sim: Simulation, recordingIn testCase: SimulatedTestCase) throws {
      let own = type.init(name: name, testClosure: closure)
      if let own = own as? SimulatedTestCase {
        own.origin = (sim.timeline.link, testCase)
      } else {
        AdoptedRun.install(in: own, for: sim.timeline)
      }
      instance = own
      own.invokeTest()
      let internals = TestCaseInternals(of: own)
      internals.failIfNotWaitedFor()
      if internals.hasMeasured { sim.timeline.settings.wantsRealRun = true }
      if (own.testRun ?? testCase.testRun)?.hasBeenSkipped == true { skip = skip ?? internals.skip }
      if internals.hasMeasured || skip != nil { throw BodySkipped() }
    }
  }
#endif
