// What the interposed calls on pipes, sockets and polls call.
#pragma clang assume_nonnull begin

/// What the system call returns, or its `errno` negated, or one of the two values below.
typedef intptr_t StillwaterCallResult;
/// The run has no part in the call, which is to be made for real.
static const StillwaterCallResult STILLWATER_FORWARD = INTPTR_MIN;
/// The run that had borrowed the calling thread has given it back.
static const StillwaterCallResult STILLWATER_LOAN_ENDED = INTPTR_MIN + 1;

typedef STILLWATER_ENUM {
  StillwaterFileKindPipe,
  StillwaterFileKindSocket,
  StillwaterFileKindEvent,
  StillwaterFileKindTimer,
  StillwaterFileKindPoll,
} StillwaterFileKind;

/// Any of `read`, `writev`, `recvfrom`, `sendmsg` and their kin.
typedef struct {
  int descriptor;
  /// A `msghdr`.
  void *message;
  int flags;
  bool isWrite;
  bool needsSocket;
} StillwaterTransfer;

/// An `epoll_event`, whose own layout differs between processors.
typedef struct {
  uint32_t events;
  uint64_t data;
} StillwaterEvent;

/// In nanoseconds. `deadline` is in the run's time, and is `INT64_MAX` if the timer is not set.
typedef struct {
  int64_t deadline, interval;
} StillwaterTimerSetting;

/// A `sockaddr` for the call to fill in.
typedef struct {
  void *_Nullable bytes;
  uint32_t *_Nullable size;
} StillwaterAddressBuffer;

typedef struct {
  /// One or two new descriptors, which the hook may replace with others for the same files.
  void (*opened)(void *run, StillwaterFileKind kind, int *descriptors, int count);
  void (*duplicated)(void *run, int descriptor, int copy);
  StillwaterCallResult (*close)(void *run, int descriptor);
  /// A descriptor that stays real was opened, or was given a `FILE`.
  void (*plainFileOpened)(void *run, int descriptor, void *_Nullable stream);
  /// With no `range`, the operation is `flock`'s. With one, it is `fcntl`'s.
  StillwaterCallResult (*lockFile)(void *run, int descriptor, int operation, void *_Nullable range);
  /// Whether what is written to the descriptor must pass the hook `transfer`.
  bool (*watchesWrites)(void *run, int descriptor);
  /// For a call that would get past the model. Returns whether it must fail.
  bool (*refuses)(void *run, int descriptor, const char *call);
  /// On a real thread, for a descriptor that has been claimed. Returns whether the call must fail.
  bool (*usedOutside)(int descriptor);

  StillwaterCallResult (*transfer)(void *run, StillwaterTransfer transfer);
  StillwaterCallResult (*countUnread)(void *run, int descriptor);

  StillwaterCallResult (*bind)(void *run, int socket, const void *address, uint32_t size);
  StillwaterCallResult (*listen)(void *run, int socket, int backlog);
  StillwaterCallResult (*accept)(void *run, int socket, StillwaterAddressBuffer peer, int flags);
  StillwaterCallResult (*connect)(void *run, int socket, const void *address, uint32_t size);
  StillwaterCallResult (*shutdown)(void *run, int socket, int how);
  StillwaterCallResult (*getAddress)(void *run, int socket, StillwaterAddressBuffer, bool ofPeer);
  /// Returns the option's value.
  StillwaterCallResult (*getOption)(void *run, int socket, int level, int name);
  void (*optionSet)(void *run, int socket, int level, int name, const void *value, uint32_t size);

  /// `entries` are `pollfd`s. A timeout is in nanoseconds, and negative if there is none.
  StillwaterCallResult (*poll)(void *run, void *_Nullable entries, intptr_t count,
                               int64_t timeout);
  /// The three sets are `fd_set`s.
  StillwaterCallResult (*select)(void *run, int limit, void *_Nullable reads, void *_Nullable writes,
                                 void *_Nullable errors, int64_t timeout);
  StillwaterCallResult (*changeWatch)(void *run, int poll, int operation, int descriptor,
                                      StillwaterEvent event);
  StillwaterCallResult (*awaitEvents)(void *run, int poll, StillwaterEvent *events, int limit,
                                      int64_t timeout);
  /// Gives the old setting, and makes the new one if there is one.
  StillwaterCallResult (*setTimer)(void *run, int timer, const StillwaterTimerSetting *_Nullable,
                                   StillwaterTimerSetting *old);

  /// On a thread that has been borrowed. Returns when it is first picked, with capture on, or else when
  /// it has been given back.
  void (*beginLoan)(void *borrower);
} StillwaterDescriptorHooks;

void stillwater_install_descriptor_hooks(StillwaterDescriptorHooks hooks);

// MARK: - Real calls that Swift cannot make

/// Has `usedOutside` called when a real thread reads or writes `descriptor`.
void stillwater_claim_descriptor(int descriptor, bool isClaimed);
bool stillwater_is_claimed(int descriptor);
/// As `epoll_wait`, with no wait.
int stillwater_take_events(int poll, StillwaterEvent *events, int limit);
/// Unsets a real `timerfd`. Returns its old setting, in which `deadline` is the time that was left.
StillwaterTimerSetting stillwater_unset_timer(int timer);
/// Has a real `timerfd` expire now, and then at each `interval` unless that is zero.
void stillwater_expire_timer(int timer, int64_t interval);
/// As `accept4`.
int stillwater_accept(int socket, StillwaterAddressBuffer peer, int flags);

// MARK: - Threads of the process that wait in `epoll_wait`

bool stillwater_has_threads_to_lend(void);
/// Takes the calling thread off the process's work while a run has it, or puts it back.
void stillwater_set_lent(bool isLent);
/// Borrows the first such thread for whose `epoll` descriptor `choose` returns a borrower. The thread
/// calls `beginLoan` with that when the descriptor is ready. Returns whether there was one.
bool stillwater_borrow_thread(void *_Nullable (^__attribute__((noescape)) choose)(int poll));

#pragma clang assume_nonnull end
