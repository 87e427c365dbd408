import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// `sem_wait` and `sem_post`. The real semaphore keeps the count.
final class PosixSemaphoreModel: ModelBase, Model {
  private lazy var lists: WaitLists = WaitLists(named: "a semaphore", in: run)

  func wait(_ call: StillwaterLockCall) -> StillwaterLockResult {
    guard run.caller != nil, run.isUsersCall(from: call.callers, on: call.address) else {
      return .forward
    }
    run.yield()
    // As for real, a late comer may take the permit that woke a waiter.
    while !stillwater_posix_semaphore_try(call.address) {
      guard
        run.wait(in: lists.list(for: call.address), until: call.deadline)
          || SystemRace(in: run).beatsTimeout(if: { hasPermit(call.address) })
      else { return .refused }
    }
    run.announce(.receive(.object(call.address)))
    return .taken
  }

  func didPost(_ semaphore: UnsafeMutableRawPointer, from callers: StillwaterCallers) {
    guard run.isUsersCall(from: callers, on: semaphore) else { return }
    run.announce(.send(.object(semaphore)))
    if let waiter = SystemRace(in: run).waiterToWake(among: lists[semaphore]?.waiting ?? []) {
      run.wake(waiter)
    }
    run.offerPoint()
  }

  func noticeRealThreads() -> Bool {
    let posted = lists.awaited.filter { hasPermit($0.object) }
    for (_, list) in posted { run.wakeAll(in: list) }
    return !posted.isEmpty
  }

  private func hasPermit(_ semaphore: UnsafeMutableRawPointer) -> Bool {
    guard stillwater_posix_semaphore_try(semaphore) else { return false }
    stillwater_posix_semaphore_post(semaphore)
    return true
  }
}
