// Starting, ending and joining threads.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <pthread.h>

HOOK_TABLE(StillwaterThreadHooks, thread)

/// Dispatch may grow its pool at any time, even to free an object.
static bool is_pool_thread(void *(*start)(void *)) {
  return stillwater_is_in(IMAGE_DISPATCH, (uintptr_t)start);
}

// A sanitizer starts threads of its own before it is ready for ours.
__attribute__((disable_sanitizer_instrumentation))
int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*start)(void *), void *restrict context) {
  if (!stillwater_thread.run && stillwater_starts_process_work() && !is_pool_thread(start)) {
    return stillwater_start_process_thread(thread, attributes, start, context);
  }
  CAPTURE_OR_FORWARD(pthread_create, thread, attributes, start, context);
  if (is_pool_thread(start)) return REAL(pthread_create)(thread, attributes, start, context);
  StillwaterThreadRequest request = {thread, attributes, start, context};
  return stillwater_thread_hooks.startThread(run, request);
}

void pthread_exit(void *result) {
  stillwater_forget_exits();
  REAL(pthread_exit)(result);
  __builtin_unreachable();
}

static bool awaits_end(pthread_t thread, int64_t deadline) {
  PAUSE_CAPTURE;
  return stillwater_thread_hooks.joinThread(run, thread, deadline);
}

#define JOIN(name, deadline, timeout, parameters, ...)                            \
  int name parameters {                                                           \
    if (stillwater_thread.run && !awaits_end(thread, deadline)) return timeout;   \
    stillwater_count_touch(thread);                                               \
    CAPTURE_OR_FORWARD(name, __VA_ARGS__);                                        \
    return REAL(pthread_join)(thread, result);                                    \
  }

JOIN(pthread_join, INT64_MAX, EDEADLK, (pthread_t thread, void **result), thread, result)
JOIN(pthread_tryjoin_np, -1, EBUSY, (pthread_t thread, void **result), thread, result)
JOIN(pthread_timedjoin_np, time ? stillwater_deadline_of(time) : INT64_MAX, ETIMEDOUT,
     (pthread_t thread, void **result, const struct timespec *time), thread, result, time)

int pthread_detach(pthread_t thread) {
  stillwater_count_touch(thread);
  return REAL(pthread_detach)(thread);
}
#endif
