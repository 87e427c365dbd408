// The calls that only the contents of a file have. `read` and `write` are in `InterposeFiles.c`.
//
// A descriptor on a run's disk is that of a real file in memory. So a call that is missing here, such as `mmap`, works
// all the same, and reaches no real file.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

bool stillwater_is_on_disk(int descriptor) { return ASK(disk, owns, descriptor) == true; }

void stillwater_will_use_file(int descriptor, bool isWrite) {
  if (!stillwater_thread.run) return;
  PAUSE_CAPTURE;
  stillwater_disk_hooks.willUse(run, descriptor, isWrite);
}

// A negative offset is an error for these, which the real call reports.
#define AT_OFFSET(offset) (offset < 0 ? -1 : file)

#define POSITIONED(name, isWrite)                                                                   \
  DISK_CALL_AND_64(ssize_t, name, (int file, void *bytes, size_t count, off_t offset),              \
                   (file, bytes, count, offset), transfer, AT_OFFSET(offset),                       \
                   (&(struct iovec){bytes, count}), 1, offset, isWrite)                             \
  DISK_CALL_AND_64(ssize_t, name##v, (int file, const void *parts, int count, off_t offset),        \
                   (file, parts, count, offset), transfer, AT_OFFSET(offset), parts, count, offset, \
                   isWrite)

POSITIONED(pread, false)
POSITIONED(pwrite, true)

ssize_t __pread_chk(int file, void *bytes, size_t count, off_t offset, size_t room) {
  if (count > room) __chk_fail();
  return pread(file, bytes, count, offset);
}
ALIAS(__pread64_chk, __pread_chk)

off_t lseek(int file, off_t offset, int origin) {
  if (origin == SEEK_END) stillwater_will_use_file(file, false);
  return REAL(lseek)(file, offset, origin);
}
ALIAS(lseek64, lseek)

DISK_CALL_AND_64(int, truncate, (const char *path, off_t size), (path, size), resize, NAMED(path), size)
DISK_CALL_AND_64(int, ftruncate, (int file, off_t size), (file, size), resize, OPENED(file), size)

// MARK: - Syncing

DISK_CALL(int, fsync, (int file), (file), sync, file)
DISK_CALL(int, fdatasync, (int file), (file), sync, file)
DISK_CALL(int, syncfs, (int file), (file), syncAll)
DISK_CALL(int, sync, (void), (), syncAll)

int msync(void *address, size_t size, int flags) {
  if (flags & MS_SYNC) TRY_DISK(syncMapping, (uintptr_t)address);
  return REAL(msync)(address, size, flags);
}

// MARK: - Files in memory

int stillwater_make_memory_file(void) {
  return REAL(memfd_create)("stillwater", MFD_CLOEXEC | MFD_ALLOW_SEALING);
}

bool stillwater_seal_memory_file(int descriptor) {
  return fcntl(descriptor, F_ADD_SEALS, F_SEAL_WRITE) == 0;
}
#endif
