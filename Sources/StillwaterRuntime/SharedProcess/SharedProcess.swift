import CInterpose
import Foundation
import StillwaterKernel
import Synchronization

/// The one way from a run to all that exists only because it shares its process with other tests: the work
/// that statics have started, tasks that are older than the run, and what it takes that others may need.
@available(Stillwater 1, *)
package final class SharedProcess {
  package let ledger: SharedObjectLedger = SharedObjectLedger()
  /// Whether the run has left something of the process's stuck, so that no re-run could go the same way.
  package var isSpoiled: Bool = false
  /// What the models do to give their share of the process's work back to the real runtime.
  package var handBacks: [() -> Void] = []
  /// What they do when a wind-down is idle. Each returns whether that has made any work ready.
  package var windDownHelpers: [() -> Bool] = []

  /// Set once, as the run is made.
  unowned(unsafe) var run: Run!
  private var earlyTasks: EarlyTasks = EarlyTasks()
  private var replacedHook: EnqueueHook?
  /// A task of a run that has ended, which this run has resumed, as by handing it an async lock.
  private var wokenStuckTask: SimulatedTask?
  /// The token of the static that the run waits for another thread to initialize.
  private(set) var awaitedStatic: UnsafeMutableRawPointer?
  private var hasStartedThread: Bool = false
  private let keepsEngine: Atomic<Bool> = Atomic(false)

  // MARK: - Work that statics have started

  /// Whether what the caller starts or opens now is the process's, and so outlives the run.
  package var ownsCallersWork: Bool { run.scheduler.current?.makesGuests == true }

  /// The caller has begun a static's initializer, or with -1, has ended one.
  func countInitializers(by change: Int) {
    run.scheduler.current?.guestScopeDepth += change
    // An event loop must have come to its wait before it is given work, or it would do that for real.
    if change < 0 && exchange(&hasStartedThread, with: false) { awaitRestInStep() }
  }

  /// Starts a real thread for the process. Returns what `pthread_create` does.
  package func startThread(_ request: StillwaterThreadRequest) -> Int32 {
    hasStartedThread = true
    return stillwater_start_process_thread(
      request.thread, request.attributes, request.start, request.context)
  }

  /// Waits, with the clock stopped, until none of that work is running for real.
  package func awaitRestInStep() {
    run.heartbeat.holdingOffWatchdog { ProcessWork(run: run).awaitRest(isInStep: true) }
  }

  /// Waits as `awaitRestInStep` does, for a caller that is between two steps.
  func awaitRest() {
    if stillwater_has_process_work() { ProcessWork(run: run).awaitRest(isInStep: false) }
  }

  /// Takes a job that a real thread has enqueued, if a run has borrowed its task.
  static func deliver(
    _ job: UnsafeMutableRawPointer, of task: UnsafeMutableRawPointer, isOnMain: Bool
  ) -> Bool {
    ProcessWork.deliver(job, of: task, isOnMain: isOnMain)
  }

  /// The run has borrowed a task. It is this run's until that ends, so no other could give it work.
  func noteBorrowedTask() { keepOtherRunsWaiting() }

  /// Waits for a static that a real thread is initializing, with the patience that another test's queue gets.
  package func awaitInitializer(guardedBy once: UnsafeMutableRawPointer) {
    // The second half of the token is a lock, which names the thread that holds it.
    let lock = OwnerWord(address: (once + 4).assumingMemoryBound(to: Int32.self))
    guard lock.thread != 0, lock.thread != stillwater_thread_id() else { return }
    awaitedStatic = once
    let phase = Heartbeat.phase(of: run.heartbeat.reading)
    run.heartbeat.enter(.realCounterpart)
    while lock.thread != 0 { usleep(200) }
    run.heartbeat.enter(phase)
    awaitedStatic = nil
  }

  /// What a run that nothing can wake is instead of a deadlock, if real work could yet wake it.
  var doubtAboutDeadlock: Finding? {
    guard stillwater_has_process_work() else { return nil }
    return ProcessWork(run: run).unfollowedStatic.map {
      .escaped(.unfollowedStatic($0), place: .unknown)
    }
  }

  /// Gives the real runtime whatever the run has borrowed, for it to go on there.
  func handBack() {
    guard run.scheduler.hasGuests else { return }
    ProcessWork(run: run).handBack()
    for handBack in handBacks { handBack() }
    run.scheduler.clock.discardDeadTimers()
  }

  // MARK: - Tasks that are not this run's

  /// Holds back a task that is older than the run. Returns false if it is to run for real at once.
  func holdEarlyTask(_ job: UnsafeMutableRawPointer, isOnMain: Bool) -> Bool {
    guard run.outsideIfUsed?.isEmpty != false, !run.heartbeat.isSeized else { return false }
    return earlyTasks.hold(job, isOnMain: isOnMain, of: run.settings.creator)
  }

  /// Call it when the timeline is idle. Returns whether the run must stop, since it has missed such a task.
  func missesEarlyTask() -> Bool { !run.ending.hasBodyReturned && earlyTasks.missesFixture() }

  func releaseEarlyTasks() { earlyTasks.release() }

  func noteWoken(stuck task: SimulatedTask) {
    wokenStuckTask = task
  }

  var stallAdvice: String? { StuckWork(run: run, woken: wokenStuckTask).advice }

  // MARK: - Other runs

  /// Says that the run has borrowed something which the next may need, and so must end before that begins.
  package func keepOtherRunsWaiting() { keepsEngine.store(true, ordering: .relaxed) }

  /// It is safe on any thread. Two runs cannot both have fresh statics.
  var keepsOtherRunsWaiting: Bool {
    keepsEngine.load(ordering: .relaxed) || run.settings.hasFreshStatics
  }

  /// It is safe on any thread.
  var adviceOnBlockedRealWork: String? {
    guard keepsEngine.load(ordering: .relaxed) && !run.settings.hasFreshStatics else { return nil }
    return """
      Other tests wait for this run, since it has a port, or a static's task or event loop. \
      Its real work may be waiting for them, or for the threads that they block. Add `.ownProcess`.
      """
  }

  /// Whether the run holds anything real between two steps, for which other runs might have to wait.
  var holdsSomethingReal: Bool {
    ledger.hasDebt || run.locksIfUsed?.keptLocks.isEmpty == false
      || run.parking.steps.contains { step in
        step.agent.heldLanes.contains { $0.counterpart != nil && $0.kind != .globalQueue }
          || !step.worker.points.pointee.holds.isEmpty || step.agent.guestScopeDepth > 0
      }
  }

  /// Whether the run's own code has sent the jobs of all tasks to the main actor, as `withMainSerialExecutor` does.
  var isSerial: Bool {
    replacedHook?.isRunsOwn == true && EnqueueHook.isReplaced && Capture.controlsDispatch
  }

  /// Call it before each pick and each hop.
  func checkEnqueueHook() {
    guard EnqueueHook.isReplaced || replacedHook != nil else { return }
    if replacedHook == nil {
      replacedHook = EnqueueHook(isRunsOwn: run.scheduler.stepCount > 0)
      if !isSerial && run.settings.scope != .probe {
        run.journal.record(.escaped(.enqueueHook, place: .unknown))
      }
    }
    run.scheduler.picker.keepsTasksInOrder = isSerial
  }

  // MARK: - The end of the run

  func reviewVerdict() {
    if let cause = earlyTasks.finding(hasFailed: !run.journal.isClean) {
      run.journal.recordCause(cause)
    }
  }

  func runDidEnd() {
    earlyTasks.release()
    // These closures hold the run's models, which could otherwise never be freed.
    if !run.models.isEmpty { (handBacks, windDownHelpers) = ([], []) }
  }

  func restoreEnqueueHook() { replacedHook?.restore() }

  func rememberStuckTasks() { StuckWork.remember(run) }
}
