// What it takes to give each run fresh statics. Without interposition none is known.

#pragma clang assume_nonnull begin

/// Is given an address in the executable, and one in each shared library.
void stillwater_visit_images(__attribute__((noescape)) void (^visit)(uintptr_t address));
/// These three are hidden from a sanitizer, which counts its own padding into the size of a variable.
bool stillwater_has_same_bytes(const void *left, const void *right, uintptr_t size);
void stillwater_copy_bytes(void *to, const void *from, uintptr_t size);
void stillwater_swap_bytes(void *left, void *right, uintptr_t size);
/// Reads memory that may not be mapped. Returns false if it is not.
bool stillwater_read(void *copy, uintptr_t address, uintptr_t size);
/// The bytes that the allocator's block at `start` has room for, or 0 if no block that is in use begins there.
uintptr_t stillwater_block_capacity(uintptr_t start);
/// Deletes the keys for thread-specific data that the initializers of fresh statics have made.
void stillwater_delete_fresh_keys(void);
/// How many bytes the allocator has handed out and not got back.
intptr_t stillwater_heap_size(void);
bool stillwater_is_debugged(void);
/// Call it as a worker starts.
void stillwater_become_worker(void);
/// Makes this process the parent of each of its descendants whose own parent ends.
void stillwater_adopt_orphans(void);

#pragma clang assume_nonnull end
