// `syscall`, through which the standard library gets a thread's id, its futexes and random bytes.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>

// The real one is variadic, and passes on six words whatever it was given.
long any_syscall(long, long, long, long, long, long, long) __asm__("syscall");

// Threads call these as they end, when a sanitizer has let go of them already.
__attribute__((disable_sanitizer_instrumentation))
static bool is_mutex_of_abandoned_step(long number, long operation, long result) {
  if (number != SYS_futex || result == 0 || errno != ESRCH) return false;
  int command = (int)operation & FUTEX_CMD_MASK;
  return (command == FUTEX_LOCK_PI || command == FUTEX_TRYLOCK_PI) &&
         __atomic_load_n(&stillwater_has_abandoned_a_step, __ATOMIC_RELAXED);
}

__attribute__((disable_sanitizer_instrumentation))
long any_syscall(long number, long a, long b, long c, long d, long e, long f) {
  long result;
  // Callers pass an `int` as often as a `long`.
  number = (int)number;
  if (number == SYS_gettid && stillwater_thread.points) {
    if (stillwater_answer_thread_id(__builtin_frame_address(0), &result)) return result;
  } else if (number == SYS_getrandom && stillwater_thread.run) {
    if (stillwater_answer_random((void *)a, b)) return b;
  }
  do {
    result = REAL_SYMBOL(any_syscall, "syscall")(number, a, b, c, d, e, f);
    if (!is_mutex_of_abandoned_step(number, b, result)) return result;
  } while (!stillwater_take_over_mutex((int32_t *)a));
  return 0;
}

#endif
