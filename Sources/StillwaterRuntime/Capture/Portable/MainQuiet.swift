#if !INTERPOSED
  import CInterpose

  /// Tells when the main queue has no more of a run's tasks to start.
  ///
  /// A task that starts another on the main actor passes no hook. But tasks are numbered in order,
  /// so a probe shows whether any was created since the last. Other tests' tasks count too, which
  /// only costs more rounds.
  @available(Stillwater 1, *)
  final class MainQuiet: @unchecked Sendable {
    private final class InlineExecutor: TaskExecutor {
      static let shared: InlineExecutor = InlineExecutor()

      func enqueue(_ job: UnownedJob) {
        job.runSynchronously(on: asUnownedTaskExecutor())
      }
    }

    /// How deep a chain of tasks that start tasks on the main actor can be, and still be waited for.
    private var roundsLeft: Int = 32
    private var lastProbe: UInt64 = MainQuiet.probe()

    /// Call it on the main queue, once in each round.
    @Sendable func isReached() -> Bool {
      let expected = lastProbe + 1
      lastProbe = Self.probe()
      roundsLeft -= 1
      return lastProbe == expected || roundsLeft < 0
    }

    private static func probe() -> UInt64 {
      let task = Task.detached(executorPreference: InlineExecutor.shared) {}
      return withExtendedLifetime(task) { stillwater_task_id(task.address) }
    }
  }
#endif
