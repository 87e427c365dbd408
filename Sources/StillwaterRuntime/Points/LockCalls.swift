import CInterpose
import StillwaterSearch

/// The first stop for each captured lock call. Most are of a free lock at a site of no interest, and
/// end here without touching the run. The rest go to `LockPoints`.
@available(Stillwater 1, *)
struct LockCalls {
  private let address: Run.Address
  private let points: ThreadPoints.Pointer

  init(in run: Run.Address, points: UnsafeMutableRawPointer) {
    address = run
    self.points = ThreadPoints.at(points)
  }

  func lock(_ call: UnsafePointer<StillwaterLockCall>) -> StillwaterLockResult {
    let slot = points.pointee.slot(for: call.pointee.callers)
    let site = points.pointee[slot]
    guard points.pointee.role(of: slot) == .point else {
      noteLibraryLock(call.pointee.address, at: slot)
      return .forward
    }
    let lock = RealLock(address: call.pointee.address, kind: call.pointee.kind)
    guard !stillwater_is_in_section() else {
      return withRun { $0.take(LockHold(lock: lock, site: site), call: call.pointee, visit: nil) }
    }
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .lock)
    let hold = LockHold(lock: lock, site: site, occurrence: visit.occurrence)
    guard isRoutine(visit), lock.tryToTake() else {
      return withRun { $0.take(hold, call: call.pointee, visit: visit) }
    }
    points.pointee.holds.append(hold)
    return .taken
  }

  /// Returns true for an unlock of the user's.
  func mutexCall(from callers: UnsafePointer<StillwaterCallers>) -> Bool {
    let slot: Int = points.pointee.slot(for: callers.pointee, as: .mutex)
    let site = points.pointee[slot]
    switch (site.pointee.mutexCall, points.pointee.role(of: slot)) {
    case (.unlock, .point):
      return true
    case (.lock, .point):
      lockMutex(nil, at: slot)
    case (.lock, _):
      noteLibraryLock(nil, at: slot)
    default:
      break
    }
    return false
  }

  /// The same in an instrumented build, which shows the word. Returns whether that is a `Mutex`.
  func exchange(_ word: UnsafeMutableRawPointer, isLock: Bool, from callers: StillwaterCallers)
    -> Bool
  {
    let slot = points.pointee.slot(for: callers, as: .mutexExchange)
    guard points.pointee[slot].pointee.mutexCall != .unknown else { return false }
    if isLock && points.pointee.role(of: slot) == .point {
      lockMutex(RealLock(address: word, kind: .mutex), at: slot)
    } else if isLock {
      noteLibraryLock(nil, at: slot)
    }
    return true
  }

  func unlocked(_ lock: UnsafeMutableRawPointer, isMutex: Bool, mayInterrupt: Bool) {
    let hold = points.pointee.removeHold(of: lock, isMutex: isMutex)
    LockHelpers.learn(from: hold, isGivenUp: true)
    guard points.pointee.interest.watchesLocks || hold?.isShared == true || hold?.trailIndex != nil
    else { return }
    withRun { $0.didUnlock(lock, hold: hold, mayInterrupt: mayInterrupt) }
  }

  func renewed(_ lock: UnsafeMutableRawPointer) {
    _ = points.pointee.removeHold(of: lock, isMutex: false)
    let interest = points.pointee.interest
    if interest.isSearched || interest.watchesLocks { withRun { $0.forget(lock) } }
  }

  private func lockMutex(_ lock: RealLock?, at slot: Int) {
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .lock)
    let hold = LockHold(lock: lock, site: points.pointee[slot], occurrence: visit.occurrence)
    let arrived =
      isRoutine(visit) ? hold : withRun { $0.arrive(visit, taking: hold, mayInterrupt: true) }
    points.pointee.holds.append(arrived)
  }

  /// The address of a `Mutex` is not known.
  private func noteLibraryLock(_ lock: UnsafeMutableRawPointer?, at slot: Int) {
    let role = points.pointee.role(of: slot)
    guard role != .bookkeeping, !stillwater_is_in_section() else { return }
    if points.pointee.interest.isSearched {
      withRun { $0.announceLibraryLock(lock, at: points.pointee[slot]) }
    }
    guard role.isEffect else { return }
    // A library's lock is no point, but a library may spin on it. `OperationQueue` does.
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .lock)
    if visit.mayBeSpinning {
      keepingErrno { Run.at(address).points.giveWay(at: visit, access: nil) }
    }
  }

  private func isRoutine(_ visit: ThreadPoints.Visit) -> Bool {
    let interest = points.pointee.interest
    return visit.isIgnored && !visit.mayBeSpinning && !interest.hasTrail && !interest.watchesLocks
  }

  @inline(never)
  private func withRun<Result>(_ body: (LockPoints) -> Result) -> Result {
    keepingErrno { body(LockPoints(run: Run.at(address))) }
  }
}
