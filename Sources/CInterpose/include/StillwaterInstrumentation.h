// What the compiler's calls lead to in an instrumented build, which has one before each use of memory and one in
// place of each atomic operation.
#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterUseRead,
  StillwaterUseWrite,
  /// Swift is about to change what begins at the address, whose size it does not say.
  StillwaterUseInout,
} StillwaterUse;

/// The instructions that have been seen to use memory after another agent, one of the two writing. A search has one.
typedef struct StillwaterSites StillwaterSites;
/// Which of a run's uses of memory are to reach Swift.
typedef struct StillwaterShadow StillwaterShadow;

/// Memory is told apart in cells of this many bytes, and a copy by so many of its first ones.
enum { STILLWATER_CELL_SIZE = 8, STILLWATER_COPY_LIMIT = 1024 };

typedef struct {
  /// Unless it `isPoint`, the use is only one of bytes that an interrupted agent is about to use.
  void (*memory)(void *run, void *points, uintptr_t address, uintptr_t size, StillwaterUse use, bool isPoint,
                 uintptr_t code, uintptr_t caller);
  /// Whether the call that returns to `code` is in one of our own modules.
  bool (*isOurs)(uintptr_t code);
  /// Called before an atomic operation. Returns whether `didUseAtomic` is to follow.
  bool (*willUseAtomic)(void *run, void *points, uintptr_t address, uintptr_t size, bool mayWrite,
                        const StillwaterCallers *callers);
  /// `value` stands for what was there before.
  void (*didUseAtomic)(void *run, void *points, uintptr_t address, uint64_t value, bool hasChanged);
  /// Called for an exchange that would put the thread's id in a word, or take it out. Returns whether the word is
  /// that of a `Mutex`.
  bool (*mutexExchange)(void *run, void *points, void *word, bool isLock, const StillwaterCallers *callers);
} StillwaterInstrumentationHooks;

void stillwater_install_instrumentation_hooks(StillwaterInstrumentationHooks hooks);

/// Whether this engine was built for tests that are instrumented.
bool stillwater_is_instrumented(void);

/// Counts this thread's writes to anything but its own stack.
uint32_t stillwater_write_count(void);

/// Moves `code` past the next direct call before `end`, and sets `target` to where that leads, or to zero if there is
/// none. Returns the function's name if the call goes through a stub of the linker's.
const char *_Nullable stillwater_next_call(uintptr_t *code, uintptr_t end, uintptr_t *target);

StillwaterSites *stillwater_sites_make(void);
void stillwater_sites_free(StillwaterSites *sites);
/// Lets the sites that the last run has found reach Swift from now on. Returns how many they are.
intptr_t stillwater_sites_adopt(StillwaterSites *sites);

/// With no `sites`, every use reaches Swift. A shadow that `learns` adds to them.
StillwaterShadow *stillwater_shadow_make(StillwaterSites *_Nullable sites, bool learns);
void stillwater_shadow_free(StillwaterShadow *shadow);
/// Whether the run has used more memory than a shadow holds.
bool stillwater_shadow_is_full(const StillwaterShadow *shadow);
/// Has every use of these bytes reach Swift, until `stillwater_shadow_stop_watching`.
void stillwater_shadow_watch(StillwaterShadow *shadow, uintptr_t address, uintptr_t size);
void stillwater_shadow_stop_watching(StillwaterShadow *shadow);
/// Returns whether this is the first call for the cell since its memory was allocated.
bool stillwater_shadow_claim(StillwaterShadow *shadow, uintptr_t address);
/// Sets whose uses this thread makes.
void stillwater_set_shadow(StillwaterShadow *_Nullable shadow, uint32_t agent);

#pragma clang assume_nonnull end
