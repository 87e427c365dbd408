// `Synchronization.Mutex`, whose only word is its owner's thread id.
//
// Locking and unlocking are inlined. Each asks the shim `_swift_stdlib_gettid` for the id, and calls
// the library only if its compare-and-swap fails. The shim asks `syscall` once, and keeps the answer.
// On our threads we return past the shim, so that it keeps nothing and every call comes here. A lock
// gets the true id, so real threads and the kernel see an ordinary mutex. An unlock gets zero, which
// sends it to the slow path, and only that tells us the mutex's address.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <signal.h>
#include <string.h>
#include <unistd.h>

void __tsan_acquire(void *address);
void __tsan_release(void *address);

/// The top two bits of a futex word are flags.
enum { OWNER_BITS = 0x3fffffff };

static _Thread_local int32_t own_id;
static _Thread_local bool was_told_zero;

int32_t stillwater_own_thread_id(void) { return own_id ?: (own_id = gettid()); }

// MARK: - The slow paths

#define LOCK_SLOW "$s15Synchronization12_MutexHandleV9_lockSlowyys6UInt32VF"
#define TRY_LOCK_SLOW "$s15Synchronization12_MutexHandleV12_tryLockSlowSbyF"
#define UNLOCK_SLOW "$s15Synchronization12_MutexHandleV11_unlockSlowyyF"

SWIFT_CALL void mutex_lock_slow(uint32_t, SWIFT_CONTEXT int32_t *) __asm__(LOCK_SLOW);
SWIFT_CALL bool mutex_try_lock_slow(SWIFT_CONTEXT int32_t *) __asm__(TRY_LOCK_SLOW);
SWIFT_CALL void mutex_unlock_slow(SWIFT_CONTEXT int32_t *) __asm__(UNLOCK_SLOW);

/// Another kind of `Mutex` may have slow paths of the same names. Its waits come to the futex model.
static bool word_names_thread;

bool stillwater_adopt_mutex(bool wordNamesThread) {
  __atomic_store_n(&word_names_thread, wordNamesThread, __ATOMIC_RELAXED);
  return !wordNamesThread || (stillwater_find_real(LOCK_SLOW) &&
                              stillwater_find_real(TRY_LOCK_SLOW) && stillwater_find_real(UNLOCK_SLOW));
}

static bool is_captured(void) {
  return stillwater_thread.run && __atomic_load_n(&word_names_thread, __ATOMIC_RELAXED);
}

SWIFT_CALL void mutex_lock_slow(uint32_t thread, SWIFT_CONTEXT int32_t *owner) {
  if (is_captured()) {
    PAUSE_CAPTURE;
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);
    stillwater_lock_hooks.mutexMissed(run, owner, caller, true);
  }
  REAL_SYMBOL(mutex_lock_slow, LOCK_SLOW)(thread, owner);
#if HAS_THREAD_SANITIZER
  // The sanitizer cannot see the kernel pass a contended `Mutex` on, and would report a race on
  // whatever it guards.
  __tsan_acquire(owner);
#endif
}

SWIFT_CALL bool mutex_try_lock_slow(SWIFT_CONTEXT int32_t *owner) {
  bool isTaken = REAL_SYMBOL(mutex_try_lock_slow, TRY_LOCK_SLOW)(owner);
  if (isTaken || !is_captured()) return isTaken;
  PAUSE_CAPTURE;
  uintptr_t caller = (uintptr_t)__builtin_return_address(0);
  stillwater_lock_hooks.mutexMissed(run, owner, caller, false);
  return false;
}

// Swift 6.3.1's optimizer may keep the address of the shim's thread-local across an `await`. The
// task then locks with its last thread's id, and the real unlock traps. That is no race of the
// user's, and it must not end the process just because a search has moved the task to another thread.
static bool release_under_stale_id(int32_t *owner) {
  int32_t seen = __atomic_load_n(owner, __ATOMIC_RELAXED);
  if (!is_captured() || seen != (seen & OWNER_BITS)) return false;
  return __atomic_compare_exchange_n(owner, &seen, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

SWIFT_CALL void mutex_unlock_slow(SWIFT_CONTEXT int32_t *owner) {
#if HAS_THREAD_SANITIZER
  __tsan_release(owner);
#endif
  if (!was_told_zero) {
    if (!release_under_stale_id(owner)) REAL_SYMBOL(mutex_unlock_slow, UNLOCK_SLOW)(owner);
    return;
  }
  was_told_zero = false;
  int32_t expected = own_id;
  if (!__atomic_compare_exchange_n(owner, &expected, 0, false, __ATOMIC_RELEASE, __ATOMIC_RELAXED)) {
    REAL_SYMBOL(mutex_unlock_slow, UNLOCK_SLOW)(owner);
  }
  PAUSE_CAPTURE;
  stillwater_lock_hooks.unlocked(run, stillwater_thread.points, owner, true, true);
}

// An abandoned step cannot give up a `Mutex` whose address was never seen. The kernel says that its
// owner has gone, which would be a fatal error, so the next thread that wants it takes it.
bool stillwater_take_over_mutex(int32_t *owner) {
  int32_t seen = __atomic_load_n(owner, __ATOMIC_RELAXED);
  if (seen != 0 && tgkill(getpid(), seen & OWNER_BITS, 0) == 0) return false;
  return __atomic_compare_exchange_n(owner, &seen, gettid(), false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED);
}

// MARK: - Machine code

// Returning past the shim is sound only if it is built with no optimization: then it saves no
// register but its frame pointer, and has nothing left to do but store the answer. So its code is
// checked, from its start to where `syscall` returns.
void stillwater_leave_shim(void);

#if defined(__x86_64__)

static const uint8_t SHIM_START[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 0x10};
static const uint8_t SHIM_RETURN[] = {0x89, 0x45, 0xfc};
enum { SHIM_RETURN_OFFSET = 0x2c };

__asm__(".pushsection .text\nstillwater_leave_shim: leave\nret\n.popsection");

#elif defined(__aarch64__)

static const uint32_t SHIM_START[] = {0xd10083ff, 0xa9017bfd, 0x910043fd};
static const uint32_t SHIM_RETURN[] = {0xf90007e0};
enum { SHIM_RETURN_OFFSET = 0x38 };

__asm__(".pushsection .text\n.p2align 2\nstillwater_leave_shim: mov sp, x29\n"
        "ldp x29, x30, [sp], #16\nret\n.popsection");

#else
#error "Interposition needs x86_64 or aarch64. Turn the package's trait off with `traits: []`."
#endif

static bool is_in_shim(const uint8_t *code) {
  return __builtin_memcmp(code, SHIM_RETURN, sizeof SHIM_RETURN) == 0 &&
         __builtin_memcmp(code - SHIM_RETURN_OFFSET, SHIM_START, sizeof SHIM_START) == 0;
}

static StillwaterMutexCall slow_path_at(uintptr_t target) {
  const char *name = stillwater_function_behind_stub(target) ?: "";
  if (target == (uintptr_t)mutex_unlock_slow || strcmp(name, UNLOCK_SLOW) == 0) {
    return StillwaterMutexCallUnlock;
  }
  bool isLock = target == (uintptr_t)mutex_lock_slow || strcmp(name, LOCK_SLOW) == 0 ||
                target == (uintptr_t)mutex_try_lock_slow || strcmp(name, TRY_LOCK_SLOW) == 0;
  return isLock ? StillwaterMutexCallLock : StillwaterMutexCallUnknown;
}

StillwaterMutexCall stillwater_mutex_call_at(uintptr_t code, uintptr_t length) {
  for (uintptr_t next = code; next < code + length; next += INSTRUCTION_ALIGNMENT) {
    uintptr_t target = stillwater_target_of_call(next);
    StillwaterMutexCall call = target ? slow_path_at(target) : StillwaterMutexCallUnknown;
    if (call != StillwaterMutexCallUnknown) return call;
  }
  return StillwaterMutexCallUnknown;
}

bool stillwater_answer_thread_id(uintptr_t *frame, long *result) {
  if (!is_in_shim((const uint8_t *)frame[1])) {
    // An instrumented `Mutex` is seen by its exchange.
    if (!IS_AT_POINT || STILLWATER_INSTRUMENTED) return false;
    PAUSE_CAPTURE;
    stillwater_lock_hooks.optimizedMutex(frame[1]);
    return false;
  }
  *result = stillwater_own_thread_id();
  if (IS_AT_POINT) {
    PAUSE_CAPTURE;
    StillwaterCallers callers = stillwater_callers_of((const uintptr_t *)frame[0], 0);
    was_told_zero = stillwater_lock_hooks.mutexCall(run, stillwater_thread.points, &callers);
    if (was_told_zero) {
      // The shim takes a zero to mean that it has yet to ask, so it can be left to return by itself.
      *result = 0;
      return true;
    }
  }
  ((volatile uintptr_t *)frame)[1] = (uintptr_t)stillwater_leave_shim;
  return true;
}

#else

StillwaterMutexCall stillwater_mutex_call_at(uintptr_t code, uintptr_t length) {
  return StillwaterMutexCallUnknown;
}

#endif
