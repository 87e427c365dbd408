import CInterpose
import StillwaterSearch

/// A lock of the user's or of a library's. It stays real, so real threads can share it.
struct RealLock {
  let address: UnsafeMutableRawPointer
  let kind: StillwaterLockKind

  var access: Access { kind == .read ? .shared : .exclusive }
  var ownerWord: OwnerWord? { stillwater_lock_owner(address, kind).map(OwnerWord.init) }
  /// Whether the real call returns an error, where it would otherwise wait for its own thread.
  var refusesOwnThread: Bool { stillwater_lock_refuses_own_thread(address, kind) }

  func tryToTake() -> Bool { stillwater_lock_try(address, kind) }
  func take() { stillwater_lock_take(address, kind) }
  func release() { stillwater_lock_release(address, kind) }
}

/// The word in which a lock keeps the id of the thread that owns it.
struct OwnerWord {
  let address: UnsafePointer<Int32>

  /// The top two bits of a futex word are flags.
  var thread: Int32 { address.pointee & 0x3fff_ffff }
}

/// A lock that the user's code has taken.
@available(Stillwater 1, *)
struct LockHold {
  /// `nil` for a `Mutex` that was free, whose address shows only when it is given up.
  var lock: RealLock?
  let site: CallSite.Reference
  var occurrence: Int32 = 0
  var isShared: Bool = false
  var trailIndex: Int?

  var callers: StillwaterCallers { site.pointee.callers }
  var point: Point { site.pointee.point(.lock, occurrence: occurrence) }

  func shutsOut(_ wanted: RealLock) -> Bool {
    lock.map { $0.address == wanted.address && $0.access.conflicts(with: wanted.access) } ?? false
  }
}
