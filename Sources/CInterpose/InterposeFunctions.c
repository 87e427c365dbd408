// The forms of Dispatch's calls that take a C function. Each becomes the form that takes a block.
// The one that the concurrency runtime uses for its jobs is in `InterposeTasks.c`.
#include "Internal.h"

#if STILLWATER_INTERPOSED

bool stillwater_is_users_function(void *function) {
  return stillwater_thread.run && !stillwater_is_in(IMAGE_DISPATCH, (uintptr_t)function) &&
         !stillwater_is_in(IMAGE_CONCURRENCY, (uintptr_t)function);
}

#define BLOCK (void *)^{ function(context); }

#define SUBMIT(name)                                                                             \
  void name(void *queue, void *block);                                                           \
  void name##_f(void *queue, void *context, StillwaterFunction function) {                       \
    if (!stillwater_is_users_function(function)) return REAL(name##_f)(queue, context, function); \
    name(queue, BLOCK);                                                                          \
  }

SUBMIT(dispatch_barrier_async)
SUBMIT(dispatch_sync)
SUBMIT(dispatch_barrier_sync)
SUBMIT(dispatch_async_and_wait)
SUBMIT(dispatch_barrier_async_and_wait)

#define SUBMIT_TO_GROUP(name)                                                          \
  void name(void *group, void *queue, void *block);                                    \
  void name##_f(void *group, void *queue, void *context, StillwaterFunction function) { \
    if (stillwater_is_users_function(function)) return name(group, queue, BLOCK);      \
    REAL(name##_f)(group, queue, context, function);                                   \
  }

SUBMIT_TO_GROUP(dispatch_group_async)
SUBMIT_TO_GROUP(dispatch_group_notify)

void dispatch_apply(size_t count, void *queue, void *block);

void dispatch_apply_f(size_t count, void *queue, void *context, void (*function)(void *, size_t)) {
  if (!stillwater_is_users_function(function)) {
    return REAL(dispatch_apply_f)(count, queue, context, function);
  }
  dispatch_apply(count, queue, (void *)^(size_t index) { function(context, index); });
}

void dispatch_after(uint64_t when, void *queue, void *block);

void dispatch_after_f(uint64_t when, void *queue, void *context, StillwaterFunction function) {
  if (stillwater_is_users_function(function)) {
    return dispatch_after(when, queue, (void *)^{ function(context); });
  }
  REAL(dispatch_after_f)(when, queue, context, function);
}

#define HANDLER(source) (void *)^{ function(stillwater_object_context(source)); }

#define SET_HANDLER(name)                                                                \
  void name(void *source, void *block);                                                  \
  void name##_f(void *source, StillwaterFunction function) {                             \
    if (!stillwater_is_users_function(function)) return REAL(name##_f)(source, function); \
    name(source, function ? HANDLER(source) : NULL);                                     \
  }

SET_HANDLER(dispatch_source_set_cancel_handler)
SET_HANDLER(dispatch_source_set_registration_handler)
SET_HANDLER(dispatch_source_set_event_handler)

#endif
