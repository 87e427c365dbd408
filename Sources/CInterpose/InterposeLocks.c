// Locks and condition variables.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <pthread.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

HOOK_TABLE(StillwaterLockHooks, lock)

// MARK: - Locks, which a parked step may be holding

int pthread_mutex_lock(pthread_mutex_t *mutex) {
  if (stillwater_thread.run && __atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED)) {
    PAUSE_CAPTURE;
    stillwater_lock_hooks.waitForLock(run, &mutex->__data.__owner, INT64_MAX);
  }
  return REAL(pthread_mutex_lock)(mutex);
}

/// The elapsed virtual time that `time` names. Its clock is unknown, but the two are decades apart.
static int64_t deadline_of(const struct timespec *time) {
  if (time->tv_sec < 0) return -1;
  if (time->tv_sec >= INT64_MAX / 1000000000) return INT64_MAX;
  int64_t instant = time->tv_sec * 1000000000 + time->tv_nsec;
  bool isWallTime = instant > stillwater_wall_time_at_start / 2;
  return instant - (isWallTime ? stillwater_wall_time_at_start : stillwater_uptime_at_start);
}

int pthread_mutex_timedlock(pthread_mutex_t *restrict mutex, const struct timespec *restrict time) {
  CAPTURE_OR_FORWARD(pthread_mutex_timedlock, mutex, time);
  if (pthread_mutex_trylock(mutex) == 0) return 0;
  if (__atomic_load_n(&mutex->__data.__owner, __ATOMIC_RELAXED) == stillwater_thread_id()) {
    // Nothing can release it, and nothing signals a mutex.
    stillwater_lock_hooks.waitForCondition(run, mutex, deadline_of(time));
    return ETIMEDOUT;
  }
  bool isFree = stillwater_lock_hooks.waitForLock(run, &mutex->__data.__owner, deadline_of(time));
  return isFree ? pthread_mutex_lock(mutex) : ETIMEDOUT;
}

// The contended path of `Synchronization.Mutex`, whose only word is its owner's thread id.
#define MUTEX_LOCK_SLOW "$s15Synchronization12_MutexHandleV9_lockSlowyys6UInt32VF"

SWIFT_CALL void mutex_lock_slow(uint32_t, SWIFT_CONTEXT int32_t *) __asm__(MUTEX_LOCK_SLOW);

SWIFT_CALL void mutex_lock_slow(uint32_t thread, SWIFT_CONTEXT int32_t *owner) {
  if (stillwater_thread.run) {
    PAUSE_CAPTURE;
    stillwater_lock_hooks.waitForLock(run, owner, INT64_MAX);
  }
  REAL_SYMBOL(mutex_lock_slow, MUTEX_LOCK_SLOW)(thread, owner);
#if __has_feature(thread_sanitizer)
  __tsan_acquire(owner);
#endif
}

#if __has_feature(thread_sanitizer)
// The sanitizer cannot see the kernel pass a contended `Mutex` on, and would report a race on
// whatever it guards.
#define MUTEX_UNLOCK_SLOW "$s15Synchronization12_MutexHandleV11_unlockSlowyyF"

SWIFT_CALL void mutex_unlock_slow(SWIFT_CONTEXT int32_t *) __asm__(MUTEX_UNLOCK_SLOW);

SWIFT_CALL void mutex_unlock_slow(SWIFT_CONTEXT int32_t *owner) {
  __tsan_release(owner);
  REAL_SYMBOL(mutex_unlock_slow, MUTEX_UNLOCK_SLOW)(owner);
}
#endif

// MARK: - Condition variables, which `OperationQueue` waits on

static int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline) {
  bool wasSignalled;
  pthread_mutex_unlock(mutex);
  {
    PAUSE_CAPTURE;
    wasSignalled = stillwater_lock_hooks.waitForCondition(run, condition, deadline);
  }
  pthread_mutex_lock(mutex);
  return wasSignalled ? 0 : ETIMEDOUT;
}

int pthread_cond_wait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex) {
  if (!stillwater_thread.run) return REAL(pthread_cond_wait)(condition, mutex);
  return wait_for_condition(condition, mutex, INT64_MAX);
}

int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict mutex,
                           const struct timespec *restrict time) {
  if (!stillwater_thread.run) return REAL(pthread_cond_timedwait)(condition, mutex, time);
  return wait_for_condition(condition, mutex, deadline_of(time));
}

int pthread_cond_signal(pthread_cond_t *condition) {
  CAPTURE_OR_FORWARD(pthread_cond_signal, condition);
  stillwater_lock_hooks.signalCondition(run, condition, false);
  return REAL(pthread_cond_signal)(condition);
}

int pthread_cond_broadcast(pthread_cond_t *condition) {
  CAPTURE_OR_FORWARD(pthread_cond_broadcast, condition);
  stillwater_lock_hooks.signalCondition(run, condition, true);
  return REAL(pthread_cond_broadcast)(condition);
}

#endif
