// Threads and run loops, which stay outside a run.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <pthread.h>

const char *dispatch_queue_get_label(void *queue);

HOOK_TABLE(StillwaterThreadHooks, thread)

int pthread_create(pthread_t *restrict thread, const pthread_attr_t *restrict attributes,
                   void *(*start)(void *), void *restrict context) {
  CAPTURE_OR_FORWARD(pthread_create, thread, attributes, start, context);
  // Dispatch may grow its pool at any time, to free an object.
  uintptr_t caller = 0, dispatch = 0;
  stillwater_image_of((uintptr_t)start, &caller);
  stillwater_image_of((uintptr_t)dispatch_queue_get_label, &dispatch);
  if (caller != dispatch) stillwater_thread_hooks.escape(run, StillwaterEscapeThread);
  return REAL(pthread_create)(thread, attributes, start, context);
}

void CFRunLoopAddTimer(void *loop, void *timer, void *mode) {
  CAPTURE_OR_FORWARD(CFRunLoopAddTimer, loop, timer, mode);
  stillwater_thread_hooks.escape(run, StillwaterEscapeTimer);
}

// A `NotificationQueue` waits for its run loop with one of these.
void CFRunLoopAddObserver(void *loop, void *observer, void *mode) {
  CAPTURE_OR_FORWARD(CFRunLoopAddObserver, loop, observer, mode);
  stillwater_thread_hooks.escape(run, StillwaterEscapeRunLoop);
}

void CFRunLoopPerformBlock(void *loop, void *mode, void *block) {
  CAPTURE_OR_FORWARD(CFRunLoopPerformBlock, loop, mode, block);
  stillwater_thread_hooks.escape(run, StillwaterEscapeRunLoop);
}

// Every way of running a `RunLoop` asks this first.
bool _CFRunLoopFinished(void *loop, void *mode) {
  CAPTURE_OR_FORWARD(_CFRunLoopFinished, loop, mode);
  stillwater_thread_hooks.escape(run, StillwaterEscapeRunLoop);
  return true;
}

#endif
