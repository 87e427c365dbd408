// Capture without interposition: the runtime's own hook, and a look into tasks and mailboxes.
#include "Internal.h"

#if !STILLWATER_INTERPOSED

typedef SWIFT_CALL void (*Enqueue)(void *job);
typedef SWIFT_CALL void (*EnqueueHook)(void *job, Enqueue original);

enum { JOB_NEXT = 16, ACTOR_NEWEST_JOB = 40, TASK_LOCALS = 136 };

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
