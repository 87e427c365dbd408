// Dispatch: the calls that its Swift overlay and Foundation make.
#include "Internal.h"

#if STILLWATER_INTERPOSED

enum { TIMED_OUT = 1, OBJECT_EXTRA_REFERENCES = 12, BLOCK_INVOKE = 16 };

HOOK_TABLE(StillwaterDispatchHooks, dispatch)

// MARK: - Queues

#define SUBMIT(name, hook, ...)                                     \
  void name(void *queue, void *block) {                             \
    CAPTURE_OR_FORWARD(name, queue, block);                         \
    stillwater_dispatch_hooks.hook(run, queue, block, __VA_ARGS__); \
  }

SUBMIT(dispatch_async, async, false, NULL)
SUBMIT(dispatch_barrier_async, async, true, NULL)
SUBMIT(dispatch_sync, sync, false)
SUBMIT(dispatch_barrier_sync, sync, true)
SUBMIT(dispatch_async_and_wait, sync, false)
SUBMIT(dispatch_barrier_async_and_wait, sync, true)

void dispatch_group_async(void *group, void *queue, void *block) {
  CAPTURE_OR_FORWARD(dispatch_group_async, group, queue, block);
  stillwater_dispatch_hooks.async(run, queue, block, false, group);
}

void dispatch_after(uint64_t when, void *queue, void *block) {
  CAPTURE_OR_FORWARD(dispatch_after, when, queue, block);
  stillwater_dispatch_hooks.after(run, when, queue, block);
}

void dispatch_apply(size_t count, void *queue, void *block) {
  CAPTURE_OR_FORWARD(dispatch_apply, count, queue, block);
  stillwater_dispatch_hooks.apply(run, (intptr_t)count, block);
}

void *dispatch_block_create_with_qos_class(uintptr_t flags, unsigned qos, int priority,
                                           void *block) {
  void *item = REAL(dispatch_block_create_with_qos_class)(flags, qos, priority, block);
  if (!item || !stillwater_thread.run) return item;
  stillwater_note_allocation(stillwater_work_item_group(item), 2);
  PAUSE_CAPTURE;
  stillwater_dispatch_hooks.workItemCreated(run, item, FIELD(uintptr_t, block, BLOCK_INVOKE));
  return item;
}

// MARK: - State that the real object keeps

/// Makes the real call, in which Dispatch traps if the user has misused the object.
#define CALL_CHECKED(name, ...)            \
  stillwater_thread.dispatch_call = #name; \
  REAL(name)(__VA_ARGS__);                 \
  stillwater_thread.dispatch_call = NULL

#define OBSERVE(name, hook)                      \
  void name(void *object) {                      \
    CAPTURE_OR_FORWARD(name, object);            \
    CALL_CHECKED(name, object);                  \
    stillwater_dispatch_hooks.hook(run, object); \
  }

OBSERVE(dispatch_activate, objectStarted)
OBSERVE(dispatch_suspend, objectSuspended)
OBSERVE(dispatch_group_enter, groupEntered)
OBSERVE(dispatch_group_leave, groupLeft)

void dispatch_resume(void *object) {
  CAPTURE_OR_FORWARD(dispatch_resume, object);
  if (stillwater_dispatch_hooks.objectResuming(run, object)) return;
  CALL_CHECKED(dispatch_resume, object);
  stillwater_dispatch_hooks.objectStarted(run, object);
}

// The real call may let go of the handler before it returns.
void dispatch_source_cancel(void *source) {
  CAPTURE_OR_FORWARD(dispatch_source_cancel, source);
  stillwater_dispatch_hooks.sourceCancelling(run, source);
  CALL_CHECKED(dispatch_source_cancel, source);
  stillwater_dispatch_hooks.objectChanged(run, source);
}

void dispatch_set_target_queue(void *object, void *queue) {
  CAPTURE_OR_FORWARD(dispatch_set_target_queue, object, queue);
  CALL_CHECKED(dispatch_set_target_queue, object, queue);
  stillwater_dispatch_hooks.objectChanged(run, object);
}

void dispatch_release(void *object) {
  int others = __atomic_load_n(&FIELD(int, object, OBJECT_EXTRA_REFERENCES), __ATOMIC_RELAXED);
  if (others == 0) stillwater_release_channel(object);
  CAPTURE_OR_FORWARD(dispatch_release, object);
  if (others == 0 && stillwater_dispatch_hooks.objectReleased(run, object)) return;
  CALL_CHECKED(dispatch_release, object);
}

// MARK: - Which queue is this?

#define CHECK_QUEUE(name, check)                             \
  void name(void *queue) {                                   \
    CAPTURE_OR_FORWARD(name, queue);                         \
    stillwater_dispatch_hooks.checkQueue(run, queue, check); \
  }

CHECK_QUEUE(dispatch_assert_queue, StillwaterQueueCheckOn)
CHECK_QUEUE(dispatch_assert_queue_barrier, StillwaterQueueCheckBarrier)
CHECK_QUEUE(dispatch_assert_queue_not, StillwaterQueueCheckNotOn)

void *dispatch_queue_get_specific(void *queue, const void *key);

void *dispatch_get_specific(const void *key) {
  CAPTURE_OR_FORWARD(dispatch_get_specific, key);
  void *value = NULL;
  void *queue = stillwater_dispatch_hooks.currentQueue(run);
  for (; queue && !value; queue = stillwater_object_target(queue)) {
    value = dispatch_queue_get_specific(queue, key);
  }
  return value;
}

// MARK: - Semaphores and groups

#define CREATE(name, parameters, ...)       \
  void *name parameters {                   \
    void *object = REAL(name)(__VA_ARGS__); \
    stillwater_note_allocation(object, 2);  \
    return object;                          \
  }

CREATE(dispatch_semaphore_create, (intptr_t count), count)
CREATE(dispatch_group_create, (void))

intptr_t dispatch_semaphore_wait(void *semaphore, uint64_t when) {
  RESTING(REST_SEMAPHORE, semaphore);
  CAPTURE_OR_FORWARD(dispatch_semaphore_wait, semaphore, when);
  return stillwater_dispatch_hooks.waitForSemaphore(run, semaphore, when) ? 0 : TIMED_OUT;
}

intptr_t dispatch_semaphore_signal(void *semaphore) {
  CAPTURE_OR_FORWARD(dispatch_semaphore_signal, semaphore);
  // Dispatch wakes its pool with semaphores of its own, as when the runtime first uses a priority. Whether
  // it must depends on what the process has done before, so that is neither an event of the run nor a point.
  if (stillwater_is_in(IMAGE_DISPATCH, (uintptr_t)semaphore)) return REAL(dispatch_semaphore_signal)(semaphore);
  return stillwater_dispatch_hooks.signalSemaphore(run, semaphore);
}

intptr_t dispatch_group_wait(void *group, uint64_t when) {
  CAPTURE_OR_FORWARD(dispatch_group_wait, group, when);
  return stillwater_dispatch_hooks.waitForGroup(run, group, when) ? 0 : TIMED_OUT;
}

void dispatch_group_notify(void *group, void *queue, void *block) {
  CAPTURE_OR_FORWARD(dispatch_group_notify, group, queue, block);
  stillwater_dispatch_hooks.notifyGroup(run, group, queue, block);
}

// MARK: - Sources

extern const char _dispatch_source_type_data_add;

void dispatch_source_set_event_handler(void *source, void *block);

void *dispatch_source_create(const void *type, uintptr_t handle, uintptr_t mask, void *queue) {
  CAPTURE_OR_FORWARD(dispatch_source_create, type, handle, mask, queue);
  bool isStandIn = stillwater_dispatch_hooks.needsStandIn(run, type, handle);
  void *source = isStandIn ? REAL(dispatch_source_create)(&_dispatch_source_type_data_add, 0, 0, queue)
                           : REAL(dispatch_source_create)(type, handle, mask, queue);
  if (!source) return NULL;
  // The model keeps the handlers, and Dispatch writes to the system's log if it activates a source with none.
  dispatch_source_set_event_handler(source, ^{});
  stillwater_dispatch_hooks.sourceCreated(run, source, type, handle);
  return source;
}

void dispatch_source_set_timer(void *source, uint64_t start, uint64_t interval, uint64_t leeway) {
  CAPTURE_OR_FORWARD(dispatch_source_set_timer, source, start, interval, leeway);
  stillwater_dispatch_hooks.setTimer(run, source, start, interval);
}

#define SET_HANDLER(name, kind)                                                 \
  void name(void *source, void *block) {                                        \
    CAPTURE_OR_FORWARD(name, source, block);                                    \
    if (stillwater_dispatch_hooks.setHandler(run, source, kind, block)) return; \
    REAL(name)(source, block);                                                  \
  }

SET_HANDLER(dispatch_source_set_event_handler, StillwaterHandlerEvent)
SET_HANDLER(dispatch_source_set_cancel_handler, StillwaterHandlerCancel)
SET_HANDLER(dispatch_source_set_registration_handler, StillwaterHandlerRegistration)

void dispatch_source_merge_data(void *source, uintptr_t value) {
  CAPTURE_OR_FORWARD(dispatch_source_merge_data, source, value);
  if (stillwater_dispatch_hooks.mergeData(run, source, value)) return;
  REAL(dispatch_source_merge_data)(source, value);
}

#define GETTER(name, hook)                                                                   \
  uintptr_t name(void *source) {                                                             \
    CAPTURE_OR_FORWARD(name, source);                                                        \
    uintptr_t value = 0;                                                                     \
    return stillwater_dispatch_hooks.hook(run, source, &value) ? value : REAL(name)(source); \
  }

GETTER(dispatch_source_get_data, readData)
GETTER(dispatch_source_get_handle, readHandle)

#endif
