// Stands in front of `canInit(with:)` in URLSession's own protocols. A session calls that through each
// class's table, and no symbol is involved, so the table is changed.
#include "Internal.h"

/// A `URLRequest` is passed as its two fields.
typedef SWIFT_CALL bool (*CanInit)(void *handle, uintptr_t flag, SWIFT_CONTEXT void *type);

static struct {
  void *type;
  CanInit original;
} guarded[8];
static int guarded_count;
static bool (*may_load)(const void *request);

static SWIFT_CALL bool can_init(void *handle, uintptr_t flag, SWIFT_CONTEXT void *type) {
  int index = 0;
  while (guarded[index].type != type) index++;
  uintptr_t request[2] = {(uintptr_t)handle, flag & 1};
  return guarded[index].original(handle, flag, type) && may_load(request);
}

bool stillwater_guard_protocol(void *type, void *base, void *baseMethod,
                               bool (*mayLoad)(const void *request)) {
  enum { WORDS_SEARCHED = 64 };
  may_load = mayLoad;
  for (int slot = 0; slot < WORDS_SEARCHED && guarded_count < 8; slot++) {
    if (((void **)base)[slot] != baseMethod) continue;
    guarded[guarded_count].type = type;
    guarded[guarded_count++].original = ((CanInit *)type)[slot];
    __atomic_store_n((CanInit *)type + slot, can_init, __ATOMIC_RELEASE);
    return true;
  }
  return false;
}
