// What the interposed symbols of Swift concurrency call.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterHopRouteRuntime,
  StillwaterHopRouteStay,
  StillwaterHopRouteTimeline,
} StillwaterHopRoute;

typedef struct {
  StillwaterExecutor hopExecutor;
  bool (*enqueueJob)(void *_Nullable run, void *job, bool isOnMain);
  StillwaterHopRoute (*hop)(void *_Nullable run, void *task, StillwaterExecutor target);
  void (*taskCreated)(void *run, void *task, bool isToStart, StillwaterExecutor executor,
                      const char *_Nullable name, uintptr_t closure, uintptr_t entry,
                      uintptr_t resultType);
  void (*immediateTaskSuspended)(void *run, void *task);
  bool (*deinitOnActor)(void *run, void *object, void *work, StillwaterExecutor executor);
  /// An executor of the user's runs a job of a task. The hook must call `perform`.
  void (*runJob)(void *run, void *task, void (^__attribute__((noescape)) perform)(void));
  void (*outOfHops)(void *run);
  /// A continuation is being resumed for the second time.
  void (*resumedTwice)(void *run, void *task);
  bool (*lendTaskLocal)(void *run, void *key, void *result);
} StillwaterTaskHooks;

void stillwater_install_task_hooks(StillwaterTaskHooks hooks);

/// The key of the first task-local value that `read` asks for.
void *_Nullable stillwater_task_local_read_by(void (^__attribute__((noescape)) read)(void));
void stillwater_call_deinit(void *work, void *object);
/// Runs a task as an actor's drain does, which notes the executor that the task prefers.
void stillwater_run_on_actor(void *task, StillwaterExecutor actor, StillwaterExecutor preference);
/// Hands a task that has not started to its executor, as the runtime would have.
void stillwater_start_task(void *task, StillwaterExecutor executor);

#pragma clang assume_nonnull end
