// The C half of capture: runtime layouts, per-thread state, and the symbols we stand in front of.
// Nothing here decides anything. Each captured call goes to a hook that Swift installs.
#ifndef STILLWATER_CINTERPOSE_H
#define STILLWATER_CINTERPOSE_H

#include <stdbool.h>
#include <stdint.h>
#if defined(__linux__)
#include <elf.h>
#endif

#define STILLWATER_ENUM enum __attribute__((enum_extensibility(closed)))

#pragma clang assume_nonnull begin

typedef void (*StillwaterFunction)(void *_Nullable);

// MARK: - Code addresses

enum { STILLWATER_FRAME_COUNT = 20 };

/// Code addresses, innermost first. Unused slots are zero.
typedef struct {
  uintptr_t addresses[STILLWATER_FRAME_COUNT];
} StillwaterFrames;

/// The return addresses of the nearest calls, innermost first. Unused slots are zero.
typedef struct {
  uintptr_t first, second, third, fourth;
  /// Only a lock call has these. A type that wraps a lock takes up the first four by itself.
  uintptr_t outer[6];
} StillwaterCallers;

/// The calls that led to this one. Takes a few microseconds.
StillwaterFrames stillwater_calling_frames(void);
/// The calling function's frame, which is valid until that function returns.
const void *stillwater_current_frame(void);
/// The calls that led to a frame of this thread. Takes a few microseconds.
StillwaterFrames stillwater_frames_from(const void *frame);
/// The nearest calls that led to this one, as far as they keep frame pointers. Takes nanoseconds.
StillwaterFrames stillwater_nearest_frames(void);
/// Whether the return address of any of the nearest few dozen calls `isWanted`.
bool stillwater_has_caller(bool (^__attribute__((noescape)) isWanted)(uintptr_t));
/// Lets `stillwater_frames_of_thread` ask this thread, whatever signals its creator had blocked.
void stillwater_allow_frame_requests(void);
/// The calls that another thread is in, by its id. Empty if the thread does not answer.
StillwaterFrames stillwater_frames_of_thread(int32_t thread);
/// The places at which a suspended task and its async callers will go on.
StillwaterFrames stillwater_suspended_frames(void *task);
/// The file that holds an address and where it is loaded, or null. On Linux, the executable's name
/// is empty.
const char *_Nullable stillwater_image_of(uintptr_t address, uintptr_t *base);
/// Reads a word that may not be mapped. Returns zero if it is not.
uintptr_t stillwater_peek(uintptr_t address);

// MARK: - Classes

/// The name of the stored property at `offset` in instances of a class, or null.
const char *_Nullable stillwater_property_name(const void *type, intptr_t offset);

/// `URLProtocol`, the addresses of two of its methods, and what decides for its guarded subclasses.
typedef struct {
  void *base, *canInit, *startLoading;
  bool (*mayTake)(const void *request);
  bool (*mayStart)(void *instance);
} StillwaterProtocolGuard;
/// Has a subclass of `URLProtocol` take and start only the requests that `guard` allows too. Returns
/// false if the methods are not in the class's table.
bool stillwater_guard_protocol(void *type, StillwaterProtocolGuard guard);

// MARK: - Jobs and tasks

typedef struct {
  void *_Nullable identity;
  uintptr_t implementation;
} StillwaterExecutor;

void *_Nullable stillwater_current_task(void);
StillwaterExecutor stillwater_current_executor(void);
bool stillwater_is_default_actor(StillwaterExecutor executor);
void stillwater_run_job(void *job, StillwaterExecutor executor);
/// Calls `work` with `executor` as the current one, so that checks of isolation pass. It takes no lock.
void stillwater_call_as_executor(StillwaterExecutor executor,
                                 void (^__attribute__((noescape)) work)(void));
void stillwater_enqueue_job(void *job, StillwaterExecutor executor);
void stillwater_cancel_task(void *task);
/// A task is of no class, so where there is Objective-C it cannot be retained as an `AnyObject`.
void stillwater_retain_task(void *task);
void stillwater_release_task(void *task);

typedef STILLWATER_ENUM {
  StillwaterLockedCallReturned,
  StillwaterLockedCallAbandoned,
  StillwaterLockedCallContended,
} StillwaterLockedCall;

bool stillwater_can_lock_actors(void);
/// Calls `work(context)` with the actor locked, if it is free. If not, `onTurn(actor)` is called
/// later, on another thread, from the actor's real mailbox.
StillwaterLockedCall stillwater_with_actor_locked(void *actor, void (*work)(void *), void *context,
                                                  void (*onTurn)(void *actor));
/// Whether this real thread is draining a mailbox for an executor that the user wrote.
bool stillwater_is_in_own_executor(void);

/// The task that a job runs or resumes. Null for an actor's drain job or an isolated deinit.
void *_Nullable stillwater_job_task(void *job);
/// The actor that a drain job is for, or null for any other job.
void *_Nullable stillwater_drain_job_actor(void *job);
/// Whether an actor has jobs in its mailbox, and no thread has begun on them.
bool stillwater_actor_awaits_drain(void *actor);
uint8_t stillwater_job_priority(void *job);
/// A word of each task that the runtime leaves alone.
void *_Nullable stillwater_task_mark(void *task);
void stillwater_set_task_mark(void *task, void *_Nullable mark);
bool stillwater_task_is_new(void *task);
bool stillwater_task_is_child(void *task);
bool stillwater_task_is_async_let(void *task);
bool stillwater_task_is_finished(void *task);
bool stillwater_task_is_cancelled(void *task);
/// The error with which a task has ended, unretained. It is null for any child task.
void *_Nullable stillwater_task_error(void *task);
bool stillwater_task_is_locked(void *task);
/// Whether the task is running or waits for an executor, as opposed to suspended or finished.
bool stillwater_task_is_runnable(void *task);
bool stillwater_task_has_executor_preference(void *task);
/// That executor. The task must be the current one.
StillwaterExecutor stillwater_preferred_executor(void *task, StillwaterExecutor lastKnown);
/// The task whose result a suspended task waits for, or null.
void *_Nullable stillwater_awaited_task(void *task);
/// Gives the executor on which a task has been enqueued, or returns false if it is on none.
bool stillwater_awaited_executor(void *task, StillwaterExecutor *executor);
/// The function at which a suspended task will go on.
uintptr_t stillwater_task_resume_address(void *task);
/// A hash of where a suspended task and its nearest callers go on.
uintptr_t stillwater_task_code(void *task);

/// The variable that `withMainSerialExecutor` and its kin set, or null if the runtime has none.
uintptr_t *_Nullable stillwater_enqueue_hook(void);

// MARK: - This thread

/// The run whose code this thread is executing, or null.
void *_Nullable stillwater_current_run(void);
/// Sets what this thread's captured calls take for the time, and for the actor that they are on.
void stillwater_set_context(int64_t elapsed, void *_Nullable executor);
/// Sets whether this thread's captured calls include those at points, allocations, and those that only a trail needs.
void stillwater_set_watch(bool seesPoints, bool seesAllocations, bool hasTrail);
/// What the hooks at points are given as `points`. Only our own threads have one.
void stillwater_set_points(void *_Nullable points);
void *_Nullable stillwater_points(void);
/// Captures this thread's calls for `run`, or with null, stops. Returns the run that it replaces.
void *_Nullable stillwater_swap_run(void *_Nullable run);
/// The run whose steps this thread is driving, whether or not it is capturing just now.
void *_Nullable stillwater_driven_run(void);
void stillwater_set_driven_run(void *_Nullable run);
/// Whether the thread is initializing a static or printing, which holds a lock of the runtime's.
bool stillwater_is_in_section(void);
int32_t stillwater_thread_id(void);
/// The processor time that a thread of this process has used, in nanoseconds. It is known only on Linux.
int64_t stillwater_thread_time(int32_t thread);
/// Whether the package was built for the address or thread sanitizer.
bool stillwater_is_sanitized(void);
/// While no run is in progress anywhere, a hop to an actor is forwarded without a look.
void stillwater_count_live_runs(int change);

/// Has the hook `outOfHops` called when this thread has begun `count` more hops. Zero is no limit.
void stillwater_limit_hops(int count);

/// Calls `work`, and returns false if that ended in `stillwater_abandon_stack`.
bool stillwater_call_abandonable(void (*work)(void *), void *context);
/// Drops every frame above the innermost `stillwater_call_abandonable`.
_Noreturn void stillwater_abandon_stack(void);

// MARK: - Virtual clocks

/// What the clocks read when a run begins, in nanoseconds.
typedef struct {
  int64_t uptime;
  int64_t wall_time;
} StillwaterEpoch;

/// That of the run whose steps this thread performs.
StillwaterEpoch stillwater_epoch(void);
/// With `gain`, each reading of a clock moves the epoch on a little, and adds as much to it.
void stillwater_set_epoch(StillwaterEpoch epoch, int64_t *_Nullable gain);
/// Adds to this thread's next reading of a clock, once.
void stillwater_set_lead(int64_t nanoseconds);

#pragma clang assume_nonnull end

// The other headers are parts of this one, and nothing else includes them.
#include "StillwaterDispatchObjects.h"
#include "StillwaterInstrumentation.h"
#include "StillwaterLeftovers.h"
#include "StillwaterOutsiders.h"
#include "StillwaterSleeps.h"
#include "StillwaterStatics.h"
#include "StillwaterTraps.h"

// With interposition, each model has a table of hooks. A hook runs with capture paused. One that
// returns a `bool` says whether it took the call, unless it is a wait.
#include "StillwaterBoundaryHooks.h"
#include "StillwaterDescriptorHooks.h"
#include "StillwaterDiskHooks.h"
#include "StillwaterDispatchHooks.h"
#include "StillwaterLockHooks.h"
#include "StillwaterPointHooks.h"
#include "StillwaterRandomHooks.h"
#include "StillwaterRunLoopHooks.h"
#include "StillwaterTaskHooks.h"
#include "StillwaterThreadHooks.h"
#include "StillwaterTimeHooks.h"

#include "StillwaterPortable.h"

#endif
