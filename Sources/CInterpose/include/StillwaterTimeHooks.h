// What the interposed sleeps call.
#pragma clang assume_nonnull begin

typedef struct {
  /// `caller` is the code that asked. Returns what to add to the thread's next reading of a clock.
  int64_t (*sleep)(void *run, int64_t nanoseconds, uintptr_t caller);
  /// In nanoseconds.
  int64_t (*readProcessorTime)(void *run);
} StillwaterTimeHooks;

void stillwater_install_time_hooks(StillwaterTimeHooks hooks);

#pragma clang assume_nonnull end
