// The real calls that the models make on the user's locks. Capture is paused in them.
#include "Internal.h"

#include <pthread.h>
#include <semaphore.h>

bool stillwater_posix_semaphore_try(void *semaphore) { return sem_trywait(semaphore) == 0; }
void stillwater_posix_semaphore_post(void *semaphore) { sem_post(semaphore); }

#if STILLWATER_INTERPOSED

// A `Mutex` takes and releases itself, in inlined code.

bool stillwater_lock_try(void *lock, StillwaterLockKind kind) {
  switch (kind) {
    case StillwaterLockKindPthread: return REAL(pthread_mutex_trylock)(lock) == 0;
    case StillwaterLockKindRead: return pthread_rwlock_tryrdlock(lock) == 0;
    case StillwaterLockKindWrite: return pthread_rwlock_trywrlock(lock) == 0;
    case StillwaterLockKindSpin: return pthread_spin_trylock(lock) == 0;
    case StillwaterLockKindMutex: return false;
  }
}

void stillwater_lock_take(void *lock, StillwaterLockKind kind) {
  switch (kind) {
    case StillwaterLockKindPthread: pthread_mutex_lock(lock); break;
    case StillwaterLockKindRead: pthread_rwlock_rdlock(lock); break;
    case StillwaterLockKindWrite: pthread_rwlock_wrlock(lock); break;
    case StillwaterLockKindSpin: pthread_spin_lock(lock); break;
    case StillwaterLockKindMutex: break;
  }
}

void stillwater_lock_release(void *lock, StillwaterLockKind kind) {
  switch (kind) {
    case StillwaterLockKindPthread: pthread_mutex_unlock(lock); break;
    case StillwaterLockKindRead:
    case StillwaterLockKindWrite: pthread_rwlock_unlock(lock); break;
    case StillwaterLockKindSpin: pthread_spin_unlock(lock); break;
    case StillwaterLockKindMutex: break;
  }
}

const volatile int32_t *stillwater_lock_owner(void *lock, StillwaterLockKind kind) {
  if (kind == StillwaterLockKindPthread) return &((pthread_mutex_t *)lock)->__data.__owner;
  return kind == StillwaterLockKindMutex ? lock : NULL;
}

bool stillwater_lock_refuses_own_thread(void *lock, StillwaterLockKind kind) {
  enum { TYPE_BITS = 3 };
  if (kind == StillwaterLockKindPthread) {
    return (((pthread_mutex_t *)lock)->__data.__kind & TYPE_BITS) == PTHREAD_MUTEX_ERRORCHECK;
  }
  bool isReadWrite = kind == StillwaterLockKindRead || kind == StillwaterLockKindWrite;
  return isReadWrite && ((pthread_rwlock_t *)lock)->__data.__cur_writer == stillwater_thread_id();
}

bool stillwater_lock_prefers_writers(void *lock) {
  return ((pthread_rwlock_t *)lock)->__data.__flags == PTHREAD_RWLOCK_PREFER_WRITER_NONRECURSIVE_NP;
}

#else

// No lock is captured, so no model has one to call these with.
bool stillwater_lock_try(void *lock, StillwaterLockKind kind) { return false; }
void stillwater_lock_take(void *lock, StillwaterLockKind kind) {}
void stillwater_lock_release(void *lock, StillwaterLockKind kind) {}
const volatile int32_t *stillwater_lock_owner(void *lock, StillwaterLockKind kind) { return NULL; }
bool stillwater_lock_refuses_own_thread(void *lock, StillwaterLockKind kind) { return false; }
bool stillwater_lock_prefers_writers(void *lock) { return false; }

#endif
