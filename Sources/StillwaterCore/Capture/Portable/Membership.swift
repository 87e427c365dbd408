#if !INTERPOSED
  import CInterpose

  /// Which run a task belongs to, as a value that the tasks it starts inherit.
  ///
  /// A task that starts on an actor passes no hook, so this is the only way to recognize it.
  @available(Stillwater 1, *)
  final class Membership: Sendable {
    static let local: TaskLocal<Membership?> = TaskLocal(wrappedValue: nil)
    /// For real work that a run starts.
    static let none: Membership = Membership(of: nil)

    let run: Run?

    init(of run: Run?) {
      self.run = run
    }

    static func of(_ task: UnsafeMutableRawPointer) -> Membership? {
      let key: UnsafeMutableRawPointer = Unmanaged.passUnretained(local).toOpaque()
      return stillwater_task_local_value(task, key)?.load(as: Membership?.self)
    }
  }

  @available(Stillwater 1, *)
  extension Run {
    /// The run whose code is calling: on the run's own thread, or on the real main actor.
    package static var current: Run? {
      if let run: Run = at(stillwater_current_run()) { return run }
      guard let task: UnsafeMutableRawPointer = stillwater_current_task(),
        Membership.of(task) !== Membership.none, let run: Run = owner(of: task)
      else { return nil }
      return run.realWorld.gate.waitUntilOpen(in: run) ? run : nil
    }

    package var isCurrent: Bool {
      Self.current === self
    }

    static func owner(of task: UnsafeMutableRawPointer) -> Run? {
      TaskStep.of(task)?.run ?? Membership.of(task)?.run
    }

    /// Starts the body's task.
    func start(_ body: @escaping @Sendable () async -> Void) {
      capture()
      _ = Membership.local.withValue(Membership(of: self)) { Task(operation: body) }
      stillwater_end_capture()
    }

    /// Lets the tasks that a block starts inherit the run.
    func performAsMember(_ step: Step) {
      if step is TaskStep { return step.perform() }
      adoptTasks(startedBy: step.perform)
    }

    /// Makes the tasks that `work` starts part of the run. Off the timeline, call it only during
    /// real work that the run waits for.
    @Sendable package func adoptTasks(startedBy work: () -> Void) {
      Membership.local.withValue(Membership(of: self), operation: work)
    }
  }

  @available(Stillwater 1, *)
  extension TaskStep {
    static func adoptIfMember(_ task: UnsafeMutableRawPointer) -> TaskStep? {
      guard !stillwater_task_is_finished(task), let run: Run = Membership.of(task)?.run,
        run.isCurrent
      else { return nil }
      let step: TaskStep = TaskStep(adopting: task, in: run)
      if stillwater_task_is_runnable(task) { run.realWorld.away.append(step) }
      return step
    }
  }

  /// Runs `body` against the real runtime, also from inside a step.
  @available(Stillwater 1, *)
  package func withoutCapture(_ body: () -> Void) {
    let run: UnsafeMutableRawPointer? = stillwater_pause_capture()
    let task: UnsafeMutableRawPointer? = stillwater_current_task()
    if run == nil && task.flatMap(Run.owner) == nil {
      body()
    } else {
      Membership.local.withValue(Membership.none, operation: body)
    }
    stillwater_resume_capture(run)
  }
#endif
