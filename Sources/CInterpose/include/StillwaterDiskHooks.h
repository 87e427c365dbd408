// What the interposed calls on files, folders and user defaults call.
#pragma clang assume_nonnull begin

/// A file, as the calls whose names end in `at` take it. With no `name`, it is the one that `folder` has open.
typedef struct {
  int folder;
  const char *_Nullable name;
  /// These are the call's flags whose names begin with `AT_`.
  int flags;
} StillwaterPath;

typedef STILLWATER_ENUM {
  StillwaterAttributeCallGet,
  StillwaterAttributeCallList,
  StillwaterAttributeCallSet,
  StillwaterAttributeCallRemove,
} StillwaterAttributeCall;

/// The arguments of `getxattr` and its kin.
typedef struct {
  StillwaterAttributeCall call;
  const char *_Nullable name;
  void *_Nullable value;
  intptr_t size;
  int flags;
} StillwaterAttribute;

typedef struct {
  StillwaterCallResult (*open)(void *run, StillwaterPath, int flags, uint32_t mode);
  /// `parts` are `iovec`s. A negative `offset` stands for the descriptor's own.
  StillwaterCallResult (*transfer)(void *run, int descriptor, const void *_Nullable parts, int count,
                                   int64_t offset, bool isWrite);
  /// The point before a real call that uses the descriptor's contents.
  void (*willUse)(void *run, int descriptor, bool isWrite);
  bool (*owns)(void *run, int descriptor);
  StillwaterCallResult (*resize)(void *run, StillwaterPath, int64_t size);
  StillwaterCallResult (*sync)(void *run, int descriptor);
  StillwaterCallResult (*syncAll)(void *run);
  StillwaterCallResult (*syncMapping)(void *run, uintptr_t address);

  StillwaterCallResult (*makeFolder)(void *run, StillwaterPath, uint32_t mode);
  StillwaterCallResult (*makeLink)(void *run, const char *target, StillwaterPath);
  StillwaterCallResult (*link)(void *run, StillwaterPath from, StillwaterPath to);
  StillwaterCallResult (*rename)(void *run, StillwaterPath from, StillwaterPath to, uint32_t flags);
  StillwaterCallResult (*remove)(void *run, StillwaterPath);
  StillwaterCallResult (*readLink)(void *run, StillwaterPath, char *bytes, intptr_t size);
  /// Writes the whole path, or that of the nearest real file, to a buffer of `PATH_MAX` bytes.
  StillwaterCallResult (*resolve)(void *run, StillwaterPath, char *path, bool wantsReal);
  StillwaterCallResult (*enter)(void *run, StillwaterPath);
  /// Calls `add` with each entry's name, number and `DT_` type.
  StillwaterCallResult (*list)(void *run, int descriptor, void *context,
                               void (*add)(void *context, const char *, uint64_t, uint8_t));
  /// Replaces the six letters of a template, as `mktemp` does.
  StillwaterCallResult (*nameUnused)(void *run, char *letters);

  /// `status` is a `stat`, and `birth` a `timespec`.
  StillwaterCallResult (*status)(void *run, StillwaterPath, void *status, void *_Nullable birth);
  StillwaterCallResult (*access)(void *run, StillwaterPath, int mode);
  StillwaterCallResult (*setMode)(void *run, StillwaterPath, uint32_t mode);
  StillwaterCallResult (*setOwner)(void *run, StillwaterPath, uint32_t user, uint32_t group);
  /// `times` are two `timespec`s.
  StillwaterCallResult (*setTimes)(void *run, StillwaterPath, const void *_Nullable times);
  StillwaterCallResult (*attribute)(void *run, StillwaterPath, StillwaterAttribute);

  /// Before a call that only the real disk can answer. It fails if the run's files cannot be put there.
  StillwaterCallResult (*expose)(void *run, const char *call);
  /// Reports a call that has no model, and fails it.
  StillwaterCallResult (*refuse)(void *run, const char *call);

  /// Each of these is given Core Foundation's objects, and returns whether it took the call. A result is retained.
  bool (*copyDefault)(void *run, void *key, void *app, void *_Nullable *_Nonnull value);
  bool (*copyDefaults)(void *run, void *app, void *_Nullable *_Nonnull values);
  bool (*setDefault)(void *run, void *key, void *_Nullable value, void *app);
  bool (*syncDefaults)(void *run, void *app);
} StillwaterDiskHooks;

void stillwater_install_disk_hooks(StillwaterDiskHooks hooks);

/// Whether the caller is inside a call on a `FILE`, and so holds a lock that no model knows of.
bool stillwater_is_in_stream(void);
/// The process's `umask`, which cannot be read without being changed.
uint32_t stillwater_file_mask(void);

// MARK: - Real calls that Swift cannot make

/// A file in memory, or -1.
int stillwater_make_memory_file(void);
/// Keeps such a file from being written again. It fails while the file is mapped for writing.
bool stillwater_seal_memory_file(int descriptor);
/// When a real file was made, in nanoseconds since 1970, or zero if its volume does not know.
int64_t stillwater_real_birth(const char *path);
/// As `getxattr` and its kin, which do not follow a link.
intptr_t stillwater_real_attribute(const char *path, StillwaterAttribute attribute);
void *_Nullable stillwater_copy_real_default(void *key, void *app);
/// The result is a copy that the caller may change.
void *stillwater_copy_real_defaults(void *app);
void stillwater_set_real_default(void *key, void *_Nullable value, void *app, bool syncs);

#pragma clang assume_nonnull end
