import CInterpose
import StillwaterKernel
import StillwaterSearch
import Synchronization

/// One execution of a test's body. It owns the parts that do the work, and begins and ends them.
///
/// Only the thread that holds the run's baton touches it, except for the properties that say they
/// are safe on any thread.
@available(Stillwater 1, *)
package final class Run: @unchecked Sendable {
  package enum Purpose: Equatable, Sendable {
    /// One of many. If it fails, a re-run gives the trace.
    case search
    /// The only run, so it keeps what the doubles have to tell.
    case simulation
    /// Tries a shorter schedule, which is not worth any waiting in real time.
    case reduction
    /// Records every step. It ends at `lastStep`, without performing it.
    case trace(lastStep: Int? = nil)
  }

  /// How C knows a run.
  typealias Address = UnsafeMutableRawPointer

  private static let count: Atomic<Int> = Atomic(0)

  // Safe on any thread.
  package let settings: RunSettings
  package let journal: Journal
  let purpose: Purpose
  /// Counts the runs of one search, those spent reducing included.
  let number: Int
  /// Counts the runs of the process.
  let serial: Int = Run.count.add(1, ordering: .relaxed).newValue
  let inbox: Inbox = Inbox()
  let heartbeat: Heartbeat = Heartbeat()
  let ledger: SharedObjectLedger = SharedObjectLedger()
  /// A copy of the scheduler's clock.
  let elapsed: Atomic<Int64> = Atomic(0)
  let hasInterruptedStep: Atomic<Bool> = Atomic(false)
  let hasParkedStep: Atomic<Bool> = Atomic(false)
  /// Whether it has borrowed something that the next run may need, and so must end before that begins.
  let keepsEngine: Atomic<Bool> = Atomic(false)
  /// Whether a loop has spun while only timers were left.
  let hasSpunBeforeTimer: Atomic<Bool> = Atomic(false)

  package let conditions: RunConditions
  /// Those that made a difference, which the run's token must carry.
  var usedConditions: Token.Conditions = Token.Conditions()
  /// Whether there are points inside synchronous code, and those that the strategy is asked about.
  let seesPoints: Bool
  let attention: Attention
  var interest: ThreadPoints.Interest
  /// Whether another agent was ready at any such point.
  var hadRivals: Bool = false

  let epoch: StillwaterEpoch
  let scheduler: Scheduler
  let parking: Parking
  let capture: Capture = Capture()
  let tasks: TaskModel = TaskModel()
  var pace: StepLoop.Pace
  private(set) var drift: Drift?
  private(set) var landmarks: Landmarks?
  private var tracerIfMade: Tracer?
  /// Many runs need none of these, so each is made at its first use.
  private(set) var pointsIfUsed: PointModel?
  private(set) var idleIfUsed: IdleWaiters?
  private(set) var outsideIfUsed: OutsideWork?
  private(set) lazy var mainLane: Lane = Lane(
    .main, counterpart: stillwater_main_queue(), in: scheduler, named: .text("main"))
  /// The models that the run has used, in order of first use.
  private(set) var models: [any Model] = []

  /// That of the settings, unless a `simulate` that joined the run allows more.
  var leftovers: RunSettings.LeftoverPolicy
  var baton: Baton?
  var endChecks: [() -> Void] = []
  /// Each may have a sentence to add to the report of a deadlock or leak.
  var stallNotes: [() -> String?] = []
  private(set) var hasBodyReturned: Bool = false
  /// False if its state, or the runtime's, cannot be trusted for another step.
  var isIntact: Bool = true
  /// Whether it has left something of the process's stuck, so that no re-run could go the same way.
  package internal(set) var hasSpoiledProcess: Bool = false
  /// A re-run that explains a failure is not, since it must go as the first did.
  var isCancellable: Bool = false
  package internal(set) var wasCancelled: Bool = false
  /// Set if the run goes on after its verdict.
  var windDown: WindDown?
  var atVerdict: (summary: RunSummary, course: StableID)?
  /// How long it took in real time, without the wait for its turn.
  package internal(set) var realNanoseconds: Int64 = 0
  /// Started when its turn comes.
  var stopwatch: RealStopwatch?
  private var onEnd: UnsafeContinuation<Void, Never>?

  package init(
    settings: RunSettings, strategy: any SearchStrategy, conditions: RunConditions, purpose: Purpose
  ) {
    self.settings = settings
    self.purpose = purpose
    let isTraced: Bool = if case .trace = purpose { true } else { false }
    journal = Journal(rowLimit: isTraced ? 200_000 : 20_000)
    leftovers = settings.leftovers
    epoch = settings.epoch.clocks
    number = settings.newRunNumber()
    self.conditions = conditions
    let rules: ScheduleRules = conditions.version == .one ? .v1 : .v2
    scheduler = Scheduler(strategy: strategy, rules: rules, stepLimit: settings.stepLimit)
    scheduler.trail = conditions.trail
    seesPoints = rules.seesInsideSteps && Capture.seesInsideSteps
    attention = seesPoints ? strategy.attention : .none
    interest = ThreadPoints.Interest(
      hasTrail: conditions.trail != nil, asksStrategy: attention != .none,
      spinLimit: rules.spinStreak.searching)
    parking = Parking(scheduler: scheduler)
    pace = StepLoop.Pace(rules: scheduler.rules)
    (parking.run, capture.run, tasks.run) = (self, self, self)
    if conditions.drift > 0 { drift = Drift(of: conditions.drift, in: self) }
    if conditions.namesByLandmarks { landmarks = Landmarks(of: scheduler) }
    scheduler.observer = RunReporter(run: self)
    if isTraced { (scheduler.reportsSteps, tracerIfMade) = (true, Tracer(run: self)) }
  }

  package var timeline: Timeline { Timeline(self) }

  package var summary: RunSummary {
    atVerdict?.summary
      ?? RunSummary(
        of: scheduler.picker.chooser, conditions: usedConditions, stepCount: scheduler.stepCount)
  }

  package var course: StableID { atVerdict?.course ?? scheduler.course }

  /// Whether the watchdog had to end the run.
  package var wasStuck: Bool { heartbeat.isSeized && atVerdict == nil }

  var isTracing: Bool { scheduler.reportsSteps }
  var tracer: Tracer? { isTracing ? tracerIfMade : nil }
  /// Whether a report may be made of this very run, so that details are worth their cost.
  var isReported: Bool { purpose != .search && purpose != .reduction }
  var address: Address { Unmanaged.passUnretained(self).toOpaque() }

  var points: PointModel {
    if let pointsIfUsed { return pointsIfUsed }
    pointsIfUsed = PointModel(run: self)
    return self.points
  }

  var idle: IdleWaiters {
    if let idleIfUsed { return idleIfUsed }
    idleIfUsed = IdleWaiters(run: self)
    return self.idle
  }

  var outside: OutsideWork {
    if let outsideIfUsed { return outsideIfUsed }
    outsideIfUsed = OutsideWork(run: self)
    return self.outside
  }

  static func at(_ address: Address) -> Run {
    Unmanaged.fromOpaque(address).takeUnretainedValue()
  }

  /// The run's model of one family of primitives, which is made when it is first used.
  func model<Family: Model>(_ family: Family.Type) -> Family {
    if let model: Family = modelIfUsed(family) { return model }
    let model: Family = Family(run: self)
    models.append(model)
    return model
  }

  func modelIfUsed<Family: Model>(_ family: Family.Type) -> Family? {
    for case let model as Family in models { return model }
    return nil
  }

  /// Adds what the current agent does to the trail, if there is one. Returns the event's index.
  @discardableResult
  func record(_ event: @autoclosure () -> Trail.Event) -> Int? {
    guard interest.hasTrail, scheduler.current != nil, !heartbeat.isSeized else { return nil }
    return conditions.trail?.append(event())
  }

  /// See `Picker.noteUse`. Only a strategy that is asked at points has a use for it.
  func noteUse(of footprint: Footprint?) {
    guard interest.asksStrategy else { return }
    heartbeat.holdingOffWatchdog { scheduler.picker.noteUse(of: footprint) }
  }

  /// Asks the strategy for a number below `count`, with capture paused.
  func chooseInHook(count: Int) -> Int {
    count > 1 ? heartbeat.holdingOffWatchdog { scheduler.choose(count: count) } : 0
  }

  // MARK: - The user's code

  /// The one way from our code into the user's: captures this thread's calls while `body` runs.
  ///
  /// The way back is a hook, which pauses capture until it returns.
  func asUserCode(_ body: () -> Void) {
    refreshThread()
    let outer: Address? = stillwater_swap_run(address)
    body()
    stillwater_swap_run(outer)
  }

  /// Tells C what to answer without asking, after the clock, the lane or `interest` has changed.
  func refreshThread() {
    stillwater_set_context(scheduler.clock.now, scheduler.currentLane?.executor.identity)
    stillwater_set_epoch(epoch)
    stillwater_limit_hops(windDown == nil ? 0 : WindDown.hopsInOneStep)
    stillwater_set_watch(seesPoints, interest.hasTrail || interest.asksStrategy)
    ThreadPoints.current?.pointee.interest = interest
  }

  // MARK: - Beginning and end

  /// Starts `body` as a task, which inherits the caller's task-local values, and resumes
  /// `continuation` when the run has ended. Call it from a task on the `RunQueue`.
  package func start(
    resuming continuation: UnsafeContinuation<Void, Never>,
    _ body: @escaping @Sendable () async -> Void
  ) {
    onEnd = continuation
    stillwater_count_live_runs(1)
    asUserCode { capture.adoptTasks { Task(operation: body) } }
    RunQueue.shared.begin(self)
  }

  /// The body's last act.
  package func noteBodyReturned() {
    if capture.isCurrent {
      hasBodyReturned = true
      if tasks.hasBackground { withoutCapture(tasks.cancelBackground) }
    } else {
      journal.record(.escaped(.wake("the body"), place: .unknown))
    }
  }

  /// Records a failure after which the run cannot go on.
  func stop(with finding: Finding) {
    journal.record(finding)
    scheduler.stop()
  }

  /// Whether the test has been cancelled, and the run is to end for that. Safe on any thread.
  var isCancelled: Bool { isCancellable && settings.isCancelled && !journal.isSealed }

  /// Drops the calling step of a run that is winding down, since it is in a loop that will not end.
  func abandonLoop() -> Never {
    heartbeat.enter(.engine)
    parking.abandonCaller()
  }

  func takeOnEnd() -> UnsafeContinuation<Void, Never>? {
    onEnd.take()
  }

  func forgetModels() {
    models = []
  }
}
