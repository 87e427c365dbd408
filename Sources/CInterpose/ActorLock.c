// Holding a real actor for the length of a step, so that real threads stay out of it.
#include "Internal.h"

// Weak, so that a program still loads before macOS 15.4 and iOS 18.4, which first have it.
__attribute__((weak))
SWIFT_CALL void swift_task_deinitOnExecutor(void *, void *, void *, uintptr_t, uintptr_t);

bool stillwater_can_lock_actors(void) { return swift_task_deinitOnExecutor != NULL; }

typedef struct {
  void (*work)(void *);
  void *context;
  StillwaterLockedCall result;
} LockedCall;

static _Thread_local LockedCall *pending_call;
static void (*on_turn)(void *);

static SWIFT_CALL void actor_is_locked(void *actor) {
  LockedCall *call = pending_call;
  if (!call) return __atomic_load_n(&on_turn, __ATOMIC_RELAXED)(actor);
  pending_call = NULL;
  // An abandoned step stops here first, so that the runtime gets to unlock the actor.
  bool didReturn = stillwater_call_abandonable(call->work, call->context);
  call->result = didReturn ? StillwaterLockedCallReturned : StillwaterLockedCallAbandoned;
}

StillwaterLockedCall stillwater_with_actor_locked(void *actor, void (*work)(void *), void *context,
                                                  void (*onTurn)(void *)) {
  LockedCall call = {work, context, StillwaterLockedCallContended};
  __atomic_store_n(&on_turn, onTurn, __ATOMIC_RELAXED);
  pending_call = &call;
  // The entry point for an actor's own isolated deinit is the runtime's only "lock and call".
  swift_task_deinitOnExecutor(actor, actor_is_locked, actor, 0, 0);
  pending_call = NULL;
  return call.result;
}
