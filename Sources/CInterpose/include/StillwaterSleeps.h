// The standard library's sleeps and clocks, which are ours with and without interposition.
#pragma clang assume_nonnull begin

typedef struct {
  /// A Swift function with no context: `(deadline: Int64, delay: Int64, isCancellable: Bool) async throws`.
  const void *sleep;
  /// The types of the two clocks that are virtual in a run.
  const void *continuousClock, *suspendingClock;
  /// Takes an instant of either, and gives the nanoseconds since the run began.
  int64_t (*deadlineAt)(const void *instant);
  void (*readClock)(void *run, void *instant);
} StillwaterSleepHooks;

void stillwater_install_sleep_hooks(StillwaterSleepHooks hooks);
/// Leaves every sleep and clock to the standard library again.
void stillwater_remove_sleep_hooks(void);

/// While a task's continuation is reserved for a sleep, resuming it counts as a second resume of an earlier one.
void stillwater_reserve_continuation(void *task, bool isReserved);

#pragma clang assume_nonnull end
