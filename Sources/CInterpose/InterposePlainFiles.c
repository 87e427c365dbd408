// Descriptors that stay real, such as those of files. A run is told of each that it opens, so that it
// can give back what it drops, and of their locks, which another of its steps may hold.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <dirent.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

int stillwater_note_plain_file(int descriptor, void *stream) {
  if (descriptor < 0 || !stillwater_thread.run) return descriptor;
  PAUSE_CAPTURE;
  stillwater_descriptor_hooks.plainFileOpened(run, descriptor, stream);
  return descriptor;
}

// MARK: - Opening

// Each of these takes at most four words, and some of the real ones are variadic.
#define OPEN(name)                                                                  \
  int any_##name(long, long, long, long) __asm__(#name);                            \
  int any_##name(long a, long b, long c, long d) {                                  \
    return stillwater_note_plain_file(REAL_SYMBOL(any_##name, #name)(a, b, c, d), NULL); \
  }
#define OPEN_AND_64(name) OPEN(name) OPEN(name##64)

OPEN_AND_64(open)
OPEN_AND_64(openat)
OPEN_AND_64(creat)
OPEN_AND_64(mkstemp)
OPEN_AND_64(mkostemp)
OPEN_AND_64(mkstemps)
OPEN_AND_64(mkostemps)
OPEN(__open_2)
OPEN(__open64_2)
OPEN(__openat_2)
OPEN(__openat64_2)
OPEN(shm_open)
OPEN(memfd_create)
OPEN(inotify_init)
OPEN(inotify_init1)

static FILE *note_stream(FILE *stream) {
  if (stream) stillwater_note_plain_file(fileno(stream), stream);
  return stream;
}

static ssize_t read_random(void *unused, char *bytes, size_t count) {
  enum { MOST_AT_ONCE = 256 };
  if (count > MOST_AT_ONCE) count = MOST_AT_ONCE;
  return getentropy(bytes, count) == 0 ? (ssize_t)count : -1;
}

FILE *fopen(const char *restrict path, const char *restrict mode) {
  // A stream reads inside the C library, where the run could not answer for these devices.
  if (stillwater_thread.run && mode[0] == 'r' && path &&
      (strcmp(path, "/dev/urandom") == 0 || strcmp(path, "/dev/random") == 0)) {
    return fopencookie(NULL, mode, (cookie_io_functions_t){.read = read_random});
  }
  return note_stream(REAL(fopen)(path, mode));
}

FILE *fopen64(const char *restrict, const char *restrict) __attribute__((alias("fopen")));

FILE *tmpfile(void) { return note_stream(REAL(tmpfile)()); }

DIR *opendir(const char *path) {
  DIR *folder = REAL(opendir)(path);
  if (folder) stillwater_note_plain_file(dirfd(folder), NULL);
  return folder;
}

// MARK: - Closing inside the C library

int fclose(FILE *stream) {
  if (stream->_fileno >= 0) stillwater_count_close(stream->_fileno);
  return REAL(fclose)(stream);
}

int closedir(DIR *folder) {
  stillwater_count_close(dirfd(folder));
  return REAL(closedir)(folder);
}

// MARK: - Locks

StillwaterCallResult stillwater_lock_file(int descriptor, int operation, void *range) {
  if (!stillwater_thread.run) return STILLWATER_FORWARD;
  PAUSE_CAPTURE;
  return stillwater_descriptor_hooks.lockFile(run, descriptor, operation, range);
}

int flock(int descriptor, int operation) {
  StillwaterCallResult result = stillwater_lock_file(descriptor, operation, NULL);
  return result == STILLWATER_FORWARD ? REAL(flock)(descriptor, operation)
                                      : (int)stillwater_return(result);
}
#endif
