import CInterpose
import StillwaterKernel
import StillwaterSearch
import Synchronization

/// A task of a run: takes the jobs that the runtime enqueues for it, and runs them as its steps.
///
/// The task's mark points here and keeps this alive, so any thread can tell whose task it is.
@available(Stillwater 1, *)
final class SimulatedTask: CancellableWork, AbandonedWork, Reportable {
  /// Where a task is going, between the start of a hop and the runtime handing the task over.
  struct Hop {
    var target: StillwaterExecutor = .generic
    /// A task that starts on an actor is in its order at once. Any other gets there in its own time.
    var isStart: Bool = false
    /// The serial lane that the task left, if any.
    var source: Lane?
    /// Whether it goes on to an executor of the user's, which only a step may hand it to.
    var isToOwnExecutor: Bool = false
    /// Whether it waits its turn on the main actor first, as every job does under a serial executor.
    var isByWayOfMain: Bool = false
    /// Whether it is on a real thread that nothing waits for.
    var isEscape: Bool = false
  }

  private enum Phase: Equatable {
    /// The runtime has the task: it is suspended, running or away on a real thread.
    case withRuntime
    /// The job that ends a `Task.yield()` is running, and will hand over the task itself.
    case endingYield
    /// We hold a job for the task: the task itself, or the job that ends its `Task.yield()`.
    case handedOver(job: UnsafeMutableRawPointer)
    /// Handed over although it could have gone on, so it does, in the same step.
    case goingOn
    case retired
    /// Its host has crashed. It stays marked, so that whatever resumes it does so in vain.
    case killed
  }

  let address: UnsafeMutableRawPointer
  /// Strong, so that the run lives for as long as anything can still wake the task.
  let run: Run
  /// Counts the run's tasks, from zero. Those of the process count down.
  let number: Int
  let isChild: Bool
  /// An `async let` task lives in its parent's memory, so it cannot be retained.
  let isAsyncLet: Bool
  private(set) var agent: Agent

  var index: Int = 0
  /// The address of the context of the closure that it runs, or zero.
  var closure: UInt = 0
  /// The address of the function that it begins with, or zero.
  var entry: UInt = 0
  /// False if its result is known to be `Void`.
  var hasResult: Bool = true
  var wasSeenCancelled: Bool = false
  var hop: Hop = Hop()
  /// The executor that it preferred at its last hop.
  var preference: StillwaterExecutor = .generic
  var sleep: TaskSleepState = TaskSleepState()
  var wasCancelledAsLeftover: Bool = false
  var standsForThread: Bool = false
  /// Whether it is a task of `sim.background`, or a child of one.
  var isBackground: Bool = false

  /// Whether a step of the task was dropped half way, so that it can never end.
  private(set) var isLost: Bool = false
  private(set) var lastActor: UnsafeMutableRawPointer?
  /// Whether its last job was on an actor.
  private(set) var hasLeftLane: Bool = false
  private let givenName: String?
  private let origin: Place
  /// Whether another task was waiting when this one threw.
  private var hasPassedErrorOn: Bool = false
  private var jobsOnOwnExecutor: Int = 0
  private var phase: Phase = .withRuntime
  private let wasOnOwnExecutor: Atomic<Bool> = Atomic(false)

  /// Whether the task has been on an executor that the user wrote. That executor's thread asks too.
  var hasUsedOwnExecutor: Bool {
    get { wasOnOwnExecutor.load(ordering: .relaxed) }
    set { wasOnOwnExecutor.store(newValue, ordering: .relaxed) }
  }

  init(_ address: UnsafeMutableRawPointer, as agent: Agent, number: Int, name: String?, in run: Run)
  {
    (self.address, self.run, self.number) = (address, run, number)
    isChild = stillwater_task_is_child(address)
    isAsyncLet = stillwater_task_is_async_let(address)
    givenName = name
    origin = run.isTracing ? .start(stillwater_calling_frames()) : .unknown
    self.agent = agent
    run.scheduler.assign(self, to: agent)
    if !isAsyncLet { stillwater_retain_task(address) }
    stillwater_set_task_mark(address, Unmanaged.passRetained(self).toOpaque())
  }

  static func of(_ address: UnsafeMutableRawPointer) -> SimulatedTask? {
    stillwater_task_mark(address).map { Unmanaged.fromOpaque($0).takeUnretainedValue() }
  }

  static var current: SimulatedTask? { stillwater_current_task().flatMap(Capture.findTask) }

  var isRetired: Bool { phase == .retired }
  var isWithRuntime: Bool { phase == .withRuntime }
  var isFinished: Bool {
    isRetired || phase == .killed || (!isAsyncLet && stillwater_task_is_finished(address))
  }

  var code: UInt { stillwater_task_code(address) }
  var announcesUses: Bool { true }

  /// Whether it runs the test itself. A test framework may start a task of its own for that.
  var isBody: Bool { number == 0 || Toolchain.isInXCTest(entry) || Toolchain.isInTesting(entry) }

  /// Whether the task may be running on a real thread, or be waiting for one.
  var isAway: Bool {
    isWithRuntime && !isLost && !agent.isParked && stillwater_task_is_runnable(address)
  }

  /// Whether the step in progress is this task's own.
  var isInOwnStep: Bool { run.scheduler.current === agent }

  // MARK: - Getting onto the timeline

  /// Posts a job that the runtime enqueued for the global executor or the main actor.
  func post(_ job: UnsafeMutableRawPointer, isOnMain: Bool) {
    guard accept(job) else { return }
    if isOnMain { return run.scheduler.post(agent, to: beginning(on: run.mainLane)) }
    if sleep.isEnding { run.scheduler.postFirst(agent) } else { run.scheduler.post(agent) }
  }

  /// Posts the task to where `hop` leads.
  func postHop() {
    let lane: Lane? = hop.isToOwnExecutor ? nil : run.tasks.lane(of: hop.target)
    guard accept(address) else { return }
    run.process.checkEnqueueHook()
    if run.process.isSerial && !hop.isToOwnExecutor {
      hop.isByWayOfMain = lane?.kind == .actor
      return run.scheduler.post(agent, to: beginning(on: run.mainLane))
    }
    guard let lane else { return run.scheduler.post(agent) }
    if hop.isStart {
      run.scheduler.post(agent, to: beginning(on: lane))
    } else {
      run.scheduler.approach(agent, to: beginning(on: lane), leaving: hop.source)
    }
  }

  /// Takes the task back from the runtime in its own step, with no suspension.
  func goOn() {
    phase = .goingOn
  }

  /// Takes the job that lets the task go on, and says whether it is to be posted.
  private func accept(_ job: UnsafeMutableRawPointer) -> Bool {
    switch phase {
    case .killed: return false
    case .handedOver, .goingOn, .retired:
      run.tasks.failAsResumedTwice(self)
      return false
    // Under a serial executor, each job has its own place in the main queue.
    case .endingYield where !run.process.isSerial:
      phase = .goingOn
      return false
    case .withRuntime, .endingYield:
      phase = .handedOver(job: job)
      sleep.noteWake()
      if run.isReported { (run.scheduler.current?.work as? SimulatedTask)?.noteWaking() }
      leaveParkedAgent()
      return true
    }
  }

  /// The task's last step may be parked in an executor of the user's. It keeps the old agent.
  private func leaveParkedAgent() {
    if agent.isParked { agent = run.scheduler.spawn(self, actingFor: agent) }
  }

  private func beginning(on lane: Lane) -> Operation {
    let priority = TaskPriority(rawValue: stillwater_job_priority(address))
    return .begin(on: lane, priority: priority.actorClass)
  }

  // MARK: - Running

  func perform() {
    guard case .handedOver(let job) = phase else { return }
    guard !hop.isToOwnExecutor else {
      (phase, hasUsedOwnExecutor, hop.isToOwnExecutor) = (.withRuntime, true, false)
      return stillwater_enqueue_job(job, hop.target)
    }
    if exchange(&hop.isByWayOfMain, with: false), let lane = run.tasks.lane(of: hop.target) {
      return run.scheduler.post(agent, to: beginning(on: lane))
    }
    let lane = agent.lane
    hasLeftLane = lane != nil
    if lane?.kind == .actor { lastActor = lane?.counterpart }
    phase = job == address ? .goingOn : .endingYield
    if job != address { run.capture.run(job, of: self, on: lane) }
    let jobsBefore = jobsOnOwnExecutor
    var callsLeft = WindDown.hopsInOneStep
    while phase == .goingOn {
      if run.ending.windDown != nil { callsLeft -= 1 }
      guard callsLeft > 0 else { return wasAbandoned() }
      phase = .withRuntime
      run.tasks.performJob(of: self) { run.capture.run(address, of: self, on: lane) }
    }
    if phase == .endingYield { rejoinParkedJob() }
    if isInOwnStep && jobsOnOwnExecutor == jobsBefore { noteEndOfJob() }
  }

  /// Has `job` performed, which an executor of the user's is running in a step of its own.
  func performOnOwnExecutor(_ job: () -> Void) {
    hasUsedOwnExecutor = true
    jobsOnOwnExecutor += 1
    leaveParkedAgent()
    let count = jobsOnOwnExecutor
    let worker = run.parking.worker
    run.asUserCode {
      let outer = worker.flatMap { exchange(&$0.taskOnOwnExecutor, with: self) }
      run.tasks.retireFinishedAsyncLets()
      run.tasks.performJob(of: self, job)
      worker?.taskOnOwnExecutor = outer
      // If the job was parked after it had given the task away, a later one may have come since.
      if jobsOnOwnExecutor == count && !agent.isParked {
        noteEndOfJob()
      }
    }
  }

  private func noteEndOfJob() {
    if run.scheduler.events.isDetailed && (hasUsedOwnExecutor || awaitedTaskAddress != nil) {
      withoutCapture { run.announce(.awaitTask) }
    }
    if isWithRuntime && stillwater_task_is_finished(address) { retire() } else { noteWhetherAway() }
  }

  /// The first job of `Task.immediate` has returned. If it was interrupted after it gave the task to
  /// an executor of the user's, a later job may have begun, which tells of its own end.
  func noteEndOfImmediateJob() {
    if jobsOnOwnExecutor == 0 { noteWhetherAway() }
  }

  private func noteWhetherAway() {
    if isWithRuntime && stillwater_task_is_runnable(address) { run.capture.noteTaskWentAway(self) }
  }

  /// The yield has ended before the task had suspended, as when it waits for its own status lock under
  /// a cancellation handler. So it will go on in that same job, whose step is its own again.
  private func rejoinParkedJob() {
    phase = .withRuntime
    agent = run.parking.steps.last { $0.agent.work === self }?.agent ?? agent
  }

  func wasAbandoned() {
    isLost = true
  }

  func kill() {
    phase = .killed
    run.tasks.remove(self)
  }

  /// Lets go of a finished task, and so of its result. That may run the user's code.
  func retire() {
    if run.isReported { traceError() }
    if isChild && !isAsyncLet && hasResult { run.announce(.result(forParent: agent.parent)) }
    stillwater_set_task_mark(address, nil)
    leaveRun()
  }

  /// Lets a task of the process go on for real. Its mark has been cleared.
  func handBack() {
    sleep.handBack(at: run.scheduler.clock.now)
    if case .handedOver(let job) = phase {
      stillwater_enqueue_job(job, agent.pending.lane?.executor ?? .generic)
    }
    leaveRun()
  }

  private func leaveRun() {
    phase = .retired
    run.tasks.remove(self)
    if agent.state == .suspended { run.scheduler.finish(agent) }
    if !isAsyncLet { stillwater_release_task(address) }
    Unmanaged.passUnretained(self).release()
  }

  func makeCancellation() -> any Work {
    ClosureWork(name: "search", place: .text("cancels \(name ?? "a task")")) { [self] in
      guard !isFinished else { return }
      // A handler may block, and the task may finish in the meantime.
      stillwater_retain_task(address)
      withoutCapture {
        run.announce(.cancel)
        run.tasks.announceUse(ofTaskAt: UInt(bitPattern: address))
      }
      stillwater_cancel_task(address)
      stillwater_release_task(address)
    }
  }

  // MARK: - Reports

  var isTask: Bool { true }

  var name: String? {
    if number == 0 { return "body" }
    if agent.isGuest && givenName == nil { return "a static's task" }
    return givenName.map { "task \"\($0)\"" } ?? "task \(number)"
  }

  var who: Name? { name.map { Name(text: $0, instance: number, on: agent.boot) } }

  var isCancelled: Bool { isSafeToInspect && stillwater_task_is_cancelled(address) }

  /// The task of this run whose result it waits for.
  var awaitedTask: SimulatedTask? {
    awaitedTaskAddress.flatMap(Self.of).flatMap { $0.run === run ? $0 : nil }
  }

  private var awaitedTaskAddress: UnsafeMutableRawPointer? {
    isSafeToInspect && !isAway ? stillwater_awaited_task(address) : nil
  }

  var place: Place {
    // An `async let` that ran on the user's executor may have ended, and be gone, unseen.
    if isAsyncLet && hasUsedOwnExecutor { return origin }
    if stillwater_task_is_new(address) { return origin }
    return .frames(stillwater_suspended_frames(address))
  }

  private var isSafeToInspect: Bool { !isFinished && !(isAsyncLet && hasUsedOwnExecutor) }

  private var error: (any Error)? {
    guard !isChild, !isRetired else { return nil }
    return stillwater_task_error(address).map { unsafeBitCast($0, to: (any Error).self) }
  }

  private func noteWaking() {
    if error != nil { hasPassedErrorOn = true }
  }

  private func traceError() {
    // How a task takes the run's own cancellation is no part of the story.
    guard !wasCancelledAsLeftover, let error else { return }
    // Cancellations are common, and describing an error takes as long as several steps.
    let isCancellation = type(of: error) == CancellationError.self
    var text = "CancellationError()"
    if !isCancellation { withoutCapture { text = describe(error) } }
    let isUnnoticed = !hasPassedErrorOn && !isCancellation
    run.journal.add(
      TraceRow(
        step: run.scheduler.stepCount, time: run.scheduler.clock.now, who: who,
        event: .threw(text, isUnnoticed: isUnnoticed)))
  }
}
