// Which run a thread belongs to, and how a thread leaves a step that can never go on.
#include "Internal.h"

#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <time.h>
#include <unistd.h>

_Thread_local ThreadState stillwater_thread;
static _Thread_local jmp_buf *innermost_exit;

void *stillwater_current_run(void) { return stillwater_thread.run; }

void stillwater_set_context(int64_t elapsed, void *executor) {
  stillwater_thread.elapsed = elapsed;
  stillwater_thread.executor = executor;
}

StillwaterEpoch stillwater_epoch(void) { return stillwater_thread.epoch; }

void stillwater_set_epoch(StillwaterEpoch epoch, int64_t *gain) {
  stillwater_thread.epoch = epoch;
  stillwater_thread.clock_gain = gain;
}

void stillwater_set_lead(int64_t nanoseconds) { stillwater_thread.lead = nanoseconds; }

void stillwater_set_watch(bool seesPoints, bool seesAllocations, bool hasTrail) {
  // With no thread to be had, a run is begun and failed on one that is not ours.
  stillwater_thread.sees_points = seesPoints && stillwater_thread.points;
  stillwater_thread.sees_allocations = seesAllocations;
  stillwater_thread.has_trail = hasTrail;
}

void stillwater_limit_hops(int count) { stillwater_thread.hops_left = count; }
void stillwater_set_points(void *points) { stillwater_thread.points = points; }
void *stillwater_points(void) { return stillwater_thread.points; }
bool stillwater_is_in_own_executor(void) { return stillwater_thread.is_in_own_executor; }
bool stillwater_is_in_section(void) { return stillwater_thread.section_depth > 0; }

void *stillwater_swap_run(void *run) {
  void *previous = stillwater_thread.run;
  stillwater_thread.run = run;
  return previous;
}

void *stillwater_driven_run(void) { return stillwater_thread.driven_run; }
void stillwater_set_driven_run(void *run) { stillwater_thread.driven_run = run; }

int stillwater_live_runs;

void stillwater_count_live_runs(int change) {
  __atomic_add_fetch(&stillwater_live_runs, change, __ATOMIC_RELAXED);
}

bool stillwater_is_sanitized(void) {
  return __has_feature(address_sanitizer) || HAS_THREAD_SANITIZER;
}

int32_t stillwater_thread_id(void) {
#if defined(__linux__)
  return gettid();
#else
  return (int32_t)pthread_mach_thread_np(pthread_self());
#endif
}

int64_t stillwater_thread_time(int32_t thread) {
  struct timespec time = {0};
#if defined(__linux__)
  // This is how the kernel numbers a thread's clock. Unlike a `pthread_t`, it is safe once the thread has ended.
  clock_gettime((clockid_t)(~(uint32_t)thread << 3 | 6), &time);
#endif
  return time.tv_sec * SECOND + time.tv_nsec;
}

bool stillwater_call_abandonable(void (*work)(void *), void *context) {
  jmp_buf exit;
  jmp_buf *outer = innermost_exit;
  if (_setjmp(exit) != 0) {
    innermost_exit = outer;
    return false;
  }
  innermost_exit = &exit;
  work(context);
  innermost_exit = outer;
  return true;
}

void stillwater_forget_exits(void) { innermost_exit = NULL; }

#if defined(__linux__)
SWIFT_CALL void swift_task_exitThreadLocalContext(void *state);
#endif

bool stillwater_has_abandoned_a_step;

#if __has_feature(address_sanitizer) && defined(__linux__)
/// What dropped frames hold is leaked on purpose. A copy of them keeps it from the sanitizer's report.
__attribute__((no_sanitize("address")))
static void excuse_frames(void) {
  const volatile uintptr_t *start = __builtin_frame_address(0);
  // The handler of a trap is on a stack of its own, and does not know how deep the step was.
  enum { LIKELY_DEPTH = 64 << 10 };
  stack_t signal_stack;
  if (sigaltstack(NULL, &signal_stack) == 0 && signal_stack.ss_flags & SS_ONSTACK) {
    start = (const uintptr_t *)(stillwater_thread.stack_top - LIKELY_DEPTH);
  }
  size_t count = (const uintptr_t *)stillwater_thread.stack_top - (const uintptr_t *)start;
  uintptr_t *copy = malloc(count * sizeof *copy);
  for (size_t index = 0; index < count; index++) copy[index] = start[index];
  stillwater_excuse_leak(copy);
}
#else
static void excuse_frames(void) {}
#endif

#if HAS_THREAD_SANITIZER
void *__tsan_get_current_fiber(void);
void __tsan_ignore_thread_begin(void);
void __tsan_ignore_thread_end(void);

/// The first word of the sanitizer's record of this thread.
__attribute__((no_sanitize("thread")))
static uint32_t sanitizer_state(void) { return *(volatile uint32_t *)__tsan_get_current_fiber(); }

/// The bit of that word which says that the thread is being ignored. No function tells this.
static uint32_t ignoring_bit;

__attribute__((constructor)) static void find_ignoring_bit(void) {
  uint32_t before = sanitizer_state();
  __tsan_ignore_thread_begin();
  ignoring_bit = sanitizer_state() & ~before;
  __tsan_ignore_thread_end();
}

/// The sanitizer ignores a thread while that is in a `deinit`, and ends the process if such a thread ends.
static void leave_deinits(void) {
  while (sanitizer_state() & ignoring_bit) __tsan_ignore_thread_end();
}
#else
static void leave_deinits(void) {}
#endif

void stillwater_abandon_stack(void) {
  __atomic_store_n(&stillwater_has_abandoned_a_step, true, __ATOMIC_RELAXED);
  stillwater_thread.run = NULL;
  stillwater_leave_sections();
  excuse_frames();
  leave_deinits();
#if defined(__linux__)
  // Swift's exclusivity checker keeps a list that runs through the frames about to be dropped.
  void *accesses[2] = {NULL, NULL};
  swift_task_exitThreadLocalContext(accesses);
#endif
  // A thread that is ending already has only its thread-local values' destructors on its stack.
  if (!innermost_exit) pthread_exit(NULL);
  _longjmp(*innermost_exit, 1);
}
