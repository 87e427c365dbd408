// Foundation's ways of asking for the main thread, its queue, and its own values for each thread.
#include "Internal.h"

#if STILLWATER_INTERPOSED

bool _CFIsMainThread(void) {
  CAPTURE_OR_FORWARD(_CFIsMainThread);
  return stillwater_thread_hooks.isOnMain(run);
}

void *_CFThreadSpecificGet(uint32_t key) {
  CAPTURE_OR_FORWARD(_CFThreadSpecificGet, key);
  void *value = NULL;
  if (stillwater_thread_hooks.readSpecific(run, key, &value)) return value;
  return REAL(_CFThreadSpecificGet)(key);
}

void _CFThreadSpecificSet(uint32_t key, void *value) {
  CAPTURE_OR_FORWARD(_CFThreadSpecificSet, key, value);
  if (!stillwater_thread_hooks.writeSpecific(run, key, value)) REAL(_CFThreadSpecificSet)(key, value);
}

#define CLASS_GETTER(name, symbol, getter)                              \
  SWIFT_CALL void *name(SWIFT_CONTEXT void *type) __asm__(symbol);      \
  SWIFT_CALL void *name(SWIFT_CONTEXT void *type) {                     \
    if (!stillwater_thread.run) return REAL_SYMBOL(name, symbol)(type); \
    PAUSE_CAPTURE;                                                      \
    uintptr_t caller = (uintptr_t)__builtin_return_address(0);          \
    return stillwater_thread_hooks.answerGetter(run, getter, caller);   \
  }

CLASS_GETTER(main_operation_queue, "$s10Foundation14OperationQueueC4mainACvgZ",
             StillwaterGetterMainOperationQueue)
CLASS_GETTER(current_operation_queue, "$s10Foundation14OperationQueueC7currentACSgvgZ",
             StillwaterGetterCurrentOperationQueue)
CLASS_GETTER(current_thread, "$s10Foundation6ThreadC7currentACvgZ", StillwaterGetterCurrentThread)

// Foundation throws away the name of a thread that has not been started.
#define NAME_SETTER "$s10Foundation6ThreadC4nameSSSgvs"

SWIFT_CALL void set_thread_name(uint64_t first, uint64_t second, SWIFT_CONTEXT void *thread) __asm__(NAME_SETTER);
SWIFT_CALL void set_thread_name(uint64_t first, uint64_t second, SWIFT_CONTEXT void *thread) {
  if (stillwater_thread.run) {
    PAUSE_CAPTURE;
    stillwater_thread_hooks.nameThread(run, thread, (uint64_t[]){first, second});
  }
  REAL_SYMBOL(set_thread_name, NAME_SETTER)(first, second, thread);
}

// Another thread may be calling through the slot. It gets either function, so a sanitizer need not hear of this.
__attribute__((disable_sanitizer_instrumentation))
void stillwater_watch_thread_names(void *metadata) {
  enum { SIZE_OFFSET = 32, ADDRESS_POINT_OFFSET = 36 };
  uint32_t size = *(uint32_t *)(metadata + SIZE_OFFSET) - *(uint32_t *)(metadata + ADDRESS_POINT_OFFSET);
  void *real = (void *)REAL_SYMBOL(set_thread_name, NAME_SETTER);
  for (void **slot = metadata; slot < (void **)(metadata + size); slot++) {
    if (*slot == real) __atomic_store_n(slot, (void *)set_thread_name, __ATOMIC_RELAXED);
  }
}

#endif
