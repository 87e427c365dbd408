import Dispatch
import Synchronization

/// A stretch of work on the stage. It moves from thread to thread as steps park.
@available(Stillwater 1, *)
final class Shift: @unchecked Sendable {
  struct Watched {
    var run: Run?
    /// Tells one run from the next, which may have the same address and the same heartbeats.
    var generation: Int = 0
  }

  let mainQueueLease: MainQueueLease = MainQueueLease()
  /// Only the thread that holds the baton uses this. The watchdog has `watched`.
  private var run: Run?
  private let watched: Mutex<Watched> = Mutex(Watched())

  var watchedRun: Watched {
    watched.withLock { (watched: inout Watched) in watched }
  }

  func start() {
    Watchdog.shared.watch(self)
    withoutCapture { Strand.start(serving: self) }
  }

  /// Works until the stage has nothing more for this shift, or the baton has gone to another thread.
  func serve(on strand: Strand) {
    while true {
      if let run {
        guard run.drive(on: strand) else { return }
        setRun(nil)
        run.conclude()
        mainQueueLease.endRun()
      }
      switch Stage.shared.next(for: self) {
      case .job(let job):
        job.runSynchronously(on: Stage.shared.asUnownedTaskExecutor())
      case .run(let run):
        run.shift = self
        setRun(run)
      case .returning(_, let isGranted):
        isGranted.signal()
        return retire()
      case nil:
        return retire()
      }
    }
  }

  /// Gives up the stage and the main queue for the length of a wait for real work.
  func stepAside(during wait: () -> Void) {
    mainQueueLease.releaseIfIdle()
    Stage.shared.takeTurn(from: self)
    wait()
    Stage.shared.returnTurn(to: self)
  }

  func retire() {
    mainQueueLease.release()
    Watchdog.shared.forget(self)
  }

  private func setRun(_ run: Run?) {
    self.run = run
    watched.withLock { (watched: inout Watched) in
      watched.run = run
      watched.generation += 1
    }
  }
}
