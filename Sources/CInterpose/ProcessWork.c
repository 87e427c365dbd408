// The tasks and threads that statics' initializers have started, and those that these have.
//
// A static may be touched long before the first simulation installs any hook, so the list is here.
#include "Internal.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct Member {
  struct Member *next;
  /// Retained. Null for a thread.
  void *task;
  /// Zero until the thread has begun.
  int32_t thread;
  bool is_ignored;
  bool is_lent;
  StillwaterThreadStart start;
  void *context;
} Member;

typedef enum { WAITING, BUSY, ENDED } Activity;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Member *members;
static bool has_members, has_threads;
static uint64_t signal_count;
static _Thread_local Member *own_member;

/// The kernel marks a thread as running before the call that wakes it returns, so this is exact.
static Activity activity_of_thread(int32_t thread) {
  if (!thread) return BUSY;
  char text[128];
  snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
  int file = open(text, O_RDONLY | O_CLOEXEC);
  if (file < 0) return ENDED;
  ssize_t count = read(file, text, sizeof text - 1);
  close(file);
  if (count <= 0) return ENDED;
  text[count] = 0;
  const char *nameEnd = strrchr(text, ')');
  return nameEnd && nameEnd[1] && nameEnd[2] == 'S' ? WAITING : BUSY;
}

static Activity activity_of(Member *member) {
  void *task = member->task;
  if (__atomic_load_n(&member->is_lent, __ATOMIC_ACQUIRE)) return WAITING;
  if (!task) return activity_of_thread(__atomic_load_n(&member->thread, __ATOMIC_ACQUIRE));
  if (stillwater_task_is_finished(task)) return ENDED;
  bool isOnPool = !stillwater_task_mark(task) && !stillwater_task_has_executor_preference(task);
  return isOnPool && stillwater_task_is_runnable(task) ? BUSY : WAITING;
}

/// Returns whether any member is busy, and drops those that have ended.
static bool review(bool ignoresBusy) {
  bool isBusy = false;
  Member *ended = NULL;
  pthread_mutex_lock(&lock);
  for (Member **link = &members, *member; (member = *link);) {
    Activity activity = activity_of(member);
    if (activity == ENDED) {
      *link = member->next;
      member->next = ended;
      ended = member;
      continue;
    }
    member->is_ignored = activity == BUSY && (member->is_ignored || ignoresBusy);
    isBusy |= activity == BUSY && !member->is_ignored;
    link = &member->next;
  }
  pthread_mutex_unlock(&lock);
  // Releasing a task's result may run the user's code.
  for (Member *next; ended; ended = next) {
    next = ended->next;
    stillwater_release_task(ended->task);
    free(ended);
  }
  return isBusy;
}

static void add(Member *member) {
  static uint32_t count;
  if (__atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) % 64 == 0) review(false);
  pthread_mutex_lock(&lock);
  member->next = members;
  members = member;
  pthread_mutex_unlock(&lock);
  __atomic_store_n(&has_members, true, __ATOMIC_RELEASE);
}

bool stillwater_is_process_busy(void) {
  return __atomic_load_n(&has_members, __ATOMIC_ACQUIRE) && review(false);
}

void stillwater_ignore_busy_process_work(void) { review(true); }

// MARK: - Tasks

bool stillwater_task_belongs_to_process(void *task) {
  return __atomic_load_n(MARK(task), __ATOMIC_RELAXED) & MARK_PROCESS;
}

void stillwater_give_task_to_process(void *task) {
  bool wasGiven = __atomic_fetch_or(MARK(task), MARK_PROCESS, __ATOMIC_RELAXED) & MARK_PROCESS;
  // An `async let` lives in its parent's memory, so it cannot be kept.
  if (wasGiven || stillwater_task_is_async_let(task)) return;
  Member *member = calloc(1, sizeof *member);
  stillwater_retain_task(task);
  member->task = task;
  add(member);
}

// MARK: - Threads

static void *begin_thread(void *address) {
  Member *member = own_member = address;
  stillwater_thread.belongs_to_process = true;
  __atomic_store_n(&member->thread, stillwater_thread_id(), __ATOMIC_RELEASE);
  return member->start(member->context);
}

int stillwater_start_process_thread(void *thread, const void *attributes,
                                    StillwaterThreadStart start, void *context) {
  Member *member = calloc(1, sizeof *member);
  member->start = start;
  member->context = context;
#if STILLWATER_INTERPOSED
  int result = REAL(pthread_create)(thread, attributes, begin_thread, member);
#else
  int result = pthread_create(thread, attributes, begin_thread, member);
#endif
  if (result != 0) {
    free(member);
    return result;
  }
  __atomic_store_n(&has_threads, true, __ATOMIC_RELAXED);
  add(member);
  return 0;
}

bool stillwater_has_process_threads(void) { return __atomic_load_n(&has_threads, __ATOMIC_RELAXED); }

void stillwater_set_lent(bool isLent) {
  stillwater_thread.belongs_to_process = !isLent;
  __atomic_store_n(&own_member->is_lent, isLent, __ATOMIC_RELEASE);
}

// MARK: - Callers

bool stillwater_caller_belongs_to_process(void) {
  if (stillwater_thread.belongs_to_process) return true;
  if (!__atomic_load_n(&has_members, __ATOMIC_RELAXED)) return false;
  void *task = swift_task_getCurrent();
  return task && stillwater_task_belongs_to_process(task);
}

uint64_t stillwater_process_signal_count(void) {
  return __atomic_load_n(&signal_count, __ATOMIC_ACQUIRE);
}

#if STILLWATER_INTERPOSED

bool stillwater_starts_process_work(void) {
  // Only our own threads have points, and what they start with capture paused is ours.
  if (stillwater_thread.points) return false;
  return stillwater_thread.initializer_depth > 0 || stillwater_caller_belongs_to_process();
}

void stillwater_note_real_signal(void) {
  if (stillwater_thread.belongs_to_process) __atomic_add_fetch(&signal_count, 1, __ATOMIC_RELEASE);
}

#endif
