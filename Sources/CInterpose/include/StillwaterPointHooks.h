// What the interposed variable accesses and cancellations call.
#pragma clang assume_nonnull begin

typedef struct {
  void (*access)(void *run, void *points, uintptr_t address, bool isWrite, uintptr_t code,
                 uintptr_t caller);
  void (*allocated)(void *run, uintptr_t address, uintptr_t size);
  void (*checkCancellation)(void *run, void *points, const StillwaterCallers *callers);
  void (*cancelled)(void *run, const StillwaterCallers *callers);
  bool (*yield)(void *run, const StillwaterCallers *callers);
  /// From a signal handler, on a thread that was at `code`. See `stillwater_preempt_thread`.
  /// `state` is a hash of its registers and stack, so a loop that gets nowhere repeats it.
  void (*preempted)(void *run, uintptr_t code, uint64_t state);
} StillwaterPointHooks;

void stillwater_install_point_hooks(StillwaterPointHooks hooks);

/// Whether the call of `swift_beginAccess` that returns to `code` was compiled with optimization.
bool stillwater_is_optimized_access(uintptr_t code);

/// The variable that this thread is in the middle of changing, and that holds `address`, or zero.
uintptr_t stillwater_open_variable_holding(uintptr_t address);

/// Has a thread call the hook `preempted`, if it is in a step and runs code of the tests' own file.
/// Only there is it certain that it holds no library's lock. `reachesLibraries` takes that risk,
/// except with the C library and Dispatch.
void stillwater_preempt_thread(int32_t thread, bool reachesLibraries);
/// The processor time that a thread of this process has used, in nanoseconds.
int64_t stillwater_thread_time(int32_t thread);

#pragma clang assume_nonnull end
