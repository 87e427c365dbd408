// What the interposed run loops call. A loop, an item and a mode are Core Foundation's objects.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterLoopItemTimer,
  StillwaterLoopItemObserver,
  StillwaterLoopItemSource,
} StillwaterLoopItem;

typedef struct {
  void *_Nonnull (*_Nonnull current)(void *run);
  /// Whether a loop is the run's. The hooks that take a loop are called for no other.
  bool (*isSimulated)(void *run, void *loop, bool isAdding);
  void (*add)(void *run, void *loop, StillwaterLoopItem kind, void *item, void *mode);
  void (*remove)(void *run, void *loop, void *item, void *mode);
  bool (*contains)(void *run, void *loop, void *item, void *mode);
  /// `modes` is one mode, or an array or set of them.
  void (*perform)(void *run, void *loop, void *modes, void *block);
  void (*addCommonMode)(void *run, void *loop, void *mode);
  void (*stop)(void *run, void *loop);
  void (*wake)(void *run, void *loop);
  bool (*isWaiting)(void *run, void *loop);
  bool (*isFinished)(void *run, void *loop, void *mode);
  void *_Nullable (*_Nonnull copyMode)(void *run, void *loop);
  double (*nextFireDate)(void *run, void *loop, void *mode);
  /// Runs the caller's loop, and returns a `CFRunLoopRunResult`.
  int32_t (*run)(void *run, void *_Nullable mode, double seconds, bool returnsAfterSource);
  void (*invalidated)(void *run, void *item);
  void (*rescheduled)(void *run, void *timer);
  void (*signalled)(void *run, void *source);
} StillwaterRunLoopHooks;

void stillwater_install_run_loop_hooks(StillwaterRunLoopHooks hooks);

#pragma clang assume_nonnull end
