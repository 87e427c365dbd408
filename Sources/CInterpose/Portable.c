// Capture without interposition: the runtime's own hooks, and a look into tasks and mailboxes.
#include "Internal.h"

#if !STILLWATER_INTERPOSED

#include <dlfcn.h>

typedef SWIFT_CALL void (*Enqueue)(void *job);
typedef SWIFT_CALL void (*EnqueueHook)(void *job, Enqueue original);

enum { JOB_NEXT = 16, ACTOR_NEWEST_JOB = 40, TASK_INNERMOST_RECORD = 104, TASK_LOCALS = 136 };

static bool (*take_job)(void *job);
static EnqueueHook previous_hook;

static SWIFT_CALL void enqueue_global(void *job, Enqueue original) {
  if (take_job(job)) return;
  if (previous_hook) return previous_hook(job, original);
  original(job);
}

bool stillwater_hook_global_executor(bool (*take)(void *)) {
  EnqueueHook *hook = (EnqueueHook *)stillwater_enqueue_hook();
  if (!hook) return false;
  take_job = take;
  previous_hook = *hook;
  __atomic_store_n(hook, enqueue_global, __ATOMIC_RELEASE);
  return true;
}

typedef SWIFT_CALL StillwaterExecutor (*GetMain)(void);
typedef SWIFT_CALL StillwaterExecutor (*GetMainHook)(GetMain original);

static StillwaterExecutor main_stand_in;
static bool (*is_in_run)(void);
static GetMainHook previous_main_hook;

static SWIFT_CALL StillwaterExecutor get_main_executor(GetMain original) {
  if (__atomic_load_n(&stillwater_live_runs, __ATOMIC_RELAXED) && is_in_run()) return main_stand_in;
  return previous_main_hook ? previous_main_hook(original) : original();
}

bool stillwater_hook_main_executor(StillwaterExecutor standIn, bool (*isInRun)(void)) {
  GetMainHook *hook = dlsym(RTLD_DEFAULT, "swift_task_getMainExecutor_hook");
  if (!hook) return false;
  main_stand_in = standIn;
  is_in_run = isInRun;
  previous_main_hook = *hook;
  __atomic_store_n(hook, get_main_executor, __ATOMIC_RELEASE);
  return true;
}

typedef struct Record {
  uintptr_t flags;
  struct Record *outer;
  const char *name;
} Record;

const char *stillwater_task_name(void *task) {
  enum { KIND_NAME = 6 };
  Record *record = FIELD(Record *, task, TASK_INNERMOST_RECORD);
  while (record && (uint8_t)record->flags != KIND_NAME) record = record->outer;
  return record ? record->name : NULL;
}

typedef struct {
  /// The next item, with this one's kind in the low bits.
  uintptr_t next;
  void *key;
  void *type;
  char value[];
} LocalItem;

void *stillwater_task_local_value(void *task, void *key) {
  enum { IS_MARKER = 4, STOPS_LOOKUP = 6, KIND_BITS = 7 };
  LocalItem *item = FIELD(LocalItem *, task, TASK_LOCALS);
  for (; item; item = (LocalItem *)(item->next & ~(uintptr_t)KIND_BITS)) {
    if (!(item->next & IS_MARKER) && item->key == key) return item->value;
    if ((item->next & STOPS_LOOKUP) == STOPS_LOOKUP) break;
  }
  return NULL;
}

void *stillwater_mailbox_newest(void *actor) {
  return __atomic_load_n(&FIELD(void *, actor, ACTOR_NEWEST_JOB), __ATOMIC_ACQUIRE);
}

void *stillwater_mailbox_older(void *job) { return FIELD(void *, job, JOB_NEXT); }

bool stillwater_mailbox_take(void *actor, void *newest) {
  return __atomic_compare_exchange_n(&FIELD(void *, actor, ACTOR_NEWEST_JOB), &newest, NULL, false,
                                     __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

#endif
