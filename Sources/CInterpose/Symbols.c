// Reads what may not be mapped, and the names of a class's properties, for a report.
#include "Internal.h"

SWIFT_CALL intptr_t swift_reflectionMirror_recursiveCount(const void *type);
SWIFT_CALL intptr_t swift_reflectionMirror_recursiveChildOffset(const void *type, intptr_t index);

typedef struct {
  const char *name;
  void (*free)(const char *name);
  bool isStrong;
  bool isVariable;
} Field;

SWIFT_CALL const void *swift_reflectionMirror_recursiveChildMetadata(const void *type,
                                                                     intptr_t index, Field *field);

const char *stillwater_property_name(const void *type, intptr_t offset) {
  // From the last, since an empty property has the offset of the one after it.
  for (intptr_t index = swift_reflectionMirror_recursiveCount(type) - 1; index >= 0; index--) {
    if (swift_reflectionMirror_recursiveChildOffset(type, index) != offset) continue;
    Field field = {0};
    swift_reflectionMirror_recursiveChildMetadata(type, index, &field);
    return field.name;
  }
  return NULL;
}

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <fcntl.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

// `syscall` keeps these calls from the model, and from a sanitizer.
static bool read_through_pipe(void *copy, uintptr_t address, size_t size) {
  int ends[2];
  if (syscall(SYS_pipe2, ends, O_CLOEXEC) != 0) return false;
  bool isRead = syscall(SYS_write, ends[1], address, size) == (long)size &&
                syscall(SYS_read, ends[0], copy, size) == (long)size;
  syscall(SYS_close, ends[0]);
  syscall(SYS_close, ends[1]);
  return isRead;
}

bool stillwater_read(void *copy, uintptr_t address, size_t size) {
  struct iovec to = {copy, size}, from = {(void *)address, size};
  ssize_t count = process_vm_readv(gettid(), &to, 1, &from, 1, 0);
  // An emulator lacks that call, and a container may forbid it.
  if (count < 0 && errno != EFAULT) return read_through_pipe(copy, address, size);
  return count == (ssize_t)size;
}

#else

#include <unistd.h>

// The system checks the memory that it is asked to write out.
bool stillwater_read(void *copy, uintptr_t address, size_t size) {
  int ends[2];
  if (pipe(ends) != 0) return false;
  bool isRead = write(ends[1], (void *)address, size) == (ssize_t)size && read(ends[0], copy, size) == (ssize_t)size;
  close(ends[0]);
  close(ends[1]);
  return isRead;
}

#endif

uintptr_t stillwater_peek(uintptr_t address) {
  uintptr_t word = 0;
  stillwater_read(&word, address, sizeof word);
  return word;
}
