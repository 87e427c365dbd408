import CInterpose
import StillwaterKernel
import StillwaterSearch

/// A run's unfinished tasks, and the lanes of the actors that they visit.
@available(Stillwater 1, *)
final class TaskTable: RunPart {
  private struct VisitedActor {
    /// Never read. It lets the actor end, but keeps a later one from getting the same address.
    unowned let actor: AnyObject
    let lane: Lane
  }

  private static let mostTasksWatched: Int = 64

  /// In no order. Each task knows its index.
  private var unfinished: [SimulatedTask] = []
  /// The `async let` tasks that are in the middle of a job, once for each job.
  private var runningAsyncLets: [SimulatedTask] = []
  private var adoptedCount: Int = 0
  private var borrowedCount: Int = 0
  private(set) var hasBackground: Bool = false
  private var actors: [Address: VisitedActor] = [:]

  /// Only for a detailed trail. It keeps finished tasks too, since another may await one later.
  private var known: [UInt: (agent: StableID, task: SimulatedTask?)] = [:]

  override init(_ scheduler: Scheduler) {
    super.init(scheduler)
    unfinished.reserveCapacity(8)
  }

  var isEmpty: Bool { unfinished.isEmpty }

  var count: Int { unfinished.count }
  /// Oldest first.
  var all: [SimulatedTask] { unfinished.sorted { $0.number < $1.number } }

  /// Makes a task part of the run. The first is the body.
  func adopt(_ address: UnsafeMutableRawPointer, named name: String? = nil) -> SimulatedTask {
    let isBorrowed = stillwater_task_belongs_to_process(address)
    let agent = isBorrowed ? scheduler.spawnGuest() : scheduler.spawnUnassigned()
    if agent.isGuest {
      stillwater_give_task_to_process(address)
      run.process.noteBorrowedTask()
      borrowedCount += 1
    } else {
      adoptedCount += 1
    }
    let number = agent.isGuest ? -borrowedCount : adoptedCount - 1
    let task = SimulatedTask(address, as: agent, number: number, name: name, in: run)
    if hasBackground && task.isChild {
      task.isBackground = (scheduler.current?.work as? SimulatedTask)?.isBackground == true
    }
    if scheduler.events.isDetailed { known[UInt(bitPattern: address)] = (agent.id, task) }
    task.index = unfinished.count
    unfinished.append(task)
    return task
  }

  func remove(_ task: SimulatedTask) {
    if !known.isEmpty { known[UInt(bitPattern: task.address)]?.task = nil }
    if task.isAsyncLet { runningAsyncLets.removeAll { $0 === task } }
    let last = unfinished.removeLast()
    guard last !== task else { return }
    last.index = task.index
    unfinished[task.index] = last
  }

  /// Has a job of `task` performed.
  func performJob(of task: SimulatedTask, _ job: () -> Void) {
    guard task.isAsyncLet else { return job() }
    runningAsyncLets.append(task)
    job()
    if let index = runningAsyncLets.lastIndex(where: { $0 === task }) {
      runningAsyncLets.remove(at: index)
    }
  }

  /// Call it before an executor of the user's runs a job. A finished `async let` gives its parent to such an executor
  /// before its own job has returned. The parent then frees the child's memory, so this is our last chance to read it.
  func retireFinishedAsyncLets() {
    for task in runningAsyncLets where !task.isRetired && stillwater_task_is_finished(task.address)
    {
      task.retire()
    }
  }

  /// The caller has acted on a task, or with `.shared`, is running its code. Anything else at `address` is of no interest.
  func announceUse(ofTaskAt address: UInt, _ access: Access = .exclusive) {
    if let task = known[address] { scheduler.events.detail(.touch(.agent(task.agent), access)) }
  }

  /// The caller has found a task finished, or is waking it.
  ///
  /// Had a wake come before its wait, the task would have gone straight on. It can do that after a wait as well, so
  /// the other order is worth a run only if waiting gave up an actor or an executor.
  func announceOrder(withTaskAt address: UInt) {
    if address == UInt(bitPattern: stillwater_current_task()) {
      return announceUse(ofTaskAt: address, .shared)
    }
    if let task = known[address]?.task, !task.isFinished, task.agent.state == .suspended,
      !task.hasUsedOwnExecutor, !task.hasLeftLane
    {
      return
    }
    announceUse(ofTaskAt: address)
  }

  /// Tells a detailed trail which task's code is running, in whosever step, and which tasks have been cancelled since
  /// the last call. The runtime cancels children with no captured call.
  func announceUses() {
    announceUse(ofTaskAt: UInt(bitPattern: stillwater_current_task()), .shared)
    guard unfinished.count <= Self.mostTasksWatched else {
      return scheduler.events.detail(.unknownUse)
    }
    for task in unfinished where task.isCancelled && !exchange(&task.wasSeenCancelled, with: true) {
      announceUse(ofTaskAt: UInt(bitPattern: task.address))
    }
  }

  /// The lane of the main actor or of a default actor, and `nil` for no actor.
  func lane(of executor: StillwaterExecutor) -> Lane? {
    guard let address = executor.identity else { return nil }
    if executor.isMain { return run.mainLane }
    if let lane = actors[Address(address)]?.lane { return lane }
    let actor: AnyObject = Unmanaged<AnyObject>.fromOpaque(address).takeUnretainedValue()
    let lane: Lane = Lane(
      .actor, counterpart: address, in: scheduler, named: .type(type(of: actor)))
    actors[Address(address)] = VisitedActor(actor: actor, lane: lane)
    return lane
  }

  /// Posts an isolated deinit that must wait for its actor.
  func postDeinit(on lane: Lane, _ body: @escaping () -> Void) {
    let work: ClosureWork = ClosureWork(name: "deinit", place: .here, body)
    // Its job has the priority of the task that let go of the object.
    let priority = Task.currentPriority.actorClass
    scheduler.postBlock(scheduler.spawn(work), to: .begin(on: lane, priority: priority))
    // Without interposition the caller may be on the real main thread, which cannot be parked.
    if stillwater_points() != nil { run.points.offerAfterSignal() }
  }

  /// The second caller has written its result already, into a frame that may be gone.
  func failAsResumedTwice(_ task: SimulatedTask?) {
    run.ending.isIntact = false
    run.stop(with: .resumedTwice(task, by: scheduler.current))
  }

  /// Finds the tasks that ended in a step that was not their own.
  func retireFinished() {
    guard !isEmpty else { return }
    let hasBodyEnded =
      run.ending.hasBodyReturned && unfinished.allSatisfy { $0.isChild || $0.isFinished }
    for task in all {
      if task.isFinished {
        run.asUserCode(task.retire)
      } else if hasBodyEnded {
        // A child cannot outlive its parent, so this is an `async let` whose memory is gone.
        remove(task)
      }
    }
  }

  /// Posts a cancellation for each task. Returns false if all have had theirs.
  func cancelLeftovers(goingFirst: Bool = false) -> Bool {
    cancel(all.filter { !$0.agent.isGuest }, goingFirst: goingFirst)
  }

  func keepInBackground(_ task: SimulatedTask) {
    (task.isBackground, hasBackground) = (true, true)
    if run.ending.hasBodyReturned { cancelBackground() }
  }

  func cancelBackground() {
    _ = cancel(all.filter(\.isBackground))
  }

  private func cancel(_ tasks: [SimulatedTask], goingFirst: Bool = false) -> Bool {
    let live = tasks.filter { !$0.isChild && !$0.wasCancelledAsLeftover }
    for task in live {
      task.wasCancelledAsLeftover = true
      let canceller = scheduler.spawn(task.makeCancellation())
      if goingFirst { scheduler.postFirst(canceller) } else { scheduler.post(canceller) }
    }
    return !live.isEmpty
  }
}
