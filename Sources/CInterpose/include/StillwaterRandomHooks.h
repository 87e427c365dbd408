// What the interposed sources of randomness call.
#pragma clang assume_nonnull begin

enum { STILLWATER_GENERATORS_SIZE = 256 };

typedef struct {
  bool (*fillRandom)(void *run, void *bytes, intptr_t count);
  bool (*fillUUID)(void *run, void *sixteenBytes, const StillwaterCallers *callers);
  /// The run's own `STILLWATER_GENERATORS_SIZE` bytes, which are zeros at first.
  void *_Nonnull (*_Nonnull generators)(void *run);
} StillwaterRandomHooks;

void stillwater_install_random_hooks(StillwaterRandomHooks hooks);

#pragma clang assume_nonnull end
