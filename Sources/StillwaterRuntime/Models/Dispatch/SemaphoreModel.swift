import CInterpose
import StillwaterKernel

/// `DispatchSemaphore`. The real one keeps the count, and a signal goes there only if nobody waits.
@available(Stillwater 1, *)
final class SemaphoreModel: Model {
  private unowned(unsafe) let run: Run
  private var lists: WaitLists

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a semaphore", in: run.scheduler)
  }

  /// Returns false on a timeout.
  func wait(for semaphore: UnsafeMutableRawPointer, until time: UInt64) -> Bool {
    run.parking.yield()
    defer { Signals(in: run).receive(through: semaphore) }
    if takePermit(from: semaphore) { return true }
    let deadline: Int64 = run.scheduler.clock.instant(of: time)
    return run.parking.wait(in: lists.list(for: semaphore), until: deadline)
  }

  /// Returns whether that woke a waiter.
  func signal(_ semaphore: UnsafeMutableRawPointer) -> Bool {
    Signals(in: run).send(through: semaphore)
    defer { Signals(in: run).point() }
    if let waiter: Agent = lists[semaphore]?.first {
      run.scheduler.wake(waiter)
      return true
    }
    return run.ledger.noteReturning(.permit, to: semaphore)
      && stillwater_semaphore_signal(semaphore)
  }

  func noticeRealThreads() -> Bool {
    var hasWoken: Bool = false
    for (semaphore, list) in lists.awaited {
      while let waiter: Agent = list.first, takePermit(from: semaphore) {
        run.scheduler.wake(waiter)
        hasWoken = true
      }
    }
    return hasWoken
  }

  func forget(_ object: UnsafeMutableRawPointer) {
    lists.forget(object)
  }

  private func takePermit(from semaphore: UnsafeMutableRawPointer) -> Bool {
    guard stillwater_semaphore_try_wait(semaphore) else { return false }
    run.ledger.noteTaken(.permit, from: semaphore)
    return true
  }
}
