// swift-format-ignore-file: AllPublicDeclarationsHaveDocumentation, AlwaysUseLowerCamelCase, TypeNamesShouldBeCapitalized

/// A lock that knows its owner. It is a mutex of the C library's, so a search switches at it as at any other.
public struct os_unfair_lock_s: @unchecked Sendable {
  private var mutex: pthread_mutex_t = pthread_mutex_t()

  public init() {
    // The C library's own initializer for this kind is a macro that does the same, and that Swift does not import.
    // Swift 6.2 crashes on a plain assignment to the member of this union.
    withUnsafeMutablePointer(to: &mutex) {
      $0.withMemoryRebound(to: __pthread_mutex_s.self, capacity: 1) {
        $0.pointee.__kind = Int32(PTHREAD_MUTEX_ERRORCHECK)
      }
    }
  }
}

public typealias os_unfair_lock = os_unfair_lock_s
public typealias os_unfair_lock_t = UnsafeMutablePointer<os_unfair_lock_s>

/// Traps if the calling thread holds the lock already.
public func os_unfair_lock_lock(_ lock: os_unfair_lock_t) {
  if pthread_mutex_lock(mutex(in: lock)) != 0 {
    fatalError("Trying to recursively lock an os_unfair_lock")
  }
}

/// Returns whether the lock was free, and so has been taken.
public func os_unfair_lock_trylock(_ lock: os_unfair_lock_t) -> Bool {
  pthread_mutex_trylock(mutex(in: lock)) == 0
}

/// Traps if the calling thread does not hold the lock.
public func os_unfair_lock_unlock(_ lock: os_unfair_lock_t) {
  if pthread_mutex_unlock(mutex(in: lock)) != 0 {
    fatalError("Unlock of an os_unfair_lock not owned by current thread")
  }
}

/// Traps if the calling thread does not hold the lock.
public func os_unfair_lock_assert_owner(_ lock: UnsafePointer<os_unfair_lock_s>) {
  if !isHeldByCaller(lock) {
    fatalError("Assertion failed: Lock unexpectedly not owned by current thread")
  }
}

/// Traps if the calling thread holds the lock.
public func os_unfair_lock_assert_not_owner(_ lock: UnsafePointer<os_unfair_lock_s>) {
  if isHeldByCaller(lock) {
    fatalError("Assertion failed: Lock unexpectedly owned by current thread")
  }
}

private func mutex(in lock: UnsafePointer<os_unfair_lock_s>) -> UnsafeMutablePointer<
  pthread_mutex_t
> {
  UnsafeMutableRawPointer(mutating: lock).assumingMemoryBound(to: pthread_mutex_t.self)
}

/// Only its owner is told that taking such a mutex would deadlock. The deadline is past, so nobody waits.
private func isHeldByCaller(_ lock: UnsafePointer<os_unfair_lock_s>) -> Bool {
  var deadline = timespec()
  let result = pthread_mutex_timedlock(mutex(in: lock), &deadline)
  if result == 0 { pthread_mutex_unlock(mutex(in: lock)) }
  return result == EDEADLK
}
