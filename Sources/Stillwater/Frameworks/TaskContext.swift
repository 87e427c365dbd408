import StillwaterRuntime
import Synchronization

/// Keeps the caller's task-local values, so that any thread can later run code under them.
///
/// The values live in a task that has been created and not started.
@available(Stillwater 1, *)
final class TaskContext: Sendable {
  private final class DormantTask: TaskExecutor, @unchecked Sendable {
    private var job: UnownedJob?
    private var work: (() -> Void)?

    init() {
      withoutCapture {
        Task(executorPreference: self) { self.work?() }
      }
    }

    func enqueue(_ job: consuming ExecutorJob) {
      self.job = UnownedJob(job)
    }

    /// Runs the task, on this thread, to its end.
    func run(_ work: (() -> Void)?) {
      self.work = work
      withoutCapture { job?.runSynchronously(on: asUnownedTaskExecutor()) }
    }
  }

  private let dormant: Mutex<[DormantTask]> = Mutex([DormantTask()])

  deinit {
    for task: DormantTask in dormant.withLock({ $0 }) {
      task.run(nil)
    }
  }

  func perform(_ work: @escaping () -> Void) {
    // A task runs once, so each leaves two more: one to keep, and one for this call.
    let own: DormantTask? = dormant.withLock { (dormant: inout [DormantTask]) in
      var successors: [DormantTask] = []
      dormant.popLast()?.run { successors = [DormantTask(), DormantTask()] }
      defer { dormant = successors }
      return successors.popLast()
    }
    own?.run(work)
  }
}
