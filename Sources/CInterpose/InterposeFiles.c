// Opening, copying, closing, reading and writing descriptors.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <sys/eventfd.h>
#include <sys/ioctl.h>
#include <sys/param.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/uio.h>
#include <unistd.h>

HOOK_TABLE(StillwaterDescriptorHooks, descriptor)

intptr_t stillwater_return(StillwaterCallResult result) {
  if (result >= 0) return result;
  errno = (int)-result;
  return -1;
}

// MARK: - Opening and closing

void stillwater_note_opened(StillwaterFileKind kind, int *descriptors, int count) {
  if (descriptors[0] < 0) return;
  for (int index = 0; index < count && stillwater_thread.collect_descriptor; index++) {
    stillwater_thread.collect_descriptor(descriptors[index]);
  }
  if (!stillwater_thread.run) return;
  PAUSE_CAPTURE;
  stillwater_descriptor_hooks.opened(run, kind, descriptors, count);
}

int pipe2(int ends[2], int flags) {
  int result = REAL(pipe2)(ends, flags);
  if (result == 0) stillwater_note_opened(StillwaterFileKindPipe, ends, 2);
  return result;
}

int pipe(int ends[2]) { return pipe2(ends, 0); }

MAKE_DESCRIPTOR(eventfd, Event, (unsigned count, int flags), count, flags)

static int note_copy(int descriptor, int copy) {
  if (!stillwater_thread.run || copy < 0 || copy == descriptor) return copy;
  PAUSE_CAPTURE;
  stillwater_descriptor_hooks.duplicated(run, descriptor, copy);
  return copy;
}

int dup(int descriptor) { return note_copy(descriptor, REAL(dup)(descriptor)); }

/// The copy takes the place of whatever had its number.
static int note_replacement(int descriptor, int copy) {
  if (copy >= 0 && copy != descriptor) stillwater_count_close(copy);
  return note_copy(descriptor, copy);
}

int dup2(int descriptor, int copy) {
  return note_replacement(descriptor, REAL(dup2)(descriptor, copy));
}

int dup3(int descriptor, int copy, int flags) {
  return note_replacement(descriptor, REAL(dup3)(descriptor, copy, flags));
}

// The real ones are variadic, and pass on one word whatever they were given.
int any_fcntl(int, int, long) __asm__("fcntl");
int any_fcntl64(int, int, long) __asm__("fcntl64") __attribute__((alias("fcntl")));
int any_ioctl(int, unsigned long, void *) __asm__("ioctl");

int any_fcntl(int descriptor, int command, long argument) {
  if (command == F_OFD_SETLK || command == F_OFD_SETLKW || command == F_SETLK || command == F_SETLKW) {
    StillwaterCallResult result = stillwater_lock_file(descriptor, command, (void *)argument);
    if (result != STILLWATER_FORWARD) return (int)stillwater_return(result);
  }
  int result = REAL_SYMBOL(any_fcntl, "fcntl")(descriptor, command, argument);
  return command == F_DUPFD || command == F_DUPFD_CLOEXEC ? note_copy(descriptor, result) : result;
}

int any_ioctl(int descriptor, unsigned long request, void *argument) {
  if (stillwater_thread.run && (unsigned)request == FIONREAD) {
    PAUSE_CAPTURE;
    StillwaterCallResult count = stillwater_descriptor_hooks.countUnread(run, descriptor);
    if (count >= 0) *(int *)argument = (int)count;
    if (count != STILLWATER_FORWARD) return (int)stillwater_return(MIN(count, 0));
  }
  return REAL_SYMBOL(any_ioctl, "ioctl")(descriptor, request, argument);
}

int close(int descriptor) {
  TRY_HOOK(close, descriptor);
  stillwater_count_close(descriptor);
  return REAL(close)(descriptor);
}

// MARK: - Reading and writing

StillwaterCallResult stillwater_transfer(StillwaterTransfer transfer) {
  if (stillwater_thread.run) {
    PAUSE_CAPTURE;
    return stillwater_descriptor_hooks.transfer(run, transfer);
  }
  // Only our own threads have points, and what they do with capture paused is ours.
  bool isStray = !stillwater_thread.points && stillwater_is_claimed(transfer.descriptor);
  return isStray && stillwater_descriptor_hooks.usedOutside(transfer.descriptor) ? -ENOTCONN
                                                                                 : STILLWATER_FORWARD;
}

#define TRY_TRANSFER(parts, count, isWrite)                                               \
  struct msghdr message = {.msg_iov = (struct iovec *)(parts), .msg_iovlen = count};      \
  StillwaterCallResult result =                                                           \
      stillwater_transfer((StillwaterTransfer){descriptor, &message, 0, isWrite, false}); \
  if (result != STILLWATER_FORWARD) return stillwater_return(result)

ssize_t read(int descriptor, void *bytes, size_t count) {
  struct iovec part = {bytes, count};
  TRY_TRANSFER(&part, 1, false);
  RESTING(REST_NONE, NULL);
  return REAL(read)(descriptor, bytes, count);
}

ssize_t write(int descriptor, const void *bytes, size_t count) {
  struct iovec part = {(void *)bytes, count};
  TRY_TRANSFER(&part, 1, true);
  return REAL(write)(descriptor, bytes, count);
}

ssize_t readv(int descriptor, const struct iovec *parts, int count) {
  TRY_TRANSFER(parts, count, false);
  return REAL(readv)(descriptor, parts, count);
}

ssize_t writev(int descriptor, const struct iovec *parts, int count) {
  TRY_TRANSFER(parts, count, true);
  return REAL(writev)(descriptor, parts, count);
}

// The C library's own versions of these would not come through the functions above.

ssize_t __read_chk(int descriptor, void *bytes, size_t count, size_t room) {
  if (count > room) __chk_fail();
  return read(descriptor, bytes, count);
}

int eventfd_read(int descriptor, eventfd_t *value) {
  return read(descriptor, value, sizeof *value) == sizeof *value ? 0 : -1;
}

int eventfd_write(int descriptor, eventfd_t value) {
  return write(descriptor, &value, sizeof value) == sizeof value ? 0 : -1;
}

static bool is_watched(int descriptor) {
  if (!stillwater_thread.run) return false;
  PAUSE_CAPTURE;
  return stillwater_descriptor_hooks.watchesWrites(run, descriptor);
}

ssize_t sendfile(int target, int file, off_t *offset, size_t count) {
  if (!is_watched(target)) return REAL(sendfile)(target, file, offset, count);
  off_t start = offset ? *offset : lseek(file, 0, SEEK_CUR);
  ssize_t total = 0, length, written;
  char bytes[32 << 10];
  do {
    written = length = pread(file, bytes, MIN(sizeof bytes, count - total), start + total);
    if (length > 0) written = write(target, bytes, length);
    total += MAX(written, 0);
  } while (length > 0 && written == length);
  if (total == 0) return written;
  if (offset) *offset += total; else lseek(file, start + total, SEEK_SET);
  return total;
}

ssize_t sendfile64(int, int, off64_t *, size_t) __attribute__((alias("sendfile")));

// MARK: - Calls that would get past the model

static bool refuses(int descriptor, const char *call) {
  if (!stillwater_thread.run) return false;
  PAUSE_CAPTURE;
  if (!stillwater_descriptor_hooks.refuses(run, descriptor, call)) return false;
  errno = ENOTSUP;
  return true;
}

FILE *fdopen(int descriptor, const char *mode) {
  if (stillwater_is_on_disk(descriptor)) return stillwater_open_stream(descriptor, mode);
  FILE *stream = refuses(descriptor, "fdopen") ? NULL : REAL(fdopen)(descriptor, mode);
  if (stream) stillwater_note_plain_file(descriptor, stream);
  return stream;
}

int vdprintf(int descriptor, const char *restrict format, va_list list) {
  if (!stillwater_is_on_disk(descriptor)) {
    return refuses(descriptor, "dprintf") ? -1 : REAL(vdprintf)(descriptor, format, list);
  }
  char *text;
  int length = vasprintf(&text, format, list);
  if (length < 0) return -1;
  length = (int)write(descriptor, text, length);
  free(text);
  return length;
}

int dprintf(int descriptor, const char *restrict format, ...) {
  va_list list;
  va_start(list, format);
  int length = vdprintf(descriptor, format, list);
  va_end(list);
  return length;
}

ssize_t pwritev2(int descriptor, const struct iovec *parts, int count, off_t offset, int flags) {
  TRY_DISK(transfer, descriptor, parts, count, offset, true);
  if (refuses(descriptor, "pwritev2")) return -1;
  return REAL(pwritev2)(descriptor, parts, count, offset, flags);
}

ssize_t splice(int source, off64_t *from, int target, off64_t *to, size_t count, unsigned flags) {
  if (refuses(source, "splice") || refuses(target, "splice")) return -1;
  return REAL(splice)(source, from, target, to, count, flags);
}

// MARK: - Several messages at once

int sendmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags) {
  if (!is_watched(socket)) return REAL(sendmmsg)(socket, messages, count, flags);
  for (unsigned index = 0; index < count; index++) {
    ssize_t length = sendmsg(socket, &messages[index].msg_hdr, flags);
    if (length < 0) return index ? (int)index : -1;
    messages[index].msg_len = (unsigned)length;
  }
  return (int)count;
}

// Linux looks at the timeout only after each message, so it never ends a wait.
int recvmmsg(int socket, struct mmsghdr *messages, unsigned count, int flags,
             struct timespec *timeout) {
  if (!is_watched(socket)) return REAL(recvmmsg)(socket, messages, count, flags, timeout);
  for (unsigned index = 0; index < count; index++) {
    int waiting = index > 0 && flags & MSG_WAITFORONE ? MSG_DONTWAIT : 0;
    ssize_t length = recvmsg(socket, &messages[index].msg_hdr, (flags & ~MSG_WAITFORONE) | waiting);
    if (length < 0) return index ? (int)index : -1;
    messages[index].msg_len = (unsigned)length;
  }
  return (int)count;
}

#endif
