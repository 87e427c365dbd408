// Shared by the C files: per-thread state, runtime entry points, and how to forward a call.
#ifndef STILLWATER_INTERNAL_H
#define STILLWATER_INTERNAL_H

#define _GNU_SOURCE
// The checked forms of `read` and its kin are inline definitions, which would clash with ours.
#undef _FORTIFY_SOURCE
#include <stddef.h>
#include <stdlib.h>

#include "CInterpose.h"

#if !defined(__GLIBC__) && !defined(__APPLE__)
#error "Stillwater's test products need Linux with glibc, or an Apple platform."
#endif

#pragma clang diagnostic ignored "-Wnullability-completeness"

#if STILLWATER_INTERPOSED
// Our variables are kept apart from those of the user's C, which a report may name.
#pragma clang section data = "stillwater_data" bss = "stillwater_zeros"
#endif

#if !STILLWATER_INTERPOSED || !defined(STILLWATER_INSTRUMENTED)
#undef STILLWATER_INSTRUMENTED
#define STILLWATER_INSTRUMENTED 0
#endif
/// An instrumented build has the thread sanitizer's calls, but not its runtime.
#define HAS_THREAD_SANITIZER (__has_feature(thread_sanitizer) && !STILLWATER_INSTRUMENTED)

#define SWIFT_CALL __attribute__((swiftcall))
#define SWIFT_ASYNC_CALL __attribute__((swiftasynccall))
#define SWIFT_CONTEXT __attribute__((swift_context))
#define ASYNC_CONTEXT __attribute__((swift_async_context))
#define INDIRECT_RESULT __attribute__((swift_indirect_result))
#define FIELD(type, object, offset) (*(type *)((char *)(object) + (offset)))

#define TEXT_OF(token) #token
#define EXPANDED_TEXT_OF(macro) TEXT_OF(macro)
/// Gives a definition the mangled name of a Swift library's. Without interposition it stands in only for the code that
/// is linked into the same file, as any definition in an Apple bundle does.
#if STILLWATER_INTERPOSED
#define STANDS_FOR(symbol) __asm__(symbol)
#else
#define STANDS_FOR(symbol) \
  __asm__(EXPANDED_TEXT_OF(__USER_LABEL_PREFIX__) symbol) __attribute__((visibility("hidden")))
#endif

/// In nanoseconds.
static const int64_t SECOND = 1000000000;

typedef struct {
  uintptr_t address, code;
  StillwaterUse use;
} VariableUse;

typedef struct {
  void *run;
  int64_t elapsed;
  void *executor;
  /// Added to the next reading of a clock, once. The hook for sleeps decides it.
  int64_t lead;
  /// The run that the thread works for, also while capture is paused.
  void *driven_run;
  void *points;
  /// See `stillwater_collect_descriptors`.
  void (^collect_descriptor)(int descriptor);
  uintptr_t stack_top;
  /// See `InterposeSections.c`.
  int section_depth;
  StillwaterEpoch epoch;
  /// See `stillwater_set_epoch`.
  int64_t *clock_gain;
  /// See `InterposeMessages.c`.
  int withheld_count;
  /// See `stillwater_limit_hops`.
  int hops_left;
  /// The function of Dispatch's that a captured call has gone on to.
  const char *dispatch_call;
  bool belongs_to_process;
  bool is_in_own_executor;
  bool is_in_stream;
  bool sees_points;
  bool sees_allocations;
  /// Whether the search learns from this run, and so wants to hear even of what is no point.
  bool has_trail;
  /// The rest is for an instrumented build. See `Shadow.h`.
  StillwaterShadow *shadow;
  uint32_t agent;
  uint32_t write_count;
  /// The deepest address on its stack that the shadow knows of.
  uintptr_t lowest_use;
  VariableUse last_variable;
} ThreadState;

extern _Thread_local ThreadState stillwater_thread __attribute__((tls_model("initial-exec")));

extern int stillwater_live_runs;

/// Releases the locks of the sections that this thread is in, before their frames are dropped.
void stillwater_leave_sections(void);

/// The frames that `stillwater_abandon_stack` would return to are gone.
void stillwater_forget_exits(void);

SWIFT_CALL void *swift_task_getCurrent(void);

/// The token of the static that this thread is initializing, or null.
void *stillwater_current_initializer(void);
/// Whether that static is the run's own, and so will be initialized again in the next run.
bool stillwater_is_in_fresh_initializer(void);

typedef enum { REST_NONE, REST_CONDITION, REST_SIGNALLED, REST_SEMAPHORE, REST_EVENT_LOOP } Rest;

/// A task's reserved word is a `SimulatedTask`, or with `MARK_EARLY` the id of the task that made it.
enum { JOB_RESERVED = 48, MARK_PROCESS = 1, MARK_EARLY = 2, MARK_RESUMED = 4, MARK_CREATOR_SHIFT = 3 };
#define MARK(task) (&FIELD(uintptr_t, task, JOB_RESERVED))

/// Swift sets a high bit in the frame pointer that an async function saves.
#define ASYNC_FRAME_BIT ((uint64_t)1 << 60)
#define FRAME_ADDRESS_BITS (((uint64_t)1 << 56) - 1)

/// The unwinder's number for the frame pointer.
#if defined(__x86_64__)
enum { FRAME_REGISTER = 6 };
#else
enum { FRAME_REGISTER = 29 };
#endif

/// The frame of the caller of `frame`, or null if that keeps no frame pointer.
__attribute__((no_sanitize("address", "thread")))
static inline const uintptr_t *stillwater_frame_above(const uintptr_t *frame) {
  uintptr_t caller = frame[0] & FRAME_ADDRESS_BITS;
  bool isValid = caller > (uintptr_t)frame && caller + 16 <= stillwater_thread.stack_top;
  return isValid && caller % 8 == 0 ? (const uintptr_t *)caller : NULL;
}

__attribute__((no_sanitize("address", "thread")))
static inline StillwaterCallers stillwater_callers_of(const uintptr_t *frame, int outerCount) {
  StillwaterCallers callers = {frame[1]};
  if (!(frame = stillwater_frame_above(frame))) return callers;
  callers.second = frame[1];
  if (!(frame = stillwater_frame_above(frame))) return callers;
  callers.third = frame[1];
  if (!(frame = stillwater_frame_above(frame))) return callers;
  callers.fourth = frame[1];
  for (int index = 0; index < outerCount && (frame = stillwater_frame_above(frame)); index++) {
    callers.outer[index] = frame[1];
  }
  return callers;
}

#define CALLERS stillwater_callers_of(__builtin_frame_address(0), 0)
#define LOCK_CALLERS stillwater_callers_of(__builtin_frame_address(0), 6)

#if defined(__linux__)

/// `IMAGE_OWN` stands for the files that hold the tests and the engine: the executable, and each shared library
/// that is neither the system's nor the toolchain's. `IMAGE_SANITIZER` is the part of those that is the address sanitizer's.
typedef enum {
  IMAGE_OWN, IMAGE_LIBC, IMAGE_LOADER, IMAGE_UNWINDER, IMAGE_SWIFT_CORE, IMAGE_CONCURRENCY,
  IMAGE_DISPATCH, IMAGE_FOUNDATION, IMAGE_SYNCHRONIZATION, IMAGE_SANITIZER, IMAGE_COUNT,
} Image;

/// A named library includes its data. `IMAGE_OWN` and `IMAGE_SANITIZER` are code alone.
bool stillwater_is_in(Image image, uintptr_t address);
#if defined(__x86_64__)
enum { INSTRUCTION_ALIGNMENT = 1, CALL_LENGTH = 5 };
#else
enum { INSTRUCTION_ALIGNMENT = 4, CALL_LENGTH = 4 };
#endif
/// Where the instruction at `code` leads if it is a direct call into the tests' own files, or else zero.
uintptr_t stillwater_target_of_call(uintptr_t code);
/// The name of the function that a stub of the linker's at `code` jumps to, or null if that is no stub.
const char *stillwater_function_behind_stub(uintptr_t code);

typedef struct {
  char *bottom;
  size_t size;
} Stack;

Stack stillwater_find_stack(void);

typedef struct {
  uintptr_t code, stack, frame;
} Registers;

/// Where a signal has interrupted its thread. `context` is the handler's third argument.
Registers stillwater_registers_of(const void *context);
/// The calls that a signal has interrupted. Call it from the handler.
StillwaterFrames stillwater_frames_of_context(const void *context);

/// More `epoll` events than this take another call.
enum { EVENT_LIMIT = 256 };

/// Waits until an `epoll` descriptor is ready. Returns the borrower, if a run has taken the thread.
void *stillwater_offer_thread(int poll);

#endif

/// The signal of `stillwater_preempt_thread`, from the end that programs seldom use. QEMU keeps
/// the last four for itself.
#define PREEMPTION_SIGNAL (SIGRTMAX - 5)

void *stillwater_find_real(const char *name);

/// The definition of `name` that ours hides. Each use looks it up once.
#define REAL(name) REAL_SYMBOL(name, #name)
#define REAL_SYMBOL(function, symbol)                                        \
  ({                                                                         \
    static __typeof__(&function) cached;                                     \
    __typeof__(&function) real = __atomic_load_n(&cached, __ATOMIC_RELAXED); \
    if (!real) {                                                             \
      real = (__typeof__(&function))stillwater_find_real(symbol);            \
      __atomic_store_n(&cached, real, __ATOMIC_RELAXED);                     \
    }                                                                        \
    real;                                                                    \
  })

#if STILLWATER_INTERPOSED

/// Defines a model's table of hooks, and the function that fills it.
#define HOOK_TABLE(Type, model)    \
  Type stillwater_##model##_hooks; \
  void stillwater_install_##model##_hooks(Type hooks) { stillwater_##model##_hooks = hooks; }

extern StillwaterBoundaryHooks stillwater_boundary_hooks;
extern StillwaterDescriptorHooks stillwater_descriptor_hooks;
extern StillwaterDiskHooks stillwater_disk_hooks;
extern StillwaterDispatchHooks stillwater_dispatch_hooks;
extern StillwaterWaitHooks stillwater_wait_hooks;
extern StillwaterInstrumentationHooks stillwater_instrumentation_hooks;
extern StillwaterLockHooks stillwater_lock_hooks;
extern StillwaterPointHooks stillwater_point_hooks;
extern StillwaterRandomHooks stillwater_random_hooks;
extern StillwaterThreadHooks stillwater_thread_hooks;

/// Whether a call here may be a point. None is in a section, which only some runs go through.
#define IS_AT_POINT \
  (stillwater_thread.run && stillwater_thread.sees_points && !stillwater_thread.section_depth)

/// Tells a run that has a trail of a `StillwaterSign`, which the caller of the present function has given.
#define GIVE_SIGN(kind, address, type)                                                           \
  if (stillwater_thread.has_trail && IS_AT_POINT) {                                              \
    PAUSE_CAPTURE;                                                                               \
    StillwaterCallers callers = CALLERS;                                                         \
    stillwater_point_hooks.sign(run, StillwaterSign##kind, (uintptr_t)(address), (uintptr_t)(type), \
                                &callers);                                                       \
  }

/// Tells the run, if it wants to know, that whatever was at these addresses has gone.
void stillwater_note_allocation(void *address, size_t size);

/// Tells an instrumented build of a use of a variable that is a point already.
void stillwater_note_variable(uintptr_t address, bool isWrite, uintptr_t code);

/// The id that a `Mutex` knows this thread by.
int32_t stillwater_own_thread_id(void);
/// What `syscall` does for `Mutex` and for random numbers. Each returns whether it took the call.
bool stillwater_answer_thread_id(uintptr_t *frame, long *result);
bool stillwater_take_over_mutex(int32_t *owner);
bool stillwater_answer_random(void *bytes, long count);
/// Makes a futex call, given as its six words, or returns `STILLWATER_FORWARD`.
StillwaterCallResult stillwater_futex_in_run(const long words[6], uintptr_t caller);
/// In a run, reports a call that would leave it, and sets `errno`. Returns whether the call must fail.
bool stillwater_refuses(StillwaterWayOut way, const char *subject);
/// The same for a signal that is sent to `process`.
bool stillwater_refuses_signal(int process, int signal);
/// Adds to `stillwater_close_count` or `stillwater_touch_count`.
void stillwater_count_close(int descriptor);
void stillwater_count_touch(uintptr_t address);
/// Tells the run, if there is one, of a descriptor that it has no model of. Returns the descriptor.
int stillwater_note_plain_file(int descriptor, void *stream);
/// Takes a lock on a whole file with `flock`, or on `range` with `fcntl`, or returns `STILLWATER_FORWARD`.
StillwaterCallResult stillwater_lock_file(int descriptor, int operation, void *range);

/// The elapsed virtual time that `time` names. Its clock is unknown, but the two are decades apart.
struct timespec;
int64_t stillwater_deadline_of(const struct timespec *time);

extern bool stillwater_has_abandoned_a_step;
/// See `stillwater_watch_tasks`.
extern _Atomic bool stillwater_stands_in_for_sanitizer;

/// Whether a captured call has been given a function that is neither Dispatch's nor the runtime's.
bool stillwater_is_users_function(void *function);

/// What the runtime has written in this step.
const char *stillwater_withheld_messages(void);

typedef enum { OVERFLOW_NONE, OVERFLOW_IS_ON_ITS_WAY, OVERFLOW_HAS_ARRIVED } Overflow;

/// Whether a signal is that of a stack overflow. See `StackGuard.c`.
Overflow stillwater_follow_overflow(int signal, void *address, void *context);

/// Whether what the caller starts outside a run belongs to the process.
bool stillwater_starts_process_work(void);
/// Call it in place of a real signal. Returns false if none of the process's threads waits for it.
bool stillwater_signal_process_threads(void *condition);

/// Until the end of the C scope, a thread of the process is in a wait. With `REST_NONE`, that is one whose end
/// cannot be foreseen, such as a sleep or a `read`.
#define RESTING(rest, awaited) \
  int hasBegunRest __attribute__((cleanup(stillwater_end_rest))) = stillwater_begin_rest(rest, awaited)
int stillwater_begin_rest(Rest rest, void *awaited);
void stillwater_end_rest(int *hasBegun);

/// Marks a task that is made outside a run as the caller's. Returns false if it has a mark.
bool stillwater_mark_early_task(void *task);
/// Counts such a task as waiting for its first job, and returns what is to run in place of `run_job`.
StillwaterFunction stillwater_count_first_job(void *task, StillwaterFunction run_job);

static inline void stillwater_restore_run(void **run) { stillwater_thread.run = *run; }

/// Declares `run`, and pauses capture until the scope ends, so that hooks reach the real thing.
#define PAUSE_CAPTURE                                                                 \
  void *run __attribute__((cleanup(stillwater_restore_run))) = stillwater_thread.run; \
  stillwater_thread.run = NULL

/// Outside a run, returns the real call's result. Inside, goes on with `run` and capture paused.
#define CAPTURE_OR_FORWARD(name, ...)                         \
  if (!stillwater_thread.run) return REAL(name)(__VA_ARGS__); \
  PAUSE_CAPTURE

/// In a run, returns the result of a hook for descriptors, unless that leaves the call to the system.
#define TRY_HOOK(hook, ...) RETURN_UNLESS_FORWARDED(ASK(descriptor, hook, __VA_ARGS__))
/// The same for the disk's hooks.
#define TRY_DISK(hook, ...) RETURN_UNLESS_FORWARDED(ASK(disk, hook, ##__VA_ARGS__))

/// What a hook answers, or outside a run, `STILLWATER_FORWARD`.
#define ASK(model, hook, ...)                                                 \
  ({                                                                          \
    StillwaterCallResult answer = STILLWATER_FORWARD;                         \
    if (stillwater_thread.run) {                                              \
      PAUSE_CAPTURE;                                                          \
      answer = stillwater_##model##_hooks.hook(run, ##__VA_ARGS__);           \
    }                                                                         \
    answer;                                                                   \
  })

#define RETURN_UNLESS_FORWARDED(call)                                         \
  do {                                                                        \
    StillwaterCallResult result = call;                                       \
    if (result != STILLWATER_FORWARD) return stillwater_return(result);       \
  } while (0)

/// The ways in which a call names a file.
#define AT(folder, path, flags) ((StillwaterPath){folder, path, flags})
#define NAMED(path) AT(AT_FDCWD, path, 0)
#define LINK_NAMED(path) AT(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW)
#define OPENED(descriptor) AT(descriptor, NULL, 0)

/// Defines a call that the disk's `hook` answers in a run. It goes by its symbol alone, so that it need not
/// agree with the declaration in any one version of the C library's headers.
#define DISK_CALL(Result, name, parameters, arguments, hook, ...) \
  Result any_##name parameters __asm__(#name);                    \
  Result any_##name parameters {                                  \
    TRY_DISK(hook, ##__VA_ARGS__);                                \
    return REAL_SYMBOL(any_##name, #name) arguments;              \
  }
/// The same for a call that has a twin for large files, which on these platforms does the same.
#define DISK_CALL_AND_64(Result, name, ...) \
  DISK_CALL(Result, name, __VA_ARGS__) DISK_CALL(Result, name##64, __VA_ARGS__)
#define ALIAS(other, name) void alias_##other(void) __asm__(#other) __attribute__((alias(#name)));

/// Whether the descriptor is a file or a folder on the disk of the run, if there is one.
bool stillwater_is_on_disk(int descriptor);
/// The point before a real call that uses such a file.
void stillwater_will_use_file(int descriptor, bool isWrite);
/// Makes a `FILE` for a descriptor, which reads and writes through our own calls.
void *stillwater_open_stream(int descriptor, const char *mode);
/// Call it when the last reference to one of Dispatch's objects is going, in case that is a channel of ours.
void stillwater_release_channel(void *object);
/// Gives up the libraries' locks that this thread's step holds, before its frames are dropped.
void stillwater_release_library_locks(void);

_Noreturn void __chk_fail(void);
/// Sets `errno` and returns -1, if that is what `result` stands for.
intptr_t stillwater_return(StillwaterCallResult result);
/// Tells the run, if there is one, of descriptors that a real call has made.
void stillwater_note_opened(StillwaterFileKind kind, int *descriptors, int count);
/// Defines a call that makes one descriptor, of which the run is told.
#define MAKE_DESCRIPTOR(name, kind, parameters, ...)                  \
  int name parameters {                                               \
    int descriptor = REAL(name)(__VA_ARGS__);                         \
    stillwater_note_opened(StillwaterFileKind##kind, &descriptor, 1); \
    return descriptor;                                                \
  }
/// Makes a transfer for the run, or returns `STILLWATER_FORWARD`.
StillwaterCallResult stillwater_transfer(StillwaterTransfer transfer);

#endif
#endif
