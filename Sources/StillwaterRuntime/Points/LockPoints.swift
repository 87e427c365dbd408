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
      $0.lock == nil && caller &- $0.callers.first < stillwater_mutex_code_length
    }
    var hold = isSeen == true ? points?.pointee.holds.removeLast() : nil
    hold?.lock = lock
    guard isWaiting else { return announceEnd(of: hold, at: address) }
    if let index = hold?.trailIndex {
      run.scheduler.trail?.setAddress(UInt(bitPattern: address), ofUseAt: index)
    }
    while run.scheduler.current != nil, run.locks.owner(of: lock) != nil {
      _ = run.locks.wait(for: lock, until: VirtualClock.never)
    }
    if let hold { points?.pointee.holds.append(hold) }
  }

  func didUnlock(_ address: UnsafeMutableRawPointer, hold: LockHold?, mayInterrupt: Bool) {
    var hold = hold
    if run.points.interest.watchesLocks {
      hold = hold ?? run.locks.takeKeptLock(at: address)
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
    run.announce(.forgetLock(address: UInt(bitPattern: address)))
    run.points.addresses.forgetResource(at: UInt(bitPattern: address))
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
    guard points.interest.hasTrail, run.scheduler.current != nil else { return hold }
    let access = lock?.access ?? .exclusive
    run.announce(.use(address: address, access, visit.point, lock == nil ? nil : footprint))
    hold.trailIndex = run.scheduler.trail?.lastIndex
    return hold
  }

  private func announceEnd(of hold: LockHold?, at lock: UnsafeMutableRawPointer) {
    guard let hold else { return }
    let (address, access) = (UInt(bitPattern: lock), hold.lock?.access ?? .exclusive)
    let footprint = hold.isShared ? run.points.footprint(of: address, access) : nil
    guard let index = hold.trailIndex else { return hold.isShared ? run.announce(.unknownUse) : () }
    run.scheduler.trail?.setAddress(address, ofUseAt: index)
    run.announce(.unlock(address: address, footprint))
  }

  private func acquire(_ lock: RealLock, until deadline: Int64) -> StillwaterLockResult {
    let locks = run.locks
    // A recursive lock would let in whoever has its keeper's thread now.
    while locks.keeper(of: lock).map({ $0 !== run.scheduler.current }) == true || !lock.tryToTake()
    {
      if deadline == stillwater_no_wait { return .refused }
      guard run.scheduler.current != nil, let owner = locks.owner(of: lock) else {
        // A real thread has it, and will give it up by itself.
        lock.take()
        break
      }
      if owner === run.scheduler.current && lock.refusesOwnThread { return .forward }
      guard
        locks.wait(for: lock, until: deadline)
          || SystemRace(in: run.handle).beatsTimeout(if: { locks.owner(of: lock) == nil })
      else { return .refused }
    }
    return .taken
  }
}
