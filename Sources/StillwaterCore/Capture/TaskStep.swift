import CInterpose

/// A task of a run. It is posted again, as the same step, each time that the task can go on.
///
/// The task's mark points here and keeps this alive, so any thread can tell whose task it is.
@available(Stillwater 1, *)
final class TaskStep: Step {
  let task: UnsafeMutableRawPointer
  let number: Int
  let isChild: Bool
  /// An `async let` task lives in its parent's memory, so it cannot be retained.
  let isAsyncLet: Bool
  private let givenName: String?
  private let origin: Place
  /// Keeps the run alive for as long as anything can still wake the task.
  let owningRun: Run

  /// What the runtime enqueued: the task itself, or the job that ends its `Task.yield()`.
  @exclusivity(unchecked) private var job: UnsafeMutableRawPointer?
  @exclusivity(unchecked) private var isEndingYield: Bool = false
  /// Set when the runtime hands the task over although it could have gone on.
  @exclusivity(unchecked) var isGoingOnInPlace: Bool = false
  @exclusivity(unchecked) private(set) var isRetired: Bool = false
  /// Where a hop leads, between the hop's start and the runtime handing us the task.
  @exclusivity(unchecked) var hop: Hop = Hop()
  @exclusivity(unchecked) var sleep: SleepStep?
  @exclusivity(unchecked) private var cancelledSleep: SleepStep?
  @exclusivity(unchecked) var isWakingFromSleep: Bool = false
  @exclusivity(unchecked) private var lastSleepEnd: Int64 = -1
  @exclusivity(unchecked) private var emptySleepCount: Int = 0
  /// Whether the task has been on an executor that the user wrote.
  @exclusivity(unchecked) var hasUsedOwnExecutor: Bool = false
  /// The end of a sleep on `sim.clock`, for reports.
  var clockDeadline: Int64?
  var wasCancelledAsLeftover: Bool = false

  @exclusivity(unchecked) unowned(unsafe) var previousTask: TaskStep?
  @exclusivity(unchecked) unowned(unsafe) var nextTask: TaskStep?

  init(adopting task: UnsafeMutableRawPointer, in run: Run, name: String? = nil) {
    self.task = task
    isChild = stillwater_task_is_child(task)
    isAsyncLet = stillwater_task_is_async_let(task)
    givenName = name
    origin = run.isTracing ? .start(stillwater_calling_frames()) : .unknown
    owningRun = run
    number = run.tasks.newNumber()
    super.init(in: run)
    if !isAsyncLet { _ = Unmanaged<AnyObject>.fromOpaque(task).retain() }
    stillwater_set_task_mark(task, Unmanaged.passRetained(self).toOpaque())
    run.tasks.add(self)
  }

  static func of(_ task: UnsafeMutableRawPointer) -> TaskStep? {
    unsafeBitCast(stillwater_task_mark(task), to: TaskStep?.self)
  }

  /// Like `of`, but also finds a task that has started unseen. Call it on the timeline.
  static func find(_ task: UnsafeMutableRawPointer) -> TaskStep? {
    #if INTERPOSED
      of(task)
    #else
      of(task) ?? adoptIfMember(task)
    #endif
  }

  static var current: TaskStep? {
    guard let task: UnsafeMutableRawPointer = stillwater_current_task() else { return nil }
    return find(task)
  }

  var isFinished: Bool {
    isRetired || (!isAsyncLet && stillwater_task_is_finished(task))
  }

  var isPosted: Bool { job != nil || waiter != nil }

  /// Takes the job that lets the task go on, and says whether it is now to be posted.
  func accept(_ job: UnsafeMutableRawPointer, on lane: Lane?) -> Bool {
    if self.job != nil {
      run.stop(with: run.doubleResumeFinding(of: self))
      return false
    }
    self.job = job
    guard !isEndingYield, !isGoingOnInPlace else { return false }
    self.lane = lane
    if let sleep {
      // Something other than its timer woke the task, so the sleep was cancelled.
      self.sleep = nil
      sleep.isCancelled = true
      if !sleep.hasFired { cancelledSleep = sleep }
    }
    return true
  }

  override func perform() {
    if let sleep: SleepStep = cancelledSleep {
      cancelledSleep = nil
      sleep.runTimerJob()
    }
    let lane: Lane? = self.lane
    if let yield: UnsafeMutableRawPointer = job, yield != task {
      job = nil
      isEndingYield = true
      run(yield, on: lane)
      isEndingYield = false
    }
    while job != nil {
      job = nil
      isGoingOnInPlace = false
      run(task, on: lane)
      guard isGoingOnInPlace else { break }
    }
    guard job == nil else { return }
    if stillwater_task_is_finished(task) {
      retire()
    } else if stillwater_task_is_runnable(task) {
      run.noticeDeparture(of: self)
    }
  }

  /// A loop that sleeps until a `Date` can be left with less than a nanosecond, which the runtime
  /// rounds down to none. On a clock that stands still it would never end, so it gets one.
  func endOfSleep(until deadline: Int64) -> Int64 {
    let now: Int64 = owningRun.now
    if deadline > now {
      (lastSleepEnd, emptySleepCount) = (deadline, 0)
    } else if lastSleepEnd == now {
      emptySleepCount += 1
      if emptySleepCount == 100 { return endOfSleep(until: now + 1) }
    }
    return deadline
  }

  /// Lets go of a finished task, and so of its result.
  func retire() {
    isRetired = true
    run.tasks.remove(self)
    stillwater_set_task_mark(task, nil)
    if !isAsyncLet { Unmanaged<AnyObject>.fromOpaque(task).release() }
    Unmanaged.passUnretained(self).release()
  }

  override var priority: UInt8 { stillwater_job_priority(task) }

  override var name: String? {
    if number == 0 { return "body" }
    return givenName.map { (name: String) in "task \"\(name)\"" } ?? "task \(number)"
  }

  override var place: Place {
    // An `async let` that ran on the user's executor may have ended, and be gone, unseen.
    if isAsyncLet && hasUsedOwnExecutor { return origin }
    if stillwater_task_is_new(task) { return origin }
    return .frames(stillwater_suspended_frames(task))
  }
}
