import CInterpose
import StillwaterSearch

/// The first stop for each captured lock call. Most are of a free lock at a site of no interest, and
/// end here without touching the run. The rest go to `LockModel`.
@available(Stillwater 1, *)
struct LockCalls {
  private let address: Run.Address
  private let points: ThreadPoints.Pointer

  init(in run: Run.Address, points: UnsafeMutableRawPointer) {
    address = run
    self.points = ThreadPoints.at(points)
  }

  func lock(_ call: UnsafePointer<StillwaterLockCall>) -> StillwaterLockResult {
    let slot: Int = points.pointee.slot(for: call.pointee.callers)
    guard isUsers(slot) else { return .forward }
    let visit: ThreadPoints.Visit? =
      stillwater_is_in_section() ? nil : points.pointee.visit(slot, as: .lock)
    let lock: RealLock = RealLock(address: call.pointee.address, kind: call.pointee.kind)
    guard let visit, isRoutine(visit), lock.tryToTake() else {
      return withModel { $0.take(lock, call: call.pointee, visit: visit) }
    }
    points.pointee.holds.append(
      LockHold(lock: lock, point: visit.point, callers: call.pointee.callers))
    return .taken
  }

  /// Returns true for an unlock of the user's.
  func mutexCall(from callers: StillwaterCallers) -> Bool {
    let slot: Int = points.pointee.slot(for: callers, isMutex: true)
    let call: StillwaterMutexCall = points.pointee[slot].mutexCall
    guard call == .lock else { return call == .unlock && points.pointee[slot].role == .point }
    guard isUsers(slot) else { return false }
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .lock)
    var hold: LockHold = LockHold(point: visit.point, callers: callers)
    if !isRoutine(visit) { withModel { $0.willTakeMutex(&hold, visit: visit) } }
    points.pointee.holds.append(hold)
    return false
  }

  func unlocked(_ lock: UnsafeMutableRawPointer, isMutex: Bool, mayInterrupt: Bool) {
    // Calls of `withLock` nest, so a `Mutex` whose address is new is the innermost of its kind.
    let index: Int? = points.pointee.holds.lastIndex { hold in
      hold.lock.map { $0.address == lock } ?? isMutex
    }
    let hold: LockHold? = index.map { points.pointee.holds.remove(at: $0) }
    let interest: ThreadPoints.Interest = points.pointee.interest
    guard interest.watchesLocks || hold?.isShared == true || hold?.trailIndex != nil else { return }
    withModel { $0.didUnlock(lock, hold: hold, mayInterrupt: mayInterrupt) }
  }

  func renewed(_ lock: UnsafeMutableRawPointer) {
    points.pointee.holds.removeAll { $0.lock?.address == lock }
    let interest: ThreadPoints.Interest = points.pointee.interest
    if interest.hasTrail || interest.watchesLocks { withModel { $0.forget(lock) } }
  }

  private func isUsers(_ slot: Int) -> Bool {
    let role: CallSite.Role = points.pointee[slot].role
    guard role == .effect, !stillwater_is_in_section() else { return role == .point }
    if points.pointee.interest.hasTrail { Signals(in: Run.at(address)).noteEffect() }
    // A library's lock is no point, but a library may spin on it. `OperationQueue` does.
    let visit: ThreadPoints.Visit = points.pointee.visit(slot, as: .lock)
    if visit.mayBeSpinning {
      keepingErrno { Run.at(address).points.giveWay(at: visit, access: nil) }
    }
    return false
  }

  private func isRoutine(_ visit: ThreadPoints.Visit) -> Bool {
    let interest: ThreadPoints.Interest = points.pointee.interest
    return visit.isIgnored && !visit.mayBeSpinning && !interest.hasTrail && !interest.watchesLocks
  }

  @inline(never)
  private func withModel<Result>(_ body: (LockModel) -> Result) -> Result {
    keepingErrno { body(Run.at(address).model(LockModel.self)) }
  }
}
