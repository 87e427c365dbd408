// Calls that tell of sharing which no point shows. An atomic operation is a bare instruction, and so is a use of
// a pointer, but making either takes a call.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <dlfcn.h>

// MARK: - Atomics

// An unoptimized build puts a weak copy of `UnsafeMutablePointer.initialize(to:)` in each file that makes an
// atomic. The linker takes this one in place of them all.
SWIFT_CALL void initialize(void *, void *, void *) __asm__("$sSpsRi_zrlE10initialize2toyxn_tF");
SWIFT_CALL void initialize(void *value, void *pointer, void *type) {
  enum { WITNESSES = -8, INITIALIZE_WITH_TAKE = 32 };
  typedef SWIFT_CALL void *(*Move)(void *to, void *from, void *type);
  GIVE_SIGN(Initialization, pointer, type);
  FIELD(Move, FIELD(void *, type, WITNESSES), INITIALIZE_WITH_TAKE)(pointer, value, type);
}

// MARK: - Pointers and key paths

typedef struct {
  void *first, *second;
} Pair;

// Each of these takes two words, and returns the address in its first.
#define ALLOCATE(name, symbol)                                \
  SWIFT_CALL Pair name(void *, void *) __asm__(symbol);       \
  SWIFT_CALL Pair name(void *count, void *layout) {           \
    Pair result = REAL_SYMBOL(name, symbol)(count, layout);   \
    GIVE_SIGN(Pointer, result.first, 0);                      \
    return result;                                            \
  }

ALLOCATE(allocate_pointer, "$sSp8allocate8capacitySpyxGSi_tFZ")
ALLOCATE(allocate_buffer, "$sSr8allocate8capacitySryxGSi_tFZ")
ALLOCATE(allocate_raw_pointer, "$sSv8allocate9byteCount9alignmentSvSi_SitFZ")
ALLOCATE(allocate_raw_buffer, "$sSw8allocate9byteCount9alignmentSwSi_SitFZ")

#if !STILLWATER_INSTRUMENTED
SWIFT_CALL void swift_setAtReferenceWritableKeyPath(void *root, void *path, void *value) {
  GIVE_SIGN(KeyPath, 0, 0);
  REAL(swift_setAtReferenceWritableKeyPath)(root, path, value);
}

SWIFT_CALL Pair swift_modifyAtReferenceWritableKeyPath(void *frame, void *root, void *path) {
  GIVE_SIGN(KeyPath, 0, 0);
  return REAL(swift_modifyAtReferenceWritableKeyPath)(frame, root, path);
}
#endif

// MARK: - Tasks

_Atomic bool stillwater_stands_in_for_sanitizer;

static void note_order(const void *job) { GIVE_SIGN(Task, job, 0); }

// The runtime tells the thread sanitizer whenever one task finds another finished or resumes it, through these
// variables. Nothing else shows an `await` that did not have to wait.
bool stillwater_watch_tasks(void) {
  bool *isEnabled = dlsym(RTLD_DEFAULT, "_swift_tsan_enabled");
  void **acquire = dlsym(RTLD_DEFAULT, "_swift_tsan_acquire");
  void **release = dlsym(RTLD_DEFAULT, "_swift_tsan_release");
  if (!isEnabled || !acquire || !release || *isEnabled) return false;
  *acquire = *release = note_order;
  stillwater_stands_in_for_sanitizer = true;
  __atomic_store_n(isEnabled, true, __ATOMIC_RELEASE);
  return true;
}

#else

bool stillwater_watch_tasks(void) { return false; }

#endif
