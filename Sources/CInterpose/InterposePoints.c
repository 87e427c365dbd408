// Variables, weak references, cancellation and yields: the points inside synchronous code, other than locks.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <sched.h>
#include <string.h>

HOOK_TABLE(StillwaterPointHooks, point)

// MARK: - Variables

enum { ACCESS_IS_WRITE = 1, ACCESS_IS_TRACKED = 0x20 };

/// An entry in the thread's list of accesses that have begun and not ended.
typedef struct Access {
  uintptr_t address;
  void *code;
  /// The next entry, with this one's `ACCESS_IS_WRITE`.
  uintptr_t next;
} Access;

// The compiler calls this for Swift's exclusivity checks, at each use of a class's property, a static,
// a global or a captured variable.
void swift_beginAccess(void *address, Access *access, uintptr_t flags, void *code);
void swift_endAccess(Access *access);

__attribute__((noinline))
static void begin_captured_access(void *address, Access *access, uintptr_t flags, void *code) {
  if (IS_AT_POINT) {
    PAUSE_CAPTURE;
    StillwaterCallers callers = CALLERS;
    bool isWrite = flags & ACCESS_IS_WRITE;
    if (stillwater_point_hooks.access(run, stillwater_thread.points, (uintptr_t)address, isWrite, callers.first,
                                      callers.second)) {
#if STILLWATER_INSTRUMENTED
      stillwater_note_variable((uintptr_t)address, isWrite, callers.first);
#endif
    }
  }
  __attribute__((musttail)) return REAL(swift_beginAccess)(address, access, flags, code);
}

void swift_beginAccess(void *address, Access *access, uintptr_t flags, void *code) {
  __typeof__(&swift_beginAccess) next =
      stillwater_thread.run ? begin_captured_access : REAL(swift_beginAccess);
  __attribute__((musttail)) return next(address, access, flags, code);
}

// Only the optimizer makes the call's constant arguments with these instructions.
bool stillwater_is_optimized_access(uintptr_t code) {
#if defined(__x86_64__)
  enum { REACH = 20 };
  const uint8_t clear[] = {0x31, 0xc9};  // xor %ecx, %ecx
  return memmem((const char *)code - CALL_LENGTH - REACH, REACH, clear, sizeof clear) != NULL;
#else
  for (const uint32_t *word = (const uint32_t *)code - 6; word < (const uint32_t *)code; word++) {
    // mov w2, #flags, or mov x2, xzr
    if ((*word & 0xffe0001f) == 0x52800002 || *word == 0xaa1f03e2) return true;
  }
  return false;
#endif
}

uintptr_t stillwater_open_variable_holding(uintptr_t address) {
  // The size of a variable is not known. This is room for a condition, its mutex and a little more.
  enum { LARGEST_VARIABLE = 128, DEEPEST = 2 };
  if (address == stillwater_thread.last_variable.address) return address;
  // An access of our own shows the head of the list.
  Access own = {0};
  REAL(swift_beginAccess)(&own, &own, ACCESS_IS_TRACKED, NULL);
  if (!own.address) return 0;
  const Access *open = (const Access *)(own.next & ~(uintptr_t)ACCESS_IS_WRITE);
  swift_endAccess(&own);
  for (int depth = 0; open && depth < DEEPEST; depth++) {
    if (open->next & ACCESS_IS_WRITE && address - open->address < LARGEST_VARIABLE) {
      return open->address;
    }
    open = (const Access *)(open->next & ~(uintptr_t)ACCESS_IS_WRITE);
  }
  return 0;
}

void stillwater_note_allocation(void *address, size_t size) {
  if (!stillwater_thread.sees_allocations || !stillwater_thread.run) return;
  PAUSE_CAPTURE;
  stillwater_point_hooks.allocated(run, (uintptr_t)address, size);
}

void *swift_allocObject(void *type, size_t size, size_t alignment) {
  if (!stillwater_thread.sees_allocations || !stillwater_thread.run) {
    return REAL(swift_allocObject)(type, size, alignment);
  }
  void *object = REAL(swift_allocObject)(type, size, alignment);
  stillwater_note_allocation(object, size);
  GIVE_SIGN(Object, object, type);
  return object;
}

typedef struct {
  void *object;
  void *value;
} Box;

SWIFT_CALL Box swift_allocBox(void *type) {
  Box box = REAL(swift_allocBox)(type);
  stillwater_note_allocation(box.value, 1);
  return box;
}

// MARK: - Weak references

void *swift_weakLoadStrong(void *reference);

static void pass_weak_reference(StillwaterCallers callers, bool isAfter) {
  PAUSE_CAPTURE;
  stillwater_point_hooks.weakReference(run, stillwater_thread.points, &callers, isAfter);
}

void *swift_weakLoadStrong(void *reference) {
  if (!stillwater_thread.sees_allocations || !IS_AT_POINT) return REAL(swift_weakLoadStrong)(reference);
  StillwaterCallers callers = CALLERS;
  pass_weak_reference(callers, false);
  void *object = REAL(swift_weakLoadStrong)(reference);
  if (object) pass_weak_reference(callers, true);
  return object;
}

/// An object keeps its counts in a side table from its first weak reference on.
static bool has_weak_references(void *object) {
  enum { COUNTS = 8, SIDE_TABLE_SHIFT = 62 };
  return __atomic_load_n(&FIELD(uint64_t, object, COUNTS), __ATOMIC_RELAXED) >> SIDE_TABLE_SHIFT == 3;
}

void swift_deallocClassInstance(void *object, size_t size, size_t alignment) {
  if (stillwater_thread.has_trail && has_weak_references(object)) GIVE_SIGN(LastRelease, object, 0);
  REAL(swift_deallocClassInstance)(object, size, alignment);
}

SWIFT_CALL void swift_defaultActor_deallocate(void *actor) {
  if (stillwater_thread.has_trail && has_weak_references(actor)) GIVE_SIGN(LastRelease, actor, 0);
  REAL(swift_defaultActor_deallocate)(actor);
}

// MARK: - Cancellation

static void check_cancellation(StillwaterCallers callers) {
  PAUSE_CAPTURE;
  stillwater_point_hooks.checkCancellation(run, stillwater_thread.points, &callers);
}

#define IS_CANCELLED "$sScTss5NeverORszABRs_rlE11isCancelledSbvgZ"
#define CHECK_CANCELLATION "$sScTss5NeverORszABRs_rlE17checkCancellationyyKFZ"
#define ERROR_RESULT __attribute__((swift_error_result))

SWIFT_CALL bool task_is_cancelled(void) __asm__(IS_CANCELLED);
SWIFT_CALL bool task_is_cancelled(void) {
  if (IS_AT_POINT) check_cancellation(CALLERS);
  return REAL_SYMBOL(task_is_cancelled, IS_CANCELLED)();
}

SWIFT_CALL void task_check(SWIFT_CONTEXT void *, ERROR_RESULT void **) __asm__(CHECK_CANCELLATION);
SWIFT_CALL void task_check(SWIFT_CONTEXT void *unused, ERROR_RESULT void **error) {
  if (IS_AT_POINT) check_cancellation(CALLERS);
  REAL_SYMBOL(task_check, CHECK_CANCELLATION)(unused, error);
}

intptr_t dispatch_block_testcancel(void *item) {
  if (IS_AT_POINT) check_cancellation(CALLERS);
  return REAL(dispatch_block_testcancel)(item);
}

static void report_cancellation(void *target, StillwaterCallers callers) {
  PAUSE_CAPTURE;
  stillwater_point_hooks.cancelled(run, target, &callers);
}

void dispatch_block_cancel(void *item) {
  REAL(dispatch_block_cancel)(item);
  if (!IS_AT_POINT) return;
  // Dispatch's overlay keeps no frame pointer, so only the unwinder sees who has called it.
  StillwaterFrames frames = stillwater_frames_from(__builtin_frame_address(0));
  report_cancellation(NULL, (StillwaterCallers){frames.addresses[0] + 1, frames.addresses[1] + 1});
}

// Each of these takes a task or group, and then at most three generic arguments.
#define CANCEL(name, symbol)                                                  \
  SWIFT_CALL void name(void *, void *, void *, void *) __asm__(symbol);       \
  SWIFT_CALL void name(void *target, void *first, void *second, void *third) { \
    REAL_SYMBOL(name, symbol)(target, first, second, third);                  \
    if (IS_AT_POINT) report_cancellation(target, CALLERS);                    \
  }

CANCEL(cancel_task, "$sScT6cancelyyF")
CANCEL(cancel_group, "$sScG9cancelAllyyF")
CANCEL(cancel_throwing_group, "$sScg9cancelAllyyF")
CANCEL(cancel_discarding_group, "$ss19DiscardingTaskGroupV9cancelAllyyF")
CANCEL(cancel_throwing_discarding_group, "$ss27ThrowingDiscardingTaskGroupV9cancelAllyyF")

// MARK: - Loops that wait for an atomic

int sched_yield(void) {
  if (!IS_AT_POINT) return REAL(sched_yield)();
  PAUSE_CAPTURE;
  StillwaterCallers callers = CALLERS;
  return stillwater_point_hooks.yield(run, &callers) ? 0 : REAL(sched_yield)();
}
#else

bool stillwater_is_optimized_access(uintptr_t code) { return false; }
uintptr_t stillwater_open_variable_holding(uintptr_t address) { return 0; }

#endif
