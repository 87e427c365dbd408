import CInterpose
import StillwaterKernel
import StillwaterSearch

/// The user's locks: a point before each is taken, and who holds it when it is not free.
@available(Stillwater 1, *)
final class LockModel: Model {
  /// A lock that an agent still held when its job ended, as across an `await`.
  struct KeptLock {
    let agent: Agent
    /// The agent forgets its name when it ends.
    let name: String?
    let hold: LockHold
  }

  private(set) var keptLocks: [KeptLock] = []

  private unowned(unsafe) let run: Run
  private let waits: LockWaits

  init(run: Run) {
    self.run = run
    waits = run.model(LockWaits.self)
  }

  /// There is no visit in a section.
  func take(_ wanted: LockHold, call: StillwaterLockCall, visit: ThreadPoints.Visit?)
    -> StillwaterLockResult
  {
    let lock: RealLock = RealLock(address: call.address, kind: call.kind)
    run.model(VariableModel.self).noteLockStorage(lock.address)
    let hold: LockHold =
      visit.map { arrive($0, taking: wanted, mayInterrupt: call.mayInterrupt) } ?? wanted
    let result: StillwaterLockResult = acquire(lock, until: call.deadline)
    if result == .taken {
      ThreadPoints.current?.pointee.holds.append(hold)
    } else {
      noteEnd(of: hold, at: lock.address)
    }
    return result
  }

  /// The `Mutex` that the code at `caller` wanted was held. Returns when no agent holds it.
  func mutexMissed(_ address: UnsafeMutableRawPointer, by caller: UInt, waits isWaiting: Bool) {
    let lock: RealLock = RealLock(address: address, kind: .mutex)
    let points: ThreadPoints.Pointer? = ThreadPoints.current
    // A `Mutex` of a library's, or in optimized code, has made no hold.
    let isSeen: Bool =
      points?.pointee.holds.last.map {
        $0.lock == nil && caller &- $0.callers.first < stillwater_mutex_code_length
      } ?? false
    var hold: LockHold? = isSeen ? points?.pointee.holds.removeLast() : nil
    hold?.lock = lock
    guard isWaiting else { return noteEnd(of: hold, at: address) }
    if let index: Int = hold?.trailIndex {
      run.scheduler.trail?.setAddress(UInt(bitPattern: address), ofUseAt: index)
    }
    while run.scheduler.current != nil, let holder: Agent = holder(of: lock) {
      _ = waits.wait(for: address, word: lock.ownerWord, heldBy: holder, until: VirtualClock.never)
    }
    if let hold { points?.pointee.holds.append(hold) }
  }

  func didUnlock(_ address: UnsafeMutableRawPointer, hold: LockHold?, mayInterrupt: Bool) {
    let hold: LockHold? = hold ?? takeKeptLock(at: address)
    waits.didUnlock(address)
    run.interest.watchesLocks = !waits.isEmpty || !keptLocks.isEmpty
    run.refreshThread()
    noteEnd(of: hold, at: address)
    guard mayInterrupt, let hold, hold.isShared else { return }
    run.points.arrive(afterUnlockAt: hold.point.unlock)
  }

  /// A lock was made or destroyed at `address`.
  func forget(_ address: UnsafeMutableRawPointer) {
    _ = takeKeptLock(at: address)
    let start: UInt = UInt(bitPattern: address)
    run.record(.forgetLock(address: start))
    run.pointsIfUsed?.addresses.forgetResource(at: start)
  }

  /// Takes over the locks of a job that has ended. Its thread goes on to other agents' jobs.
  func keep(_ holds: [LockHold], for agent: Agent) {
    keptLocks += holds.filter { $0.lock != nil }.map {
      KeptLock(agent: agent, name: agent.name, hold: $0)
    }
    run.interest.watchesLocks = true
  }

  /// The locks that an agent holds. The one that is about to park is on the calling thread.
  func holds(of agent: Agent) -> [LockHold] {
    let worker: Worker? = run.parking.steps.last { $0.agent === agent }?.worker
    let isOnThisThread: Bool = agent.isParked || agent === run.scheduler.current
    let points: ThreadPoints.Pointer? =
      worker?.points ?? (isOnThisThread ? ThreadPoints.current : nil)
    return keptLocks.filter { $0.agent === agent }.map(\.hold) + (points?.pointee.holds ?? [])
  }

  /// A task that is frozen would otherwise keep a static lock from every later run.
  func runWillFreeze() {
    for kept: KeptLock in keptLocks where kept.agent.state != .finished {
      kept.hold.lock?.release()
    }
  }

  /// The point before a lock is taken. Returns the hold, with what its end needs to know.
  func arrive(_ visit: ThreadPoints.Visit, taking wanted: LockHold, mayInterrupt: Bool) -> LockHold
  {
    var hold: LockHold = wanted
    let (lock, points) = (hold.lock, run.points)
    let address: UInt = UInt(bitPattern: lock?.address)
    if mayInterrupt {
      let footprint: Footprint? = points.arrive(
        visit, using: lock.map { points.footprint(of: address, $0.access) } ?? .unknownLock)
      hold.isShared = footprint != nil
      if lock != nil, let footprint { run.noteUse(of: footprint) }
    } else {
      hold.isShared = run.interest.asksStrategy
    }
    hold.trailIndex = run.record(.use(address: address, lock?.access ?? .exclusive, visit.point))
    ThreadPoints.current?.pointee.beginEpoch()
    return hold
  }

  private func noteEnd(of hold: LockHold?, at lock: UnsafeMutableRawPointer) {
    guard let hold else { return }
    let address: UInt = UInt(bitPattern: lock)
    if hold.isShared {
      run.noteUse(
        of: run.points.footprint(of: address, hold.lock?.access ?? .exclusive))
    }
    guard let index: Int = hold.trailIndex else { return }
    run.scheduler.trail?.setAddress(address, ofUseAt: index)
    run.record(.unlock(address: address))
    ThreadPoints.current?.pointee.beginEpoch()
  }

  private func acquire(_ lock: RealLock, until deadline: Int64) -> StillwaterLockResult {
    // A recursive lock would let in whoever has its keeper's thread now.
    while keeper(of: lock).map({ $0 !== run.scheduler.current }) == true || !lock.tryToTake() {
      if deadline == stillwater_no_wait { return .refused }
      guard run.scheduler.current != nil, let holder: Agent = holder(of: lock) else {
        // A real thread has it, and will give it up by itself.
        lock.take()
        break
      }
      if holder === run.scheduler.current && lock.refusesOwnThread { return .forward }
      guard
        waits.wait(for: lock.address, word: lock.ownerWord, heldBy: holder, until: deadline)
          || SystemRace(in: run).beatsTimeout(if: { self.holder(of: lock) == nil })
      else { return .refused }
    }
    return .taken
  }

  /// An agent that keeps the caller from taking `lock`, which may be the caller itself.
  private func holder(of lock: RealLock) -> Agent? {
    let current: Agent? = run.scheduler.current
    let holdsIt: (ThreadPoints.Pointer?) -> Bool = { points in
      points?.pointee.holds.contains { Self.shutsOut(lock, $0) } == true
    }
    if holdsIt(ThreadPoints.current) { return current }
    let parked: Agent? = run.parking.steps.first { holdsIt($0.worker.points) }?.agent
    if let agent: Agent = parked ?? keeper(of: lock) { return agent }
    guard let word: OwnerWord = lock.ownerWord else { return nil }
    let isOwn: Bool = run.seesPoints && word.thread == run.parking.worker?.threadID
    return isOwn ? current : waits.parkedOwner(in: word)
  }

  private func keeper(of lock: RealLock) -> Agent? {
    keptLocks.first { Self.shutsOut(lock, $0.hold) }?.agent
  }

  private func takeKeptLock(at address: UnsafeMutableRawPointer) -> LockHold? {
    let indices: [Int] = keptLocks.indices.filter { keptLocks[$0].hold.lock?.address == address }
    let own: Int? = indices.last { keptLocks[$0].agent === run.scheduler.current }
    return (own ?? indices.last).map { keptLocks.remove(at: $0).hold }
  }

  private static func shutsOut(_ lock: RealLock, _ hold: LockHold) -> Bool {
    hold.lock.map { $0.address == lock.address && $0.access.conflicts(with: lock.access) } ?? false
  }
}
