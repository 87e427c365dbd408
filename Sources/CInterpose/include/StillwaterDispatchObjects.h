// What the models read from Dispatch's objects, and the real calls that they make on them.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterHandlerEvent,
  StillwaterHandlerCancel,
  StillwaterHandlerRegistration,
} StillwaterHandler;

typedef STILLWATER_ENUM {
  StillwaterSourceKindTimer,
  StillwaterSourceKindAdd,
  StillwaterSourceKindOr,
  StillwaterSourceKindReplace,
  StillwaterSourceKindSignal,
  StillwaterSourceKindRead,
  StillwaterSourceKindWrite,
  StillwaterSourceKindOther,
} StillwaterSourceKind;

void *stillwater_main_queue(void);
void *stillwater_global_queue(void);
/// Null for a global queue.
void *_Nullable stillwater_object_target(void *object);
void *_Nullable stillwater_object_context(void *object);
/// Whether the object is a serial or concurrent queue that someone made.
bool stillwater_object_is_queue(void *object);
bool stillwater_object_is_source(void *object);
bool stillwater_source_has_cancel_handler(void *source);
bool stillwater_object_is_suspended(void *object);
void stillwater_object_retain(void *object);
void stillwater_object_release(void *object);
bool stillwater_queue_is_serial(void *queue);
const char *stillwater_queue_label(void *queue);
void stillwater_queue_after(void *queue, int64_t delay, void *block);
/// Calls `work` while the real queue is held. Returns false if the stack was abandoned in it.
bool stillwater_with_queue_held(void *queue, bool isBarrier, void (*work)(void *), void *context);
void stillwater_object_resume(void *object);
bool stillwater_semaphore_try_wait(void *semaphore);
/// Returns whether that woke a real thread.
bool stillwater_semaphore_signal(void *semaphore);
bool stillwater_group_is_empty(void *group);
void stillwater_group_enter(void *group);
void stillwater_group_leave(void *group);
StillwaterSourceKind stillwater_source_kind(const void *type);
bool stillwater_source_is_cancelled(void *source);
void stillwater_source_set_handlers(void *source, void *_Nullable event, void *_Nullable cancel);
void stillwater_source_set_timer(void *source, int64_t delay, int64_t interval);

void *stillwater_block_copy(void *block);
void stillwater_block_release(void *block);
void stillwater_block_call(void *block);
void stillwater_block_call_with_index(void *block, intptr_t index);
/// The group that a `DispatchWorkItem` leaves once it has run. Null for a plain block.
void *_Nullable stillwater_work_item_group(void *block);
bool stillwater_work_item_is_barrier(void *block);
bool stillwater_work_item_is_cancelled(void *block);
/// Whether Dispatch's objects are laid out as the functions above expect.
bool stillwater_dispatch_layout_holds(void);

#pragma clang assume_nonnull end
