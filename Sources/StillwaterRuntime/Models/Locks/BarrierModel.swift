import CInterpose
import StillwaterKernel

/// `pthread_barrier_wait`. The real barrier only says how many must come.
@available(Stillwater 1, *)
final class BarrierModel: Model {
  private unowned(unsafe) let run: Run
  private var lists: WaitLists

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a barrier", in: run.scheduler)
  }

  /// Returns whether the caller was the last to come, which glibc makes the serial thread.
  func wait(at barrier: UnsafeRawPointer, for count: Int, from callers: StillwaterCallers) -> Bool {
    _ = run.model(VariableModel.self).noteLockStorage(barrier, ifUsers: callers)
    run.parking.yield()
    let (list, signals) = (lists.list(for: barrier), Signals(in: run))
    signals.send(through: barrier)
    guard list.waiting.count + 1 >= count else {
      _ = run.parking.wait(in: list)
      signals.receive(through: barrier)
      return false
    }
    signals.receive(through: barrier)
    run.scheduler.wakeAll(in: list)
    signals.point()
    return true
  }
}
