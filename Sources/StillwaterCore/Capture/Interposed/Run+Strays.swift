#if INTERPOSED
  import CInterpose

  /// What a run knows about work of its own that is on real threads.
  struct RealWorld {
    /// Tasks that the runtime has put in a real actor's mailbox.
    var strays: [TaskStep]?
  }

  // Where simulated work can end up on a real thread although every symbol is interposed.
  extension Run {
    /// Called when a task's step has ended with the task neither suspended nor handed to us.
    func noticeDeparture(of task: TaskStep) {
      if stillwater_task_has_executor_preference(task.task) { task.hasUsedOwnExecutor = true }
      if !task.hasUsedOwnExecutor { realWorld.strays = (realWorld.strays ?? []) + [task] }
    }

    func catchUpWithRealWorld() {
      if realWorld.strays != nil { awaitStrays() }
    }

    /// Nothing that is ours runs unseen, so an idle timeline really is idle.
    func flushRealWorld() -> Bool { false }

    /// A last look before a deadlock is reported. Returns whether the run has moved or ended.
    func awaitLateWake() -> Bool {
      guard dispatchModel?.noticeRealSignals() == true else { return false }
      stop(with: .escaped(.signal, place: .unknown))
      return true
    }

    /// Waits for tasks that went into a real actor's mailbox.
    ///
    /// The standard library's own hops are not captured. If one finds its actor in use, the task runs
    /// on a real thread until it is back in the user's code, whose first hop sends it to the inbox.
    private func awaitStrays() {
      // The actor may be held by a parked step of ours, which must go on first.
      if parking.waiters.contains(where: \.holdsActor) { return }
      heartbeat.enter(.realCounterpart)
      var arrivals: [Arrival] = []
      for stray: TaskStep in realWorld.strays ?? [] where !stray.isRetired && !stray.isPosted {
        while stillwater_task_is_runnable(stray.task) && !heartbeat.isSeized {
          let own: [Arrival] = inbox.take { (arrival: Arrival) in arrival.task === stray }
          arrivals += own
          guard own.isEmpty else { break }
          inbox.wait(atMost: .milliseconds(1))
        }
      }
      heartbeat.enter(.scheduler)
      realWorld.strays = nil
      deliver(arrivals)
    }
  }

  extension Waiter {
    fileprivate var holdsActor: Bool {
      heldLanes.contains { (lane: Lane) -> Bool in
        if case .actor = lane.real { true } else { false }
      }
    }
  }
#endif
