#if !INTERPOSED
  import CInterpose
  import Foundation
  import StillwaterKernel
  import Synchronization

  /// Capture with the runtime's own hooks for its executors, which needs no symbol to be seen outside the test program.
  ///
  /// A run holds the real main queue, and lets it go only while the run's own thread waits. So a block that the run has
  /// put there never runs beside a step, and their order repeats.
  @available(Stillwater 1, *)
  final class PortableCapture: CaptureBackend {
    static let controlsDispatch: Bool = false
    static let seesInsideSteps: Bool = false
    static let coverageCaveat: String? = "Without interposition there are no other points."
    static let uncontrolledWork: String? = """
      Without interposition, a DispatchQueue, Timer, Thread or Date() is real. Their work is not waited \
      for, so a check that it has not happened passes wrongly. Inject `sim.queue(_:)`, or test on Linux \
      with interposition.
      """
    static let warnings: [String] = uncontrolledWork.map { [$0] } ?? []
    static let realWorkAdvice: [String] = [
      """
      Without interposition, a DispatchQueue is real. Inject `sim.queue(_:)` as a `Dispatching`. A \
      URLSession needs HTTPStubs.
      """
    ]
    static var mainExecutor: StillwaterExecutor { MainExecutorHook.reference }
    /// A timeline that is never idle lets the real main queue run after this many steps.
    private static let stepsBetweenFlushes: Int = 101
    private static let lateWakeLimit: DispatchTimeInterval = .milliseconds(100)

    unowned(unsafe) var run: Run!
    /// Whether the run's own thread is waiting, so that its code may execute on a real one.
    private let isWaitingForRealThreads: Atomic<Bool> = Atomic(false)
    /// Tasks that have gone to an executor of the user's, or to a real actor's mailbox.
    private var awayTasks: [SimulatedTask] = []
    /// The step in which the run will next wait for them.
    private var awayAgent: Agent?
    private var stepCountAtFlush: Int = 0

    static func install() -> String? {
      let isReadable = Membership.local.withValue(Membership.none) {
        stillwater_current_task().flatMap(Membership.of) === Membership.none
      }
      guard isReadable else { return "task-local values are not laid out as expected." }
      guard GlobalExecutorHook.install() else {
        return "the runtime has no hook for its global executor."
      }
      guard MainExecutorHook.install() else {
        return "the runtime has no hook for its main executor."
      }
      stillwater_guard_delayed_blocks {
        Run.at($0).stop(with: .escaped(.delayedBlock, place: .here))
      }
      return nil
    }

    /// The caller may be in a step, or be a task of the run's on a real thread.
    static var currentRun: Run? {
      if let address = stillwater_current_run() { return Run.at(address) }
      guard let run = Membership.runOfCaller else { return nil }
      while !run.capture.isWaitingForRealThreads.load(ordering: .acquiring) && !run.journal.isClosed
      {
        usleep(100)
      }
      return run.journal.isClosed ? nil : run
    }

    static func suspend(during body: () -> Void) {
      let run = stillwater_swap_run(nil)
      if run == nil && stillwater_current_task().flatMap(Membership.run) == nil {
        body()
      } else {
        Membership.local.withValue(Membership.none, operation: body)
      }
      stillwater_swap_run(run)
    }

    static func findTask(_ address: UnsafeMutableRawPointer) -> SimulatedTask? {
      if let task = SimulatedTask.of(address) { return task }
      guard !stillwater_task_is_finished(address), let run = Membership.of(address)?.run,
        run.capture.isCurrent
      else { return nil }
      let task = run.tasks.adopt(address)
      if task.isAway { run.capture.awayTasks.append(task) }
      return task
    }

    static func keyOfTaskLocal(readBy read: () -> Void) -> UnsafeMutableRawPointer? { nil }

    var isCurrent: Bool { Self.currentRun === run }

    func adoptTasks(startedBy work: () -> Void) {
      Membership.local.withValue(Membership(of: run), operation: work)
    }

    /// The main actor's code may insist on the main thread or queue, as UIKit does. So that thread performs its steps.
    func perform(_ work: any Work) {
      guard run.scheduler.currentLane?.kind == .main, let lease = run.baton?.mainQueueLease else {
        return performHere(work)
      }
      lease.performOnMainThread { [self] in run.asUserCode { performHere(work) } }
    }

    /// A task has its membership already, and a block needs one for the tasks that it starts.
    private func performHere(_ work: any Work) {
      if work is SimulatedTask { work.perform() } else { adoptTasks(startedBy: work.perform) }
    }

    func run(_ job: UnsafeMutableRawPointer, of task: SimulatedTask, on lane: Lane?) {
      if let lane { stillwater_run_job(job, lane.executor) } else { GlobalExecutorHook.run(job) }
      if task.isWithRuntime && RealSleeps.isSleeping(task.address) {
        run.stop(
          with: .escaped(
            .sleep(task.name ?? "a task", reason: RealSleeps.reason), place: task.place))
      }
    }

    func noteTaskWentAway(_ task: SimulatedTask) {
      task.hasUsedOwnExecutor = true
      awayTasks.append(task)
      if let awayAgent {
        awayAgent.isObserving = awayAgent.isObserving && task.agent.isObserving
        return
      }
      let place: Place = run.isTracing ? awayTasks[0].place : .unknown
      let work = ClosureWork(name: "a real thread", place: place) { [self] in
        awayAgent = nil
        stillwater_swap_run(nil)
        stepCountAtFlush = run.scheduler.stepCount
        letRealThreadsRun()
      }
      let agent = run.scheduler.spawn(work, actingFor: task.agent)
      awayAgent = agent
      run.scheduler.post(agent)
    }

    func catchUp() {
      let scheduler = run.scheduler
      guard !scheduler.isStopped else { return }
      if scheduler.stepCount - stepCountAtFlush >= Self.stepsBetweenFlushes {
        _ = flush()
      } else if run.baton?.mainQueueLease.isHeld != true {
        // Whether it is held depends on other tests, so this must not change the schedule.
        letRealThreadsRunBetweenSteps()
      }
      if !run.inbox.isEmpty { run.outside.deliver(run.inbox.take { $0.cause == .expected }) }
    }

    /// Any step may have put a block on the real main queue.
    func flush() -> Bool {
      guard stepCountAtFlush != run.scheduler.stepCount else { return false }
      stepCountAtFlush = run.scheduler.stepCount
      letRealThreadsRunBetweenSteps()
      return true
    }

    /// Gives a real queue a moment, so that waiting for one reads as an escape, not as a deadlock.
    func awaitLateWake() -> Bool {
      guard run.purpose != .reduction else { return false }
      let limit: DispatchTime = .now() + Self.lateWakeLimit
      while run.inbox.isEmpty && DispatchTime.now() < limit {
        run.inbox.wait(atMost: .milliseconds(1))
        letRealThreadsRunBetweenSteps()
      }
      return !run.inbox.isEmpty || run.ending.hasBodyReturned || run.scheduler.readyCount > 0
    }

    private func letRealThreadsRunBetweenSteps() {
      letRealThreadsRun()
      run.heartbeat.enter(.engine)
    }

    private func letRealThreadsRun() {
      guard let lease = run.baton?.mainQueueLease else { return }
      run.heartbeat.enter(.realCounterpart)
      isWaitingForRealThreads.store(true, ordering: .releasing)
      repeat {
        lease.acquire()
      } while !run.heartbeat.isSeized && awayTasks.contains { $0.isAway && !run.inbox.holds($0) }
      isWaitingForRealThreads.store(false, ordering: .releasing)
      if run.heartbeat.isSeized { lease.release() }
      run.heartbeat.enter(.userCode)
      // An `async let` is freed as soon as its parent goes on, so this cannot wait.
      for task in awayTasks where !task.isRetired && stillwater_task_is_finished(task.address) {
        run.asUserCode(task.retire)
      }
      awayTasks = []
    }
  }
#endif
