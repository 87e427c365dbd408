// What the interposed threads and signals call, and Foundation's questions about threads.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterGetterMainOperationQueue,
  StillwaterGetterCurrentOperationQueue,
  StillwaterGetterCurrentThread,
} StillwaterGetter;

/// The arguments of `pthread_create`.
typedef struct {
  void *thread;
  const void *_Nullable attributes;
  StillwaterThreadStart start;
  void *_Nullable context;
} StillwaterThreadRequest;

typedef struct {
  bool (*isOnMain)(void *run);
  /// Returns a retained object.
  void *_Nullable (*_Nonnull answerGetter)(void *run, StillwaterGetter getter, uintptr_t caller);
  /// Foundation's own values for each thread.
  bool (*readSpecific)(void *run, uint32_t key, void *_Nullable *_Nonnull value);
  bool (*writeSpecific)(void *run, uint32_t key, void *_Nullable value);
  /// `name` points to the `String?` that a `Thread` is being given.
  void (*nameThread)(void *run, void *thread, const void *name);
  int (*startThread)(void *run, StillwaterThreadRequest request);
  /// Returns false if `deadline` came first. The real thread is then joined.
  bool (*joinThread)(void *run, uintptr_t thread, int64_t deadline);
  bool (*raiseSignal)(void *run, int signal);
  /// Returns when no real thread is in the initializer of the static that Swift's `once` guards.
  void (*awaitInitializer)(void *run, void *once);
  /// The caller begins or ends the initializer that `once` guards. Each returns whether that runs again in
  /// the next run.
  bool (*enterInitializer)(void *run, void *once);
  bool (*leaveInitializer)(void *run, void *once);
} StillwaterThreadHooks;

void stillwater_install_thread_hooks(StillwaterThreadHooks hooks);
/// Has `nameThread` called for the class `Thread` itself, whose metadata this is. Its subclasses need no help.
void stillwater_watch_thread_names(void *metadata);

#pragma clang assume_nonnull end
