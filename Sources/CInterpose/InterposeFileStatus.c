// The calls that read and set what a file has besides its contents: its mode, owner, dates and attributes.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <fcntl.h>
#include <limits.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/sysmacros.h>
#include <sys/time.h>
#include <sys/xattr.h>
#include <unistd.h>
#include <utime.h>

typedef const char *Path;

// MARK: - Reading

/// Before glibc 2.33 the library has no symbol `stat` to go on to, so all of these end in the system call.
static int get_status(StillwaterPath path, struct stat *status) {
  TRY_DISK(status, path, status, NULL);
  if (!path.name) return (int)REAL(syscall)(SYS_fstat, path.folder, status);
  return (int)REAL(syscall)(SYS_newfstatat, path.folder, path.name, status, path.flags);
}

#define STATUS_CALL(name, path, parameters)  \
  int any_##name parameters __asm__(#name);  \
  int any_##name parameters { return get_status(path, status); } \
  ALIAS(name##64, name)

STATUS_CALL(stat, NAMED(path), (Path path, void *status))
STATUS_CALL(lstat, LINK_NAMED(path), (Path path, void *status))
STATUS_CALL(fstat, OPENED(descriptor), (int descriptor, void *status))
STATUS_CALL(fstatat, AT(at, path, flags), (int at, Path path, void *status, int flags))
STATUS_CALL(__xstat, NAMED(path), (int version, Path path, void *status))
STATUS_CALL(__lxstat, LINK_NAMED(path), (int version, Path path, void *status))
STATUS_CALL(__fxstat, OPENED(descriptor), (int version, int descriptor, void *status))
STATUS_CALL(__fxstatat, AT(at, path, flags), (int version, int at, Path path, void *status, int flags))

static struct statx_timestamp timestamp(struct timespec time) {
  return (struct statx_timestamp){time.tv_sec, (uint32_t)time.tv_nsec};
}

int statx(int at, Path restrict path, int flags, unsigned mask, struct statx *restrict wide) {
  struct stat status;
  struct timespec birth;
  StillwaterCallResult result = ASK(disk, status, AT(at, path, flags), &status, &birth);
  if (result == STILLWATER_FORWARD) {
    PAUSE_CAPTURE;
    return REAL(statx)(at, path, flags, mask, wide);
  }
  if (result < 0) return (int)stillwater_return(result);
  *wide = (struct statx){
      .stx_mask = STATX_BASIC_STATS | STATX_BTIME, .stx_blksize = (uint32_t)status.st_blksize,
      .stx_nlink = (uint32_t)status.st_nlink, .stx_uid = status.st_uid, .stx_gid = status.st_gid,
      .stx_mode = status.st_mode, .stx_ino = status.st_ino, .stx_size = status.st_size,
      .stx_blocks = status.st_blocks, .stx_atime = timestamp(status.st_atim),
      .stx_btime = timestamp(birth), .stx_ctime = timestamp(status.st_ctim),
      .stx_mtime = timestamp(status.st_mtim), .stx_rdev_major = major(status.st_rdev),
      .stx_rdev_minor = minor(status.st_rdev), .stx_dev_major = major(status.st_dev),
      .stx_dev_minor = minor(status.st_dev)};
  return 0;
}

int64_t stillwater_real_birth(Path path) {
  struct statx status;
  bool isKnown = statx(AT_FDCWD, path, AT_SYMLINK_NOFOLLOW, STATX_BTIME, &status) == 0 && status.stx_mask & STATX_BTIME;
  return isKnown ? status.stx_btime.tv_sec * SECOND + status.stx_btime.tv_nsec : 0;
}

DISK_CALL(int, faccessat, (int at, Path path, int mode, int flags), (at, path, mode, flags),
          access, AT(at, path, flags), mode)
DISK_CALL(int, euidaccess, (Path path, int mode), (path, mode), access, NAMED(path), mode)
ALIAS(eaccess, euidaccess)

// A question about a volume goes to the real one that the file would be on.
#define VOLUME_CALL(name, ofDescriptor, Argument)                                        \
  long any_##name(Path, Argument) __asm__(#name);                                        \
  long any_##name(Path path, Argument argument) {                                        \
    char real[PATH_MAX];                                                                 \
    StillwaterCallResult result = ASK(disk, resolve, NAMED(path), real, true);           \
    if (result < 0 && result != STILLWATER_FORWARD) return stillwater_return(result);    \
    return REAL_SYMBOL(any_##name, #name)(result < 0 ? path : real, argument);           \
  }                                                                                      \
  long any_##ofDescriptor(int, Argument) __asm__(#ofDescriptor);                         \
  long any_##ofDescriptor(int descriptor, Argument argument) {                           \
    char real[PATH_MAX];                                                                 \
    return ASK(disk, resolve, OPENED(descriptor), real, true) < 0                        \
               ? REAL_SYMBOL(any_##ofDescriptor, #ofDescriptor)(descriptor, argument)    \
               : REAL_SYMBOL(any_##name, #name)(real, argument);                         \
  }

VOLUME_CALL(statfs, fstatfs, void *)
VOLUME_CALL(statfs64, fstatfs64, void *)
VOLUME_CALL(statvfs, fstatvfs, void *)
VOLUME_CALL(statvfs64, fstatvfs64, void *)
VOLUME_CALL(pathconf, fpathconf, int)

// MARK: - Modes and owners

DISK_CALL(int, chmod, (Path path, mode_t mode), (path, mode), setMode, NAMED(path), mode)
DISK_CALL(int, lchmod, (Path path, mode_t mode), (path, mode), setMode, LINK_NAMED(path), mode)
DISK_CALL(int, fchmod, (int file, mode_t mode), (file, mode), setMode, OPENED(file), mode)
DISK_CALL(int, fchmodat, (int at, Path path, mode_t mode, int flags), (at, path, mode, flags),
          setMode, AT(at, path, flags), mode)
DISK_CALL(int, chown, (Path path, uid_t user, gid_t group), (path, user, group),
          setOwner, NAMED(path), user, group)
DISK_CALL(int, lchown, (Path path, uid_t user, gid_t group), (path, user, group),
          setOwner, LINK_NAMED(path), user, group)
DISK_CALL(int, fchown, (int file, uid_t user, gid_t group), (file, user, group),
          setOwner, OPENED(file), user, group)
DISK_CALL(int, fchownat, (int at, Path path, uid_t user, gid_t group, int flags),
          (at, path, user, group, flags), setOwner, AT(at, path, flags), user, group)

static mode_t file_mask;

mode_t umask(mode_t mask) {
  __atomic_store_n(&file_mask, mask & 0777, __ATOMIC_RELAXED);
  return REAL(umask)(mask);
}

/// No other thread can be making a file yet.
__attribute__((constructor)) static void read_file_mask(void) { umask(umask(0)); }

uint32_t stillwater_file_mask(void) { return __atomic_load_n(&file_mask, __ATOMIC_RELAXED); }

// MARK: - Dates

#define PRECISE(times)                                                                  \
  (times ? (struct timespec[]){{times[0].tv_sec, times[0].tv_usec * 1000},              \
                               {times[1].tv_sec, times[1].tv_usec * 1000}} : NULL)
typedef const struct timeval *Times;

DISK_CALL(int, utimensat, (int at, Path path, const void *times, int flags), (at, path, times, flags),
          setTimes, AT(at, path, flags), times)
DISK_CALL(int, futimens, (int file, const void *times), (file, times), setTimes, OPENED(file), times)
DISK_CALL(int, utimes, (Path path, Times times), (path, times), setTimes, NAMED(path), PRECISE(times))
DISK_CALL(int, lutimes, (Path path, Times times), (path, times),
          setTimes, LINK_NAMED(path), PRECISE(times))
DISK_CALL(int, futimes, (int file, Times times), (file, times), setTimes, OPENED(file), PRECISE(times))
DISK_CALL(int, futimesat, (int at, Path path, Times times), (at, path, times),
          setTimes, AT(at, path, 0), PRECISE(times))
DISK_CALL(int, utime, (Path path, const struct utimbuf *times), (path, times), setTimes, NAMED(path),
          (times ? (struct timespec[]){{times->actime}, {times->modtime}} : NULL))

// MARK: - Extended attributes

#define ATTRIBUTE(call, ...) ((StillwaterAttribute){StillwaterAttributeCall##call, __VA_ARGS__})
#define ATTRIBUTE_CALLS(prefix, File, path)                                                        \
  DISK_CALL(ssize_t, prefix##getxattr, (File file, Path name, void *value, size_t size),           \
            (file, name, value, size), attribute, path(file), ATTRIBUTE(Get, name, value, size))   \
  DISK_CALL(ssize_t, prefix##listxattr, (File file, void *list, size_t size), (file, list, size),  \
            attribute, path(file), ATTRIBUTE(List, NULL, list, size))                              \
  DISK_CALL(int, prefix##setxattr, (File file, Path name, void *value, size_t size, int flags),    \
            (file, name, value, size, flags), attribute, path(file),                               \
            ATTRIBUTE(Set, name, value, size, flags))                                              \
  DISK_CALL(int, prefix##removexattr, (File file, Path name), (file, name), attribute, path(file), \
            ATTRIBUTE(Remove, name))

ATTRIBUTE_CALLS(, Path, NAMED)
ATTRIBUTE_CALLS(l, Path, LINK_NAMED)
ATTRIBUTE_CALLS(f, int, OPENED)

intptr_t stillwater_real_attribute(Path path, StillwaterAttribute it) {
  switch (it.call) {
  case StillwaterAttributeCallGet: return REAL(lgetxattr)(path, it.name, it.value, it.size);
  case StillwaterAttributeCallList: return REAL(llistxattr)(path, it.value, it.size);
  case StillwaterAttributeCallSet: return REAL(lsetxattr)(path, it.name, it.value, it.size, it.flags);
  case StillwaterAttributeCallRemove: return REAL(lremovexattr)(path, it.name);
  }
}
#endif
