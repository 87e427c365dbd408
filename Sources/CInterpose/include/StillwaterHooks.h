// What the interposed symbols call. These are defined only where interposition is on.
#ifndef STILLWATER_HOOKS_H
#define STILLWATER_HOOKS_H

#include "CInterpose.h"

#pragma clang assume_nonnull begin

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterHopRouteRuntime,
  StillwaterHopRouteStay,
  StillwaterHopRouteTimeline,
} StillwaterHopRoute;

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterQueueCheckOn,
  StillwaterQueueCheckBarrier,
  StillwaterQueueCheckNotOn,
} StillwaterQueueCheck;

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterHandlerEvent,
  StillwaterHandlerCancel,
  StillwaterHandlerRegistration,
} StillwaterHandler;

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterEscapeThread,
  StillwaterEscapeTimer,
  StillwaterEscapeRunLoop,
  StillwaterEscapeInputOutput,
} StillwaterEscape;

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterGetterMainOperationQueue,
  StillwaterGetterCurrentOperationQueue,
  StillwaterGetterCurrentThread,
} StillwaterGetter;

typedef void (*StillwaterFunction)(void *_Nullable);

/// Each hook runs with capture paused. One that returns a `bool` says whether it took the call.
typedef struct {
  StillwaterExecutor hopExecutor;
  bool (*enqueueJob)(void *_Nullable run, void *job, bool isOnMain);
  void (*enqueueSleep)(void *run, uint64_t when, void *job);
  StillwaterHopRoute (*hop)(void *_Nullable run, void *task, StillwaterExecutor target);
  void (*taskCreated)(void *run, void *task, bool isToStart, StillwaterExecutor executor,
                      const char *_Nullable name);
  bool (*deinitOnActor)(void *run, void *object, void *work, StillwaterExecutor executor);
  bool (*lendTaskLocal)(void *run, void *key, void *result);

  void (*async)(void *run, void *queue, void *block, bool isBarrier, void *_Nullable group);
  void (*after)(void *run, uint64_t when, void *queue, void *block);
  void (*sync)(void *run, void *queue, void *block, bool isBarrier);
  void (*apply)(void *run, intptr_t count, void *block);
  void (*workItemCreated)(void *run, void *item, uintptr_t code);
  void (*objectChanged)(void *run, void *object);
  void (*objectSuspended)(void *run, void *object);
  void (*objectResumed)(void *run, void *object);
  bool (*objectReleased)(void *run, void *object);
  void (*checkQueue)(void *run, void *queue, StillwaterQueueCheck check);
  void *_Nullable (*_Nonnull currentQueue)(void *run);
  bool (*isOnMain)(void *run);
  /// Returns a retained object.
  void *_Nullable (*_Nonnull answerGetter)(void *run, StillwaterGetter getter);

  bool (*waitForSemaphore)(void *run, void *semaphore, uint64_t when);
  bool (*signalSemaphore)(void *run, void *semaphore);
  bool (*waitForGroup)(void *run, void *group, uint64_t when);
  void (*notifyGroup)(void *run, void *group, void *queue, void *block);
  void (*groupLeft)(void *run, void *group);

  void (*sourceCreated)(void *run, void *source, const void *type);
  bool (*setTimer)(void *run, void *source, uint64_t start, uint64_t interval);
  bool (*setHandler)(void *run, void *source, StillwaterHandler kind, void *_Nullable block);
  bool (*setSleepHandler)(void *run, void *source, StillwaterFunction function);
  bool (*mergeData)(void *run, void *source, uintptr_t value);
  bool (*readData)(void *run, void *source, uintptr_t *value);

  void (*sleepThread)(void *run, int64_t nanoseconds);
  /// Returns false if the deadline came first.
  bool (*waitForLock)(void *run, const volatile int32_t *owner, int64_t elapsedDeadline);
  bool (*waitForCondition)(void *run, void *condition, int64_t elapsedDeadline);
  void (*signalCondition)(void *run, void *condition, bool wakesAll);
  void (*escape)(void *run, StillwaterEscape kind);
} StillwaterHooks;

void stillwater_install_hooks(StillwaterHooks hooks);
/// The key of the first task-local value that `read` asks for.
void *_Nullable stillwater_task_local_read_by(void (^__attribute__((noescape)) read)(void));
void stillwater_call_deinit(void *work, void *object);
/// Hands a task that has not started to its executor, as the runtime would have.
void stillwater_start_task(void *task, StillwaterExecutor executor);

// MARK: - Dispatch objects

typedef enum __attribute__((enum_extensibility(closed))) {
  StillwaterSourceKindTimer,
  StillwaterSourceKindAdd,
  StillwaterSourceKindOr,
  StillwaterSourceKindReplace,
  StillwaterSourceKindInputOutput,
} StillwaterSourceKind;

void *stillwater_main_queue(void);
/// Null for a global queue.
void *_Nullable stillwater_object_target(void *object);
void *_Nullable stillwater_object_context(void *object);
/// Whether the object is a serial or concurrent queue that someone made.
bool stillwater_object_is_queue(void *object);
bool stillwater_object_is_suspended(void *object);
void stillwater_object_retain(void *object);
void stillwater_object_release(void *object);
bool stillwater_queue_is_serial(void *queue);
const char *stillwater_queue_label(void *queue);
/// Calls `work` while the real queue is held. Returns false if the stack was abandoned in it.
bool stillwater_with_queue_held(void *queue, bool isBarrier, void (*work)(void *), void *context);
void stillwater_object_resume(void *object);
bool stillwater_semaphore_try_wait(void *semaphore);
void stillwater_semaphore_signal(void *semaphore);
bool stillwater_group_is_empty(void *group);
void stillwater_group_enter(void *group);
void stillwater_group_leave(void *group);
StillwaterSourceKind stillwater_source_kind(const void *type);
bool stillwater_source_is_cancelled(void *source);

void *stillwater_block_copy(void *block);
void stillwater_block_release(void *block);
void stillwater_block_call(void *block);
void stillwater_block_call_with_index(void *block, intptr_t index);
/// The group that a `DispatchWorkItem` leaves once it has run. Null for a plain block.
void *_Nullable stillwater_work_item_group(void *block);
bool stillwater_work_item_is_barrier(void *block);
bool stillwater_work_item_is_cancelled(void *block);
/// Whether Dispatch's objects are laid out as the functions above expect.
bool stillwater_dispatch_layout_holds(void);

#pragma clang assume_nonnull end

#endif
