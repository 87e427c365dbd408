#if !INTERPOSED
  import CInterpose

  /// Brings a task that the runtime has enqueued onto its run's timeline, from whichever thread that happened on.
  @available(Stillwater 1, *)
  struct JobDelivery {
    private let run: Run

    init(to run: Run) {
      self.run = run
    }

    /// Calls `post` on the timeline, with the task at `address`.
    func deliver(
      _ address: UnsafeMutableRawPointer, isExpected: Bool = false,
      post: @escaping (SimulatedTask) -> Void
    ) {
      let deliver = { [run] in
        post(
          SimulatedTask.of(address)
            ?? run.tasks.adopt(
              address, named: stillwater_task_name(address).map(String.init(cString:))))
      }
      if stillwater_current_run() == run.address { return deliver() }
      let cause: Arrival.Cause = isExpected || isCalledByWorkOfRun ? .expected : .realThread
      run.inbox.post(Arrival(cause: cause, task: SimulatedTask.of(address), deliver: deliver))
    }

    /// A task that is started or woken on an actor is in its order at once. One that hops there may arrive late.
    static func post(_ task: SimulatedTask, to actor: StillwaterExecutor) {
      task.hop = SimulatedTask.Hop(
        target: actor, isStart: !task.isInOwnStep, source: task.isInOwnStep ? task.agent.lane : nil)
      task.postHop()
    }

    private var isCalledByWorkOfRun: Bool {
      if let caller = stillwater_current_task() { return Membership.run(of: caller) === run }
      return isOnMainQueue || stillwater_is_default_actor(stillwater_current_executor())
    }
  }
#endif
