import StillwaterSearch
import Synchronization

/// What every run of one `simulate` or `explore` call has in common.
@available(Stillwater 1, *)
package final class RunSettings: @unchecked Sendable {
  /// See `Simulation.Leftovers`.
  package enum LeftoverPolicy: Comparable, Sendable {
    case fail
    case cancel
    case abandon
  }

  /// What the body is.
  package enum Scope: Equatable, Sendable {
    case closure
    /// A whole test, with its fixtures.
    case test(isExplored: Bool)
    /// Our own start-up check.
    case probe
    /// There is no body, and no run.
    case nothing
  }

  package let location: SourceLine
  package let leftovers: LeftoverPolicy
  package let stepLimit: Int
  package let watchdogLimit: Duration
  /// Tells the test about a `sim` that is used when there is no run left to fail.
  let reportLateUse: @Sendable (Finding) -> Void
  package var scope: Scope = .closure
  package var epoch: Epoch = .standard
  /// The task that began the search, and so made any fixture that is older than its runs.
  package var creator: Creator?
  /// Whether each run is to find the statics as the search did. It is safe on any thread.
  package var hasFreshStatics: Bool = false
  /// Set while such a search is under way.
  package var statics: FreshStatics?
  package let realDisk: RealDisk = RealDisk()
  /// Whether a run has done real work, or changed anything else outside the process.
  package var hasRealEffects: Bool = false
  /// Whether a run has come to an exit test or a measurement, so that the test is to be run for real instead.
  package var wantsRealRun: Bool = false
  /// Set for a test that has no mode of its own, and that the command has taken on.
  package var adoption: Adoption?
  /// The default budget takes a search to have something left to try until it has made this many runs.
  package var leastRuns: Int = 0
  /// The function that a report says to pass its token to.
  package var callName: String = "explore"
  package var firstOutput: FirstOutput = FirstOutput()
  /// A traced run stops a debugger before the step with this number.
  package var stepToBreakAt: Int?
  package var goals: Goals = Goals()
  package var knownRaces: KnownRaces = KnownRaces()
  /// Called if a run has left a step running or something stuck, which a later test must not meet.
  package var onSpoiledProcess: () -> Void = {}
  /// Takes the report of a crash, in a process whose end fails only this test.
  package var reportCrash: ((Report) -> Never)?
  /// A value that detached tasks and queue blocks read as if they had inherited it.
  package var lentTaskLocal: LentTaskLocal?
  /// Only a run that draws a random number calls this, so it may be slow.
  package var nameTest: () -> String = { "" }
  /// For a case of a parameterized test, tells that test and that case from others.
  package var nameCase: () -> Fingerprint? = { nil }
  /// What a report calls the test.
  package var testName: String = "one with no name"
  private(set) lazy var testID: StableID = StableID(nameTest())

  /// False in an exit test, whose purpose may be to trap.
  package var survivesTraps: Bool = true
  /// Turns the test framework's own reporting off or on, where it cannot be captured.
  package var setMuted: (Bool) -> Void = { _ in }
  /// False once a run has taken too long to wind down, as its re-runs would.
  var windsDown: Bool = true
  /// Whether a step of any run has been found spinning on an atomic. It is safe on any thread.
  let hasSpun: Atomic<Bool> = Atomic(false)
  private let impatience: Mutex<[String]> = Mutex([])
  private let cancelled: Atomic<Bool> = Atomic(false)
  private let runCount: Atomic<Int> = Atomic(0)
  private let nanosecondsUsed: Atomic<Int64> = Atomic(0)

  package init(
    location: SourceLine, leftovers: LeftoverPolicy, stepLimit: Int, watchdogLimit: Duration,
    reportLateUse: @escaping @Sendable (Finding) -> Void
  ) {
    self.location = location
    self.leftovers = leftovers
    self.stepLimit = stepLimit
    self.watchdogLimit = watchdogLimit
    self.reportLateUse = reportLateUse
  }

  /// A whole test is no call, and is replayed through the environment.
  var callNameInReport: String? { scope == .closure ? callName : nil }

  /// How a line of output says which search it is about. XCTest's tests do not know where they are.
  package var title: String { location == .unknown ? testName : "\(location)" }

  /// Whether the test has been cancelled. It is safe on any thread.
  package var isCancelled: Bool { cancelled.load(ordering: .relaxed) }

  package func cancel() {
    cancelled.store(true, ordering: .relaxed)
  }

  /// A sentence for each wait in real time that has run out. The verdict may depend on it, so each
  /// failure and each pass must tell of it.
  package var caveats: [String] { impatience.withLock { $0 } }

  func noteWaitRanOut(_ sentence: String) {
    impatience.withLock { if !$0.contains(sentence) { $0.append(sentence) } }
  }

  /// For how long the runs have kept others waiting, in real nanoseconds.
  package var engineTime: Int64 { nanosecondsUsed.load(ordering: .relaxed) }

  func addEngineTime(_ nanoseconds: Int64) {
    nanosecondsUsed.add(nanoseconds, ordering: .relaxed)
  }

  func newRunNumber() -> Int {
    runCount.add(1, ordering: .relaxed).newValue
  }
}
