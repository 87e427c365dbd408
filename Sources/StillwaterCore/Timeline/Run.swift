import CInterpose
import StillwaterSearch
import Synchronization

/// One execution of a test's body, on a timeline of its own.
///
/// Only the thread that holds the run's baton touches it. Other threads use `inbox` and `journal`.
/// Its hot properties skip exclusivity checks, which would double the cost of a step in debug.
@available(Stillwater 1, *)
package final class Run: @unchecked Sendable {
  /// Virtual time stops here, about 110 years in, which every clock can still represent.
  package static let endOfTime: Int64 = 3_500_000_000_000_000_000

  package let settings: RunSettings
  /// Counts the runs of one search, those spent reducing included.
  package let number: Int
  let journal: Journal = Journal()
  let inbox: Inbox = Inbox()
  let heartbeat: Heartbeat = Heartbeat()
  let isTracing: Bool
  /// False for a run that only tries a shorter schedule, which is not worth any real waiting.
  var isPatient: Bool = true
  /// Whether there will be no re-run to take a trace from.
  var isOnlyRun: Bool = false
  /// A step at which a traced run ends, without performing it.
  var lastStep: Int?
  let stepLimit: Int

  @exclusivity(unchecked) var chooser: Chooser
  @exclusivity(unchecked) var ready: ReadyList = ReadyList()
  @exclusivity(unchecked) var timers: TimerHeap<Step> = TimerHeap()
  /// Nanoseconds of virtual time since the run began.
  @exclusivity(unchecked) private(set) var now: Int64 = 0
  private let publishedNow: Atomic<Int64> = Atomic(0)
  @exclusivity(unchecked) var stepCount: Int = 0
  @exclusivity(unchecked) var stepCountAtLastTick: Int = 0
  @exclusivity(unchecked) var isOver: Bool = false
  @exclusivity(unchecked) var hasBodyReturned: Bool = false
  @exclusivity(unchecked) private var agentCount: Int = 0
  @exclusivity(unchecked) private var serialCount: Int = 0

  /// The step whose code is executing, its innermost lane, and those it holds through `sync`.
  @exclusivity(unchecked) var currentStep: Step?
  @exclusivity(unchecked) var currentLane: Lane?
  @exclusivity(unchecked) var outerLanes: [Lane] = []
  /// Whether the strategy went against the default on the way to the current step.
  @exclusivity(unchecked) var wasForced: Bool = false

  @exclusivity(unchecked) var tasks: TaskRegistry = TaskRegistry()
  @exclusivity(unchecked) var realWorld: RealWorld = RealWorld()
  @exclusivity(unchecked) var idlers: Idlers = Idlers()
  @exclusivity(unchecked) var parking: Parking = Parking()
  @exclusivity(unchecked) var cancellable: [TaskStep]?
  @exclusivity(unchecked) var outsideCalls: [OutsideCall]?
  /// Lanes that a leak or deadlock report looks into.
  var lanes: [Lane] = []
  var endChecks: [() -> Void] = []
  var notes: [() -> String?] = []
  lazy var mainLane: Lane = makeMainLane()
  #if INTERPOSED
    @exclusivity(unchecked) var dispatchModel: DispatchModel?
  #endif

  /// The turn on which the run executes, and the thread that holds its baton.
  @exclusivity(unchecked) var shift: Shift?
  @exclusivity(unchecked) var strand: Strand?
  /// The step that a thread which had to park picked for the next thread to start with.
  var handedOverStep: Step?
  var onEnd: UnsafeContinuation<Void, Never>?

  init(settings: RunSettings, strategy: any SearchStrategy, isTracing: Bool) {
    self.settings = settings
    self.isTracing = isTracing
    stepLimit = settings.limits.steps
    number = settings.newRunNumber()
    chooser = Chooser(strategy: strategy)
  }

  /// How C knows a run. Comparing these also saves the retains of `===` in a debug build.
  typealias Address = UnsafeMutableRawPointer

  var address: Address { unsafeBitCast(self, to: Address.self) }

  static func at(_ address: Address?) -> Run? {
    unsafeBitCast(address, to: Run?.self)
  }

  /// Whether the calling thread is the run's own, and is executing its code.
  var isCapturing: Bool { stillwater_current_run() == address }

  /// Outermost first.
  var heldLanes: [Lane] {
    guard let currentLane else { return outerLanes }
    return outerLanes + [currentLane]
  }

  /// The task or block that is calling in.
  var callingStep: Step? {
    TaskStep.current ?? currentStep
  }

  /// The run that the caller works for: on its timeline, in its `outside`, or as a task of its
  /// that has got onto a real thread.
  package static var enclosing: Run? {
    current ?? served ?? stillwater_current_task().flatMap(TaskStep.of)?.run
  }

  /// Nanoseconds of virtual time. Safe to read from any thread.
  package var elapsed: Int64 {
    publishedNow.load(ordering: .relaxed)
  }

  /// The instant `nanoseconds` from now, which saturates at the end of time.
  package func deadline(after nanoseconds: Int64) -> Int64 {
    let start: Int64 = elapsed
    return nanoseconds < Self.endOfTime - start ? start + nanoseconds : Self.endOfTime
  }

  func moveClock(to instant: Int64) {
    now = instant
    publishedNow.store(instant, ordering: .relaxed)
  }

  func newAgent() -> Int {
    agentCount += 1
    return agentCount
  }

  func newSerial() -> Int {
    serialCount += 1
    return serialCount
  }

  /// Records a failure after which the run cannot go on.
  func stop(with finding: Finding) {
    journal.record(finding)
    isOver = true
  }

  private func makeMainLane() -> Lane {
    let lane: Lane = Lane(in: self, width: .serial, real: .main, executor: .main) { "main" }
    lanes.append(lane)
    return lane
  }
}
