#if INTERPOSED
  import CInterpose

  /// The executor that a captured hop is sent to instead of its own. It makes the runtime suspend
  /// the task and hand it over, where an actor that is free would have been entered in the call.
  final class HopExecutor: SerialExecutor {
    static let shared: HopExecutor = HopExecutor()
    nonisolated(unsafe) static let reference: StillwaterExecutor = StillwaterExecutor(
      shared.asUnownedSerialExecutor())

    func enqueue(_ job: UnownedJob) {
      let job: UnsafeMutableRawPointer = unsafeBitCast(job, to: UnsafeMutableRawPointer.self)
      guard let task: TaskStep = TaskStep.of(job) else { return }
      let run: Run = task.owningRun
      if run.isCurrent { return run.postHop(of: task) }
      let cause: Arrival.Cause = task.hasUsedOwnExecutor ? .realThread : .expected
      run.inbox.post(Arrival(cause: cause, task: task) { run.postHop(of: task) })
    }
  }

  // What the runtime's calls mean for the timeline.
  extension Run {
    /// The run whose code the calling thread is executing.
    package static var current: Run? { at(stillwater_current_run()) }

    package var isCurrent: Bool { isCapturing }

    /// Starts the body's task.
    func start(_ body: @escaping @Sendable () async -> Void) {
      capture()
      Task(operation: body)
      stillwater_end_capture()
    }

    /// Takes a job that the runtime enqueued, unless it belongs to code that is not simulated.
    /// `caller` is the run that the calling thread is executing.
    static func take(_ job: UnsafeMutableRawPointer, isOnMain: Bool, caller: Address?) -> Bool {
      guard let pointer: UnsafeMutableRawPointer = stillwater_job_task(job) else {
        // An isolated deinit for the main actor is ours. A real actor's drain job never is.
        guard let caller: Run = at(caller), isOnMain else { return false }
        caller.postDeinit(on: caller.mainLane) { stillwater_run_job(job, .main) }
        return true
      }
      guard let task: TaskStep = TaskStep.of(pointer) else {
        guard let caller: Run = at(caller), stillwater_task_is_new(pointer) else { return false }
        caller.post(job, of: TaskStep(adopting: pointer, in: caller), isOnMain: isOnMain)
        return true
      }
      let run: Run = task.owningRun
      if run.address == caller {
        run.post(job, of: task, isOnMain: isOnMain)
      } else {
        // With an actor but no task current, this is a stray leaving that actor.
        let isStray: Bool =
          stillwater_current_task() == nil
          && stillwater_is_default_actor(stillwater_current_executor())
        run.inbox.post(
          Arrival(cause: isStray ? .expected : .realThread, task: task) {
            run.post(job, of: task, isOnMain: isOnMain)
          })
      }
      return true
    }

    static func route(
      hopOf task: TaskStep, to target: StillwaterExecutor, caller: Address?
    ) -> StillwaterHopRoute {
      let isToActor: Bool = stillwater_is_default_actor(target) || target.isMain
      guard isToActor || target.identity == nil else {
        task.hasUsedOwnExecutor = true
        return .runtime
      }
      let run: Run = task.owningRun
      guard run.address == caller else {
        task.hop = Hop(target: target)
        return .timeline
      }
      let current: UnsafeMutableRawPointer? = stillwater_current_executor().identity
      let lane: Lane? = run.currentLane
      if isToActor {
        // The runtime may have entered the actor behind our back, so both must agree.
        if current == target.identity, lane?.executor.identity == current { return .stay }
      } else if current == nil || stillwater_task_has_executor_preference(task.task) {
        return .runtime
      }
      // `Task.immediate` runs inside its caller, which goes on only once this hop is in order.
      if !task.hasUsedOwnExecutor, run.currentStep !== task {
        task.hop = Hop(target: target, isStart: true)
        return .timeline
      }
      var source: Lane?
      if current != nil, case .serial? = lane?.width { source = lane }
      task.hop = Hop(target: target, source: source)
      return .timeline
    }

    func adopt(
      _ pointer: UnsafeMutableRawPointer, named name: String?,
      startingOn executor: StillwaterExecutor?
    ) {
      let task: TaskStep = TaskStep(adopting: pointer, in: self, name: name)
      guard var executor else { return }
      if stillwater_is_default_actor(executor) {
        task.hop = Hop(target: executor, isStart: true)
        executor = HopExecutor.reference
      }
      capture()
      stillwater_start_task(pointer, executor)
      stillwater_end_capture()
      if !task.isPosted { task.hasUsedOwnExecutor = true }
    }

    /// Takes an isolated deinit that must wait for a global actor.
    func takeDeinit(
      of object: UnsafeMutableRawPointer, work: UnsafeMutableRawPointer,
      on executor: StillwaterExecutor
    ) -> Bool {
      guard stillwater_is_default_actor(executor), executor.identity != object,
        executor.identity != stillwater_current_executor().identity,
        let actor: UnsafeMutableRawPointer = executor.identity, let lane: Lane = lane(of: executor)
      else { return false }
      let keptAlive: AnyObject = unsafeBitCast(actor, to: AnyObject.self)
      postDeinit(on: lane) {
        withExtendedLifetime(keptAlive) { stillwater_call_deinit(work, object) }
      }
      return true
    }

    private func postDeinit(on lane: Lane, _ work: @escaping () -> Void) {
      let place: Place = .here
      postBlock(ClosureStep(in: self, name: "deinit", place: place, work: work), on: lane)
    }
  }

  extension TaskStep {
    func run(_ job: UnsafeMutableRawPointer, on lane: Lane?) {
      stillwater_run_job(job, lane?.executor ?? .generic)
    }
  }

  /// Runs `body` against the real runtime, also from inside a step.
  package func withoutCapture(_ body: () -> Void) {
    let run: UnsafeMutableRawPointer? = stillwater_pause_capture()
    body()
    stillwater_resume_capture(run)
  }
#endif
