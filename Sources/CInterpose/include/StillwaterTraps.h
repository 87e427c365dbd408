// What becomes of a trap or a crash.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  /// A failed check of the language, a library or the user.
  StillwaterTrapCauseCheck,
  StillwaterTrapCauseDivision,
  StillwaterTrapCauseStackOverflow,
  StillwaterTrapCauseDispatch,
  StillwaterTrapCauseAbort,
  StillwaterTrapCauseExit,
  StillwaterTrapCauseBadAddress,
} StillwaterTrapCause;

typedef struct {
  StillwaterTrapCause cause;
  StillwaterFrames frames;
  /// What the Swift runtime wanted to print first. It may be empty.
  const char *message;
  /// The function of Dispatch's that the user called, if it is known.
  const char *_Nullable dispatchCall;
} StillwaterTrap;

typedef struct {
  /// A step has trapped, and the process can go on without it. This returns only if it must not.
  void (*trapped)(void *run, const StillwaterTrap *trap);
  /// The process is about to end, on any thread.
  void (*crashing)(const StillwaterTrap *trap);
} StillwaterTrapHooks;

/// Call it once. The handlers that were there before get whatever ends the process.
void stillwater_install_trap_hooks(StillwaterTrapHooks hooks);
/// Whether the signal would end or stop the process, as its handlers are now.
bool stillwater_is_fatal_signal(int signal);
/// Lets this thread survive an overflow of its stack.
void stillwater_guard_stack(void);
/// Prints or drops what the runtime has written in a step that did not trap after all.
void stillwater_release_messages(bool prints);

#pragma clang assume_nonnull end
