import Foundation
import StillwaterRuntime
import Synchronization

/// Uses each kind of lock, a variable and an atomic, and asks whether the engine saw it.
///
/// The engine takes this class for the user's code, by its name. It is compiled as that code is, and
/// linked into the same file, so what cannot be seen here cannot be seen in a test either.
@available(Stillwater 1, *)
final class PointProbe {
  private var variable: Int = 0

  /// Call it in a step.
  @inline(never)
  func look() -> Visibility.Sightings {
    var sightings = Visibility.Sightings()
    sightings.isOptimized = !_isDebugAssertConfiguration()
    let lock = NSLock()
    let mutex = Mutex(())
    lock.lock()
    let heldWithLock = Visibility.heldLockCount
    lock.unlock()
    sightings.seesLocks = heldWithLock == 1 && Visibility.heldLockCount == 0
    let heldWithMutex = mutex.withLock { _ in Visibility.heldLockCount }
    sightings.seesMutexes = heldWithMutex == 1 && Visibility.heldLockCount == 0
    let visitCount = Visibility.visitCount
    variable += 1
    sightings.seesVariables = Visibility.visitCount != visitCount
    let hasTakenMutexForAtomic = Visibility.hasSeenAtomic
    _ = Atomic(0)
    sightings.seesAtomics = !hasTakenMutexForAtomic && Visibility.hasSeenAtomic
    return sightings
  }
}
