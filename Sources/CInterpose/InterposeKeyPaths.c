// Properties that are used through a key path, in an instrumented build.
#include "MemoryUse.h"

#if STILLWATER_INSTRUMENTED

/// The last stored property of a class on a key path from `root`, or null if the path has none. The standard
/// library follows the path, and is not instrumented. A computed part calls code that is, so this stops there.
INLINED const void *property_at(const char *root, const char *path) {
  enum { BUFFER = 24, PARTS = 32, SIZE_BITS = 0xffffff, STRUCT = 1, CLASS = 3, OFFSET_BITS = 0x7fffff };
  enum { LARGEST_INLINE_OFFSET = 0x7ffffc, PART_WITH_TYPE = 16 };
  const char *property = NULL, *end = path + PARTS + (FIELD(uint32_t, path, BUFFER) & SIZE_BITS);
  for (const char *part = path + PARTS; part < end; part += PART_WITH_TYPE) {
    uint32_t kind = FIELD(uint32_t, part, 0) >> 24 & 0x7f, offset = FIELD(uint32_t, part, 0) & OFFSET_BITS;
    if ((kind != STRUCT && kind != CLASS) || offset > LARGEST_INLINE_OFFSET) return NULL;
    root = (kind == CLASS ? FIELD(char *, root, 0) : root) + offset;
    if (kind == CLASS) property = root;
  }
  return property;
}

SWIFT_CALL void swift_getAtKeyPath(__attribute__((swift_indirect_result)) void *value, void *root, void *path) {
  const void *property = stillwater_thread.run ? property_at(root, path) : NULL;
  if (property) use_memory(property, 1, StillwaterUseRead);
  REAL(swift_getAtKeyPath)(value, root, path);
}

SWIFT_CALL void swift_setAtReferenceWritableKeyPath(void *root, void *path, void *value) {
  const void *property = stillwater_thread.run ? property_at(root, path) : NULL;
  if (property) use_memory(property, 1, StillwaterUseWrite);
  REAL(swift_setAtReferenceWritableKeyPath)(root, path, value);
}

#endif
