// Foundation's ways of asking for the main thread and its queue.
#include "Internal.h"

#if STILLWATER_INTERPOSED

bool _CFIsMainThread(void) {
  CAPTURE_OR_FORWARD(_CFIsMainThread);
  return stillwater_thread_hooks.isOnMain(run);
}

#define CLASS_GETTER(name, symbol, getter)                              \
  SWIFT_CALL void *name(SWIFT_CONTEXT void *type) __asm__(symbol);      \
  SWIFT_CALL void *name(SWIFT_CONTEXT void *type) {                     \
    if (!stillwater_thread.run) return REAL_SYMBOL(name, symbol)(type); \
    PAUSE_CAPTURE;                                                      \
    return stillwater_thread_hooks.answerGetter(run, getter);           \
  }

CLASS_GETTER(main_operation_queue, "$s10Foundation14OperationQueueC4mainACvgZ",
             StillwaterGetterMainOperationQueue)
CLASS_GETTER(current_operation_queue, "$s10Foundation14OperationQueueC7currentACSgvgZ",
             StillwaterGetterCurrentOperationQueue)
CLASS_GETTER(current_thread, "$s10Foundation6ThreadC7currentACvgZ", StillwaterGetterCurrentThread)

#endif
