// What the interposed calls that would leave a run call.
#pragma clang assume_nonnull begin

/// The comment on each says what the hook is given as its subject.
typedef STILLWATER_ENUM {
  /// The path of the program, or the shell's command.
  StillwaterWayOutProgram,
  /// The name of the call that copies the process.
  StillwaterWayOutFork,
  /// The signal and its receiver.
  StillwaterWayOutSignal,
  /// The name or address to look up.
  StillwaterWayOutLookup,
  /// The name of the call that writes to the system's log.
  StillwaterWayOutSystemLog,
  /// The name of the call that has the kernel send a signal later.
  StillwaterWayOutAlarm,
} StillwaterWayOut;

typedef struct {
  /// The call has not been made, and fails when this returns.
  void (*refuse)(void *run, StillwaterWayOut way, const char *subject);
  /// Foundation asks if a file can be executed. Returns whether it does so to start a `Process`.
  bool (*isLaunchingProcess)(void *run);
  /// Writes the numeric address of the run's host with this name, and returns whether there is one.
  bool (*findHost)(void *run, const char *name, char *address, intptr_t size);
  /// The same for the name of the host at an address, or with none, of the caller's.
  bool (*nameHost)(void *run, const char *_Nullable address, char *name, intptr_t size);
  /// Returns whether the run keeps back these bytes for standard output or standard error.
  bool (*keepOutput)(void *run, int descriptor, const void *bytes, intptr_t count);
} StillwaterBoundaryHooks;

void stillwater_install_boundary_hooks(StillwaterBoundaryHooks hooks);

#pragma clang assume_nonnull end
