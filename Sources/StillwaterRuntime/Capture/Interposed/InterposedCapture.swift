#if INTERPOSED
  import CInterpose
  import StillwaterKernel

  /// Capture by defining the runtime's, Dispatch's and the C library's symbols ourselves.
  final class InterposedCapture: CaptureBackend {
    static let controlsDispatch: Bool = true
    static let seesInsideSteps: Bool = true
    static let coverageCaveat: String? = nil
    static let realWorkAdvice: [String] = []

    unowned(unsafe) var run: Run!
    var holdsEarlyTasks: Bool = false
    /// Tasks that the runtime has put in a real actor's mailbox.
    private var awayTasks: [SimulatedTask] = []

    static func install() -> String? {
      guard stillwater_dispatch_layout_holds() else {
        return "Dispatch's objects are not laid out as expected."
      }
      guard Callouts.areFound else { return "a run loop's timers are not laid out as expected." }
      stillwater_install_task_hooks(.all)
      stillwater_install_dispatch_hooks(.all)
      stillwater_install_lock_hooks(.all)
      stillwater_install_point_hooks(.all)
      stillwater_install_random_hooks(.all)
      stillwater_install_run_loop_hooks(.all)
      stillwater_install_time_hooks(.all)
      stillwater_install_thread_hooks(.all)
      Visibility.checkSymbols(at: stillwater_nearest_frames().addresses.0)
      return nil
    }

    static var currentRun: Run? { stillwater_current_run().map(Run.at) }

    static func suspend(during body: () -> Void) {
      let run: Run.Address? = stillwater_swap_run(nil)
      body()
      stillwater_swap_run(run)
    }

    static func findTask(_ address: UnsafeMutableRawPointer) -> SimulatedTask? {
      SimulatedTask.of(address)
    }

    static func keyOfTaskLocal(readBy read: () -> Void) -> UnsafeMutableRawPointer? {
      stillwater_task_local_read_by(read)
    }

    var isCurrent: Bool { stillwater_current_run() == run.address }

    /// Every task that a captured thread creates passes a hook.
    func adoptTasks(startedBy work: () -> Void) {
      work()
    }

    func perform(_ work: any Work) {
      work.perform()
    }

    func performAsMainThread(_ body: () -> Void) {
      run.model(RunLoopModel.self).main.asOwnCode(body)
    }

    func run(_ job: UnsafeMutableRawPointer, of task: SimulatedTask, on lane: Lane?) {
      stillwater_run_job(job, lane?.executor ?? .generic)
    }

    func noteTaskWentAway(_ task: SimulatedTask) {
      if stillwater_task_has_executor_preference(task.address) { task.hasUsedOwnExecutor = true }
      if !task.hasUsedOwnExecutor { awayTasks.append(task) }
    }

    /// Waits for tasks that went into a real actor's mailbox.
    ///
    /// The standard library's own hops do not pass our `swift_task_switch`. If one finds its actor in
    /// use, the task runs on a real thread until it is back in the user's code, whose first hop sends
    /// it to the inbox. No other step runs meanwhile, so the task has still run alone.
    func catchUp() {
      if run.scheduler.stepCount == 0 { ProcessWork(of: run).awaitRest() }
      guard !awayTasks.isEmpty else { return }
      // The actor, or a lock of the runtime's, may be held by a step of ours that must go on first.
      if run.hasInterruptedStep.load(ordering: .relaxed) { return }
      if run.parking.steps.flatMap(\.agent.heldLanes).contains(where: { $0.kind == .actor }) {
        return
      }
      run.heartbeat.enter(.realCounterpart)
      let arrivals: [Arrival] = awayTasks.flatMap(awaitReturn)
      run.heartbeat.enter(.engine)
      awayTasks = []
      run.outside.deliver(arrivals)
    }

    /// Nothing that is ours runs unseen. What belongs to the process may, and may wake our work.
    func flush() -> Bool {
      ProcessWork(of: run).awaitRest()
      return stillwater_has_process_threads() && run.outside.noticeRealThreads()
    }

    func awaitLateWake() -> Bool {
      guard run.outside.noticeRealThreads() else { return false }
      run.stop(with: .escaped(.signal, place: .unknown))
      return true
    }

    private func awaitReturn(of task: SimulatedTask) -> [Arrival] {
      while task.isAway && !run.heartbeat.isSeized {
        let arrivals: [Arrival] = run.inbox.take { $0.task === task }
        if !arrivals.isEmpty { return arrivals }
        run.inbox.wait(atMost: .milliseconds(1))
      }
      return []
    }
  }
#endif
