import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// `pthread_barrier_wait`. The real barrier only says how many must come.
final class BarrierModel: ModelBase, Model {
  private lazy var lists: WaitLists = WaitLists(named: "a barrier", in: run)

  /// Returns whether the caller was the last to come, which glibc makes the serial thread.
  func wait(at barrier: UnsafeRawPointer, for count: Int, from callers: StillwaterCallers) -> Bool {
    _ = run.isUsersCall(from: callers, on: barrier)
    run.yield()
    let list = lists.list(for: barrier)
    run.announce(.send(.object(barrier)))
    let isLast = list.waiting.count + 1 >= count
    if !isLast { _ = run.wait(in: list) }
    run.announce(.receive(.object(barrier)))
    guard isLast else { return false }
    run.wakeAll(in: list)
    run.offerPoint()
    return true
  }
}
