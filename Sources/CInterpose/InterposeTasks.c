// Swift concurrency: enqueued jobs, actor hops, new tasks and task-local values.
#include "Internal.h"

#if STILLWATER_INTERPOSED

HOOK_TABLE(StillwaterTaskHooks, task)

// MARK: - Jobs

/// The function with which the runtime hands a job to Dispatch. The first task shows it.
static StillwaterFunction run_job;

typedef enum { ORIGIN_NONE, ORIGIN_EARLY, ORIGIN_PROCESS } Origin;

/// Set while a task is made outside any run. It may be enqueued, and begin, before that returns.
static _Thread_local Origin origin_of_new_task;

/// Returns whether it is an early task that had no mark yet.
static bool note_origin(void *task, Origin origin) {
  if (origin == ORIGIN_PROCESS) stillwater_give_task_to_process(task);
  return origin == ORIGIN_EARLY && stillwater_mark_early_task(task);
}

void dispatch_async(void *queue, void *block);
void *dispatch_get_global_queue(intptr_t priority, uintptr_t flags);

/// Runs wait for the process's tasks, and synchronous tests that wait for those runs may have every
/// thread of the pool. So these tasks go to a queue that always has a thread for them.
static void *queue_for(void *task, void *queue) {
  enum { OVERCOMMIT = 2 };
  bool isMoved = task && stillwater_task_belongs_to_process(task) && queue != stillwater_main_queue();
  return isMoved ? dispatch_get_global_queue(0, OVERCOMMIT) : queue;
}

void dispatch_async_f(void *queue, void *context, StillwaterFunction function) {
  if (stillwater_is_users_function(function)) {
    return dispatch_async(queue, (void *)^{ function(context); });
  }
  Origin origin = origin_of_new_task;
  if (origin != ORIGIN_NONE) {
    origin_of_new_task = ORIGIN_NONE;
    if (stillwater_job_task(context) == context && stillwater_task_is_new(context)) {
      __atomic_store_n(&run_job, function, __ATOMIC_RELEASE);
      if (note_origin(context, origin)) function = stillwater_count_first_job(context, function);
      return REAL(dispatch_async_f)(queue_for(context, queue), context, function);
    }
  }
  StillwaterFunction known = __atomic_load_n(&run_job, __ATOMIC_ACQUIRE);
  if (!known && stillwater_thread.run) {
    __atomic_store_n(&run_job, function, __ATOMIC_RELEASE);
    known = function;
  }
  PAUSE_CAPTURE;
  if (function == known) {
    void *task = run ? NULL : stillwater_job_task(context);
    bool isOurs = run || (task && stillwater_task_mark(task));
    bool isOnMain = queue == stillwater_main_queue();
    if (isOurs && stillwater_task_hooks.enqueueJob(run, context, isOnMain)) return;
    queue = queue_for(task, queue);
  }
  REAL(dispatch_async_f)(queue, context, function);
}

// MARK: - Executors that the user wrote

static void run_captured_job(void *job, void (^__attribute__((noescape)) perform)(void)) {
  void *task = stillwater_job_task(job);
  if (!task && !stillwater_drain_job_actor(job)) return perform();
  PAUSE_CAPTURE;
  // An actor's mailbox may have other tests' jobs, so it is drained as a real thread would do it.
  if (task) stillwater_task_hooks.runJob(run, task, perform); else perform();
}

static void run_drain_job(void (^__attribute__((noescape)) perform)(void)) {
  stillwater_thread.is_in_own_executor = true;
  perform();
  stillwater_thread.is_in_own_executor = false;
}

#define RUN_JOB(name, parameters, ...)                                                      \
  SWIFT_CALL void name parameters {                                                         \
    if (stillwater_thread.run) return run_captured_job(job, ^{ REAL(name)(__VA_ARGS__); }); \
    if (stillwater_drain_job_actor(job)) return run_drain_job(^{ REAL(name)(__VA_ARGS__); }); \
    REAL(name)(__VA_ARGS__);                                                                \
  }

RUN_JOB(swift_job_run, (void *job, void *a, uintptr_t b), job, a, b)
RUN_JOB(swift_job_run_on_task_executor, (void *job, void *a, uintptr_t b), job, a, b)
RUN_JOB(swift_job_run_on_serial_and_task_executor,
        (void *job, void *a, uintptr_t b, void *c, uintptr_t d), job, a, b, c, d)

void stillwater_run_on_actor(void *task, StillwaterExecutor actor, StillwaterExecutor preference) {
  REAL(swift_job_run_on_serial_and_task_executor)(task, actor.identity, actor.implementation,
                                                  preference.identity, preference.implementation);
}

// MARK: - Hops

typedef SWIFT_ASYNC_CALL void (*ResumeFunction)(ASYNC_CONTEXT void *context);

static StillwaterHopRoute route_hop(void *identity, uintptr_t implementation) {
  void *task = swift_task_getCurrent();
  if (!task || !stillwater_task_mark(task)) return StillwaterHopRouteRuntime;
  PAUSE_CAPTURE;
  return stillwater_task_hooks.hop(run, task, (StillwaterExecutor){identity, implementation});
}

typedef SWIFT_ASYNC_CALL void Switch(ASYNC_CONTEXT void *, ResumeFunction, void *, uintptr_t);

Switch swift_task_switch;
static Switch *real_switch;

static SWIFT_ASYNC_CALL void look_at_hop(ASYNC_CONTEXT void *context, ResumeFunction resume,
                                         void *identity, uintptr_t implementation) {
  if (stillwater_thread.hops_left && stillwater_thread.run && --stillwater_thread.hops_left == 0) {
    PAUSE_CAPTURE;
    stillwater_task_hooks.outOfHops(run);
  }
  // Most hops lead from no actor to no actor. Outside a run, any may be where a simulated task turns
  // up after a wait in a real actor's mailbox.
  if (identity || !stillwater_thread.run || stillwater_thread.executor) {
    switch (route_hop(identity, implementation)) {
    case StillwaterHopRouteStay:
      return resume(context);
    case StillwaterHopRouteTimeline:
      identity = stillwater_task_hooks.hopExecutor.identity;
      implementation = stillwater_task_hooks.hopExecutor.implementation;
      break;
    case StillwaterHopRouteRuntime:
      break;
    }
  }
  return real_switch(context, resume, identity, implementation);
}

// Every async function in the process calls this, so it does as little as it can.
__attribute__((no_sanitize("thread")))
SWIFT_ASYNC_CALL void swift_task_switch(ASYNC_CONTEXT void *context, ResumeFunction resume,
                                        void *identity, uintptr_t implementation) {
  Switch *next = stillwater_live_runs ? look_at_hop : real_switch;
  return next(context, resume, identity, implementation);
}

__attribute__((constructor)) static void find_real_switch(void) {
  real_switch = REAL(swift_task_switch);
}

// MARK: - New tasks

typedef struct TaskOption {
  uintptr_t flags;
  struct TaskOption *next;
  union {
    StillwaterExecutor executor;
    const char *name;
  };
} TaskOption;

typedef struct {
  void *task;
  void *context;
} CreatedTask;

enum { OPTION_INITIAL_EXECUTOR = 0, OPTION_GROUP = 1, OPTION_NAME = 7, CREATE_AND_ENQUEUE = 1 << 12 };

SWIFT_CALL CreatedTask swift_task_create(uintptr_t flags, TaskOption *options, void *resultType,
                                         void *entry, void *closure) {
  StillwaterExecutor executor = {NULL, 0};
  const char *name = NULL;
  bool isInGroup = false;
  for (TaskOption *option = options; option; option = option->next) {
    if ((uint8_t)option->flags == OPTION_GROUP) isInGroup = true;
    if ((uint8_t)option->flags == OPTION_INITIAL_EXECUTOR) executor = option->executor;
    if ((uint8_t)option->flags == OPTION_NAME) name = option->name;
  }
  if (!stillwater_thread.run) {
    bool isEarly = !isInGroup && !stillwater_thread.points;
    Origin origin = stillwater_starts_process_work() ? ORIGIN_PROCESS
                    : isEarly                        ? ORIGIN_EARLY
                                                     : ORIGIN_NONE;
    origin_of_new_task = origin;
    CreatedTask created = REAL(swift_task_create)(flags, options, resultType, entry, closure);
    origin_of_new_task = ORIGIN_NONE;
    note_origin(created.task, origin);
    return created;
  }
  // The hook starts the task, so that it never enters a real actor's mailbox.
  CreatedTask created =
      REAL(swift_task_create)(flags & ~CREATE_AND_ENQUEUE, options, resultType, entry, closure);
  PAUSE_CAPTURE;
  stillwater_task_hooks.taskCreated(run, created.task, flags & CREATE_AND_ENQUEUE, executor, name,
                                    (uintptr_t)closure, (uintptr_t)entry, (uintptr_t)resultType);
  return created;
}

SWIFT_CALL void swift_task_immediate(void *task, void *identity, uintptr_t implementation) {
  REAL(swift_task_immediate)(task, identity, implementation);
  if (!stillwater_thread.run || stillwater_task_is_finished(task)) return;
  PAUSE_CAPTURE;
  stillwater_task_hooks.immediateTaskSuspended(run, task);
}

SWIFT_CALL void swift_task_enqueueTaskOnExecutor(void *, void *identity, uintptr_t implementation);

void stillwater_start_task(void *task, StillwaterExecutor executor) {
  stillwater_retain_task(task);  // The task releases itself when it finishes.
  swift_task_enqueueTaskOnExecutor(task, executor.identity, executor.implementation);
}

// MARK: - Continuations

// A second resume of an unsafe continuation may come at any time: before its task has suspended, while
// it runs, at another `await`, or after its end. The real call would corrupt the task in each case. So
// a run's task is marked from a resume until it makes its next continuation. The runtime's own
// continuations pass neither call.

SWIFT_CALL void *swift_continuation_init(void *context, uintptr_t flags) {
  void *task = REAL(swift_continuation_init)(context, flags);
  if (stillwater_task_mark(task)) __atomic_fetch_and(MARK(task), ~MARK_RESUMED, __ATOMIC_RELAXED);
  return task;
}

static bool may_resume(void *task) {
  if (!stillwater_thread.run) return true;
  bool wasResumed = stillwater_task_mark(task)
                        ? __atomic_fetch_or(MARK(task), MARK_RESUMED, __ATOMIC_RELAXED) & MARK_RESUMED
                        : stillwater_task_is_finished(task);
  if (!wasResumed) return true;
  PAUSE_CAPTURE;
  stillwater_task_hooks.resumedTwice(run, task);
  return false;
}

SWIFT_CALL void swift_continuation_resume(void *task) {
  if (may_resume(task)) REAL(swift_continuation_resume)(task);
}

SWIFT_CALL void swift_continuation_throwingResume(void *task) {
  if (may_resume(task)) REAL(swift_continuation_throwingResume)(task);
}

SWIFT_CALL void swift_continuation_throwingResumeWithError(void *task, void *error) {
  if (may_resume(task)) REAL(swift_continuation_throwingResumeWithError)(task, error);
}

// MARK: - Isolated deinit

typedef SWIFT_CALL void (*DeinitFunction)(void *object);

SWIFT_CALL void swift_task_deinitOnExecutor(void *object, void *work, void *identity,
                                            uintptr_t implementation, uintptr_t flags) {
  if (stillwater_thread.run) {
    PAUSE_CAPTURE;
    StillwaterExecutor executor = {identity, implementation};
    if (stillwater_task_hooks.deinitOnActor(run, object, work, executor)) return;
  }
  REAL(swift_task_deinitOnExecutor)(object, work, identity, implementation, flags);
}

void stillwater_call_deinit(void *work, void *object) { ((DeinitFunction)work)(object); }

// MARK: - Task-local values

#define TASK_LOCAL_GET "$ss9TaskLocalC3getxyF"

SWIFT_CALL void *swift_task_localValueGet(void *key);
SWIFT_CALL void task_local_get(INDIRECT_RESULT void *, SWIFT_CONTEXT void *)
    __asm__(TASK_LOCAL_GET);

static _Thread_local void **key_to_learn;

SWIFT_CALL void task_local_get(INDIRECT_RESULT void *result, SWIFT_CONTEXT void *key) {
  if (key_to_learn && !*key_to_learn) *key_to_learn = key;
  // A static's task has the values of whichever test first used that static.
  if (stillwater_thread.run && (!swift_task_localValueGet(key) || stillwater_caller_belongs_to_process())) {
    PAUSE_CAPTURE;
    if (stillwater_task_hooks.lendTaskLocal(run, key, result)) return;
  }
  REAL_SYMBOL(task_local_get, TASK_LOCAL_GET)(result, key);
}

void *stillwater_task_local_read_by(void (^__attribute__((noescape)) read)(void)) {
  void *key = NULL;
  key_to_learn = &key;
  read();
  key_to_learn = NULL;
  return key;
}

#endif
