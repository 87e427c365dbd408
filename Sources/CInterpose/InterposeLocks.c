// The C library's locks, condition variables and semaphores, which Foundation's are made of.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <pthread.h>
#include <semaphore.h>

HOOK_TABLE(StillwaterLockHooks, lock)
HOOK_TABLE(StillwaterWaitHooks, wait)

#define NEVER INT64_MAX

static StillwaterLockResult ask(StillwaterLockCall call) {
  if (!stillwater_thread.sees_points) return StillwaterLockResultForward;
  PAUSE_CAPTURE;
  return stillwater_lock_hooks.lock(run, stillwater_thread.points, &call);
}

/// Returns from the calling function if the model has dealt with the call.
#define RETURN_IF_MODELLED(lock, kind, deadline)                                               \
  switch (ask((StillwaterLockCall){(void *)lock, kind, deadline, true, LOCK_CALLERS})) {       \
    case StillwaterLockResultTaken: return 0;                                                  \
    case StillwaterLockResultRefused: return deadline == stillwater_no_wait ? EBUSY : ETIMEDOUT; \
    case StillwaterLockResultForward: break;                                                   \
  }

static void forget_library_hold(void *lock);

static int report_unlock(int result, void *lock, bool mayInterrupt) {
  forget_library_hold(lock);
  if (result != 0 || !stillwater_thread.sees_points) return result;
  PAUSE_CAPTURE;
  stillwater_lock_hooks.unlocked(run, stillwater_thread.points, lock, false, mayInterrupt);
  return result;
}

// The whole process calls these, so what they do in a run is in functions of its own.

#define TAKE(name, kind, deadline, parameters, ...)                  \
  __attribute__((noinline)) static int captured_##name parameters {  \
    RETURN_IF_MODELLED(lock, StillwaterLockKind##kind, deadline);    \
    return REAL(name)(__VA_ARGS__);                                  \
  }                                                                  \
  FORWARD_UNLESS_CAPTURED(name, parameters, __VA_ARGS__)

#define RELEASE(name, Lock)                                          \
  __attribute__((noinline)) static int captured_##name(Lock *lock) { \
    return report_unlock(REAL(name)(lock), (void *)lock, true);      \
  }                                                                  \
  FORWARD_UNLESS_CAPTURED(name, (Lock * lock), lock)

#define RENEW(name, parameters, ...)                                              \
  int name parameters {                                                           \
    if (!stillwater_thread.sees_points) return REAL(name)(__VA_ARGS__);           \
    CAPTURE_OR_FORWARD(name, __VA_ARGS__);                                        \
    stillwater_lock_hooks.renewed(run, stillwater_thread.points, (void *)lock);   \
    return REAL(name)(__VA_ARGS__);                                               \
  }

#define FORWARD_UNLESS_CAPTURED(name, parameters, ...)                          \
  int name parameters {                                                         \
    __typeof__(&name) next = stillwater_thread.run ? captured_##name : REAL(name); \
    __attribute__((musttail)) return next(__VA_ARGS__);                         \
  }

typedef const struct timespec *restrict Time;
#define BY_TIME stillwater_deadline_of(time)

// MARK: - Mutexes

/// The libraries' locks that this thread has taken in a run. A crash may drop a step in the middle of
/// SQLite, whose locks the host's next life needs.
enum { MOST_LIBRARY_LOCKS = 16 };
static _Thread_local struct {
  pthread_mutex_t *locks[MOST_LIBRARY_LOCKS];
  int count;
} library_holds;

static int take_for_library(int (*take)(pthread_mutex_t *), pthread_mutex_t *lock) {
  // The list fills up only with locks that were given up unseen.
  if (library_holds.count == MOST_LIBRARY_LOCKS) library_holds.count = 0;
  // It goes on the list first, since a signal may drop the step as soon as it has been taken.
  library_holds.locks[library_holds.count++] = lock;
  int result = take(lock);
  if (result != 0) forget_library_hold(lock);
  return result;
}

static void forget_library_hold(void *lock) {
  int index = library_holds.count - 1;
  while (index >= 0 && library_holds.locks[index] != lock) index--;
  if (index >= 0) library_holds.locks[index] = library_holds.locks[--library_holds.count];
}

void stillwater_release_library_locks(void) {
  while (library_holds.count > 0) {
    pthread_mutex_t *lock = library_holds.locks[--library_holds.count];
    if (lock->__data.__owner == stillwater_thread_id()) REAL(pthread_mutex_unlock)(lock);
  }
}

/// A lock that is not the user's is no point, but a parked step may be holding it.
static int lock_unmodelled(pthread_mutex_t *lock, int64_t deadline) {
  if (__atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED)) {
    PAUSE_CAPTURE;
    if (!stillwater_lock_hooks.waitForLock(run, &lock->__data.__owner, deadline)) return ETIMEDOUT;
  }
  return take_for_library(REAL(pthread_mutex_lock), lock);
}

static int lock_unmodelled_by(pthread_mutex_t *lock, int64_t deadline) {
  if (take_for_library(REAL(pthread_mutex_trylock), lock) == 0) return 0;
  if (__atomic_load_n(&lock->__data.__owner, __ATOMIC_RELAXED) != stillwater_thread_id()) {
    return lock_unmodelled(lock, deadline);
  }
  if (stillwater_lock_refuses_own_thread(lock, StillwaterLockKindPthread)) return EDEADLK;
  // Nothing can release it, and nothing signals a mutex.
  PAUSE_CAPTURE;
  stillwater_wait_hooks.waitForCondition(run, lock, deadline, &(StillwaterCallers){0});
  return ETIMEDOUT;
}

__attribute__((noinline)) static int captured_pthread_mutex_lock(pthread_mutex_t *lock) {
  RETURN_IF_MODELLED(lock, StillwaterLockKindPthread, NEVER);
  return lock_unmodelled(lock, NEVER);
}
FORWARD_UNLESS_CAPTURED(pthread_mutex_lock, (pthread_mutex_t *lock), lock)

int pthread_mutex_timedlock(pthread_mutex_t *restrict lock, Time time) {
  if (!stillwater_thread.run) return REAL(pthread_mutex_timedlock)(lock, time);
  RETURN_IF_MODELLED(lock, StillwaterLockKindPthread, BY_TIME);
  return lock_unmodelled_by(lock, BY_TIME);
}

int pthread_mutex_clocklock(pthread_mutex_t *restrict lock, clockid_t clock, Time time) {
  if (!stillwater_thread.run) return REAL(pthread_mutex_clocklock)(lock, clock, time);
  RETURN_IF_MODELLED(lock, StillwaterLockKindPthread, BY_TIME);
  return lock_unmodelled_by(lock, BY_TIME);
}

__attribute__((noinline)) static int captured_pthread_mutex_trylock(pthread_mutex_t *lock) {
  RETURN_IF_MODELLED(lock, StillwaterLockKindPthread, stillwater_no_wait);
  return take_for_library(REAL(pthread_mutex_trylock), lock);
}
FORWARD_UNLESS_CAPTURED(pthread_mutex_trylock, (pthread_mutex_t *lock), lock)

RELEASE(pthread_mutex_unlock, pthread_mutex_t)
RENEW(pthread_mutex_init, (pthread_mutex_t *lock, const pthread_mutexattr_t *options), lock, options)
RENEW(pthread_mutex_destroy, (pthread_mutex_t *lock), lock)

// MARK: - Read-write locks and spin locks

#define READ_WRITE(side, kind)                                                                   \
  TAKE(pthread_rwlock_##side##lock, kind, NEVER, (pthread_rwlock_t *lock), lock)                 \
  TAKE(pthread_rwlock_try##side##lock, kind, stillwater_no_wait, (pthread_rwlock_t *lock), lock) \
  TAKE(pthread_rwlock_timed##side##lock, kind, BY_TIME,                                          \
       (pthread_rwlock_t *restrict lock, Time time), lock, time)                                 \
  TAKE(pthread_rwlock_clock##side##lock, kind, BY_TIME,                                          \
       (pthread_rwlock_t *restrict lock, clockid_t clock, Time time), lock, clock, time)

READ_WRITE(rd, Read)
READ_WRITE(wr, Write)
RELEASE(pthread_rwlock_unlock, pthread_rwlock_t)
RENEW(pthread_rwlock_init,
      (pthread_rwlock_t *restrict lock, const pthread_rwlockattr_t *restrict options), lock, options)
RENEW(pthread_rwlock_destroy, (pthread_rwlock_t *lock), lock)

TAKE(pthread_spin_lock, Spin, NEVER, (pthread_spinlock_t *lock), lock)
TAKE(pthread_spin_trylock, Spin, stillwater_no_wait, (pthread_spinlock_t *lock), lock)
RELEASE(pthread_spin_unlock, pthread_spinlock_t)
RENEW(pthread_spin_init, (pthread_spinlock_t *lock, int isShared), lock, isShared)

// MARK: - Condition variables

static int wait_for_condition(pthread_cond_t *condition, pthread_mutex_t *lock, int64_t deadline,
                              StillwaterCallers callers) {
  // For real, giving up the lock and beginning to wait are one act. A point between them would
  // lose a signal.
  int result = report_unlock(REAL(pthread_mutex_unlock)(lock), lock, false);
  if (result != 0) return result;
  {
    PAUSE_CAPTURE;
    if (!stillwater_wait_hooks.waitForCondition(run, condition, deadline, &callers)) {
      result = ETIMEDOUT;
    }
  }
  StillwaterLockCall again = {lock, StillwaterLockKindPthread, NEVER, false, callers};
  if (ask(again) == StillwaterLockResultForward) lock_unmodelled(lock, NEVER);
  return result;
}

int pthread_cond_wait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict lock) {
  RESTING(REST_CONDITION, condition);
  if (!stillwater_thread.run) return REAL(pthread_cond_wait)(condition, lock);
  return wait_for_condition(condition, lock, NEVER, CALLERS);
}

int pthread_cond_timedwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict lock,
                           Time time) {
  RESTING(REST_CONDITION, condition);
  if (!stillwater_thread.run) return REAL(pthread_cond_timedwait)(condition, lock, time);
  return wait_for_condition(condition, lock, BY_TIME, CALLERS);
}

int pthread_cond_clockwait(pthread_cond_t *restrict condition, pthread_mutex_t *restrict lock,
                           clockid_t clock, Time time) {
  RESTING(REST_CONDITION, condition);
  if (!stillwater_thread.run) return REAL(pthread_cond_clockwait)(condition, lock, clock, time);
  return wait_for_condition(condition, lock, BY_TIME, CALLERS);
}

#define SIGNAL(name, wakesAll)                                                 \
  int name(pthread_cond_t *condition) {                                        \
    PAUSE_CAPTURE;                                                             \
    int result = stillwater_signal_process_threads(condition) ? 0 : REAL(name)(condition); \
    if (!run) return result;                                                   \
    StillwaterCallers callers = CALLERS;                                       \
    stillwater_wait_hooks.signalCondition(run, condition, wakesAll, &callers); \
    return result;                                                             \
  }

SIGNAL(pthread_cond_signal, false)
SIGNAL(pthread_cond_broadcast, true)

// MARK: - Barriers

int pthread_barrier_wait(pthread_barrier_t *barrier) {
  // There is no getter for the number of threads, and the barrier may be older than the run.
  enum { THREAD_COUNT = 8 };
  CAPTURE_OR_FORWARD(pthread_barrier_wait, barrier);
  StillwaterCallers callers = CALLERS;
  uint32_t count = FIELD(uint32_t, barrier, THREAD_COUNT);
  bool isLast = stillwater_wait_hooks.waitAtBarrier(run, barrier, count, &callers);
  return isLast ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

// MARK: - POSIX semaphores

#define WAIT(name, deadline, parameters, ...)                                              \
  int name parameters {                                                                    \
    RESTING(REST_NONE, NULL);                                                              \
    if (!stillwater_thread.sees_points) return REAL(name)(__VA_ARGS__);                    \
    CAPTURE_OR_FORWARD(name, __VA_ARGS__);                                                 \
    StillwaterLockCall call = {semaphore, 0, deadline, true, CALLERS};    \
    StillwaterLockResult result = stillwater_wait_hooks.waitForSemaphore(run, &call);      \
    if (result == StillwaterLockResultForward) return REAL(name)(__VA_ARGS__);             \
    if (result == StillwaterLockResultTaken) return 0;                                     \
    errno = deadline == stillwater_no_wait ? EAGAIN : ETIMEDOUT;                           \
    return -1;                                                                             \
  }

WAIT(sem_wait, NEVER, (sem_t *semaphore), semaphore)
WAIT(sem_trywait, stillwater_no_wait, (sem_t *semaphore), semaphore)
WAIT(sem_timedwait, BY_TIME, (sem_t *restrict semaphore, Time time), semaphore, time)
WAIT(sem_clockwait, BY_TIME, (sem_t *restrict semaphore, clockid_t clock, Time time), semaphore,
     clock, time)

RENEW(sem_init, (sem_t *lock, int isShared, unsigned count), lock, isShared, count)

int sem_post(sem_t *semaphore) {
  if (!stillwater_thread.sees_points) return REAL(sem_post)(semaphore);
  CAPTURE_OR_FORWARD(sem_post, semaphore);
  int result = REAL(sem_post)(semaphore);
  StillwaterCallers callers = CALLERS;
  if (result == 0) stillwater_wait_hooks.semaphorePosted(run, semaphore, &callers);
  return result;
}

#endif
