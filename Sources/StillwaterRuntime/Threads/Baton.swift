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
  /// How long that run has kept the queue while it waited for real work.
  private var timeKept: Duration = .zero
  private let watched: Mutex<Watched> = Mutex(Watched())

  /// The thread that is performing steps.
  private let carrier: Atomic<Int32> = Atomic(0)

  var watchedRun: Watched { watched.withLock { $0 } }

  func start() {
    withoutCapture {
      Watchdog.shared.watch(self)
      while !findThread(), serveWithoutThread() {}
    }
  }

  /// Has another thread go on with the run in progress. If none can be made, this ends the run as the
  /// watchdog would, and returns false.
  func handOver() -> Bool {
    if Worker.start(with: self) { return true }
    if let run { fail(run) }
    retire()
    RunQueue.shared.revoke(self)
    return false
  }

  /// Takes one entry of the queue on the caller's thread, so that searches fail and do not hang.
  /// Returns whether there may be more.
  private func serveWithoutThread() -> Bool {
    guard let run = takeRun() else { return false }
    // The refusal may be older than this run, which must fail only by one of its own.
    begin(run)
    if findThread() { return false }
    setRun(nil)
    fail(run)
    return true
  }

  private func findThread() -> Bool { Watchdog.shared.start() && Worker.start(with: self) }

  private func begin(_ run: Run) {
    (run.baton, run.ending.stopwatch) = (self, RealStopwatch())
    setRun(run)
  }

  private func fail(_ run: Run) {
    _ = run.heartbeat.seize(at: run.heartbeat.reading)
    run.ending.conclude(stuckWith: .noThread(for: "the run's next step"))
  }

  /// Works until the queue has nothing more for this baton, or it has gone to another thread.
  func carry(on worker: Worker) {
    while true {
      if let run {
        guard run.loop.drive(on: worker) else { return }
        if run.ending.goesOn() { continue }
        setRun(nil)
        run.ending.conclude()
        mainQueueLease.endRun()
      }
      guard let next = takeRun() else { return }
      begin(next)
    }
  }

  /// Performs the queue's jobs until a run comes. If none does, the baton has retired.
  private func takeRun() -> Run? {
    while true {
      switch RunQueue.shared.next(for: self) {
      case .job(let job):
        job.runSynchronously(on: RunQueue.shared.asUnownedTaskExecutor())
        continue
      case .run(let run): return run
      case .returning(_, let isGranted): isGranted.signal()
      case nil: Worker.dismissExtraSpares()
      }
      retire()
      return nil
    }
  }

  /// Lets other runs have the queue, and other tests the main queue, during a wait for real work.
  /// Each call of `isOver` waits a little.
  ///
  /// A run that holds something real keeps the queue at first: another could take a second thing, and
  /// then each would wait for the other. In the end it gives way, as the work may be waiting for a run.
  func stepAside(isInStep: Bool = false, until isOver: () -> Bool) {
    mainQueueLease.releaseIfIdle()
    guard let run, !run.process.keepsOtherRunsWaiting else {
      while !isOver() {}
      return
    }
    let isHolder = isInStep || run.process.holdsSomethingReal
    if isHolder && keepQueue(until: isOver) { return }
    let away = RealStopwatch()
    RunQueue.shared.stepAside(self, asHolder: isHolder) { while !isOver() {} }
    run.settings.addEngineTime(-away.nanoseconds)
  }

  /// Returns false if the run has kept others waiting for too long.
  private func keepQueue(until isOver: () -> Bool) -> Bool {
    let kept = RealStopwatch()
    defer { timeKept += .nanoseconds(kept.nanoseconds) }
    while timeKept + .nanoseconds(kept.nanoseconds) < RunQueue.holdLimit {
      if isOver() { return true }
    }
    return false
  }

  func noteCarrier(_ worker: Worker) {
    carrier.store(worker.threadID, ordering: .relaxed)
  }

  var carrierThread: Int32 { carrier.load(ordering: .relaxed) }

  func retire() {
    mainQueueLease.release()
    Watchdog.shared.forget(self)
  }

  private func setRun(_ run: Run?) {
    (self.run, timeKept) = (run, .zero)
    watched.withLock { $0 = Watched(run: run, generation: $0.generation + 1) }
  }
}
