// Stands in front of `canInit(with:)` and `startLoading()` in URLSession's own protocols. A session
// calls those through each class's table, and no symbol is involved, so the table is changed.
#include "Internal.h"

/// A `URLRequest` is passed as its two fields.
typedef SWIFT_CALL bool (*CanInit)(void *handle, uintptr_t flag, SWIFT_CONTEXT void *type);
typedef SWIFT_CALL void (*StartLoading)(SWIFT_CONTEXT void *instance);

typedef struct {
  void *type;
  CanInit can_init;
  StartLoading start_loading;
} Originals;

enum { CLASS_LIMIT = 8 };
static Originals guarded[CLASS_LIMIT];
static int guarded_count;
static StillwaterProtocolGuard guard;

static Originals *originals_of(void *type) {
  Originals *originals = guarded;
  while (originals->type != type) originals++;
  return originals;
}

static SWIFT_CALL bool can_init(void *handle, uintptr_t flag, SWIFT_CONTEXT void *type) {
  uintptr_t request[2] = {(uintptr_t)handle, flag & 1};
  return originals_of(type)->can_init(handle, flag, type) && guard.mayTake(request);
}

static SWIFT_CALL void start_loading(SWIFT_CONTEXT void *instance) {
  if (guard.mayStart(instance)) originals_of(*(void **)instance)->start_loading(instance);
}

/// Where `type` keeps its override of a method of the base class.
static void **slot_of(void *method, void *type) {
  enum { WORDS_SEARCHED = 64 };
  for (int slot = 0; slot < WORDS_SEARCHED; slot++) {
    if (((void **)guard.base)[slot] == method) return (void **)type + slot;
  }
  return NULL;
}

bool stillwater_guard_protocol(void *type, StillwaterProtocolGuard new) {
  if (guarded_count == 0) guard = new;
  void **canInit = slot_of(guard.canInit, type), **startLoading = slot_of(guard.startLoading, type);
  if (!canInit || !startLoading || guarded_count == CLASS_LIMIT) return false;
  guarded[guarded_count++] = (Originals){type, (CanInit)*canInit, (StartLoading)*startLoading};
  __atomic_store_n(canInit, (void *)can_init, __ATOMIC_RELEASE);
  __atomic_store_n(startLoading, (void *)start_loading, __ATOMIC_RELEASE);
  return true;
}
