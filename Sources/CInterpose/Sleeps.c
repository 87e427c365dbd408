// The standard library's own symbols for `Task.sleep` and its two clocks. In a run, every form of sleep goes on to one
// Swift function. Anywhere else it goes on to the library's, with the same registers.
//
// Swift could define these, but could then not call what they hide.
#include "Internal.h"

#include <dlfcn.h>

static StillwaterSleepHooks hooks;
static bool is_installed;

static bool is_virtual(void) {
  return stillwater_thread.run && __atomic_load_n(&is_installed, __ATOMIC_RELAXED);
}

static bool is_standard_clock(const void *type) {
  return type == hooks.continuousClock || type == hooks.suspendingClock;
}

static int64_t deadline_after(uint64_t delay) {
  int64_t now = stillwater_thread.elapsed;
  return delay > (uint64_t)(INT64_MAX - now) ? INT64_MAX : now + (int64_t)delay;
}

// MARK: - Sleeps

/// What the caller of an async function reads: how far away its code is, and how much memory to give it.
typedef struct {
  int32_t distance;
  uint32_t contextSize;
} AsyncFunction;

#define ANY_ARGUMENTS \
  ASYNC_CONTEXT void *context, void *first, void *second, void *third, void *fourth, void *fifth, SWIFT_CONTEXT void *self

typedef SWIFT_ASYNC_CALL void RealSleep(ANY_ARGUMENTS);
typedef SWIFT_ASYNC_CALL void VirtualSleep(ASYNC_CONTEXT void *context, int64_t deadline, int64_t delay,
                                           bool isCancellable);

static VirtualSleep *virtual_sleep;

/// Each form's name here, its symbol, whether it is on a standard clock, its deadline, and whether it can be cancelled.
#define SLEEPS(FORM)                                                                                   \
  FORM(nanoseconds, "$sScTss5NeverORszABRs_rlE5sleep11nanosecondsys6UInt64V_tYaKFZ", true,             \
       deadline_after((uintptr_t)first), true)                                                         \
  FORM(deprecated, "$sScTss5NeverORszABRs_rlE5sleepyys6UInt64VYaFZ", true,                             \
       deadline_after((uintptr_t)first), false)                                                        \
  FORM(until,                                                                                          \
       "$sScTss5NeverORszABRs_rlE5sleep5until9tolerance5clocky7InstantQyd___8DurationQyd__Sgqd__t"     \
       "YaKs5ClockRd__lFZ",                                                                            \
       is_standard_clock(fourth), hooks.deadlineAt(first), true)                                       \
  FORM(any_clock, "$ss5ClockP5sleep5until9tolerancey7InstantQz_8DurationQzSgtYaKFTj",                  \
       is_standard_clock(third), hooks.deadlineAt(first), true)                                        \
  FORM(continuous, "$ss15ContinuousClockV5sleep5until9toleranceyAB7InstantV_s8DurationVSgtYaKF", true, \
       hooks.deadlineAt(first), true)                                                                  \
  FORM(suspending, "$ss15SuspendingClockV5sleep5until9toleranceyAB7InstantV_s8DurationVSgtYaKF", true, \
       hooks.deadlineAt(first), true)

#define DEFINE(form, symbol, isStandard, deadline, isCancellable)                       \
  static RealSleep *real_##form;                                                        \
  SWIFT_ASYNC_CALL void sleep_##form(ANY_ARGUMENTS) STANDS_FOR(symbol);                 \
  extern AsyncFunction function_##form STANDS_FOR(symbol "Tu");                         \
  _Alignas(8) AsyncFunction function_##form = {0};                                      \
  __attribute__((no_sanitize("thread")))                                                \
  SWIFT_ASYNC_CALL void sleep_##form(ANY_ARGUMENTS) {                                   \
    if (!is_virtual() || !(isStandard)) {                                               \
      return real_##form(context, first, second, third, fourth, fifth, self);           \
    }                                                                                   \
    int64_t end = deadline;                                                             \
    return virtual_sleep(context, end, end - stillwater_thread.elapsed, isCancellable); \
  }
SLEEPS(DEFINE)

// A real thread may read the size meanwhile. Either size will do there, since only a run's sleep needs the larger.
__attribute__((no_sanitize("thread")))
static void make_room(AsyncFunction *function, const AsyncFunction *callee) {
  if (callee && callee->contextSize > function->contextSize) function->contextSize = callee->contextSize;
}

__attribute__((constructor)) static void find_real_sleeps(void) {
#define FIND(form, symbol, ...)                                                                \
  real_##form = (RealSleep *)dlsym(RTLD_NEXT, symbol);                                         \
  function_##form.distance = (int32_t)((uintptr_t)sleep_##form - (uintptr_t)&function_##form); \
  make_room(&function_##form, dlsym(RTLD_NEXT, symbol "Tu"));
  SLEEPS(FIND)
}

void stillwater_install_sleep_hooks(StillwaterSleepHooks given) {
  hooks = given;
  const AsyncFunction *own = given.sleep;
  virtual_sleep = (VirtualSleep *)((const char *)own + own->distance);
#define MAKE_ROOM(form, ...) make_room(&function_##form, own);
  SLEEPS(MAKE_ROOM)
  __atomic_store_n(&is_installed, true, __ATOMIC_RELAXED);
}

void stillwater_remove_sleep_hooks(void) { __atomic_store_n(&is_installed, false, __ATOMIC_RELAXED); }

void stillwater_reserve_continuation(void *task, bool isReserved) {
  if (!stillwater_task_mark(task)) return;
  if (isReserved) __atomic_fetch_or(MARK(task), MARK_RESUMED, __ATOMIC_RELAXED);
  else __atomic_fetch_and(MARK(task), ~MARK_RESUMED, __ATOMIC_RELAXED);
}

// MARK: - Clocks

// With interposition, the C library's clocks that these read are virtual already.
#if !STILLWATER_INTERPOSED

#define READING_ARGUMENTS INDIRECT_RESULT void *result, void *type, void *conformance, SWIFT_CONTEXT void *self

#define READING(form, symbol, isStandard)                                                    \
  SWIFT_CALL void read_##form(READING_ARGUMENTS) STANDS_FOR(symbol);                         \
  SWIFT_CALL void read_##form(READING_ARGUMENTS) {                                           \
    if (is_virtual() && (isStandard)) return hooks.readClock(stillwater_thread.run, result); \
    REAL_SYMBOL(read_##form, symbol)(result, type, conformance, self);                       \
  }

READING(any_clock, "$ss5ClockP3now7InstantQzvgTj", is_standard_clock(type))
READING(continuous, "$ss15ContinuousClockV3nowAB7InstantVvg", true)
READING(continuous_type, "$ss15ContinuousClockV3nowAB7InstantVvgZ", true)
READING(continuous_instant, "$ss15ContinuousClockV7InstantV3nowADvgZ", true)
READING(suspending, "$ss15SuspendingClockV3nowAB7InstantVvg", true)
READING(suspending_type, "$ss15SuspendingClockV3nowAB7InstantVvgZ", true)
READING(suspending_instant, "$ss15SuspendingClockV7InstantV3nowADvgZ", true)

#endif
