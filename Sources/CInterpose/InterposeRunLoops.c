// Core Foundation's run loops, which `RunLoop`, `Timer`, `NotificationQueue` and XCTest's waits use.
#include "Internal.h"

#if STILLWATER_INTERPOSED

HOOK_TABLE(StillwaterRunLoopHooks, run_loop)
#define HOOKS stillwater_run_loop_hooks

void *CFRunLoopGetCurrent(void) {
  CAPTURE_OR_FORWARD(CFRunLoopGetCurrent);
  return HOOKS.current(run);
}

int32_t CFRunLoopRunInMode(void *mode, double seconds, bool returnsAfterSource) {
  CAPTURE_OR_FORWARD(CFRunLoopRunInMode, mode, seconds, returnsAfterSource);
  return HOOKS.run(run, mode, seconds, returnsAfterSource);
}

void CFRunLoopRun(void) {
  CAPTURE_OR_FORWARD(CFRunLoopRun);
  HOOKS.run(run, NULL, __builtin_inf(), false);
}

// MARK: - Calls on a loop

#define ON_LOOP(result, name, isAdding, call, parameters, ...)                   \
  result name parameters {                                                       \
    CAPTURE_OR_FORWARD(name, __VA_ARGS__);                                       \
    if (!HOOKS.isSimulated(run, loop, isAdding)) return REAL(name)(__VA_ARGS__); \
    return HOOKS.call;                                                           \
  }

#define ITEM_CALLS(Kind)                                                                       \
  ON_LOOP(void, CFRunLoopAdd##Kind, true, add(run, loop, StillwaterLoopItem##Kind, item, mode), \
          (void *loop, void *item, void *mode), loop, item, mode)                              \
  ON_LOOP(void, CFRunLoopRemove##Kind, false, remove(run, loop, item, mode),                   \
          (void *loop, void *item, void *mode), loop, item, mode)                              \
  ON_LOOP(bool, CFRunLoopContains##Kind, false, contains(run, loop, item, mode),               \
          (void *loop, void *item, void *mode), loop, item, mode)

ITEM_CALLS(Timer)
ITEM_CALLS(Observer)
ITEM_CALLS(Source)

ON_LOOP(void, CFRunLoopPerformBlock, true,
        perform(run, loop, modes, block), (void *loop, void *modes, void *block), loop, modes, block)
ON_LOOP(void, CFRunLoopAddCommonMode, false, addCommonMode(run, loop, mode),
        (void *loop, void *mode), loop, mode)
ON_LOOP(void, CFRunLoopStop, false, stop(run, loop), (void *loop), loop)
ON_LOOP(void, CFRunLoopWakeUp, false, wake(run, loop), (void *loop), loop)
ON_LOOP(bool, CFRunLoopIsWaiting, false, isWaiting(run, loop), (void *loop), loop)
ON_LOOP(bool, _CFRunLoopFinished, false, isFinished(run, loop, mode), (void *loop, void *mode),
        loop, mode)
ON_LOOP(void *, CFRunLoopCopyCurrentMode, false, copyMode(run, loop), (void *loop), loop)
ON_LOOP(double, CFRunLoopGetNextTimerFireDate, false, nextFireDate(run, loop, mode),
        (void *loop, void *mode), loop, mode)

// MARK: - State that the real item keeps

// The real call is made with capture on, since it may release the user's objects.
#define OBSERVE(name, hook, parameters, ...) \
  void name parameters {                     \
    REAL(name)(__VA_ARGS__);                 \
    if (!stillwater_thread.run) return;      \
    PAUSE_CAPTURE;                           \
    HOOKS.hook(run, item);                   \
  }

OBSERVE(CFRunLoopTimerInvalidate, invalidated, (void *item), item)
OBSERVE(CFRunLoopObserverInvalidate, invalidated, (void *item), item)
OBSERVE(CFRunLoopSourceInvalidate, invalidated, (void *item), item)
OBSERVE(CFRunLoopTimerSetNextFireDate, rescheduled, (void *item, double date), item, date)
OBSERVE(CFRunLoopSourceSignal, signalled, (void *item), item)

#endif
