import CInterpose
import StillwaterKernel

/// The steps that wait for a lock, whoever's it is. The real call would wait for a parked step, and so
/// for ever.
@available(Stillwater 1, *)
final class LockWaits: Model {
  private struct Wait {
    let agent: Agent
    let lock: UnsafeRawPointer
    let list: WaitList
    /// The lock's word, and the thread that it named.
    let owner: (word: OwnerWord, thread: Int32)?
    var wasWokenInStep: Bool = false
  }

  private unowned(unsafe) let run: Run
  private var lists: WaitLists
  /// Oldest first.
  private var waits: [Wait] = []

  init(run: Run) {
    self.run = run
    lists = WaitLists(named: "a lock", in: run.scheduler)
  }

  var isEmpty: Bool { waits.isEmpty }

  /// Whether the next pick will find that a waiter can go on.
  var hasReleasedLock: Bool { waits.contains { $0.agent.state == .blocked && hasChangedHands($0) } }

  /// Each lock that an agent is blocked on, with that agent and the lock's holder.
  var contended: [(lock: UnsafeRawPointer, waiter: Agent, holder: Agent?)] {
    waits.filter { $0.agent.state == .blocked }.map { ($0.lock, $0.agent, $0.list.holder) }
  }

  /// The parked step whose thread a lock's word names.
  func parkedOwner(in word: OwnerWord) -> Agent? {
    let thread: Int32 = word.thread
    // A free lock names no thread, and a thread that has yet to start has no id.
    guard thread != 0 else { return nil }
    return run.parking.steps.first { $0.worker.threadID == thread }?.agent
  }

  /// Returns when no parked step owns a lock that is not the user's, or false if `deadline` came first.
  func waitForLock(_ word: OwnerWord, until deadline: Int64) -> Bool {
    while run.scheduler.agentToPark() != nil, let holder: Agent = parkedOwner(in: word) {
      guard wait(for: word.address, word: word, heldBy: holder, until: deadline) else {
        return false
      }
    }
    return true
  }

  /// Returns when the lock has been given up, although another may have it again by then. Returns
  /// false if `deadline` came first.
  func wait(
    for lock: UnsafeRawPointer, word: OwnerWord?, heldBy holder: Agent, until deadline: Int64
  )
    -> Bool
  {
    guard let agent: Agent = run.scheduler.agentToPark() else { return false }
    let list: WaitList = lists.list(for: lock)
    // Version 1 did not know of lock deadlocks, and its tokens give the runs that they gave.
    if run.scheduler.rules.seesInsideSteps { list.holder = holder }
    waits.append(Wait(agent: agent, lock: lock, list: list, owner: word.map { ($0, $0.thread) }))
    run.interest.watchesLocks = true
    defer { waits.removeAll { $0.agent === agent } }
    return run.parking.wait(in: list, until: deadline)
  }

  /// Makes the lock's waiters ready at once, so that they are on offer at the caller's next point.
  func didUnlock(_ lock: UnsafeRawPointer) {
    for index: Int in waits.indices
    where waits[index].lock == lock && waits[index].agent.state == .blocked {
      waits[index].list.holder = nil
      waits[index].wasWokenInStep = true
      run.scheduler.unblock(waits[index].agent)
    }
  }

  /// An edge to an agent that has since given the lock up unseen could close a cycle that is none.
  func stepWillPark() {
    for wait: Wait in waits where wait.agent.state == .blocked && hasChangedHands(wait) {
      wait.list.holder = nil
    }
  }

  /// Not every unlock is captured. Seen or not, the waiter goes behind what that step made ready.
  func reviewParkedSteps() {
    for (index, wait) in waits.enumerated() {
      if wait.agent.state == .blocked && hasChangedHands(wait) {
        run.scheduler.unblock(wait.agent)
      } else if wait.wasWokenInStep && wait.agent.state == .ready {
        run.scheduler.moveToBack(wait.agent)
      }
      waits[index].wasWokenInStep = false
    }
  }

  private func hasChangedHands(_ wait: Wait) -> Bool {
    wait.owner.map { $0.word.thread != $0.thread } ?? false
  }
}
