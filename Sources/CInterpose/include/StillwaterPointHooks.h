// What the interposed variable accesses and cancellations call.
#pragma clang assume_nonnull begin

/// What code may do that tells of sharing, and that is no point.
typedef STILLWATER_ENUM {
  /// `address` was given a first value of `type` through a pointer, which is how an atomic is made.
  StillwaterSignInitialization,
  /// An object of `type` was made.
  StillwaterSignObject,
  /// `address` was allocated as an unsafe pointer.
  StillwaterSignPointer,
  StillwaterSignKeyPath,
  /// A static that has its value already is about to be used.
  StillwaterSignStatic,
  /// An object that had weak references is being freed.
  StillwaterSignLastRelease,
  /// The concurrency runtime has ordered the caller with the job or task at `address`.
  StillwaterSignTask,
} StillwaterSign;

typedef struct {
  /// Returns whether the use is a point.
  bool (*access)(void *run, void *points, uintptr_t address, bool isWrite, uintptr_t code,
                 uintptr_t caller);
  void (*allocated)(void *run, uintptr_t address, uintptr_t size);
  /// Only a run with a trail gets these.
  void (*sign)(void *run, StillwaterSign sign, uintptr_t address, uintptr_t type,
               const StillwaterCallers *callers);
  /// Called before a weak reference is read, and again after that if it gave an object.
  void (*weakReference)(void *run, void *points, const StillwaterCallers *callers, bool isAfter);
  void (*checkCancellation)(void *run, void *points, const StillwaterCallers *callers);
  /// `target` is a task or a group, or null for a work item.
  void (*cancelled)(void *run, void *_Nullable target, const StillwaterCallers *callers);
  bool (*yield)(void *run, const StillwaterCallers *callers);
  /// From a signal handler, on a thread that was at `code`. See `stillwater_preempt_thread`.
  /// `state` is a hash of its registers and stack, so a loop that gets nowhere repeats it.
  void (*preempted)(void *run, uintptr_t code, uint64_t state);
} StillwaterPointHooks;

void stillwater_install_point_hooks(StillwaterPointHooks hooks);

/// Has the concurrency runtime give `StillwaterSignTask`. Returns false if it cannot.
bool stillwater_watch_tasks(void);

/// Whether the call of `swift_beginAccess` that returns to `code` was compiled with optimization.
bool stillwater_is_optimized_access(uintptr_t code);

/// The variable that this thread is in the middle of changing, and that holds `address`, or zero.
uintptr_t stillwater_open_variable_holding(uintptr_t address);

/// Has a thread call the hook `preempted`, if it is in a step and runs code of the tests' own file.
/// Only there is it certain that it holds no library's lock. `reachesLibraries` takes that risk,
/// except with the C library and Dispatch.
void stillwater_preempt_thread(int32_t thread, bool reachesLibraries);
/// Widens the range of code in which no signal parks or drops a step. A symbol that is not code is left out.
void stillwater_note_sanitizer_code(uintptr_t start, uintptr_t size);

#pragma clang assume_nonnull end
