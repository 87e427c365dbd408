// Descriptors on which no call waits for the timeline. A run is told of each that it opens, so that it
// can give back what it drops, and of their locks, which another of its steps may hold.
#include "Internal.h"

#if STILLWATER_INTERPOSED

int stillwater_note_plain_file(int descriptor, void *stream) {
  if (descriptor < 0 || !stillwater_thread.run) return descriptor;
  PAUSE_CAPTURE;
  stillwater_descriptor_hooks.plainFileOpened(run, descriptor, stream);
  return descriptor;
}

// MARK: - Opening

// Each of these takes at most two words.
#define OPEN(name)                                                                 \
  int any_##name(long, long) __asm__(#name);                                       \
  int any_##name(long a, long b) {                                                 \
    return stillwater_note_plain_file(REAL_SYMBOL(any_##name, #name)(a, b), NULL); \
  }

OPEN(memfd_create)
OPEN(inotify_init)
OPEN(inotify_init1)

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
