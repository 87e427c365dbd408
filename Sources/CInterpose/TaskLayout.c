// What we read from the Swift runtime's jobs and tasks. `CaptureCheck` proves each offset.
#include "Internal.h"

#include <dlfcn.h>

enum {
  JOB_FLAGS = 32,
  JOB_RESUME_FUNCTION = 56,
  TASK_RESUME_CONTEXT = 64,
  DRAIN_JOB_ACTOR = 64,
  YIELD_JOB_TASK = 72,
  TASK_STATUS = 96,
  TASK_INNERMOST_RECORD = 104,
};

enum { KIND_TASK = 0, KIND_PLAIN = 192, KIND_DRAIN = 193, KIND_YIELD = 195 };
enum { FLAG_CHILD = 1 << 24, FLAG_FUTURE = 1 << 25, FLAG_ASYNC_LET = 1 << 28 };
enum {
  STATUS_CANCELLED = 0x100,
  STATUS_LOCKED = 0x200,
  STATUS_RUNNING = 0x800,
  STATUS_ENQUEUED = 0x1000,
  STATUS_COMPLETE = 0x2000,
  STATUS_PREFERS = 0x8000,
};

SWIFT_CALL StillwaterExecutor swift_task_getCurrentExecutor(void);
SWIFT_CALL void swift_job_run(void *job, void *identity, uintptr_t implementation);
SWIFT_CALL void swift_task_cancel(void *task);
extern const void *const _swift_concurrency_debug_future_adapter;
extern const size_t _swift_concurrency_debug_asyncTaskSize;
extern const bool _swift_concurrency_debug_supportsPriorityEscalation;
void *swift_retain(void *object);
void swift_release(void *object);

void *stillwater_current_task(void) { return swift_task_getCurrent(); }
StillwaterExecutor stillwater_current_executor(void) { return swift_task_getCurrentExecutor(); }
void stillwater_cancel_task(void *task) { swift_task_cancel(task); }
void stillwater_retain_task(void *task) { swift_retain(task); }
void stillwater_release_task(void *task) { swift_release(task); }

bool stillwater_is_default_actor(StillwaterExecutor executor) {
  return executor.identity != NULL && executor.implementation == 0;
}

void stillwater_run_job(void *job, StillwaterExecutor executor) {
#if STILLWATER_INTERPOSED
  REAL(swift_job_run)(job, executor.identity, executor.implementation);
#else
  swift_job_run(job, executor.identity, executor.implementation);
#endif
}

typedef struct {
  _Alignas(16) char header[JOB_RESUME_FUNCTION];
  void *function;
  void (^work)(void);
} PlainJob;

static SWIFT_ASYNC_CALL void perform_plain_job(PlainJob *job) { job->work(); }

void stillwater_call_as_executor(StillwaterExecutor executor,
                                 void (^__attribute__((noescape)) work)(void)) {
  PlainJob job = {.header[JOB_FLAGS] = (char)KIND_PLAIN, .function = perform_plain_job, .work = work};
  stillwater_run_job(&job, executor);
}

SWIFT_CALL void swift_task_enqueue(void *job, void *identity, uintptr_t implementation);

void stillwater_enqueue_job(void *job, StillwaterExecutor executor) {
  swift_task_enqueue(job, executor.identity, executor.implementation);
}

uintptr_t *stillwater_enqueue_hook(void) {
  return dlsym(RTLD_DEFAULT, "swift_task_enqueueGlobal_hook");
}

void *stillwater_job_task(void *job) {
  switch (FIELD(uint8_t, job, JOB_FLAGS)) {
  case KIND_TASK: return job;
  case KIND_YIELD: return FIELD(void *, job, YIELD_JOB_TASK);
  default: return NULL;
  }
}

void *stillwater_drain_job_actor(void *job) {
  return FIELD(uint8_t, job, JOB_FLAGS) == KIND_DRAIN ? FIELD(void *, job, DRAIN_JOB_ACTOR) : NULL;
}

uint8_t stillwater_job_priority(void *job) { return FIELD(uint8_t, job, JOB_FLAGS + 1); }

void *stillwater_task_mark(void *task) {
  uintptr_t mark = __atomic_load_n(MARK(task), __ATOMIC_ACQUIRE);
  return mark & MARK_EARLY ? NULL : (void *)(mark & ~(uintptr_t)(MARK_PROCESS | MARK_RESUMED));
}

void stillwater_set_task_mark(void *task, void *mark) {
  uintptr_t kept = __atomic_load_n(MARK(task), __ATOMIC_RELAXED) & MARK_PROCESS;
  __atomic_store_n(MARK(task), (uintptr_t)mark | kept, __ATOMIC_RELEASE);
}

bool stillwater_task_is_new(void *task) {
  return FIELD(void *, task, JOB_RESUME_FUNCTION) == _swift_concurrency_debug_future_adapter;
}

bool stillwater_task_is_child(void *task) { return FIELD(uint32_t, task, JOB_FLAGS) & FLAG_CHILD; }

bool stillwater_task_is_async_let(void *task) {
  return FIELD(uint32_t, task, JOB_FLAGS) & FLAG_ASYNC_LET;
}

#define STATUS(task) __atomic_load_n(&FIELD(uint32_t, task, TASK_STATUS), __ATOMIC_RELAXED)

bool stillwater_task_is_finished(void *task) { return STATUS(task) & STATUS_COMPLETE; }
bool stillwater_task_is_cancelled(void *task) { return STATUS(task) & STATUS_CANCELLED; }
bool stillwater_task_is_locked(void *task) { return STATUS(task) & STATUS_LOCKED; }
bool stillwater_task_has_executor_preference(void *task) { return STATUS(task) & STATUS_PREFERS; }

SWIFT_CALL StillwaterExecutor swift_task_getPreferredTaskExecutor(void);

StillwaterExecutor stillwater_preferred_executor(void *task, StillwaterExecutor lastKnown) {
  if (!(STATUS(task) & STATUS_PREFERS)) return (StillwaterExecutor){0};
  // Asking takes the task's lock, which a cancellation handler that is parked may be holding.
  return STATUS(task) & STATUS_LOCKED ? lastKnown : swift_task_getPreferredTaskExecutor();
}

/// The status with `STATUS_RUNNING`. A runtime that escalates priorities, as Apple's does, has no
/// such bit, and keeps the running thread in the next word.
static uint32_t full_status(void *task) {
  enum { LOCK_OWNER_BITS = ~3 };
  union {
    uint64_t whole;
    struct {
      uint32_t flags, lock;
    };
  } status = {__atomic_load_n(&FIELD(uint64_t, task, TASK_STATUS), __ATOMIC_RELAXED)};
  bool isLocked =
      _swift_concurrency_debug_supportsPriorityEscalation && (status.lock & LOCK_OWNER_BITS);
  return status.flags | (isLocked ? STATUS_RUNNING : 0);
}

bool stillwater_task_is_runnable(void *task) {
  uint32_t status = full_status(task);
  return (status & (STATUS_RUNNING | STATUS_ENQUEUED)) && !(status & STATUS_COMPLETE);
}

void *stillwater_task_error(void *task) {
  // The result of a task that is no child comes straight after the task.
  enum { WAIT_QUEUE = 0, ERROR = 16, OUTCOME_BITS = 3, OUTCOME_ERROR = 2 };
  if ((FIELD(uint32_t, task, JOB_FLAGS) & (FLAG_CHILD | FLAG_FUTURE)) != FLAG_FUTURE) return NULL;
  void *future = (char *)task + _swift_concurrency_debug_asyncTaskSize;
  uintptr_t queue = __atomic_load_n(&FIELD(uintptr_t, future, WAIT_QUEUE), __ATOMIC_ACQUIRE);
  return (queue & OUTCOME_BITS) == OUTCOME_ERROR ? FIELD(void *, future, ERROR) : NULL;
}

/// The record that a task has while it is suspended or enqueued.
typedef struct {
  uintptr_t flags;
  void *outer;
  StillwaterExecutor subject;
  enum { AWAITS_TASK = 1, AWAITS_EXECUTOR = 4 } kind;
} Dependency;

static uintptr_t dependency_address(void *task) {
  if (full_status(task) & (STATUS_RUNNING | STATUS_COMPLETE)) return 0;
  return __atomic_load_n(&FIELD(uintptr_t, task, TASK_INNERMOST_RECORD), __ATOMIC_ACQUIRE);
}

// A real thread may begin to run the task meanwhile, and so free the record.
static Dependency dependency_of(void *task) {
  uintptr_t record = dependency_address(task);
  Dependency copy;
  bool isRead = record && stillwater_read(&copy, record, sizeof copy);
  return isRead && dependency_address(task) == record ? copy : (Dependency){0};
}

bool stillwater_awaited_executor(void *task, StillwaterExecutor *executor) {
  Dependency dependency = dependency_of(task);
  *executor = dependency.subject;
  return dependency.kind == AWAITS_EXECUTOR;
}

bool stillwater_actor_awaits_drain(void *actor) {
  enum { ACTOR_STATUS = 32, STATE_BITS = 7, STATE_SCHEDULED = 1 };
  uint32_t status = __atomic_load_n(&FIELD(uint32_t, actor, ACTOR_STATUS), __ATOMIC_RELAXED);
  return (status & STATE_BITS) == STATE_SCHEDULED;
}

void *stillwater_awaited_task(void *task) {
  Dependency dependency = dependency_of(task);
  return dependency.kind == AWAITS_TASK ? dependency.subject.identity : NULL;
}

uintptr_t stillwater_task_resume_address(void *task) {
  return FIELD(uintptr_t, task, JOB_RESUME_FUNCTION);
}

uintptr_t stillwater_task_code(void *task) {
  enum { DEPTH = 3 };
  uintptr_t code = stillwater_task_resume_address(task);
  void **context = FIELD(void **, task, TASK_RESUME_CONTEXT);
  for (int depth = 1; depth < DEPTH && context; depth++, context = context[0]) {
    code = code * 0x9e3779b97f4a7c15 + (uintptr_t)context[1];
  }
  return code;
}

StillwaterFrames stillwater_suspended_frames(void *task) {
  StillwaterFrames frames = {{stillwater_task_resume_address(task)}};
  // An async frame begins with its caller's frame and the function that resumes the caller.
  void **context = FIELD(void **, task, TASK_RESUME_CONTEXT);
  for (int index = 1; index < STILLWATER_FRAME_COUNT && context; index++) {
    frames.addresses[index] = (uintptr_t)context[1];
    context = context[0];
  }
  return frames;
}
