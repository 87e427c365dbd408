import CInterpose
import StillwaterKernel
import StillwaterSearch
import Synchronization

/// One execution of a test's body. It owns the parts that do the work.
///
/// No other module can name it. A model has a `RunHandle`, the body and the doubles a `Timeline`, and a
/// search an `Execution`. Only the thread that holds the run's baton touches it, except for the
/// properties that say they are safe on any thread.
@available(Stillwater 1, *)
final class Run: @unchecked Sendable {
  /// How C knows a run.
  typealias Address = RunHandle.Address

  private static let count: Atomic<Int> = Atomic(0)

  // These are safe on any thread.
  let settings: RunSettings
  let conditions: RunConditions
  let purpose: RunPurpose
  /// Counts the runs of one search, those spent reducing included.
  let number: Int
  /// Counts the runs of the process.
  let serial: Int = Run.count.add(1, ordering: .relaxed).newValue
  let journal: Journal
  let link: TimelineLink = TimelineLink()
  let inbox: Inbox = Inbox()
  let heartbeat: Heartbeat = Heartbeat()
  /// A copy of the scheduler's clock.
  let elapsed: Atomic<Int64> = Atomic(0)

  let scheduler: Scheduler
  let loop: StepLoop
  let parking: Parking
  let capture: Capture = Capture()
  let tasks: TaskTable
  let points: Interrupter
  let process: SharedProcess = SharedProcess()
  let ending: RunEnding
  private(set) lazy var mainLane: Lane = Lane(
    .main, counterpart: stillwater_main_queue(), in: scheduler, named: .text("main"))
  /// Many runs need none of these, so each is made at its first use.
  private(set) var hostsIfUsed: HostTable?
  private(set) var idleIfUsed: IdleWaiters?
  private(set) var outsideIfUsed: OutsideWork?
  /// The models that the run has used, in order of first use.
  var models: [any Model] = [] {
    didSet { modelTypes = models.map { ObjectIdentifier(type(of: $0)) } }
  }
  /// Their types. Searching these counts no references.
  private(set) var modelTypes: [ObjectIdentifier] = []

  private let clockGain: ClockGain?

  var baton: Baton?
  /// The conditions that made a difference, which the run's token must carry.
  var usedConditions: Token.Conditions = Token.Conditions()

  init(
    settings: RunSettings, strategy: any SearchStrategy, conditions: RunConditions,
    purpose: RunPurpose
  ) {
    (self.settings, self.conditions, self.purpose) = (settings, conditions, purpose)
    let isTraced = if case .trace = purpose { true } else { false }
    journal = Journal(rowLimit: isTraced ? 200_000 : 20_000)
    clockGain = settings.adoption.map { _ in ClockGain() }
    number = settings.newRunNumber()
    scheduler = Scheduler(strategy: strategy, stepLimit: settings.stepLimit)
    scheduler.events = EventStream(trail: conditions.trail, log: conditions.log)
    (loop, parking, tasks) = (StepLoop(scheduler), Parking(scheduler), TaskTable(scheduler))
    points = Interrupter(scheduler, attention: strategy.attention, sites: conditions.sites)
    ending = RunEnding(scheduler, leftovers: settings.leftovers)
    (loop.run, parking.run, capture.run, tasks.run) = (self, self, self, self)
    (points.run, process.run, ending.run) = (self, self, self)
    if conditions.drift > 0 { loop.allowDrift(of: conditions.drift) }
    if isTraced { (scheduler.events.tracer, points.interest.isTraced) = (Tracer(run: self), true) }
    scheduler.onStop = { [unowned(unsafe) self] in
      journal.record(StallReport(of: self).finding(for: $0))
    }
  }

  var timeline: Timeline { Timeline(run: self) }
  var handle: RunHandle { RunHandle(self) }
  var address: Address { Unmanaged.passUnretained(self).toOpaque() }
  var tracer: Tracer? { isTracing ? scheduler.events.tracer as? Tracer : nil }
  var isTracing: Bool { scheduler.events.tracer != nil }
  /// Whether a report may be made of this very run, so that details are worth their cost.
  var isReported: Bool { purpose != .search && purpose != .reduction }
  /// Whether the test has been cancelled, and the run is to end for that. It is safe on any thread.
  var isCancelled: Bool { conditions.isCancellable && settings.isCancelled && !journal.isSealed }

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

  var hosts: HostTable {
    if let hostsIfUsed { return hostsIfUsed }
    hostsIfUsed = HostTable(in: self)
    return self.hosts
  }

  /// What the clocks of the caller's host read when the run began.
  var epoch: Epoch {
    let offset = hostsIfUsed == nil ? 0 : scheduler.current?.boot?.host.clockOffset ?? 0
    return settings.epoch.shifted(by: clockGain?.nanoseconds.pointee ?? 0, andWallClockBy: offset)
  }

  /// Work of the test's own that only a model knows of, and that has not begun.
  var workThatNeverRan: [Party] { models.flatMap(\.neverRan).filter { $0.who.host == nil } }

  var locks: LockTable { handle.model(LockTable.self) }
  var signs: SignReader { handle.model(SignReader.self) }
  var locksIfUsed: LockTable? { handle.modelIfUsed(LockTable.self) }

  static func at(_ address: Address) -> Run {
    Unmanaged.fromOpaque(address).takeUnretainedValue()
  }

  /// Adds what the current agent does to the run's stream of events. Only a search needs those of a model.
  @inline(__always)
  func announce(_ event: @autoclosure () -> Event) {
    guard points.interest.isSearched, scheduler.current != nil, !heartbeat.isSeized else { return }
    let event = event()
    scheduler.announce(event)
    guard points.interest.hasTrail else { return }
    // Anything but another use of a variable may order the agent's next use after its last.
    if case .use(_, _, let point, _) = event, point.kind != .lock, point.kind != .atomic { return }
    ThreadPoints.current?.pointee.beginEpoch()
  }

  /// Records a failure after which the run cannot go on.
  func stop(with finding: Finding) {
    journal.record(finding)
    scheduler.stop()
  }

  /// The one way from our code into the user's: captures this thread's calls while `body` runs.
  ///
  /// The way back is a hook, which pauses capture until it returns.
  func asUserCode(_ body: () -> Void) {
    refreshThread()
    let outer = stillwater_swap_run(address)
    body()
    stillwater_swap_run(outer)
  }

  /// Tells C what to answer without asking, after the clock, the lane or the points' interest has changed.
  func refreshThread() {
    stillwater_set_context(scheduler.clock.now, scheduler.currentLane?.executor.identity)
    stillwater_set_epoch(epoch.clocks, clockGain?.nanoseconds)
    hostsIfUsed?.statics?.enter(scheduler.current?.boot)
    stillwater_limit_hops(ending.windDown == nil ? 0 : WindDown.hopsInOneStep)
    let interest = points.interest
    stillwater_set_watch(
      Capture.seesInsideSteps, interest.hasTrail || interest.asksStrategy, interest.hasTrail)
    ThreadPoints.current?.pointee.interest = interest
    guard MemoryShadow.isAvailable else { return }
    let agent = UInt32(truncatingIfNeeded: scheduler.current?.id.bits ?? 0)
    stillwater_set_shadow(points.shadow?.filter, agent)
  }
}

/// An object that a run owns from its start, and that works with the run's other parts.
@available(Stillwater 1, *)
class RunPart {
  /// Set once, as the run is made. Each read of it counts a reference, so a method that is on the way of
  /// every step reads it once.
  final unowned(unsafe) var run: Run!
  final let scheduler: Scheduler

  init(_ scheduler: Scheduler) {
    self.scheduler = scheduler
  }
}
