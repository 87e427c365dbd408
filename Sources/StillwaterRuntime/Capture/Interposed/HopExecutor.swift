#if INTERPOSED
  import CInterpose
  import StillwaterKernel

  /// The executor that a captured hop is sent to in place of its own.
  ///
  /// Left to itself, the runtime enters a free actor inside the call, so that no other task could
  /// come between. And it puts a task for a busy actor in the real mailbox, where a real thread would
  /// run it. Sent here instead, the task is always suspended and handed over. It goes on, with its
  /// true target as its executor, when the scheduler picks it.
  final class HopExecutor: SerialExecutor {
    private static let shared: HopExecutor = HopExecutor()
    nonisolated(unsafe) static let reference: StillwaterExecutor = StillwaterExecutor(
      shared.asUnownedSerialExecutor())

    /// Decides where a simulated task's hop goes. `caller` is the run that this thread is executing.
    ///
    /// A hop is a scheduling point exactly when the real runtime could run something else at it:
    ///
    /// - To the actor that the task is on, it is none. The runtime compares the two and carries on,
    ///   which is why an actor's synchronous code is atomic. Switching here would be a false alarm.
    ///   But it compares the preferred executors too, so a new preference gives the actor up.
    /// - From no actor to no actor, it is none either. Nothing is taken or given up, so any order that
    ///   a switch here could show is also shown at the task's next real suspension or last one.
    /// - Onto an actor or off one, it is. The actor is taken or freed, so others can see a difference.
    /// - To an executor that the user wrote, it is a point too, and then that executor's business. If
    ///   it uses a captured queue, the task comes back as part of a block.
    static func route(
      _ task: SimulatedTask, to target: StillwaterExecutor, caller: Run.Address?
    ) -> StillwaterHopRoute {
      let oldPreference = task.preference.identity
      task.preference = stillwater_preferred_executor(task.address, task.preference)
      let hasNewPreference = task.preference.identity != oldPreference
      guard task.run.address == caller else { return routeBack(task, to: target) }
      guard !target.isCustom else {
        task.hasUsedOwnExecutor = true
        let isThere = stillwater_current_executor().identity == target.identity
        if !isThere { task.run.parking.yield() }
        return .runtime
      }
      let isToActor = target.identity != nil
      let current = stillwater_current_executor().identity
      let lane = task.run.scheduler.current?.lane
      if isToActor {
        // The runtime may have entered the actor behind our back, so both must agree.
        let isThere = current == target.identity && lane?.executor.identity == current
        if isThere && !hasNewPreference { return .stay }
      } else if current == nil || stillwater_task_has_executor_preference(task.address) {
        return .runtime
      }
      // `Task.immediate` runs inside its caller, which goes on only once this hop is in order.
      let isImmediate = !task.hasUsedOwnExecutor && !task.isInOwnStep
      let leavesSerialLane = current != nil && lane?.kind.isSerial == true
      task.hop = SimulatedTask.Hop(
        target: target, isStart: isImmediate, source: leavesSerialLane ? lane : nil)
      return .timeline
    }

    /// On a real thread, a hop is the task's way back to the timeline. If that thread is an executor's
    /// and not a mailbox's, the task has escaped.
    private static func routeBack(_ task: SimulatedTask, to target: StillwaterExecutor)
      -> StillwaterHopRoute
    {
      let isInMailbox = stillwater_is_default_actor(stillwater_current_executor())
      let isToOwnExecutor =
        target.identity == nil
        ? stillwater_task_has_executor_preference(task.address) : target.isCustom
      guard isToOwnExecutor ? isInMailbox : target.identity != nil else { return .runtime }
      task.hop = SimulatedTask.Hop(
        target: target, isToOwnExecutor: isToOwnExecutor,
        isEscape: task.hasUsedOwnExecutor && !isInMailbox)
      return .timeline
    }

    func enqueue(_ job: UnownedJob) {
      let address = unsafeBitCast(job, to: UnsafeMutableRawPointer.self)
      guard let task = SimulatedTask.of(address) else { return }
      if stillwater_current_run() == task.run.address { return withoutCapture(task.postHop) }
      let cause: Arrival.Cause = task.hop.isEscape ? .realThread : .expected
      task.run.inbox.post(Arrival(cause: cause, task: task, deliver: task.postHop))
    }
  }
#endif
