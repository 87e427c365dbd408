// The filter that keeps private memory from Swift. Its checks are inlined into each of the compiler's callbacks.
#ifndef STILLWATER_SHADOW_H
#define STILLWATER_SHADOW_H

#include "Internal.h"

// The command also compiles the callbacks by themselves, for programs that have no engine and so no run.
#if STILLWATER_CALLBACKS_ALONE
#undef IS_AT_POINT
#define IS_AT_POINT false
#endif

#define INLINED static inline __attribute__((always_inline))

enum { SITE_COUNT = 1 << 19, WATCH_LIMIT = 64 };

struct StillwaterSites {
  /// Grows with each run that has found a site. A site that counted from the middle of a run would number its
  /// visits otherwise than a replay does.
  uint16_t epoch;
  intptr_t new_count;
  /// For each site, the epoch from which it counts, or zero. Two that have one index only cost some time.
  uint16_t since[SITE_COUNT];
};

struct StillwaterShadow {
  StillwaterSites *sites;
  bool learns;
  int watched_count;
  struct {
    uintptr_t address, size;
  } watched[WATCH_LIMIT];
  /// A hash table, which is at most half full.
  struct ShadowPage **pages;
  size_t capacity, page_count;
  struct ShadowPage *last_page;
  bool is_full;
};

/// No two calls begin within four bytes.
INLINED uint32_t site_of(uintptr_t code) { return code >> 2 & (SITE_COUNT - 1); }

INLINED bool is_shared_site(const StillwaterShadow *shadow, uintptr_t code) {
  return !shadow->sites || (uint16_t)(shadow->sites->since[site_of(code)] - 1) < shadow->sites->epoch;
}

INLINED bool is_watched(const StillwaterShadow *shadow, uintptr_t address, uintptr_t size) {
  for (int index = 0; index < shadow->watched_count; index++) {
    uintptr_t start = shadow->watched[index].address;
    if (address < start + shadow->watched[index].size && start < address + size) return true;
  }
  return false;
}

INLINED bool is_on_own_stack(uintptr_t address) {
  uintptr_t frame = (uintptr_t)__builtin_frame_address(0);
  return address - frame < stillwater_thread.stack_top - frame;
}

/// Records a use by the thread's agent, and finds the sites that share its memory. A `code` of zero is for a use
/// that Swift hears of in any case.
void stillwater_shadow_learn(StillwaterShadow *shadow, uintptr_t address, uintptr_t size, bool isWrite,
                             uintptr_t code);
/// Whatever was at these addresses has gone.
void stillwater_shadow_forget(StillwaterShadow *shadow, uintptr_t address, uintptr_t size);

#endif
