// Counts of what any thread has done to a descriptor or an address. They take no lock, so the calls
// of ordinary tests stay as quick as they were.
#include "Internal.h"

#include <stdio.h>

enum { COUNT_BITS = 16 };
static uint32_t close_counts[1 << COUNT_BITS], touch_counts[1 << COUNT_BITS];

static uint32_t *close_count(int descriptor) { return &close_counts[(uint16_t)descriptor]; }

__attribute__((disable_sanitizer_instrumentation))
static uint32_t *touch_count(uintptr_t address) {
  return &touch_counts[(uint64_t)address * 0x9e3779b97f4a7c15 >> (64 - COUNT_BITS)];
}

uint32_t stillwater_close_count(int descriptor) {
  return __atomic_load_n(close_count(descriptor), __ATOMIC_RELAXED);
}

uint32_t stillwater_touch_count(uintptr_t address) {
  return __atomic_load_n(touch_count(address), __ATOMIC_RELAXED);
}

void stillwater_collect_descriptors(void (^__attribute__((noescape)) work)(void),
                                    void (^__attribute__((noescape)) note)(int)) {
  stillwater_thread.collect_descriptor = note;
  work();
  stillwater_thread.collect_descriptor = NULL;
}

#if __has_feature(address_sanitizer) && defined(__linux__)
void __lsan_ignore_object(const void *object);
void stillwater_excuse_leak(const void *object) { __lsan_ignore_object(object); }
#else
void stillwater_excuse_leak(const void *object) {}
#endif

#if defined(__linux__)
void stillwater_disconnect_stream(void *stream, bool flushes) {
  if (flushes) fflush(stream);
  ((FILE *)stream)->_fileno = -1;
}
#endif

#if STILLWATER_INTERPOSED
void stillwater_count_close(int descriptor) {
  __atomic_add_fetch(close_count(descriptor), 1, __ATOMIC_RELAXED);
  if (stillwater_is_claimed(descriptor)) stillwater_claim_descriptor(descriptor, false);
}

// Threads come here as they end, when a sanitizer has let go of them already.
__attribute__((disable_sanitizer_instrumentation))
void stillwater_count_touch(uintptr_t address) {
  __atomic_add_fetch(touch_count(address), 1, __ATOMIC_RELAXED);
}
#endif
