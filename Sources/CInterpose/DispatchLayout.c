// What we read from libdispatch's objects, and the real calls that the model makes on them.
#include "Internal.h"

enum { OBJECT_CLASS = 0, OBJECT_TARGET = 24, QUEUE_STATE = 56, QUEUE_WIDTH = 80 };
enum { SOURCE_RECORD = 88 };
enum { BLOCK_INVOKE = 16, ITEM_MAGIC = 32, ITEM_FLAGS = 40, ITEM_GROUP = 80 };
enum { ITEM_IS_BARRIER = 1, NO_TIMEOUT = 0 };
static const uint64_t SUSPENDED_OR_INACTIVE = 0xff80000000000000;

extern char _dispatch_main_q, _dispatch_queue_attr_concurrent;
extern const char _dispatch_source_type_timer, _dispatch_source_type_data_add,
    _dispatch_source_type_data_or, _dispatch_source_type_data_replace, _dispatch_source_type_signal,
    _dispatch_source_type_read, _dispatch_source_type_write;
void *_Block_copy(const void *block);
void _Block_release(const void *block);
void *_os_object_retain_internal(void *object);
void _os_object_release_internal(void *object);
void dispatch_release(void *object);
void dispatch_suspend(void *object);
void dispatch_resume(void *object);
void *dispatch_get_context(void *object);
void *dispatch_queue_create_with_target(const char *label, void *attributes, void *target);
const char *dispatch_queue_get_label(void *queue);
void dispatch_sync_f(void *queue, void *context, void (*work)(void *));
void dispatch_barrier_sync_f(void *queue, void *context, void (*work)(void *));
intptr_t dispatch_semaphore_wait(void *semaphore, uint64_t when);
intptr_t dispatch_semaphore_signal(void *semaphore);
intptr_t dispatch_group_wait(void *group, uint64_t when);
void dispatch_group_enter(void *group);
void dispatch_group_leave(void *group);
intptr_t dispatch_source_testcancel(void *source);
void *dispatch_block_create(unsigned long flags, void (^block)(void));
intptr_t dispatch_block_testcancel(void *block);

void *dispatch_get_global_queue(intptr_t priority, uintptr_t flags);

void *stillwater_main_queue(void) { return &_dispatch_main_q; }
void *stillwater_global_queue(void) { return dispatch_get_global_queue(0, 0); }
void *stillwater_object_target(void *object) { return FIELD(void *, object, OBJECT_TARGET); }
void *stillwater_object_context(void *object) { return dispatch_get_context(object); }
// The internal count, because a source's queue may have no other reference left.
void stillwater_object_retain(void *object) { _os_object_retain_internal(object); }
void stillwater_object_release(void *object) { _os_object_release_internal(object); }
void stillwater_object_resume(void *object) { dispatch_resume(object); }
bool stillwater_semaphore_signal(void *semaphore) { return dispatch_semaphore_signal(semaphore); }
bool stillwater_queue_is_serial(void *queue) { return FIELD(uint16_t, queue, QUEUE_WIDTH) == 1; }
const char *stillwater_queue_label(void *queue) { return dispatch_queue_get_label(queue); }
bool stillwater_group_is_empty(void *group) { return dispatch_group_wait(group, NO_TIMEOUT) == 0; }
void stillwater_group_enter(void *group) { dispatch_group_enter(group); }
void stillwater_group_leave(void *group) { dispatch_group_leave(group); }
bool stillwater_source_is_cancelled(void *source) { return dispatch_source_testcancel(source); }

static void *serial_queue_class, *concurrent_queue_class, *source_class;
/// Where a source's record has its cancel handler.
static int cancel_handler_offset;

bool stillwater_object_is_source(void *object) {
  return FIELD(void *, object, OBJECT_CLASS) == source_class;
}

bool stillwater_source_has_cancel_handler(void *source) {
  void *record = FIELD(void *, source, SOURCE_RECORD);
  return __atomic_load_n(&FIELD(void *, record, cancel_handler_offset), __ATOMIC_RELAXED);
}

bool stillwater_object_is_queue(void *object) {
  void *class = FIELD(void *, object, OBJECT_CLASS);
  return class == serial_queue_class || class == concurrent_queue_class;
}

bool stillwater_object_is_suspended(void *object) {
  return __atomic_load_n(&FIELD(uint64_t, object, QUEUE_STATE), __ATOMIC_RELAXED) &
         SUSPENDED_OR_INACTIVE;
}

bool stillwater_semaphore_try_wait(void *semaphore) {
  return dispatch_semaphore_wait(semaphore, NO_TIMEOUT) == 0;
}

StillwaterSourceKind stillwater_source_kind(const void *type) {
  if (type == &_dispatch_source_type_timer) return StillwaterSourceKindTimer;
  if (type == &_dispatch_source_type_data_add) return StillwaterSourceKindAdd;
  if (type == &_dispatch_source_type_data_or) return StillwaterSourceKindOr;
  if (type == &_dispatch_source_type_data_replace) return StillwaterSourceKindReplace;
  if (type == &_dispatch_source_type_signal) return StillwaterSourceKindSignal;
  if (type == &_dispatch_source_type_read) return StillwaterSourceKindRead;
  if (type == &_dispatch_source_type_write) return StillwaterSourceKindWrite;
  return StillwaterSourceKindOther;
}

void dispatch_after(uint64_t when, void *queue, void *block);
uint64_t dispatch_time(uint64_t when, int64_t delta);
void dispatch_source_set_timer(void *source, uint64_t start, uint64_t interval, uint64_t leeway);
void dispatch_source_set_event_handler(void *source, void *block);
void dispatch_source_set_cancel_handler(void *source, void *block);

void stillwater_queue_after(void *queue, int64_t delay, void *block) {
  dispatch_after(dispatch_time(0, delay), queue, block);
}

void stillwater_source_set_handlers(void *source, void *event, void *cancel) {
  dispatch_source_set_event_handler(source, event);
  dispatch_source_set_cancel_handler(source, cancel);
}

void stillwater_source_set_timer(void *source, int64_t delay, int64_t interval) {
  dispatch_source_set_timer(source, dispatch_time(0, delay), (uint64_t)interval, 0);
}

typedef struct {
  void (*work)(void *);
  void *context;
  bool didReturn;
} HeldCall;

// An abandoned step stops here first, so that libdispatch gets to unlock the queue.
static void call_while_held(void *context) {
  HeldCall *call = context;
  call->didReturn = stillwater_call_abandonable(call->work, call->context);
}

bool stillwater_with_queue_held(void *queue, bool isBarrier, void (*work)(void *), void *context) {
  HeldCall call = {work, context, false};
  (isBarrier ? dispatch_barrier_sync_f : dispatch_sync_f)(queue, &call, call_while_held);
  return call.didReturn;
}

// MARK: - Blocks and work items

/// The function that every work item, and no plain block, is invoked through.
static void *invoke_work_item;

static bool is_work_item(void *block) {
  return FIELD(void *, block, BLOCK_INVOKE) == invoke_work_item;
}

void *stillwater_block_copy(void *block) { return _Block_copy(block); }
void stillwater_block_release(void *block) { _Block_release(block); }
void stillwater_block_call(void *block) { ((void (^)(void))block)(); }

void stillwater_block_call_with_index(void *block, intptr_t index) {
  ((void (^)(intptr_t))block)(index);
}

void *stillwater_work_item_group(void *block) {
  return is_work_item(block) ? FIELD(void *, block, ITEM_GROUP) : NULL;
}

bool stillwater_work_item_is_barrier(void *block) {
  return is_work_item(block) && (FIELD(unsigned long, block, ITEM_FLAGS) & ITEM_IS_BARRIER);
}

bool stillwater_work_item_is_cancelled(void *block) {
  return is_work_item(block) && dispatch_block_testcancel(block);
}

// MARK: - Self-check

static bool queue_layout_holds(void) {
  void *serial = dispatch_queue_create_with_target("", NULL, NULL);
  void *wide = dispatch_queue_create_with_target("", &_dispatch_queue_attr_concurrent, serial);
  serial_queue_class = FIELD(void *, serial, OBJECT_CLASS);
  concurrent_queue_class = FIELD(void *, wide, OBJECT_CLASS);
  dispatch_suspend(serial);
  bool holds = stillwater_queue_is_serial(serial) && !stillwater_queue_is_serial(wide) &&
               stillwater_object_target(wide) == serial &&
               stillwater_object_is_suspended(serial) && !stillwater_object_is_suspended(wide);
  dispatch_resume(serial);
  dispatch_release(wide);
  dispatch_release(serial);
  return holds;
}

static bool work_item_layout_holds(void) {
  void *item = dispatch_block_create(ITEM_IS_BARRIER, ^{});
  invoke_work_item = FIELD(void *, item, BLOCK_INVOKE);
  bool holds = FIELD(unsigned long, item, ITEM_MAGIC) == 0xD159B10C &&
               stillwater_work_item_is_barrier(item) &&
               !stillwater_group_is_empty(stillwater_work_item_group(item));
  stillwater_block_call(item);
  holds = holds && stillwater_group_is_empty(stillwater_work_item_group(item));
  _Block_release(item);
  return holds;
}

void *dispatch_source_create(const void *type, uintptr_t handle, uintptr_t mask, void *queue);

/// The handler is the one word of the record that changes when it is set.
static bool source_layout_holds(void) {
  enum { RECORD_WORDS = 10 };
  void *source = dispatch_source_create(&_dispatch_source_type_data_add, 0, 0, NULL);
  source_class = FIELD(void *, source, OBJECT_CLASS);
  uintptr_t *record = FIELD(uintptr_t *, source, SOURCE_RECORD), before[RECORD_WORDS];
  bool holds = stillwater_peek((uintptr_t)record) == (uintptr_t)&_dispatch_source_type_data_add;
  for (int word = 0; holds && word < RECORD_WORDS; word++) before[word] = record[word];
  dispatch_source_set_cancel_handler(source, ^{});
  for (int word = 0; holds && word < RECORD_WORDS; word++) {
    if (record[word] != before[word]) cancel_handler_offset = word * sizeof *record;
  }
  dispatch_source_set_cancel_handler(source, NULL);
  holds = cancel_handler_offset && !stillwater_source_has_cancel_handler(source);
  // Dispatch writes to the system's log if a source is activated with no handler.
  dispatch_source_set_event_handler(source, ^{});
  dispatch_resume(source);
  dispatch_release(source);
  return holds;
}

bool stillwater_dispatch_layout_holds(void) {
  return queue_layout_holds() && work_item_layout_holds() && source_layout_holds();
}
