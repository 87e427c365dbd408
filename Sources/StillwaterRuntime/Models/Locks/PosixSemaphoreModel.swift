import CInterpose
import StillwaterKernel

/// `sem_wait` and `sem_post`. The real semaphore keeps the count.
@available(Stillwater 1, *)
final class PosixSemaphoreModel: Model {
  private unowned(unsafe) let run: Run
  private var lists: WaitLists

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a semaphore", in: run.scheduler)
  }

  func wait(_ call: StillwaterLockCall) -> StillwaterLockResult {
    guard run.scheduler.current != nil, isUsers(call.address, call.callers) else { return .forward }
    run.parking.yield()
    // As for real, a late comer may take the permit that woke a waiter.
    while !stillwater_posix_semaphore_try(call.address) {
      guard
        run.parking.wait(in: lists.list(for: call.address), until: call.deadline)
          || SystemRace(in: run).beatsTimeout(if: { hasPermit(call.address) })
      else { return .refused }
    }
    Signals(in: run).receive(through: call.address)
    return .taken
  }

  func didPost(_ semaphore: UnsafeMutableRawPointer, from callers: StillwaterCallers) {
    guard isUsers(semaphore, callers) else { return }
    Signals(in: run).send(through: semaphore)
    if let waiter: Agent = lists[semaphore]?.first { run.scheduler.wake(waiter) }
    Signals(in: run).point()
  }

  func noticeRealThreads() -> Bool {
    let posted: [(object: UnsafeMutableRawPointer, list: WaitList)] =
      lists.awaited.filter { hasPermit($0.object) }
    for (_, list) in posted { run.scheduler.wakeAll(in: list) }
    return !posted.isEmpty
  }

  private func hasPermit(_ semaphore: UnsafeMutableRawPointer) -> Bool {
    guard stillwater_posix_semaphore_try(semaphore) else { return false }
    stillwater_posix_semaphore_post(semaphore)
    return true
  }

  private func isUsers(_ semaphore: UnsafeRawPointer, _ callers: StillwaterCallers) -> Bool {
    run.model(VariableModel.self).noteLockStorage(semaphore, ifUsers: callers)
  }
}
