#if !INTERPOSED
  import CInterpose

  /// Hooks the global executor. Returns what is wrong, if that cannot be done.
  @available(Stillwater 1, *)
  func installCapture() -> String? {
    let isReadable: Bool = Membership.local.withValue(Membership.none) {
      stillwater_current_task().flatMap(Membership.of) === Membership.none
    }
    guard isReadable else { return "task-local values are not laid out as expected." }
    let isHooked: Bool = stillwater_hook_global_executor { (job: UnsafeMutableRawPointer) in
      guard let actor: UnsafeMutableRawPointer = stillwater_drain_job_actor(job) else {
        return Run.take(job, isYield: false)
      }
      return Run.takeMailbox(of: actor, drain: job)
    }
    return isHooked ? nil : "the runtime has no hook for its global executor."
  }

  /// The executor that simulated tasks appear to run on. That makes the runtime hand over a
  /// `Task.yield()`, and enqueue a hop to an actor where it would have entered it in the call.
  @available(Stillwater 1, *)
  private final class TimelineExecutor: TaskExecutor {
    static let shared: TimelineExecutor = TimelineExecutor()

    func enqueue(_ job: UnownedJob) {
      _ = Run.take(unsafeBitCast(job, to: UnsafeMutableRawPointer.self), isYield: true)
    }
  }

  @available(Stillwater 1, *)
  extension TaskStep {
    func run(_ job: UnsafeMutableRawPointer, on lane: Lane?) {
      if let lane {
        stillwater_run_job(job, lane.executor)
      } else {
        let executor: UnownedTaskExecutor = TimelineExecutor.shared.asUnownedTaskExecutor()
        unsafeBitCast(job, to: UnownedJob.self).runSynchronously(on: executor)
      }
      if !isPosted && RealSleeps.isSleeping(task) {
        run.stop(with: .escaped(.sleep(name ?? "a task"), place: place))
      }
    }
  }

  // What the jobs for the global executor mean for the timeline.
  @available(Stillwater 1, *)
  extension Run {
    fileprivate static func take(_ job: UnsafeMutableRawPointer, isYield: Bool) -> Bool {
      guard let pointer: UnsafeMutableRawPointer = stillwater_job_task(job),
        let run: Run = owner(of: pointer) ?? creator(of: pointer)
      else { return false }
      run.receive(pointer) { (task: TaskStep) in
        // Every async call asks for the generic executor, which ours is not. That is no suspension.
        let isInOwnStep: Bool = run.currentStep === task && run.currentLane == nil
        if isInOwnStep && !isYield && job == pointer { task.isGoingOnInPlace = true }
        run.post(job, of: task, isOnMain: false)
      }
      return true
    }

    /// A detached task inherits nothing, so it belongs to whoever is creating it.
    private static func creator(of task: UnsafeMutableRawPointer) -> Run? {
      guard Membership.of(task) == nil, stillwater_task_is_new(task) else { return nil }
      return current
    }

    /// Moves an actor's jobs from its real mailbox to its lane, if they are all simulated tasks.
    fileprivate static func takeMailbox(
      of actor: UnsafeMutableRawPointer, drain: UnsafeMutableRawPointer
    ) -> Bool {
      guard let newest: UnsafeMutableRawPointer = stillwater_mailbox_newest(actor) else {
        return false
      }
      var tasks: [(pointer: UnsafeMutableRawPointer, run: Run)] = []
      for job: UnsafeMutableRawPointer in sequence(first: newest, next: stillwater_mailbox_older) {
        guard stillwater_job_task(job) == job, let run: Run = owner(of: job) ?? creator(of: job)
        else { return false }
        tasks.append((job, run))
      }
      guard stillwater_mailbox_take(actor, newest) else { return false }

      let target: StillwaterExecutor = StillwaterExecutor(identity: actor, implementation: 0)
      // With nothing to drain, this only makes the actor idle again.
      withoutCapture { stillwater_run_job(drain, .generic) }
      tasks.reverse()
      tasks.sort { stillwater_job_priority($0.pointer) > stillwater_job_priority($1.pointer) }
      for (pointer, run) in tasks {
        run.receive(pointer, isExpected: true) { (task: TaskStep) in
          // Only a hop from no actor is free to arrive late: any other has left a serial lane.
          let isLoose: Bool = run.currentStep === task && run.currentLane == nil
          task.hop = Hop(target: target, isStart: !isLoose)
          run.postHop(of: task)
        }
      }
      return true
    }

    /// Calls `post` on the timeline, with the task's step.
    private func receive(
      _ pointer: UnsafeMutableRawPointer, isExpected: Bool = false,
      post: @escaping (TaskStep) -> Void
    ) {
      let deliver: () -> Void = { [self] in
        post(TaskStep.of(pointer) ?? TaskStep(adopting: pointer, in: self))
      }
      if isCapturing { return deliver() }
      let isOurs: Bool = isExpected || isOwnWorkCalling(for: pointer)
      let task: TaskStep? = TaskStep.of(pointer)
      inbox.post(Arrival(cause: isOurs ? .expected : .realThread, task: task, deliver: deliver))
    }

    private func isOwnWorkCalling(for task: UnsafeMutableRawPointer) -> Bool {
      if let caller: UnsafeMutableRawPointer = stillwater_current_task() {
        return Self.owner(of: caller) === self
      }
      return isOnMainQueue || stillwater_is_default_actor(stillwater_current_executor())
    }
  }
#endif
