import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// Condition variables, which `NSCondition`, `NSConditionLock` and `OperationQueue` wait on.
final class ConditionModel: ModelBase, Model {
  private lazy var lists: WaitLists = WaitLists(named: "a condition", in: run)
  /// The conditions that the run has signalled.
  private var ownConditions: Set<Address> = []
  /// Counts the signals that one more waiter would have had.
  private var spareSignals: [Address: Int] = [:]
  private var processSignalCount: UInt64 = stillwater_process_signal_count()

  /// A task or block may wait, with no deadline, for what is a real thread's to signal.
  var stallCause: StallCause? {
    let isUnexplained = lists.awaited.contains { condition, list in
      !ownConditions.contains(Address(condition))
        && list.waiting.contains { !$0.hasDeadline && !$0.isThread }
    }
    return isUnexplained ? .realSignal : nil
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
    _ = run.isUsersCall(from: callers, on: condition)
    let before = spareSignals[Address(condition)]
    return run.wait(in: lists.list(for: condition), until: deadline)
      || SystemRace(in: run).beatsTimeout { spareSignals[Address(condition)] != before }
  }

  func signal(_ condition: UnsafeRawPointer, wakesAll: Bool, from callers: StillwaterCallers) {
    let isUsers = run.isUsersCall(from: callers, on: condition)
    if isUsers { ownConditions.insert(Address(condition)) }
    if let list = lists[condition], wakesAll || list.first == nil {
      spareSignals[Address(condition), default: 0] += 1
    }
    guard let list = lists[condition], let first = list.first else {
      return run.announce(.effect())
    }
    if wakesAll { run.wakeAll(in: list) } else { run.wake(first) }
    if isUsers { run.offerPoint() }
  }

  /// Which condition a static's thread has signalled is not known, but a wait may always end early.
  func noticeRealThreads() -> Bool {
    let count = stillwater_process_signal_count()
    guard count != processSignalCount else { return false }
    processSignalCount = count
    let awaited = lists.awaited.map(\.list)
    for list in awaited { run.wakeAll(in: list) }
    return !awaited.isEmpty
  }
}
