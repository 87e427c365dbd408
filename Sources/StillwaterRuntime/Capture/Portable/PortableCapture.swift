#if !INTERPOSED
  import CInterpose
  import Foundation
  import StillwaterKernel
  import Synchronization

  /// Capture with the runtime's own hook for its global executor, and no symbol of ours.
  ///
  /// Work for the main actor passes no hook. So a run holds the real main queue, and lets it go only
  /// while the run's own thread waits: the two never run at once, and their order repeats.
  @available(Stillwater 1, *)
  final class PortableCapture: CaptureBackend {
    static let controlsDispatch: Bool = false
    static let seesInsideSteps: Bool = false
    static let coverageCaveat: String? =
      "Without interposition there are no other points, and the main actor's waiting work is one step."
    static let uncontrolledWork: String? = """
      Without interposition, a DispatchQueue, Timer, Thread or Date() is real. Work that they put \
      off, as `asyncAfter` does, is neither run nor waited for, so a check that it has not happened \
      passes wrongly. Inject `sim.queue(_:)` and `sim.clock`, or test on Linux with interposition.
      """
    static let warnings: [String] = uncontrolledWork.map { [$0] } ?? []
    static let realWorkAdvice: [String] = [
      """
      Without interposition, a DispatchQueue and Task.sleep are real. Inject `sim.queue(_:)` as a \
      `Dispatching`, and `sim.clock` as a `Clock`. A URLSession needs HTTPStubs.
      """
    ]
    /// A timeline that is never idle lets the real main queue run after this many steps.
    private static let stepsBetweenFlushes: Int = 101
    private static let lateWakeLimit: DispatchTimeInterval = .milliseconds(100)

    unowned(unsafe) var run: Run!
    /// Whether the run's own thread is waiting, so that its code may execute on a real one.
    private let isMainQueueRunning: Atomic<Bool> = Atomic(false)
    /// Tasks that have gone to the main actor, or to a real actor's mailbox.
    private var awayTasks: [SimulatedTask] = []
    /// The step in which the real main queue will next run what the run has put on it.
    private var mainQueueAgent: Agent?
    private var stepCountAtFlush: Int = 0

    static func install() -> String? {
      let isReadable = Membership.local.withValue(Membership.none) {
        stillwater_current_task().flatMap(Membership.of) === Membership.none
      }
      guard isReadable else { return "task-local values are not laid out as expected." }
      return GlobalExecutorHook.install() ? nil : "the runtime has no hook for its global executor."
    }

    /// The caller may be on the run's own thread, or on the real main actor.
    static var currentRun: Run? {
      if let address = stillwater_current_run() { return Run.at(address) }
      guard let task = stillwater_current_task(),
        Membership.of(task) !== Membership.none, let run = Membership.run(of: task)
      else { return nil }
      // On the main queue this holds already. Any other real thread must wait until it does.
      while !run.capture.isMainQueueRunning.load(ordering: .acquiring) && !run.journal.isClosed {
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

    /// A task has its membership already, and a block needs one for the tasks that it starts.
    func perform(_ work: any Work) {
      if work is SimulatedTask { work.perform() } else { adoptTasks(startedBy: work.perform) }
    }

    func run(_ job: UnsafeMutableRawPointer, of task: SimulatedTask, on lane: Lane?) {
      if let lane { stillwater_run_job(job, lane.executor) } else { GlobalExecutorHook.run(job) }
      if task.isWithRuntime && RealSleeps.isSleeping(task.address) {
        run.stop(with: .escaped(.sleep(task.name ?? "a task"), place: task.place))
      }
    }

    func noteTaskWentAway(_ task: SimulatedTask) {
      task.hasUsedOwnExecutor = true
      awayTasks.append(task)
      if let mainQueueAgent {
        mainQueueAgent.isObserving = mainQueueAgent.isObserving && task.agent.isObserving
        return
      }
      let place: Place = run.isTracing ? awayTasks[0].place : .unknown
      let work = ClosureWork(name: "main actor", place: place) { [self] in
        mainQueueAgent = nil
        stillwater_swap_run(nil)
        stepCountAtFlush = run.scheduler.stepCount
        letMainQueueRun()
      }
      let agent = run.scheduler.spawn(work, actingFor: task.agent)
      mainQueueAgent = agent
      run.scheduler.post(agent)
    }

    func catchUp() {
      let scheduler = run.scheduler
      guard !scheduler.isStopped else { return }
      if scheduler.stepCount - stepCountAtFlush >= Self.stepsBetweenFlushes {
        _ = flush()
      } else if run.baton?.mainQueueLease.isHeld != true {
        // Whether it is held depends on other tests, so this must not change the schedule.
        letMainQueueRunBetweenSteps()
      }
      if !run.inbox.isEmpty { run.outside.deliver(run.inbox.take { $0.cause == .expected }) }
    }

    /// Any step may have started a task on the main actor.
    func flush() -> Bool {
      guard stepCountAtFlush != run.scheduler.stepCount else { return false }
      stepCountAtFlush = run.scheduler.stepCount
      letMainQueueRunBetweenSteps()
      return true
    }

    /// Gives a real queue a moment, so that waiting for one reads as an escape, not as a deadlock.
    func awaitLateWake() -> Bool {
      guard run.purpose != .reduction else { return false }
      let limit: DispatchTime = .now() + Self.lateWakeLimit
      while run.inbox.isEmpty && DispatchTime.now() < limit {
        run.inbox.wait(atMost: .milliseconds(1))
        letMainQueueRunBetweenSteps()
      }
      return !run.inbox.isEmpty || run.ending.hasBodyReturned || run.scheduler.readyCount > 0
    }

    private func letMainQueueRunBetweenSteps() {
      letMainQueueRun()
      run.heartbeat.enter(.engine)
    }

    private func letMainQueueRun() {
      guard let lease = run.baton?.mainQueueLease else { return }
      run.heartbeat.enter(.realCounterpart)
      isMainQueueRunning.store(true, ordering: .releasing)
      repeat {
        lease.acquire(when: MainQuiet().isReached)
      } while !run.heartbeat.isSeized && awayTasks.contains { $0.isAway && !run.inbox.holds($0) }
      isMainQueueRunning.store(false, ordering: .releasing)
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
