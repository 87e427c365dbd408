// The C library's streams. It opens, reads and writes them by calls of its own, which no symbol of ours stands in
// front of. So a stream that a run opens is one with functions of ours behind it.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool stillwater_is_in_stream(void) { return stillwater_thread.is_in_stream; }

/// A cookie points to its stream, whose descriptor is taken away if its host crashes.
#define DESCRIPTOR (*(FILE **)cookie)->_fileno

/// The stream is locked, so another step that came to it while this one was parked would block for real.
#define IN_STREAM(call)                       \
  ({                                          \
    stillwater_thread.is_in_stream = true;    \
    __auto_type result = call;                \
    stillwater_thread.is_in_stream = false;   \
    result;                                   \
  })

static ssize_t read_stream(void *cookie, char *bytes, size_t count) {
  return IN_STREAM(read(DESCRIPTOR, bytes, count));
}

static ssize_t write_stream(void *cookie, const char *bytes, size_t count) {
  size_t total = 0;
  for (ssize_t part; total < count; total += part) {
    if ((part = IN_STREAM(write(DESCRIPTOR, bytes + total, count - total))) <= 0) break;
  }
  return total;
}

static int seek_stream(void *cookie, off64_t *offset, int origin) {
  return (*offset = IN_STREAM(lseek(DESCRIPTOR, *offset, origin))) < 0 ? -1 : 0;
}

static int close_stream(void *cookie) {
  int result = IN_STREAM(close(DESCRIPTOR));
  free(cookie);
  return result;
}

void *stillwater_open_stream(int descriptor, const char *mode) {
  FILE **cookie = malloc(sizeof *cookie);
  char plainMode[] = {mode[0], strchr(mode, '+') ? '+' : 0, 0};
  FILE *stream = fopencookie(cookie, plainMode,
                             (cookie_io_functions_t){read_stream, write_stream, seek_stream, close_stream});
  if (!stream) {
    free(cookie);
    return NULL;
  }
  *cookie = stream;
  // This is what `fileno` answers.
  stream->_fileno = descriptor;
  if (mode[0] == 'a' && !plainMode[1]) REAL(lseek)(descriptor, 0, SEEK_END);
  stillwater_note_plain_file(descriptor, stream);
  return stream;
}

static int open_for_stream(const char *path, const char *mode) {
  if (!*mode || !strchr("rwa", *mode)) return (int)stillwater_return(-EINVAL);
  int flags = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
  if (*mode != 'r') flags |= O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND);
  size_t length = strcspn(mode, ",");
  if (memchr(mode, 'x', length)) flags |= O_EXCL;
  if (memchr(mode, 'e', length)) flags |= O_CLOEXEC;
  return open(path, flags, 0666);
}

FILE *fopen(const char *restrict path, const char *restrict mode) {
  if (!stillwater_thread.run) return REAL(fopen)(path, mode);
  int descriptor = open_for_stream(path, mode);
  return descriptor < 0 ? NULL : stillwater_open_stream(descriptor, mode);
}
ALIAS(fopen64, fopen)

FILE *freopen(const char *restrict path, const char *restrict mode, FILE *restrict stream) {
  if (!stillwater_thread.run || !path) return REAL(freopen)(path, mode, stream);
  // Only the streams of the process's own output are ever pointed elsewhere, and they can keep their functions.
  fflush(stream);
  int descriptor = open_for_stream(path, mode);
  if (descriptor < 0) return NULL;
  int result = dup2(descriptor, fileno(stream));
  close(descriptor);
  clearerr(stream);
  return result < 0 ? NULL : stream;
}
ALIAS(freopen64, freopen)

FILE *tmpfile(void) {
  FILE *stream = REAL(tmpfile)();
  if (stream) stillwater_note_plain_file(fileno(stream), stream);
  return stream;
}

static bool has_unwritten_bytes(FILE *stream) {
  return stream && stream->_IO_write_ptr > stream->_IO_write_base;
}

int fflush(FILE *stream) {
  if (stillwater_thread.run && has_unwritten_bytes(stream)) stillwater_will_use_file(stream->_fileno, true);
  return REAL(fflush)(stream);
}

int fclose(FILE *stream) {
  if (stillwater_thread.run && has_unwritten_bytes(stream)) stillwater_will_use_file(stream->_fileno, true);
  // One of ours counts its close by itself, after its last write.
  int descriptor = stream->_fileno;
  if (descriptor >= 0 && !stillwater_is_on_disk(descriptor)) stillwater_count_close(descriptor);
  return REAL(fclose)(stream);
}
#endif
