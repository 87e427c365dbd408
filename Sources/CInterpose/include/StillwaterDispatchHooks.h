// What Dispatch's interposed symbols call.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterQueueCheckOn,
  StillwaterQueueCheckBarrier,
  StillwaterQueueCheckNotOn,
} StillwaterQueueCheck;

typedef struct {
  void (*async)(void *run, void *queue, void *block, bool isBarrier, void *_Nullable group);
  void (*after)(void *run, uint64_t when, void *queue, void *block);
  void (*sync)(void *run, void *queue, void *block, bool isBarrier);
  void (*apply)(void *run, intptr_t count, void *block);
  void (*workItemCreated)(void *run, void *item, uintptr_t code);
  void (*objectChanged)(void *run, void *object);
  /// It was resumed or activated.
  void (*objectStarted)(void *run, void *object);
  void (*sourceCancelling)(void *run, void *source);
  void (*objectSuspended)(void *run, void *object);
  bool (*objectResuming)(void *run, void *object);
  bool (*objectReleased)(void *run, void *object);
  void (*checkQueue)(void *run, void *queue, StillwaterQueueCheck check);
  void *_Nullable (*_Nonnull currentQueue)(void *run);

  bool (*waitForSemaphore)(void *run, void *semaphore, uint64_t when);
  bool (*signalSemaphore)(void *run, void *semaphore);
  bool (*waitForGroup)(void *run, void *group, uint64_t when);
  void (*notifyGroup)(void *run, void *group, void *queue, void *block);
  void (*groupEntered)(void *run, void *group);
  void (*groupLeft)(void *run, void *group);

  /// Whether a source is to be one that never fires for real, in place of one of this type.
  bool (*needsStandIn)(void *run, const void *type, uintptr_t handle);
  void (*sourceCreated)(void *run, void *source, const void *type, uintptr_t handle);
  void (*setTimer)(void *run, void *source, uint64_t start, uint64_t interval);
  bool (*setHandler)(void *run, void *source, StillwaterHandler kind, void *_Nullable block);
  bool (*mergeData)(void *run, void *source, uintptr_t value);
  bool (*readData)(void *run, void *source, uintptr_t *value);
  bool (*readHandle)(void *run, void *source, uintptr_t *handle);
  void (*inputOutput)(void *run);
} StillwaterDispatchHooks;

void stillwater_install_dispatch_hooks(StillwaterDispatchHooks hooks);

#pragma clang assume_nonnull end
