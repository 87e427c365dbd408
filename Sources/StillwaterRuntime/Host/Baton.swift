import Dispatch
import Synchronization

/// The right to take work from the `RunQueue`. It passes from thread to thread as steps park, and
/// only the thread that has it touches the run in progress.
@available(Stillwater 1, *)
final class Baton: @unchecked Sendable {
  struct Watched {
    var run: Run?
    /// Tells one run from the next, which may have the same address and the same heartbeats.
    var generation: Int = 0
  }

  let mainQueueLease: MainQueueLease = MainQueueLease()
  /// Only the thread that has the baton uses this. The watchdog has `watched`.
  private var run: Run?
  private let watched: Mutex<Watched> = Mutex(Watched())

  var watchedRun: Watched { watched.withLock { $0 } }

  func start() {
    withoutCapture {
      Watchdog.shared.watch(self)
      Worker.start(with: self)
    }
  }

  /// Works until the queue has nothing more for this baton, or it has gone to another thread.
  func carry(on worker: Worker) {
    while true {
      if let run {
        guard StepLoop(of: run).drive(on: worker) else { return }
        setRun(nil)
        run.conclude()
        mainQueueLease.endRun()
      }
      switch RunQueue.shared.next(for: self) {
      case .job(let job):
        job.runSynchronously(on: RunQueue.shared.asUnownedTaskExecutor())
      case .run(let run):
        run.baton = self
        setRun(run)
      case .returning(_, let isGranted):
        isGranted.signal()
        return retire()
      case nil:
        return retire()
      }
    }
  }

  /// Lets other runs have the queue, and other tests the main queue, during a wait for real work.
  func stepAside(during wait: () -> Void) {
    mainQueueLease.releaseIfIdle()
    RunQueue.shared.revoke(self)
    wait()
    RunQueue.shared.waitToReinstate(self)
  }

  func retire() {
    mainQueueLease.release()
    Watchdog.shared.forget(self)
  }

  private func setRun(_ run: Run?) {
    self.run = run
    watched.withLock { $0 = Watched(run: run, generation: $0.generation + 1) }
  }
}
