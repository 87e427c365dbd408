// The tasks and threads that statics' initializers have started, and those that these have.
//
// A static may be touched long before the first simulation installs any hook, so the list is here.
#include "Internal.h"

#include <pthread.h>
#include <stdlib.h>

typedef struct Member {
  struct Member *next;
  /// Retained. Null for a thread.
  void *task;
  /// The token of the static that it comes from, or null.
  void *origin;
  /// What a thread waits for, in a wait whose end can be told exactly.
  Rest rest;
  void *awaited;
  /// Whether it has ever been in such a wait, and whether it is in another, such as a sleep.
  bool was_followed, is_in_other_wait;
  bool is_ignored, is_lent, has_ended;
  StillwaterThreadStart start;
  void *context;
} Member;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Member *members;
static bool has_members, has_threads;
static uint64_t signal_count;
static _Thread_local Member *own_member;

static void broadcast(void *condition) {
#if STILLWATER_INTERPOSED
  REAL(pthread_cond_broadcast)(condition);
#endif
}

static bool is_thread_busy(Member *thread) {
  enum { SEMAPHORE_VALUE = 48 };
  switch (thread->rest) {
  case REST_NONE: return thread->was_followed || !thread->is_in_other_wait;
  case REST_SIGNALLED:
    // The signal may have come a moment before the real wait began. A wait may always end early.
    broadcast(thread->awaited);
    return true;
  case REST_SEMAPHORE: {
    // A semaphore counts below zero for each waiter that no signal has come for.
    intptr_t value = __atomic_load_n(&FIELD(intptr_t, thread->awaited, SEMAPHORE_VALUE), __ATOMIC_ACQUIRE);
    for (Member *other = members; other; other = other->next) value += other->awaited == thread->awaited;
    return value > 0;
  }
  case REST_CONDITION:
  case REST_EVENT_LOOP: return false;
  }
}

/// Also drops the members that have ended.
void stillwater_visit_process_work(__attribute__((noescape)) StillwaterProcessVisitor visit) {
  Member *ended = NULL;
  pthread_mutex_lock(&lock);
  for (Member **link = &members, *member; (member = *link);) {
    if (member->task ? stillwater_task_is_finished(member->task)
                     : __atomic_load_n(&member->has_ended, __ATOMIC_ACQUIRE)) {
      *link = member->next;
      member->next = ended;
      ended = member;
      continue;
    }
    if (!__atomic_load_n(&member->is_lent, __ATOMIC_ACQUIRE)) {
      bool isThread = !member->task;
      visit((StillwaterProcessWork){member->task, member->origin, isThread && is_thread_busy(member),
                                    !isThread || member->was_followed, &member->is_ignored});
    }
    link = &member->next;
  }
  pthread_mutex_unlock(&lock);
  // Releasing a task's result may run the user's code.
  for (Member *next; ended; ended = next) {
    next = ended->next;
    stillwater_release_task(ended->task);
    free(ended);
  }
}

static void *origin_of_task(void *task) {
  pthread_mutex_lock(&lock);
  Member *member = members;
  while (member && member->task != task) member = member->next;
  void *origin = member ? member->origin : NULL;
  pthread_mutex_unlock(&lock);
  return origin;
}

bool stillwater_has_process_work_of(void *once) {
  pthread_mutex_lock(&lock);
  Member *member = members;
  while (member && member->origin != once) member = member->next;
  pthread_mutex_unlock(&lock);
  return member != NULL;
}

static Member *make_member(void) {
  Member *member = calloc(1, sizeof *member);
  void *task = swift_task_getCurrent();
  member->origin = stillwater_current_initializer()
                       ?: own_member ? own_member->origin
                        : task       ? origin_of_task(task)
                                     : NULL;
  return member;
}

static void add(Member *member) {
  static uint32_t count;
  if (__atomic_add_fetch(&count, 1, __ATOMIC_RELAXED) % 64 == 0) {
    stillwater_visit_process_work(^(StillwaterProcessWork work){});
  }
  pthread_mutex_lock(&lock);
  member->next = members;
  members = member;
  pthread_mutex_unlock(&lock);
  __atomic_store_n(&has_members, true, __ATOMIC_RELEASE);
}

bool stillwater_has_process_work(void) { return __atomic_load_n(&has_members, __ATOMIC_ACQUIRE); }

// MARK: - Tasks

bool stillwater_task_belongs_to_process(void *task) {
  return __atomic_load_n(MARK(task), __ATOMIC_RELAXED) & MARK_PROCESS;
}

void stillwater_give_task_to_process(void *task) {
  bool wasGiven = __atomic_fetch_or(MARK(task), MARK_PROCESS, __ATOMIC_RELAXED) & MARK_PROCESS;
  // An `async let` lives in its parent's memory, so it cannot be kept.
  if (wasGiven || stillwater_task_is_async_let(task)) return;
  Member *member = make_member();
  stillwater_retain_task(task);
  member->task = task;
  add(member);
}

// MARK: - Threads

static void end_thread(void *member) {
  __atomic_store_n(&((Member *)member)->has_ended, true, __ATOMIC_RELEASE);
}

static void *begin_thread(void *address) {
  Member *member = own_member = address;
  stillwater_thread.belongs_to_process = true;
  void *result;
  pthread_cleanup_push(end_thread, member);
  result = member->start(member->context);
  pthread_cleanup_pop(true);
  return result;
}

int stillwater_start_process_thread(void *thread, const void *attributes,
                                    StillwaterThreadStart start, void *context) {
  Member *member = make_member();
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
  return stillwater_current_initializer() || stillwater_caller_belongs_to_process();
}

int stillwater_begin_rest(Rest rest, void *awaited) {
  if (!stillwater_thread.belongs_to_process || stillwater_thread.run) return 0;
  // One wait may be made of another, as a Dispatch semaphore's is of a POSIX one's.
  if (own_member->awaited) return 0;
  pthread_mutex_lock(&lock);
  own_member->rest = rest;
  own_member->awaited = awaited;
  own_member->was_followed |= rest != REST_NONE;
  own_member->is_in_other_wait = rest == REST_NONE;
  pthread_mutex_unlock(&lock);
  return 1;
}

void stillwater_end_rest(int *hasBegun) {
  if (!*hasBegun) return;
  pthread_mutex_lock(&lock);
  own_member->rest = REST_NONE;
  own_member->awaited = NULL;
  own_member->is_in_other_wait = false;
  pthread_mutex_unlock(&lock);
}

bool stillwater_signal_process_threads(void *condition) {
  if (!stillwater_has_process_threads()) return false;
  if (stillwater_thread.belongs_to_process) __atomic_add_fetch(&signal_count, 1, __ATOMIC_RELEASE);
  bool isAwaited = false;
  pthread_mutex_lock(&lock);
  for (Member *member = members; member; member = member->next) {
    if (member->awaited != condition) continue;
    member->rest = REST_SIGNALLED;
    isAwaited = true;
  }
  // Which of several waiters a signal wakes cannot be told, so all are woken.
  if (isAwaited) broadcast(condition);
  pthread_mutex_unlock(&lock);
  return isAwaited;
}

#endif
