#if INTERPOSED
  import CInterpose
  import StillwaterKernel

  extension StillwaterTaskHooks {
    static var all: StillwaterTaskHooks {
      StillwaterTaskHooks(
        hopExecutor: HopExecutor.reference,
        enqueueJob: { takeJob($1, isOnMain: $2, caller: $0.map(Run.at)) },
        hop: { caller, task, target in
          SimulatedTask.of(task).map { HopExecutor.route($0, to: target, caller: caller) }
            ?? .runtime
        },
        taskCreated: { run, address, isToStart, executor, name, closure, entry, resultType in
          let task: SimulatedTask = Run.at(run).tasks.adopt(
            address, named: name.map(String.init(cString:)))
          (task.closure, task.entry) = (closure, entry)
          task.hasResult = resultType != unsafeBitCast(Void.self as Any.Type, to: UInt.self)
          if isToStart { start(task, on: executor) }
        },
        immediateTaskSuspended: { run, task in
          SimulatedTask.of(task)?.noteEndOfImmediateJob()
          Run.at(run).points.offerAfterSignal()
        },
        deinitOnActor: { takeDeinit(of: $1, work: $2, on: $3, in: Run.at($0)) },
        runJob: { performJob(of: $1, in: Run.at($0), perform: $2) },
        outOfHops: { Run.at($0).ending.abandonStep() },
        resumedTwice: { Run.at($0).tasks.failAsResumedTwice(SimulatedTask.of($1)) },
        lendTaskLocal: { run, key, result in
          guard let lent = Run.at(run).settings.lentTaskLocal, lent.key == key else { return false }
          lent.copyValue(result)
          return true
        })
    }
  }

  /// Takes a job that the runtime enqueued, unless it belongs to code that is not simulated.
  /// `caller` is the run that the calling thread is executing.
  private func takeJob(_ job: UnsafeMutableRawPointer, isOnMain: Bool, caller: Run?) -> Bool {
    guard let address = stillwater_job_task(job) else {
      // An isolated deinit for the main actor is ours. A real actor's drain job never is.
      guard let caller, isOnMain else { return false }
      caller.tasks.postDeinit(on: caller.mainLane) { stillwater_run_job(job, .main) }
      return true
    }
    let belongsToProcess = stillwater_task_belongs_to_process(address)
    if belongsToProcess && caller == nil {
      return SharedProcess.deliver(job, of: address, isOnMain: isOnMain)
    }
    guard let task = SimulatedTask.of(address) else {
      guard let caller else { return false }
      guard belongsToProcess || stillwater_task_is_new(address) else {
        return caller.process.holdEarlyTask(job, isOnMain: isOnMain)
      }
      caller.tasks.adopt(address).post(job, isOnMain: isOnMain)
      caller.points.offerAfterSignal()
      return true
    }
    if task.run === caller {
      task.post(job, isOnMain: isOnMain)
      if isWokenByUser(task) { task.run.points.offerAfterSignal() }
    } else {
      if task.run.journal.isClosed { caller?.process.noteWoken(stuck: task) }
      // With an actor but no task current, the task is leaving a real actor's mailbox.
      let isBack =
        stillwater_current_task() == nil
        && stillwater_is_default_actor(stillwater_current_executor())
      let isExpected = isBack || belongsToProcess || stillwater_caller_belongs_to_process()
      task.run.inbox.post(
        Arrival(cause: isExpected ? .expected : .realThread, task: task) {
          task.post(job, isOnMain: isOnMain)
        })
    }
    return true
  }

  /// Whether the code that has enqueued `task` will go on to more of the user's.
  ///
  /// A task that has finished does not, and must not be parked either: its parent could then go on,
  /// and free the memory of an `async let` under it.
  private func isWokenByUser(_ task: SimulatedTask) -> Bool {
    guard !task.sleep.isEnding else { return false }
    if let waker = stillwater_current_task() {
      return waker != task.address
    }
    // The runtime has no current task while it ends one.
    let owner =
      task.run.parking.worker?.taskOnOwnExecutor ?? task.run.scheduler.current?.work
      as? SimulatedTask
    return owner.map { $0 !== task && !stillwater_task_is_finished($0.address) } ?? true
  }

  /// Enqueues a new task as the runtime would have, but never in a real actor's mailbox.
  private func start(_ task: SimulatedTask, on executor: StillwaterExecutor) {
    let isOnActor = stillwater_is_default_actor(executor)
    if isOnActor { task.hop = SimulatedTask.Hop(target: executor, isStart: true) }
    task.run.asUserCode {
      stillwater_start_task(task.address, isOnActor ? HopExecutor.reference : executor)
    }
    if task.agent.state == .suspended && stillwater_task_is_new(task.address) {
      task.hasUsedOwnExecutor = true
    }
    if isOnActor { task.run.points.offerAfterSignal() }
  }

  /// An `async let` that starts on an executor of the user's has passed no other hook.
  @available(Stillwater 1, *)
  private func performJob(of address: UnsafeMutableRawPointer, in run: Run, perform: () -> Void) {
    var task: SimulatedTask? = .of(address)
    if task == nil, stillwater_task_is_async_let(address), stillwater_task_is_new(address) {
      task = run.tasks.adopt(address)
    }
    guard let task, task.run === run else { return run.asUserCode(perform) }
    task.performOnOwnExecutor(perform)
  }

  /// Takes an isolated deinit that must wait for a global actor.
  private func takeDeinit(
    of object: UnsafeMutableRawPointer, work: UnsafeMutableRawPointer,
    on executor: StillwaterExecutor, in run: Run
  ) -> Bool {
    guard stillwater_is_default_actor(executor), executor.identity != object,
      executor.identity != stillwater_current_executor().identity,
      let address = executor.identity,
      let lane = run.tasks.lane(of: executor)
    else { return false }
    let actor: AnyObject = Unmanaged<AnyObject>.fromOpaque(address).takeUnretainedValue()
    run.tasks.postDeinit(on: lane) {
      // If a real thread was using the actor, that thread is the one that has it as its executor.
      withExtendedLifetime(actor) {
        stillwater_call_as_executor(executor) { stillwater_call_deinit(work, object) }
      }
    }
    return true
  }
#endif
