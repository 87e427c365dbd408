#if INTERPOSED
  import Foundation
  import Synchronization
  import Testing

  /// One way of guarding a section.
  struct AnyLock: Sendable, CustomTestStringConvertible {
    typealias Section = @Sendable (() -> Void) -> Void

    let testDescription: String
    let make: @Sendable () -> Section

    init(_ name: String, make: @escaping @Sendable () -> Section) {
      testDescription = name
      self.make = make
    }

    /// Each of these waits for as long as it takes.
    static let waiting: [AnyLock] =
      (isMutexSeen ? [mutex] : []) + [
        locking("NSLock") { NSLock() },
        locking("NSRecursiveLock") { NSRecursiveLock() },
        locking("NSCondition") { NSCondition() },
        stored(
          "pthread mutex", { pthread_mutex_lock(&$0.mutex) }, { pthread_mutex_unlock(&$0.mutex) }),
        stored(
          "pthread mutex in a struct", { pthread_mutex_lock(&$0.pair.mutex) },
          { pthread_mutex_unlock(&$0.pair.mutex) }),
        stored(
          "write lock", { pthread_rwlock_wrlock(&$0.readWrite) },
          { pthread_rwlock_unlock(&$0.readWrite) }),
        stored("spin lock", { pthread_spin_lock(&$0.spin) }, { pthread_spin_unlock(&$0.spin) }),
        stored("POSIX semaphore", { sem_wait(&$0.semaphore) }, { sem_post(&$0.semaphore) }),
      ]

    static let all: [AnyLock] =
      waiting + (isMutexSeen ? [triedMutex] : []) + [
        AnyLock("NSLock.try") {
          let lock = NSLock()
          return { body in
            while !lock.try() { usleep(1) }
            body()
            lock.unlock()
          }
        },
        AnyLock("NSLock.lock(before:)") {
          let lock = NSLock()
          return { body in
            #expect(lock.lock(before: Date() + 60))
            body()
            lock.unlock()
          }
        },
        // Its plain `lock()` traps in Foundation whenever it has to wait, for real too.
        AnyLock("NSConditionLock") {
          let lock = NSConditionLock(condition: 1)
          return { body in
            #expect(lock.lock(whenCondition: 1, before: Date() + 60))
            body()
            lock.unlock(withCondition: 1)
          }
        },
        stored(
          "timed write lock",
          {
            var limit = timespec(tv_sec: time(nil) + 60, tv_nsec: 0)
            return pthread_rwlock_timedwrlock(&$0.readWrite, &limit)
          }, { pthread_rwlock_unlock(&$0.readWrite) }),
      ]

    private static let mutex = AnyLock("Mutex") {
      let locks = StoredLocks()
      return { body in locks.modern.withLock { _ in body() } }
    }

    private static let triedMutex = AnyLock("Mutex.withLockIfAvailable") {
      let locks = StoredLocks()
      return { body in
        while locks.modern.withLockIfAvailable({ _ in body() }) == nil { usleep(1) }
      }
    }

    private static func locking(
      _ name: String, make: @escaping @Sendable () -> any NSLocking & Sendable
    )
      -> AnyLock
    {
      AnyLock(name) {
        let lock = make()
        return { body in lock.withLock(body) }
      }
    }

    private static func stored(
      _ name: String, _ lock: @escaping @Sendable (StoredLocks) -> Int32,
      _ unlock: @escaping @Sendable (StoredLocks) -> Int32
    ) -> AnyLock {
      AnyLock(name) {
        let locks = StoredLocks()
        return { body in
          #expect(lock(locks) == 0)
          body()
          #expect(unlock(locks) == 0)
        }
      }
    }
  }

  /// Locks that are kept in properties, so that each use of one is a write to Swift.
  final class StoredLocks: @unchecked Sendable {
    let modern = Mutex(())
    var mutex = pthread_mutex_t()
    var pair = (padding: 0, mutex: pthread_mutex_t())
    var checked = pthread_mutex_t()
    var readWrite = pthread_rwlock_t()
    var spin = pthread_spinlock_t()
    var semaphore = sem_t()

    init() {
      var options = pthread_mutexattr_t()
      pthread_mutexattr_init(&options)
      pthread_mutexattr_settype(&options, Int32(PTHREAD_MUTEX_ERRORCHECK))
      pthread_mutex_init(&checked, &options)
      pthread_spin_init(&spin, 0)
      sem_init(&semaphore, 0, 1)
    }
  }
#endif
