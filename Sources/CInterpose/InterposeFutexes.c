// `FUTEX_WAIT` and `FUTEX_WAKE`, of which hand-made locks are built.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

static StillwaterCallResult wait_in_run(StillwaterFutexCall call, const struct timespec *time,
                                        bool isAbsolute) {
  if (time && (time->tv_sec < 0 || time->tv_nsec < 0 || time->tv_nsec >= SECOND)) return -EINVAL;
  if (__atomic_load_n(call.word, __ATOMIC_SEQ_CST) != call.value) return -EAGAIN;
  if (time && time->tv_sec < INT64_MAX / SECOND / 2) {
    call.deadline = isAbsolute ? stillwater_deadline_of(time)
                               : stillwater_thread.elapsed + time->tv_sec * SECOND + time->tv_nsec;
  }
  PAUSE_CAPTURE;
  switch (stillwater_wait_hooks.waitOnFutex(run, &call)) {
  case StillwaterLockResultTaken: return 0;
  case StillwaterLockResultRefused: return -ETIMEDOUT;
  case StillwaterLockResultForward: return STILLWATER_FORWARD;
  }
}

/// Real threads may wait on the same word, so they are woken too.
static StillwaterCallResult wake_in_run(StillwaterFutexCall call, const long words[6]) {
  PAUSE_CAPTURE;
  long count = syscall(SYS_futex, words[0], words[1], words[2], words[3], words[4], words[5]);
  return count < 0 ? -errno : count + stillwater_wait_hooks.wakeFutex(run, &call);
}

StillwaterCallResult stillwater_futex_in_run(const long words[6], uintptr_t caller) {
  StillwaterFutexCall call = {(uint32_t *)words[0], (uint32_t)words[2], FUTEX_BITSET_MATCH_ANY,
                              INT64_MAX, caller, stillwater_is_in(IMAGE_SYNCHRONIZATION, caller)};
  int command = (int)words[1] & FUTEX_CMD_MASK;
  if (command == FUTEX_WAIT_BITSET || command == FUTEX_WAKE_BITSET) call.bits = (uint32_t)words[5];
  switch (command) {
  case FUTEX_WAIT:
  case FUTEX_WAIT_BITSET:
    return wait_in_run(call, (const struct timespec *)words[3], command == FUTEX_WAIT_BITSET);
  case FUTEX_REQUEUE:
  case FUTEX_CMP_REQUEUE:
    // A waiter must allow for being woken early, so those that would be moved are woken instead.
    call.value = INT32_MAX;
    return wake_in_run(call, words);
  case FUTEX_WAKE:
  case FUTEX_WAKE_BITSET:
    return wake_in_run(call, words);
  default:
    return STILLWATER_FORWARD;
  }
}
#endif
