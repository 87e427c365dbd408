import CInterpose
import StillwaterKernel
import StillwaterSearch

/// The user's locks: a point before each is taken, and one after a shared one is given up.
@available(Stillwater 1, *)
struct LockPoints {
  let run: Run

  /// `visit` is `nil` where no switch is allowed, as in a static's initializer or in `print`.
  func take(_ wanted: LockHold, call: StillwaterLockCall, visit: ThreadPoints.Visit?)
    -> StillwaterLockResult
  {
    let lock = RealLock(address: call.address, kind: call.kind)
    VariablePoints(run: run).noteLockStorage(lock.address)
    let hold = visit.map { arrive($0, taking: wanted, mayInterrupt: call.mayInterrupt) } ?? wanted
    let result = acquire(lock, until: call.deadline)
    if result == .taken {
      ThreadPoints.current?.pointee.holds.append(hold)
    } else {
      announceEnd(of: hold, at: lock.address)
    }
    return result
  }

  /// The `Mutex` that the code at `caller` wanted was held. Returns when no agent holds it.
  func mutexMissed(_ address: UnsafeMutableRawPointer, by caller: UInt, waits isWaiting: Bool) {
    let (lock, points) = (RealLock(address: address, kind: .mutex), ThreadPoints.current)
    // A `Mutex` of a library's, or in optimized code, has made no hold.
    let isSeen = points?.pointee.holds.last.map {
      $0.lock.map { $0.address == address }
        ?? (caller &- $0.callers.first < stillwater_mutex_code_length)
    }
    var hold = isSeen == true ? points?.pointee.holds.removeLast() : nil
    hold?.lock = lock
    guard isWaiting else { return announceEnd(of: hold, at: address) }
    if let index = hold?.trailIndex {
      run.scheduler.events.trail?.setAddress(UInt(bitPattern: address), ofUseAt: index)
    }
    while run.scheduler.current != nil, run.locks.owner(of: lock) != nil {
      _ = run.locks.wait(for: lock, until: VirtualClock.never)
    }
    if let hold { points?.pointee.holds.append(hold) }
  }

  func didUnlock(_ address: UnsafeMutableRawPointer, hold: LockHold?, mayInterrupt: Bool) {
    var hold = hold
    if run.points.interest.watchesLocks {
      if hold == nil, let kept = run.locks.takeKeptLock(at: address) {
        hold = kept.hold
        checkThread(givingUp: kept)
      }
      run.locks.didUnlock(address)
    }
    run.refreshThread()
    announceEnd(of: hold, at: address)
    guard mayInterrupt, let hold, hold.isShared else { return }
    run.points.arrive(afterUnlockAt: hold.point.unlock)
  }

  /// A lock was made or destroyed at `address`.
  func forget(_ address: UnsafeMutableRawPointer) {
    _ = run.locksIfUsed?.takeKeptLock(at: address)
    if run.points.interest.hasTrail { run.signs.noteLock(at: address) }
    run.announce(.forgetLock(address: UInt(bitPattern: address)))
    run.scheduler.events.log?.forget(UInt(bitPattern: address)..<UInt(bitPattern: address) + 1)
    run.points.addresses.forgetResource(at: UInt(bitPattern: address))
  }

  /// A library may take other locks on its first call than on later ones, so those are not told apart.
  func announceLibraryLock(_ lock: UnsafeMutableRawPointer?, at site: CallSite.Reference) {
    switch (site.pointee.role, lock) {
    case (.runtime, let lock?):
      return run.scheduler.events.detail(.touch(.runtimeLock(UInt(bitPattern: lock))))
    case (.stream, let lock?): run.announce(.touch(.object(lock)))
    case (.double, _): run.announce(.touch(.doubles))
    default: run.scheduler.events.detail(.touch(.system))
    }
    guard run.points.interest.hasTrail else { return }
    run.announce(.effect)
    run.signs.lookForDeinit()
  }

  /// The point before a lock is taken. Returns the hold, with what its end needs to know.
  func arrive(_ visit: ThreadPoints.Visit, taking wanted: LockHold, mayInterrupt: Bool) -> LockHold
  {
    var hold = wanted
    let (lock, points) = (hold.lock, run.points)
    let address = UInt(bitPattern: lock?.address)
    var footprint: Footprint?
    if mayInterrupt {
      footprint = points.arrive(
        visit, using: lock.map { points.footprint(of: address, $0.access) } ?? .unknownLock)
    }
    hold.isShared = mayInterrupt ? footprint != nil : points.interest.asksStrategy
    guard points.interest.hasTrail || footprint != nil, run.scheduler.current != nil else {
      return hold
    }
    points.announceUse(of: address, lock?.access ?? .exclusive, at: visit, footprint)
    hold.trailIndex = run.scheduler.events.trail?.lastIndex
    return hold
  }

  private func announceEnd(of hold: LockHold?, at lock: UnsafeMutableRawPointer) {
    guard let hold else { return }
    let (address, access) = (UInt(bitPattern: lock), hold.lock?.access ?? .exclusive)
    let footprint = hold.isShared ? run.points.footprint(of: address, access) : nil
    if let index = hold.trailIndex {
      run.scheduler.events.trail?.setAddress(address, ofUseAt: index)
    }
    if hold.trailIndex != nil || hold.isShared {
      run.announce(.unlock(address: address, footprint))
    }
  }

  /// A job that has ended has given its thread back, and only the main thread is sure to be the next job's.
  private func checkThread(givingUp kept: LockTable.KeptLock) {
    guard let agent = run.scheduler.current, run.ending.windDown == nil,
      !(kept.wasOnMain && agent.isOnMain), run.handle.takeLiberty(count: 2) == 1
    else { return }
    let taking = Party(
      name: kept.name ?? "a step", state: "took it", place: Place(kept.hold.callers))
    run.stop(with: .unlockedOnAnotherThread([taking, Party(agent, "gives it up", .here)]))
  }

  private func acquire(_ lock: RealLock, until deadline: Int64) -> StillwaterLockResult {
    let locks = run.locks
    if run.points.interest.hasTrail { run.signs.noteLock(at: lock.address) }
    // A recursive lock would let in whoever has its keeper's thread now.
    while locks.keeper(of: lock).map({ $0 !== run.scheduler.current }) == true
      || locks.writer(aheadOf: lock) != nil || !lock.tryToTake()
    {
      if deadline == stillwater_no_wait { return .refused }
      if locks.writer(aheadOf: lock) != nil && run.scheduler.current != nil {
        guard locks.waitBehindWriter(for: lock, until: deadline) else { return .refused }
        continue
      }
      guard run.scheduler.current != nil, let owner = locks.owner(of: lock) else {
        // A real thread has it, and will give it up by itself.
        lock.take()
        break
      }
      if owner === run.scheduler.current && lock.refusesOwnThread { return .forward }
      guard
        locks.wait(for: lock, until: deadline)
          || SystemRace(in: run.handle).beatsTimeout(if: { locks.owner(of: lock) == nil })
      else {
        // Readers may have been waiting behind the caller.
        if lock.kind == .write { locks.didUnlock(lock.address) }
        return .refused
      }
    }
    return .taken
  }
}
