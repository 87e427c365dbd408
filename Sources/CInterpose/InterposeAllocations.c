// The allocations that end what an instrumented build knows of an address.
#include "Shadow.h"

#if STILLWATER_INSTRUMENTED

#include <malloc.h>

INLINED void *renewing(void *bytes, size_t size) {
  if (bytes && stillwater_thread.run && stillwater_thread.shadow) {
    stillwater_shadow_forget(stillwater_thread.shadow, (uintptr_t)bytes, size ?: malloc_usable_size(bytes));
  }
  return bytes;
}

// Looking the real ones up would allocate.
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t), __libc_free(void *);

// Either end of a life would do, but the engine makes some allocations for the test with capture paused.
void free(void *bytes) { __libc_free(renewing(bytes, 0)); }

void *malloc(size_t size) { return renewing(__libc_malloc(size), 0); }
void *calloc(size_t count, size_t size) { return renewing(__libc_calloc(count, size), 0); }
void *realloc(void *bytes, size_t size) { return renewing(__libc_realloc(bytes, size), 0); }
void *aligned_alloc(size_t alignment, size_t size) { return renewing(__libc_memalign(alignment, size), 0); }

int posix_memalign(void **bytes, size_t alignment, size_t size) {
  int result = REAL(posix_memalign)(bytes, alignment, size);
  if (result == 0) renewing(*bytes, 0);
  return result;
}

// The frames of async calls. An `async let` has its first ones inside its parent's.
SWIFT_CALL void *swift_task_alloc(size_t size) { return renewing(REAL(swift_task_alloc)(size), size ?: 1); }

#endif
