// Stretches of the user's code that run under a lock of the runtime's: the initializer of a static,
// a `pthread_once`, and the `description` of a value that is being printed. A parked step may be in one.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <linux/futex.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <threads.h>
#include <unistd.h>

/// Swift's `once_t`. The flag is negative once the static is ready.
typedef struct {
  int32_t flag;
  int32_t owner;
} Once;

typedef struct Initializer {
  Once *once;
  bool is_fresh;
  struct Initializer *outer;
} Initializer;

static _Thread_local Initializer *innermost_initializer;
/// The static that the thread is initializing outside any run.
static _Thread_local Once *real_initializer;
static _Thread_local int print_depth;
/// The thread whose step has locked standard output.
static int32_t printer;

static void wait_for_lock(int32_t *owner) {
  PAUSE_CAPTURE;
  stillwater_lock_hooks.waitForLock(run, owner, INT64_MAX);
}

/// Returns whether the static is fresh in each run. Its initializer is then ordinary code of the run, and
/// no section.
static bool enter_initializer(void *once) {
  PAUSE_CAPTURE;
  bool isFresh = stillwater_thread_hooks.enterInitializer(run, once);
  stillwater_thread.section_depth += !isFresh;
  return isFresh;
}

static void leave_initializer(void *once) {
  PAUSE_CAPTURE;
  stillwater_thread.section_depth -= !stillwater_thread_hooks.leaveInitializer(run, once);
}

void *stillwater_current_initializer(void) {
  return innermost_initializer ? innermost_initializer->once : real_initializer;
}

bool stillwater_is_in_fresh_initializer(void) {
  return innermost_initializer && innermost_initializer->is_fresh && !stillwater_thread.section_depth;
}

void swift_once(Once *once, void (*initialize)(void *), void *context);

static void perform_once(Once *once, void (*initialize)(void *), void *context) {
  REAL(swift_once)(once, initialize, context);
  // A runtime that believes in a thread sanitizer leaves a one here, so that each later use takes its slow path.
  if (stillwater_stands_in_for_sanitizer) __atomic_store_n(&once->flag, -1, __ATOMIC_RELEASE);
}

void swift_once(Once *once, void (*initialize)(void *), void *context) {
  if (__atomic_load_n(&once->flag, __ATOMIC_RELAXED) < 0) {
    GIVE_SIGN(Static, once, 0);
    return REAL(swift_once)(once, initialize, context);
  }
  if (!stillwater_thread.run) {
    Once *outer = real_initializer;
    real_initializer = once;
    perform_once(once, initialize, context);
    real_initializer = outer;
    return;
  }
  wait_for_lock(&once->owner);
  if (__atomic_load_n(&once->owner, __ATOMIC_RELAXED)) {
    PAUSE_CAPTURE;
    stillwater_thread_hooks.awaitInitializer(run, once);
  }
  Initializer initializer = {once, enter_initializer(once), innermost_initializer};
  innermost_initializer = &initializer;
  perform_once(once, initialize, context);
  innermost_initializer = initializer.outer;
  leave_initializer(once);
}

// The C library resets a `pthread_once` by itself if its step is dropped.
static int perform_once_in_run(pthread_once_t *once, void (*initialize)(void)) {
  bool isStatic;
  {
    PAUSE_CAPTURE;
    isStatic = stillwater_wait_hooks.beginOnce(run, once);
  }
  // A static one runs once in a process, so it is an initializer like any other.
  if (isStatic) enter_initializer(once);
  int result = REAL(pthread_once)(once, initialize);
  if (isStatic) leave_initializer(once);
  PAUSE_CAPTURE;
  stillwater_wait_hooks.endOnce(run, once);
  return result;
}

// A sanitizer calls this before it is ready.
__attribute__((disable_sanitizer_instrumentation))
int pthread_once(pthread_once_t *once, void (*initialize)(void)) {
  enum { IS_DONE = 2 };
  bool isCaptured = stillwater_thread.run && !(__atomic_load_n(once, __ATOMIC_RELAXED) & IS_DONE);
  return isCaptured ? perform_once_in_run(once, initialize) : REAL(pthread_once)(once, initialize);
}

void call_once(once_flag *once, void (*initialize)(void)) {
  pthread_once((pthread_once_t *)once, initialize);
}

void flockfile(FILE *file) {
  if (!stillwater_thread.run || file != stdout) return REAL(flockfile)(file);
  wait_for_lock(&printer);
  REAL(flockfile)(file);
  print_depth++;
  stillwater_thread.section_depth++;
  __atomic_store_n(&printer, gettid(), __ATOMIC_RELAXED);
}

void funlockfile(FILE *file) {
  if (file == stdout && print_depth > 0) {
    stillwater_thread.section_depth--;
    if (--print_depth == 0) __atomic_store_n(&printer, 0, __ATOMIC_RELAXED);
  }
  REAL(funlockfile)(file);
}

void stillwater_leave_sections(void) {
  stillwater_release_library_locks();
  while (print_depth > 0) funlockfile(stdout);
  // The flag stays clear, so whoever wants the static next runs its initializer from the start.
  for (; innermost_initializer; innermost_initializer = innermost_initializer->outer) {
    syscall(SYS_futex, &innermost_initializer->once->owner, FUTEX_UNLOCK_PI_PRIVATE);
  }
}

#else

void stillwater_leave_sections(void) {}
void *stillwater_current_initializer(void) { return NULL; }

#endif
