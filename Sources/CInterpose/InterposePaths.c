// The calls that open, name and remove files. In a run they act on its own disk.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

HOOK_TABLE(StillwaterDiskHooks, disk)

typedef const char *Path;

// MARK: - Opening

// The real ones are variadic, and read a mode only if they create the file.
DISK_CALL_AND_64(int, open, (Path path, int flags, mode_t mode), (path, flags, mode),
                 open, NAMED(path), flags, mode)
DISK_CALL_AND_64(int, openat, (int at, Path path, int flags, mode_t mode), (at, path, flags, mode),
                 open, AT(at, path, 0), flags, mode)
DISK_CALL_AND_64(int, creat, (Path path, mode_t mode), (path, mode),
                 open, NAMED(path), O_WRONLY | O_CREAT | O_TRUNC, mode)
DISK_CALL(int, __open_2, (Path path, int flags), (path, flags), open, NAMED(path), flags, 0)
DISK_CALL(int, __openat_2, (int at, Path path, int flags), (at, path, flags),
          open, AT(at, path, 0), flags, 0)
ALIAS(__open64_2, __open_2)
ALIAS(__openat64_2, __openat_2)

// MARK: - Names

DISK_CALL(int, mkdir, (Path path, mode_t mode), (path, mode), makeFolder, NAMED(path), mode)
DISK_CALL(int, mkdirat, (int at, Path path, mode_t mode), (at, path, mode),
          makeFolder, AT(at, path, 0), mode)
DISK_CALL(int, symlink, (Path target, Path path), (target, path), makeLink, target, NAMED(path))
DISK_CALL(int, symlinkat, (Path target, int at, Path path), (target, at, path),
          makeLink, target, AT(at, path, 0))
DISK_CALL(int, link, (Path from, Path to), (from, to), link, NAMED(from), NAMED(to))
DISK_CALL(int, linkat, (int a, Path from, int b, Path to, int flags), (a, from, b, to, flags),
          link, AT(a, from, flags), AT(b, to, 0))
DISK_CALL(int, rename, (Path from, Path to), (from, to), rename, NAMED(from), NAMED(to), 0)
DISK_CALL(int, renameat, (int a, Path from, int b, Path to), (a, from, b, to),
          rename, AT(a, from, 0), AT(b, to, 0), 0)
DISK_CALL(int, renameat2, (int a, Path from, int b, Path to, unsigned flags), (a, from, b, to, flags),
          rename, AT(a, from, 0), AT(b, to, 0), flags)
DISK_CALL(int, unlink, (Path path), (path), remove, NAMED(path))
DISK_CALL(int, unlinkat, (int at, Path path, int flags), (at, path, flags), remove, AT(at, path, flags))
DISK_CALL(int, rmdir, (Path path), (path), remove, AT(AT_FDCWD, path, AT_REMOVEDIR))
DISK_CALL(ssize_t, readlink, (Path path, char *bytes, size_t size), (path, bytes, size),
          readLink, NAMED(path), bytes, size)
DISK_CALL(ssize_t, readlinkat, (int at, Path path, char *bytes, size_t size), (at, path, bytes, size),
          readLink, AT(at, path, 0), bytes, size)
DISK_CALL(int, chdir, (Path path), (path), enter, NAMED(path))
DISK_CALL(int, fchdir, (int descriptor), (descriptor), enter, OPENED(descriptor))

// The C library's own versions of the rest would not come through the functions above.

int remove(Path path) {
  if (!stillwater_thread.run) return REAL(remove)(path);
  return unlink(path) == 0 ? 0 : errno == EISDIR ? rmdir(path) : -1;
}

/// Returns `buffer`, or with none, a copy that the caller frees.
static char *give_path(StillwaterCallResult result, Path path, char *buffer, size_t size) {
  if (result >= 0 && buffer && strlen(path) >= size) result = -ERANGE;
  if (stillwater_return(result) < 0) return NULL;
  return buffer ? strcpy(buffer, path) : strdup(path);
}

char *realpath(Path restrict path, char *restrict buffer) {
  char whole[PATH_MAX];
  StillwaterCallResult result = path ? ASK(disk, resolve, NAMED(path), whole, false) : STILLWATER_FORWARD;
  return result == STILLWATER_FORWARD ? REAL(realpath)(path, buffer)
                                      : give_path(result, whole, buffer, PATH_MAX);
}

char *getcwd(char *buffer, size_t size) {
  char whole[PATH_MAX];
  StillwaterCallResult result = ASK(disk, resolve, NAMED("."), whole, false);
  return result == STILLWATER_FORWARD ? REAL(getcwd)(buffer, size) : give_path(result, whole, buffer, size);
}

char *canonicalize_file_name(Path path) { return realpath(path, NULL); }
char *get_current_dir_name(void) {
  return stillwater_thread.run ? getcwd(NULL, 0) : REAL(get_current_dir_name)();
}

char *__realpath_chk(Path path, char *buffer, size_t room) {
  if (room < PATH_MAX) __chk_fail();
  return realpath(path, buffer);
}

char *__getcwd_chk(char *buffer, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return getcwd(buffer, size);
}

ssize_t __readlink_chk(Path path, char *bytes, size_t size, size_t room) {
  if (size > room) __chk_fail();
  return readlink(path, bytes, size);
}

// MARK: - Temporary names

/// Returns false if the real call is to have the template, and so to say what is wrong with it.
static bool name_unused(char *template, int suffixLength) {
  if (!stillwater_thread.run || suffixLength < 0 || strlen(template) < 6u + suffixLength) return false;
  char *letters = template + strlen(template) - suffixLength - 6;
  return strncmp(letters, "XXXXXX", 6) == 0 && ASK(disk, nameUnused, letters) == 0;
}

int mkostemps(char *template, int suffixLength, int flags) {
  if (!name_unused(template, suffixLength)) return REAL(mkostemps)(template, suffixLength, flags);
  return open(template, (flags & ~O_ACCMODE) | O_RDWR | O_CREAT | O_EXCL, 0600);
}

int mkstemp(char *template) { return mkostemps(template, 0, 0); }
int mkostemp(char *template, int flags) { return mkostemps(template, 0, flags); }
int mkstemps(char *template, int suffixLength) { return mkostemps(template, suffixLength, 0); }
ALIAS(mkstemp64, mkstemp)
ALIAS(mkostemp64, mkostemp)
ALIAS(mkstemps64, mkstemps)
ALIAS(mkostemps64, mkostemps)

char *mktemp(char *template) { return name_unused(template, 0) ? template : REAL(mktemp)(template); }

char *mkdtemp(char *template) {
  if (!name_unused(template, 0)) return REAL(mkdtemp)(template);
  return mkdir(template, 0700) == 0 ? template : NULL;
}

// MARK: - Shared memory, which is a folder like any other

static Path shared_path(Path name, char path[PATH_MAX]) {
  snprintf(path, PATH_MAX, "/dev/shm/%s", name + strspn(name, "/"));
  return path;
}

DISK_CALL(int, shm_open, (Path name, int flags, mode_t mode), (name, flags, mode),
          open, NAMED(shared_path(name, (char[PATH_MAX]){})), flags | O_NOFOLLOW | O_CLOEXEC, mode)
DISK_CALL(int, shm_unlink, (Path name), (name), remove, NAMED(shared_path(name, (char[PATH_MAX]){})))

// MARK: - Calls that have no model

// Each of these takes at most five words.
#define UNMODELLED(name, hook) \
  DISK_CALL(int, name, (long a, long b, long c, long d, long e), (a, b, c, d, e), hook, #name)

UNMODELLED(mkfifo, expose)
UNMODELLED(mkfifoat, expose)
UNMODELLED(mknod, refuse)
UNMODELLED(mknodat, refuse)
UNMODELLED(chroot, refuse)
UNMODELLED(mount, refuse)
UNMODELLED(umount, refuse)
UNMODELLED(umount2, refuse)
UNMODELLED(open_by_handle_at, refuse)
UNMODELLED(inotify_add_watch, refuse)
UNMODELLED(fanotify_mark, refuse)
#endif
