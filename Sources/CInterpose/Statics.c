// The raw memory of statics, and the keys for thread-specific data that their initializers make.
#include "Internal.h"

#define UNSEEN __attribute__((disable_sanitizer_instrumentation, no_builtin))

UNSEEN bool stillwater_has_same_bytes(const void *left, const void *right, uintptr_t size) {
  char difference = 0;
  for (uintptr_t index = 0; index < size; index++) {
    difference |= FIELD(char, left, index) ^ FIELD(char, right, index);
  }
  return !difference;
}

UNSEEN void stillwater_copy_bytes(void *to, const void *from, uintptr_t size) {
  for (uintptr_t index = 0; index < size; index++) FIELD(char, to, index) = FIELD(char, from, index);
}

UNSEEN void stillwater_swap_bytes(void *left, void *right, uintptr_t size) {
  for (uintptr_t index = 0; index < size; index++) {
    char byte = FIELD(char, left, index);
    FIELD(char, left, index) = FIELD(char, right, index);
    FIELD(char, right, index) = byte;
  }
}

#if STILLWATER_INTERPOSED

#include <limits.h>
#include <link.h>
#include <malloc.h>
#include <pthread.h>

static int visit_image(struct dl_phdr_info *info, size_t size, void *visit) {
  ((void (^)(uintptr_t))visit)((uintptr_t)info->dlpi_phdr);
  return 0;
}

void stillwater_visit_images(__attribute__((noescape)) void (^visit)(uintptr_t)) {
  dl_iterate_phdr(visit_image, (void *)visit);
}

intptr_t stillwater_heap_size(void) {
#if __GLIBC_PREREQ(2, 33)
  struct mallinfo2 heap = mallinfo2();
#else
#pragma clang diagnostic ignored "-Wdeprecated-declarations"
  struct mallinfo heap = mallinfo();
#endif
  return heap.uordblks + heap.hblkhd;
}

// A sanitizer has an allocator of its own, and defines these.
__attribute__((weak)) int __sanitizer_get_ownership(const void *start);
__attribute__((weak)) size_t __sanitizer_get_allocated_size(const void *start);

uintptr_t stillwater_block_capacity(uintptr_t start) {
  if (__sanitizer_get_ownership) {
    return __sanitizer_get_ownership((void *)start) ? __sanitizer_get_allocated_size((void *)start) : 0;
  }
  // The address may be anything, so `malloc_usable_size` is not safe. The C library keeps a block's length in the word
  // before it, with flags in the low bits. A flag of the next block says that this one is in use.
  enum { IS_PREVIOUS_IN_USE = 1, IS_MAPPED = 2, FLAGS = 7 };
  uintptr_t header = stillwater_peek(start - 8), length = header & ~(uintptr_t)FLAGS;
  if (length < 16 || length % 16 || length >> 32) return 0;
  if (header & IS_MAPPED) return length - 16;
  return stillwater_peek(start - 8 + length) & IS_PREVIOUS_IN_USE ? length - 8 : 0;
}

// A process has only 1,024 keys. A static that makes one, as SwiftNIO's do, would use them up in one search.
static bool is_fresh_key[PTHREAD_KEYS_MAX], has_fresh_keys;

UNSEEN int pthread_key_create(pthread_key_t *key, void (*destroy)(void *)) {
  int result = REAL(pthread_key_create)(key, destroy);
  if (result == 0 && stillwater_thread.run && stillwater_is_in_fresh_initializer() &&
      stillwater_is_in(IMAGE_OWN, (uintptr_t)__builtin_return_address(0))) {
    is_fresh_key[*key] = has_fresh_keys = true;
  }
  return result;
}

UNSEEN int pthread_key_delete(pthread_key_t key) {
  if (key < PTHREAD_KEYS_MAX) is_fresh_key[key] = false;
  return REAL(pthread_key_delete)(key);
}

UNSEEN void stillwater_delete_fresh_keys(void) {
  if (!has_fresh_keys) return;
  has_fresh_keys = false;
  for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
    if (is_fresh_key[key]) pthread_key_delete(key);
  }
}

#else

void stillwater_visit_images(__attribute__((noescape)) void (^visit)(uintptr_t)) {}
intptr_t stillwater_heap_size(void) { return 0; }
uintptr_t stillwater_block_capacity(uintptr_t start) { return 0; }
void stillwater_delete_fresh_keys(void) {}
bool stillwater_is_debugged(void) { return false; }

#endif
