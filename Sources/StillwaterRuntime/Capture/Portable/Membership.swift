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
      let key = Unmanaged.passUnretained(local).toOpaque()
      return stillwater_task_local_value(task, key)?.load(as: Membership?.self)
    }

    /// The run that a task belongs to, whether or not it has been seen before.
    static func run(of task: UnsafeMutableRawPointer) -> Run? {
      SimulatedTask.of(task)?.run ?? of(task)?.run
    }

    /// The same for a task that is being enqueued. A new detached task inherits nothing, so it belongs to whoever is
    /// creating it.
    static func owner(of task: UnsafeMutableRawPointer) -> Run? {
      run(of: task) ?? (of(task) == nil && stillwater_task_is_new(task) ? Capture.currentRun : nil)
    }

    /// The run of the calling task, which may be on a real thread. It is `nil` while capture is paused.
    static var runOfCaller: Run? {
      stillwater_current_task().flatMap { of($0) === none ? nil : run(of: $0) }
    }
  }
#endif
