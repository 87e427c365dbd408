import CInterpose
import StillwaterKernel

/// Condition variables, which `NSCondition`, `NSConditionLock` and `OperationQueue` wait on.
@available(Stillwater 1, *)
final class ConditionModel: Model {
  private unowned(unsafe) let run: Run
  private var lists: WaitLists
  /// The conditions that the run has signalled.
  private var ownConditions: Set<Address> = []
  /// Counts the signals that one more waiter would have had.
  private var spareSignals: [Address: Int] = [:]
  private var processSignalCount: UInt64 = stillwater_process_signal_count()

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a condition", in: run.scheduler)
  }

  /// Whether a task or block waits, with no deadline, for what may be a real thread's to signal.
  var hasUnexplainedWait: Bool {
    lists.awaited.contains { condition, list in
      !ownConditions.contains(Address(condition))
        && list.waiting.contains { !$0.hasDeadline && !$0.isThread }
    }
  }

  var stallAdvice: String? {
    guard lists.awaited.contains(where: { ownConditions.contains(Address($0.object)) }) else {
      return nil
    }
    return """
      A signal is lost if nobody is waiting yet. Wait in a loop that checks the state, under the \
      condition's lock.
      """
  }

  /// Returns false if `deadline` came first.
  func wait(for condition: UnsafeRawPointer, until deadline: Int64, from callers: StillwaterCallers)
    -> Bool
  {
    _ = isUsers(condition, callers)
    let before: Int? = spareSignals[Address(condition)]
    return run.parking.wait(in: lists.list(for: condition), until: deadline)
      || SystemRace(in: run).beatsTimeout { spareSignals[Address(condition)] != before }
  }

  func signal(_ condition: UnsafeRawPointer, wakesAll: Bool, from callers: StillwaterCallers) {
    let isUsers: Bool = isUsers(condition, callers)
    if isUsers { ownConditions.insert(Address(condition)) }
    if let list: WaitList = lists[condition], wakesAll || list.first == nil {
      spareSignals[Address(condition), default: 0] += 1
    }
    guard let list: WaitList = lists[condition], let first: Agent = list.first else {
      return Signals(in: run).noteEffect()
    }
    if wakesAll { run.scheduler.wakeAll(in: list) } else { run.scheduler.wake(first) }
    if isUsers { Signals(in: run).point() }
  }

  /// Which condition a static's thread has signalled is not known, but a wait may always end early.
  func noticeRealThreads() -> Bool {
    let count: UInt64 = stillwater_process_signal_count()
    guard count != processSignalCount else { return false }
    processSignalCount = count
    let awaited: [WaitList] = lists.awaited.map(\.list)
    for list: WaitList in awaited { run.scheduler.wakeAll(in: list) }
    return !awaited.isEmpty
  }

  private func isUsers(_ condition: UnsafeRawPointer, _ callers: StillwaterCallers) -> Bool {
    run.seesPoints && run.model(VariableModel.self).noteLockStorage(condition, ifUsers: callers)
  }
}
