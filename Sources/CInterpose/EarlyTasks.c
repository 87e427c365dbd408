// Which task made each unstructured task outside a run, and whether those have got going.
#include "Internal.h"

/// Counts up through the process, as tasks are created.
SWIFT_CALL uint64_t swift_task_getJobTaskId(void *job);

enum { COUNTER_COUNT = 1024 };

/// By creator. Two creators may share one.
static int32_t first_job_counts[COUNTER_COUNT];
static _Thread_local int32_t *running_first_job;

static int32_t *counter_of(uint64_t creator) { return &first_job_counts[creator % COUNTER_COUNT]; }

uint64_t stillwater_creator_id(void) {
  void *task = swift_task_getCurrent();
  return task ? swift_task_getJobTaskId(task) : 0;
}

bool stillwater_task_creator(void *task, uint64_t *creator) {
  uintptr_t mark = __atomic_load_n(MARK(task), __ATOMIC_RELAXED);
  *creator = mark >> MARK_CREATOR_SHIFT;
  return mark & MARK_EARLY;
}

bool stillwater_has_first_jobs(uint64_t creator) {
  return __atomic_load_n(counter_of(creator), __ATOMIC_ACQUIRE) > 0;
}

void stillwater_end_first_job(void) {
  if (running_first_job) __atomic_sub_fetch(running_first_job, 1, __ATOMIC_RELEASE);
  running_first_job = NULL;
}

#if STILLWATER_INTERPOSED

static StillwaterFunction real_run_job;

bool stillwater_mark_early_task(void *task) {
  uintptr_t none = 0, mark = stillwater_creator_id() << MARK_CREATOR_SHIFT | MARK_EARLY;
  return __atomic_compare_exchange_n(MARK(task), &none, mark, false, __ATOMIC_RELAXED,
                                     __ATOMIC_RELAXED);
}

static void run_first_job(void *task) {
  // A job that runs the main run loop gets here again, and is waiting itself.
  stillwater_end_first_job();
  uint64_t creator;
  stillwater_task_creator(task, &creator);
  running_first_job = counter_of(creator);
  __atomic_load_n(&real_run_job, __ATOMIC_RELAXED)(task);
  stillwater_end_first_job();
}

StillwaterFunction stillwater_count_first_job(void *task, StillwaterFunction run_job) {
  __atomic_store_n(&real_run_job, run_job, __ATOMIC_RELAXED);
  __atomic_add_fetch(counter_of(stillwater_creator_id()), 1, __ATOMIC_RELAXED);
  return run_first_job;
}

#endif
