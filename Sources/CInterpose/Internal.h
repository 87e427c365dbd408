// Shared by the C files: per-thread state, runtime entry points, and how to forward a call.
#ifndef STILLWATER_INTERNAL_H
#define STILLWATER_INTERNAL_H

#define _GNU_SOURCE
#include <stddef.h>

#include "CInterpose.h"

#pragma clang diagnostic ignored "-Wnullability-completeness"

#define SWIFT_CALL __attribute__((swiftcall))
#define SWIFT_CONTEXT __attribute__((swift_context))
#define FIELD(type, object, offset) (*(type *)((char *)(object) + (offset)))

typedef struct {
  void *run;
  int64_t elapsed;
  void *executor;
  /// Added to the next reading of a clock, once. The hook for sleeps decides it.
  int64_t lead;
  /// The run that the thread works for, also while capture is paused.
  void *driven_run;
} ThreadState;

extern _Thread_local ThreadState stillwater_thread __attribute__((tls_model("initial-exec")));

extern int stillwater_live_runs;

/// Releases the locks of the sections that this thread is in, before their frames are dropped.
void stillwater_leave_sections(void);

SWIFT_CALL void *swift_task_getCurrent(void);

#if STILLWATER_INTERPOSED

/// Defines a model's table of hooks, and the function that fills it.
#define HOOK_TABLE(Type, model)    \
  Type stillwater_##model##_hooks; \
  void stillwater_install_##model##_hooks(Type hooks) { stillwater_##model##_hooks = hooks; }

extern StillwaterLockHooks stillwater_lock_hooks;
extern StillwaterThreadHooks stillwater_thread_hooks;

void *stillwater_find_real(const char *name);

/// The definition of `name` that ours hides. Each use looks it up once.
#define REAL(name) REAL_SYMBOL(name, #name)
#define REAL_SYMBOL(function, symbol)                                        \
  ({                                                                         \
    static __typeof__(&function) cached;                                     \
    __typeof__(&function) real = __atomic_load_n(&cached, __ATOMIC_RELAXED); \
    if (!real) {                                                             \
      real = (__typeof__(&function))stillwater_find_real(symbol);            \
      __atomic_store_n(&cached, real, __ATOMIC_RELAXED);                     \
    }                                                                        \
    real;                                                                    \
  })

static inline void stillwater_restore_run(void **run) { stillwater_thread.run = *run; }

/// Declares `run`, and pauses capture until the scope ends, so that hooks reach the real thing.
#define PAUSE_CAPTURE                                                                 \
  void *run __attribute__((cleanup(stillwater_restore_run))) = stillwater_thread.run; \
  stillwater_thread.run = NULL

/// Outside a run, returns the real call's result. Inside, goes on with `run` and capture paused.
#define CAPTURE_OR_FORWARD(name, ...)                         \
  if (!stillwater_thread.run) return REAL(name)(__VA_ARGS__); \
  PAUSE_CAPTURE

#endif
#endif
