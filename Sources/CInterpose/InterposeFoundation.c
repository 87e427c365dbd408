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

#endif
