// Atomic operations in an instrumented build, where the compiler leaves each to a call. All are sequentially
// consistent here, whatever order they ask for.
#include "Shadow.h"

#if STILLWATER_INSTRUMENTED

/// Returns whether Swift wants to hear how the operation went.
INLINED bool will_use(const volatile void *word, uintptr_t size, bool mayWrite) {
  if (!IS_AT_POINT) return false;
  PAUSE_CAPTURE;
  StillwaterCallers callers = CALLERS;
  if (!stillwater_instrumentation_hooks.willUseAtomic(run, stillwater_thread.points, (uintptr_t)word, size, mayWrite,
                                                      &callers)) {
    return false;
  }
  StillwaterShadow *shadow = stillwater_thread.shadow;
  if (shadow && shadow->learns) stillwater_shadow_learn(shadow, (uintptr_t)word, size, mayWrite, 0);
  return true;
}

static void stillwater_did_use_atomic(const volatile void *word, __uint128_t old, bool hasChanged) {
  PAUSE_CAPTURE;
  stillwater_thread.write_count += hasChanged;
  uint64_t value = (uint64_t)old ^ (uint64_t)(old >> 64) * 0x9e3779b97f4a7c15;
  stillwater_instrumentation_hooks.didUseAtomic(run, stillwater_thread.points, (uintptr_t)word, value, hasChanged);
}

// MARK: - Mutex

typedef enum { NO_MUTEX, MUTEX_LOCK, MUTEX_UNLOCK } MutexExchange;

/// A `Mutex` is inlined as an exchange between zero and the thread's id. It is a lock to Swift, and no atomic.
INLINED MutexExchange will_exchange_mutex(volatile void *word, uint32_t expected, uint32_t desired) {
  if (!IS_AT_POINT || (expected && desired) || (expected | desired) != (uint32_t)stillwater_own_thread_id()) {
    return NO_MUTEX;
  }
  PAUSE_CAPTURE;
  StillwaterCallers callers = CALLERS;
  bool isMutex =
      stillwater_instrumentation_hooks.mutexExchange(run, stillwater_thread.points, (void *)word, desired, &callers);
  return !isMutex ? NO_MUTEX : desired ? MUTEX_LOCK : MUTEX_UNLOCK;
}

/// If a real thread waits, the exchange has failed, and the slow path has yet to give the `Mutex` up.
static void stillwater_did_unlock_mutex(volatile void *word, bool isFree) {
  PAUSE_CAPTURE;
  stillwater_lock_hooks.unlocked(run, stillwater_thread.points, (void *)word, true, isFree);
}

// MARK: - The operations

#define WIDE __attribute__((target(WIDE_ATOMICS)))
#if defined(__x86_64__)
#define WIDE_ATOMICS "cx16"
#else
#define WIDE_ATOMICS "arch=armv8-a"
#endif

#define UPDATE(bits, Word, name, result)                                                       \
  WIDE Word __tsan_atomic##bits##_##name(volatile Word *word, Word value, int order) {         \
    bool isSeen = will_use(word, sizeof(Word), true);                                          \
    Word old = 0;                                                                              \
    for (Word seen; (seen = __sync_val_compare_and_swap(word, old, (result))) != old;) old = seen; \
    if (isSeen) stillwater_did_use_atomic(word, old, old != (Word)(result));                   \
    return old;                                                                                \
  }

#define ATOMICS(bits, Word, LOAD)                                                              \
  WIDE Word __tsan_atomic##bits##_load(volatile Word *word, int order) {                       \
    bool isSeen = will_use(word, sizeof(Word), false);                                         \
    Word value = LOAD;                                                                         \
    if (isSeen) stillwater_did_use_atomic(word, value, false);                                 \
    return value;                                                                              \
  }                                                                                            \
  WIDE Word __tsan_atomic##bits##_compare_exchange_val(volatile Word *word, Word expected,     \
                                                       Word desired, int order, int failure) { \
    MutexExchange mutex = bits == 32 ? will_exchange_mutex(word, expected, desired) : NO_MUTEX; \
    bool isSeen = mutex == NO_MUTEX && will_use(word, sizeof(Word), true);                     \
    Word old = __sync_val_compare_and_swap(word, expected, desired);                           \
    if (isSeen) stillwater_did_use_atomic(word, old, old == expected && old != desired);       \
    if (mutex == MUTEX_UNLOCK) stillwater_did_unlock_mutex(word, old == expected);             \
    return old;                                                                                \
  }                                                                                            \
  UPDATE(bits, Word, store, value)                                                             \
  UPDATE(bits, Word, exchange, value)                                                          \
  UPDATE(bits, Word, fetch_add, old + value)                                                   \
  UPDATE(bits, Word, fetch_sub, old - value)                                                   \
  UPDATE(bits, Word, fetch_and, old & value)                                                   \
  UPDATE(bits, Word, fetch_or, old | value)                                                    \
  UPDATE(bits, Word, fetch_xor, old ^ value)                                                   \
  UPDATE(bits, Word, fetch_nand, ~(old & value))

#define PLAIN_LOAD __atomic_load_n(word, __ATOMIC_SEQ_CST)

ATOMICS(8, uint8_t, PLAIN_LOAD)
ATOMICS(16, uint16_t, PLAIN_LOAD)
ATOMICS(32, uint32_t, PLAIN_LOAD)
ATOMICS(64, uint64_t, PLAIN_LOAD)
ATOMICS(128, __uint128_t, __sync_val_compare_and_swap(word, 0, 0))

void __tsan_atomic_thread_fence(int order) { __atomic_thread_fence(__ATOMIC_SEQ_CST); }
void __tsan_atomic_signal_fence(int order) { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

#endif
