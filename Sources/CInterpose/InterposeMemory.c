// Plain uses of memory in an instrumented build.
//
// The compiler makes these calls for the thread sanitizer, whose runtime is not linked.
#include "MemoryUse.h"

#if STILLWATER_INSTRUMENTED

#include <string.h>

#define PLAIN_USES(size)                                                                               \
  void __tsan_read##size(void *address) { use_memory(address, size, StillwaterUseRead); }              \
  void __tsan_write##size(void *address) { use_memory(address, size, StillwaterUseWrite); }            \
  void __tsan_unaligned_read##size(void *address) { use_memory(address, size, StillwaterUseRead); }    \
  void __tsan_unaligned_write##size(void *address) { use_memory(address, size, StillwaterUseWrite); }

PLAIN_USES(1) PLAIN_USES(2) PLAIN_USES(4) PLAIN_USES(8) PLAIN_USES(16)

void __tsan_external_write(void *address, void *caller, void *tag) { use_memory(address, 1, StillwaterUseInout); }
void __tsan_vptr_read(void **address) { use_memory(address, sizeof *address, StillwaterUseRead); }

void __tsan_vptr_update(void **address, void *value) {
  if (*address != value) use_memory(address, sizeof *address, StillwaterUseWrite);
}

void *__tsan_memset(void *to, int byte, size_t size) {
  // A debug build clears a place on the stack for each variable, which no other agent can know of yet.
  if (size && !is_on_own_stack((uintptr_t)to)) use_memory(to, size, StillwaterUseWrite);
  return memset(to, byte, size);
}

void *__tsan_memmove(void *to, const void *from, size_t size) {
  if (size) use_memory(from, size, StillwaterUseRead), use_memory(to, size, StillwaterUseWrite);
  return memmove(to, from, size);
}

void *__tsan_memcpy(void *to, const void *from, size_t size) __attribute__((alias("__tsan_memmove")));

void __tsan_init(void) {}
void __tsan_func_entry(void *caller) {}
void __tsan_func_exit(void) {}
// The sanitizer cannot tell what orders a `deinit`. A race that is witnessed needs no such excuse.
void __tsan_ignore_thread_begin(void) {}
void __tsan_ignore_thread_end(void) {}

#endif
