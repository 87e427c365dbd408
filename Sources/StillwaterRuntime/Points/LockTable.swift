import CInterpose
import StillwaterKernel

/// Who holds each lock, and who waits for it. The real wait for a parked step's lock would never end.
///
/// Only `owner(of:)` says who holds a lock. A wait list asks it, and keeps no copy of the answer.
@available(Stillwater 1, *)
final class LockTable: Model {
  static let announcesUses: Bool = true

  /// A lock that an agent still held when its job ended, as across an `await`. Until then the hold is
  /// in the `ThreadPoints` of the job's thread, so that taking a free lock need not touch the run.
  struct KeptLock {
    let agent: Agent
    /// The agent forgets its name when it ends.
    let name: String?
    let wasOnMain: Bool
    let hold: LockHold
  }

  private struct Wait {
    enum Kind {
      case plain
      case toWrite
      case behindWriter
    }

    let agent: Agent
    let lock: UnsafeRawPointer
    let list: WaitList
    /// The lock's word, and the thread that it named when the wait began.
    let word: (OwnerWord, thread: Int32)?
    let kind: Kind
    var wasWokenInStep: Bool = false

    /// Not every unlock is captured, but the word shows them all.
    var isOver: Bool { agent.state == .blocked && word.map { $0.0.thread != $0.thread } == true }
  }

  private(set) var keptLocks: [KeptLock] = []
  private unowned(unsafe) let run: Run
  private var lists: WaitLists
  /// Oldest first.
  private var waits: [Wait] = []

  init(run handle: RunHandle) {
    run = handle.run
    lists = WaitLists(named: "a lock", in: handle)
  }

  // MARK: - Holders

  /// An agent that keeps the caller from taking `lock`, which may be the caller itself.
  func owner(of lock: RealLock) -> Agent? {
    let holdsIt = { (points: ThreadPoints.Pointer?) in
      points?.pointee.holds.contains { $0.shutsOut(lock) } == true
    }
    let caller = run.parking.caller
    if let caller, holdsIt(ThreadPoints.current) { return caller }
    let parked = run.parking.steps.first { holdsIt($0.worker.points) && sees(lock, as: $0.agent) }?
      .agent
    if let agent = parked ?? keeper(of: lock) { return agent }
    // A `Mutex` that was free when it was taken, or a library's lock, shows only in its own word.
    guard let word = lock.ownerWord else { return nil }
    return word.thread == run.parking.worker?.threadID ? caller ?? owner(in: word) : owner(in: word)
  }

  /// The agent that has kept `lock` past the end of a job.
  func keeper(of lock: RealLock) -> Agent? {
    keptLocks.first { $0.hold.shutsOut(lock) && sees(lock, as: $0.agent) }?.agent
  }

  /// The locks that an agent holds. The one that is about to park is on the calling thread.
  func holds(of agent: Agent) -> [LockHold] {
    let isOnThisThread = agent.isParked || agent === run.scheduler.current
    let points =
      run.parking.steps.last { $0.agent === agent }?.worker.points
      ?? (isOnThisThread ? ThreadPoints.current : nil)
    return keptLocks.filter { $0.agent === agent }.map(\.hold) + (points?.pointee.holds ?? [])
  }

  /// Takes over the locks of a job that has ended. Its thread goes on to other agents' jobs.
  func keep(_ holds: [LockHold], for agent: Agent) {
    keptLocks += holds.filter { $0.lock != nil }.map {
      KeptLock(agent: agent, name: agent.name, wasOnMain: agent.isOnMain, hold: $0)
    }
    run.points.interest.watchesLocks = true
  }

  func takeKeptLock(at address: UnsafeMutableRawPointer) -> KeptLock? {
    let indices = keptLocks.indices.filter { keptLocks[$0].hold.lock?.address == address }
    let own = indices.last { keptLocks[$0].agent === run.scheduler.current }
    return (own ?? indices.last).map { keptLocks.remove(at: $0) }
  }

  /// A task that is frozen would otherwise keep a static lock from every later run.
  func releaseKeptLocks() {
    for kept in keptLocks where kept.agent.state != .finished { kept.hold.lock?.release() }
  }

  /// Gives up the locks of a host that has crashed, since the test may share them.
  func forget(_ boot: Boot) {
    for kept in keptLocks where kept.agent.boot === boot { kept.hold.lock?.release() }
    keptLocks.removeAll { $0.agent.boot === boot }
    waits.removeAll { $0.agent.boot === boot }
    // A waiter that is woken in vain only waits again.
    for wait in waits where wait.agent.state == .blocked { run.scheduler.unblock(wait.agent) }
  }

  /// A lock in a static is another lock on another host.
  private func sees(_ lock: RealLock, as holder: Agent) -> Bool {
    run.hostsIfUsed?.areApart(holder, run.parking.caller, at: UInt(bitPattern: lock.address))
      != true
  }

  /// The parked step whose thread a lock's word names. A free lock names none, and a thread that has yet
  /// to start has no id.
  private func owner(in word: OwnerWord) -> Agent? {
    let thread = word.thread
    let isCallers = thread == run.parking.worker?.threadID && run.scheduler.current != nil
    return thread == 0 || isCallers
      ? nil : run.parking.steps.first { $0.worker.threadID == thread }?.agent
  }

  // MARK: - Waiters

  /// Whether the next pick will find that a waiter can go on.
  var hasReleasedLock: Bool { waits.contains(where: \.isOver) }

  /// Each lock that an agent is blocked on, with that agent and the lock's holder.
  var contended: [(lock: UnsafeRawPointer, waiter: Agent, holder: Agent?)] {
    waits.filter { $0.agent.state == .blocked }.map { ($0.lock, $0.agent, $0.list.blocker) }
  }

  /// Returns when the lock has been given up, although another may have it again by then. Returns false
  /// if `deadline` came first.
  func wait(for lock: RealLock, until deadline: Int64) -> Bool {
    wait(
      at: lock.address, as: lock.kind == .write ? .toWrite : .plain, word: lock.ownerWord,
      until: deadline
    ) { [unowned self] in
      owner(of: lock)
    }
  }

  /// An agent that waits to write, if `lock` is wanted for reading and is of the kind that puts writers first.
  func writer(aheadOf lock: RealLock) -> Agent? {
    guard lock.kind == .read, stillwater_lock_prefers_writers(lock.address) else { return nil }
    return waits.first { $0.kind == .toWrite && $0.lock == lock.address }?.agent
  }

  func waitBehindWriter(for lock: RealLock, until deadline: Int64) -> Bool {
    wait(at: lock.address, as: .behindWriter, word: nil, until: deadline) { [unowned self] in
      writer(aheadOf: lock) ?? owner(of: lock)
    }
  }

  var hasReaderBehindWriter: Bool { waits.contains { $0.kind == .behindWriter } }

  /// Returns when no parked step owns a lock that is not the user's, or false if `deadline` came first.
  func waitForLibraryLock(_ word: OwnerWord, until deadline: Int64) -> Bool {
    let findOwner = { [unowned self] in
      owner(in: word) ?? (word.thread == run.parking.worker?.threadID ? run.parking.caller : nil)
    }
    while run.scheduler.agentToPark() != nil, owner(in: word) != nil {
      guard wait(at: word.address, word: word, until: deadline, findOwner) else { return false }
    }
    return true
  }

  /// Makes the lock's waiters ready at once, so that they are on offer at the caller's next point.
  func didUnlock(_ lock: UnsafeRawPointer) {
    for index in waits.indices
    where waits[index].lock == lock && waits[index].agent.state == .blocked {
      waits[index].wasWokenInStep = true
      run.scheduler.unblock(waits[index].agent)
    }
    run.points.interest.watchesLocks = !waits.isEmpty || !keptLocks.isEmpty
  }

  /// Whether the unlock was seen or not, the waiter goes behind what that step has made ready.
  func reviewParkedSteps() {
    for index in waits.indices {
      let wait = waits[index]
      // The word of a lock in a static is right only while the waiter's host has its statics in place.
      if wait.isOver
        && run.hostsIfUsed?.statics?.isInPlace(UInt(bitPattern: wait.lock), for: wait.agent.boot)
          != false
      {
        run.scheduler.unblock(wait.agent)
      } else if wait.wasWokenInStep && wait.agent.state == .ready {
        run.scheduler.moveToBack(wait.agent)
      }
      waits[index].wasWokenInStep = false
    }
  }

  private func wait(
    at lock: UnsafeRawPointer, as kind: Wait.Kind = .plain, word: OwnerWord?, until deadline: Int64,
    _ findOwner: @escaping () -> Agent?
  ) -> Bool {
    guard let agent = run.scheduler.agentToPark() else { return false }
    // In a deadlock, these locks are never given up.
    for hold in ThreadPoints.current?.pointee.holds ?? [] {
      LockHelpers.learn(from: hold, isGivenUp: false)
    }
    // A list has one holder, and those behind a writer wait for another agent than the writer does.
    let list = lists.list(for: kind == .behindWriter ? lock + 1 : lock)
    list.findHolder = findOwner
    waits.append(
      Wait(agent: agent, lock: lock, list: list, word: word.map { ($0, $0.thread) }, kind: kind))
    run.points.interest.watchesLocks = true
    run.scheduler.events.detail(.touch(.object(lock)))
    defer {
      waits.removeAll { $0.agent === agent }
      run.scheduler.events.detail(.touch(.object(lock)))
    }
    return run.parking.wait(in: list, until: deadline)
  }
}
