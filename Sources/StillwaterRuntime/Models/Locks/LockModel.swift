import StillwaterKernel

/// Locks and condition variables. A lock stays real, and this steps in only where the real call would
/// wait for a parked step, and so for ever.
@available(Stillwater 1, *)
final class LockModel: Model {
  private struct LockWait {
    let agent: Agent
    /// The lock's word that holds its owner's thread id, and the id that it held.
    let word: UnsafePointer<Int32>
    let owner: Int32
  }

  private unowned(unsafe) let run: Run
  private var locks: WaitLists
  private var conditions: WaitLists
  /// Oldest first.
  private var lockWaits: [LockWait] = []

  init(run: Run) {
    self.run = run
    locks = WaitLists(named: "a lock", in: run.scheduler)
    conditions = WaitLists(named: "a condition", in: run.scheduler)
  }

  /// Whether a step waits with no deadline. Only the user knows who was meant to end that wait.
  var hasEndlessWait: Bool {
    (locks.awaited + conditions.awaited).contains { $0.list.waiting.contains { !$0.hasDeadline } }
  }

  /// Returns when no parked step owns the lock, or returns false if `deadline` came first.
  func waitForLock(owner word: UnsafePointer<Int32>, until deadline: Int64) -> Bool {
    while let agent: Agent = run.scheduler.agentToPark() {
      let owner: Int32 = Self.owner(in: word)
      guard run.parking.steps.contains(where: { $0.worker.threadID == owner }) else { break }
      lockWaits.append(LockWait(agent: agent, word: word, owner: owner))
      let wasReleased: Bool = run.parking.wait(in: locks.list(for: word), until: deadline)
      lockWaits.removeAll { $0.agent === agent }
      if !wasReleased { return false }
    }
    return true
  }

  /// Unlocking is not captured, so each lock that is waited for is looked at between steps.
  func reviewParkedSteps() {
    for wait: LockWait in lockWaits
    where wait.agent.state == .blocked && Self.owner(in: wait.word) != wait.owner {
      run.scheduler.wake(wait.agent)
    }
  }

  /// Returns false if `deadline` came first.
  func wait(for condition: UnsafeRawPointer, until deadline: Int64) -> Bool {
    run.parking.wait(in: conditions.list(for: condition), until: deadline)
  }

  func signal(_ condition: UnsafeRawPointer, wakesAll: Bool) {
    guard let list: WaitList = conditions[condition], let first: Agent = list.first else { return }
    if wakesAll { run.scheduler.wakeAll(in: list) } else { run.scheduler.wake(first) }
  }

  /// The top two bits of a futex word are flags.
  private static func owner(in word: UnsafePointer<Int32>) -> Int32 {
    word.pointee & 0x3fff_ffff
  }
}
