// What the interposed locks, condition variables and POSIX semaphores call.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterLockKindPthread,
  StillwaterLockKindRead,
  StillwaterLockKindWrite,
  StillwaterLockKindSpin,
  /// `Synchronization.Mutex`.
  StillwaterLockKindMutex,
} StillwaterLockKind;

/// The deadline of a call that only tries.
static const int64_t stillwater_no_wait = INT64_MIN;

typedef struct {
  void *address;
  StillwaterLockKind kind;
  /// In elapsed virtual time.
  int64_t deadline;
  /// False where the real call is one with what came before it, as at the end of a condition's wait.
  bool mayInterrupt;
  StillwaterCallers callers;
} StillwaterLockCall;

typedef struct {
  const volatile uint32_t *word;
  /// What a waiter expects in the word, or how many a waker wakes at most.
  uint32_t value;
  /// A wake reaches only the waiters with which it has one of these bits in common.
  uint32_t bits;
  /// In elapsed virtual time.
  int64_t deadline;
  uintptr_t caller;
  /// Whether the caller is the standard library's `Mutex`.
  bool isOfMutex;
} StillwaterFutexCall;

typedef STILLWATER_ENUM {
  StillwaterLockResultTaken,
  StillwaterLockResultRefused,
  /// The real call is to be made.
  StillwaterLockResultForward,
} StillwaterLockResult;

typedef struct {
  StillwaterLockResult (*lock)(void *run, void *points, const StillwaterLockCall *call);
  /// Called after the real call.
  void (*unlocked)(void *run, void *points, void *address, bool isMutex, bool mayInterrupt);
  /// A lock was made or destroyed here.
  void (*renewed)(void *run, void *points, void *address);
  /// A `Mutex` is about to be taken or given up. Returns true to hear which, from `unlocked`.
  bool (*mutexCall)(void *run, void *points, const StillwaterCallers *callers);
  /// The `Mutex` that the code at `caller` wanted was held.
  void (*mutexMissed)(void *run, void *address, uintptr_t caller, bool waits);
  void (*optimizedMutex)(uintptr_t caller);
  /// For a lock that is not the user's. Returns false if the deadline came first.
  bool (*waitForLock)(void *run, const volatile int32_t *owner, int64_t elapsedDeadline);
} StillwaterLockHooks;

/// The other primitives that a step may wait on.
typedef struct {
  bool (*waitForCondition)(void *run, void *condition, int64_t elapsedDeadline,
                           const StillwaterCallers *callers);
  void (*signalCondition)(void *run, void *condition, bool wakesAll,
                          const StillwaterCallers *callers);
  StillwaterLockResult (*waitForSemaphore)(void *run, const StillwaterLockCall *call);
  void (*semaphorePosted)(void *run, void *semaphore, const StillwaterCallers *callers);
  /// Returns whether the caller was the last of `count` to come.
  bool (*waitAtBarrier)(void *run, void *barrier, uint32_t count, const StillwaterCallers *callers);
  /// Returns when no other agent is in this `pthread_once`, and says whether it is a static one.
  bool (*beginOnce)(void *run, void *once);
  void (*endOnce)(void *run, void *once);
  /// The word had the value that the caller expected.
  StillwaterLockResult (*waitOnFutex)(void *run, const StillwaterFutexCall *call);
  /// Returns how many agents that woke.
  int (*wakeFutex)(void *run, const StillwaterFutexCall *call);
} StillwaterWaitHooks;

void stillwater_install_lock_hooks(StillwaterLockHooks hooks);
void stillwater_install_wait_hooks(StillwaterWaitHooks hooks);

// MARK: - The real calls that the models make

bool stillwater_lock_try(void *lock, StillwaterLockKind kind);
void stillwater_lock_take(void *lock, StillwaterLockKind kind);
void stillwater_lock_release(void *lock, StillwaterLockKind kind);
/// The word that holds the id of the owner's thread, for a lock that has one.
const volatile int32_t *_Nullable stillwater_lock_owner(void *lock, StillwaterLockKind kind);
/// Whether the real call returns an error, where it would otherwise wait for its own thread.
bool stillwater_lock_refuses_own_thread(void *lock, StillwaterLockKind kind);
/// Whether it is a read-write lock of the kind that admits no reader while a writer waits.
bool stillwater_lock_prefers_writers(void *lock);
bool stillwater_posix_semaphore_try(void *semaphore);
void stillwater_posix_semaphore_post(void *semaphore);

typedef STILLWATER_ENUM {
  StillwaterMutexCallUnknown,
  StillwaterMutexCallLock,
  StillwaterMutexCallUnlock,
} StillwaterMutexCall;

/// How far after its call for the thread's id a `Mutex` has its slow path.
static const uintptr_t stillwater_mutex_code_length = 200;

/// Says whether a `Mutex` that is held has its owner's thread id in it. Returns whether a wait for a
/// `Mutex` will be captured.
bool stillwater_adopt_mutex(bool wordNamesThread);

/// What the inlined `Mutex` code that returns to `code` is doing, by the first slow path within `length`.
StillwaterMutexCall stillwater_mutex_call_at(uintptr_t code, uintptr_t length);

#pragma clang assume_nonnull end
