import CInterpose
import StillwaterKernel
import StillwaterRuntime

/// Condition variables, which `NSCondition`, `NSConditionLock` and `OperationQueue` wait on.
final class ConditionModel: ModelBase, Model {
  private lazy var lists: WaitLists = WaitLists(named: "a condition", in: run)
  /// The conditions that the run has signalled.
  private var ownConditions: Set<Address> = []
  /// Those on which Foundation waits for an operation of the run.
  private var operationConditions: Set<Address> = []
  private var hasWokenWithoutSignal: Bool = false
  /// Counts the signals that one more waiter would have had.
  private var spareSignals: [Address: Int] = [:]
  private var processSignalCount: UInt64 = stillwater_process_signal_count()

  /// A task or block may wait, with no deadline, for what is a real thread's to signal.
  var stallCause: StallCause? {
    let isUnexplained = lists.awaited.contains { condition, list in
      !ownConditions.contains(Address(condition))
        && !operationConditions.contains(Address(condition))
        && list.waiting.contains { !$0.hasDeadline && !$0.isThread }
    }
    return isUnexplained ? .realSignal : waitsForOperation ? .explained : nil
  }

  var stallAdvice: String? {
    if waitsForOperation {
      return """
        A step waits for an operation that cannot start. Posting a notification does that for each observer that \
        has a queue, so do not post while holding a queue or lock which that queue may want.
        """
    }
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
    if run.isUsersCall(from: callers, on: condition) {
      if wakesWithoutSignal() { return true }
    } else if run.modelIfUsed(OperationModel.self)?.explainsWait(from: callers) == true {
      operationConditions.insert(Address(condition))
    }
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
      return run.announce(.effect)
    }
    let chosen =
      isUsers && !wakesAll ? SystemRace(in: run).waiterToWake(among: list.waiting) : first
    if wakesAll { run.wakeAll(in: list) } else { run.wake(chosen ?? first) }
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

  private var waitsForOperation: Bool {
    lists.awaited.contains { operationConditions.contains(Address($0.object)) }
  }

  /// POSIX lets any wait end for no reason. One in a run shows a missing loop, and more would never end a correct one.
  private func wakesWithoutSignal() -> Bool {
    guard !hasWokenWithoutSignal, run.takeLiberty(count: 2) == 1 else { return false }
    hasWokenWithoutSignal = true
    run.note("wakes from a condition with no signal", isForced: true)
    run.hint {
      "A wait for a condition may end with no signal, as one did here. Wait in a `while` loop that checks the state."
    }
    run.yield()
    return true
  }
}
