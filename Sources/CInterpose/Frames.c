// Code addresses for reports.
#include "Internal.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

static uintptr_t find_stack_top(void) {
#if defined(__linux__)
  pthread_attr_t attributes;
  void *bottom = NULL;
  size_t size = 0;
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return 0;
  pthread_attr_getstack(&attributes, &bottom, &size);
  pthread_attr_destroy(&attributes);
  return (uintptr_t)bottom + size;
#else
  return (uintptr_t)pthread_get_stackaddr_np(pthread_self());
#endif
}

/// Follows frame pointers from `frame`, and writes up to `limit` addresses.
__attribute__((no_sanitize("address", "thread")))
static void walk_frames(const uintptr_t *frame, uintptr_t *addresses, int limit) {
  if (!stillwater_thread.stack_top) stillwater_thread.stack_top = find_stack_top();
  for (int index = 0; index < limit && frame; index++, frame = stillwater_frame_above(frame)) {
    // One byte back is inside the call, and so on the caller's line.
    addresses[index] = frame[1] - 1;
  }
}

StillwaterFrames stillwater_nearest_frames(void) {
  StillwaterFrames frames = {{0}};
  walk_frames(__builtin_frame_address(0), frames.addresses, STILLWATER_FRAME_COUNT / 2);
  return frames;
}

__attribute__((noinline)) const void *stillwater_current_frame(void) {
  return *(void **)__builtin_frame_address(0);
}

StillwaterFrames stillwater_frames_from(const void *frame) {
  void *stack[3 * STILLWATER_FRAME_COUNT];
  void *run = stillwater_swap_run(NULL);
  int depth = backtrace(stack, 3 * STILLWATER_FRAME_COUNT);
  stillwater_swap_run(run);

  int next = 0, count = 0;
  while (next < depth && stack[next] != ((void *const *)frame)[1]) next++;
  StillwaterFrames frames = {{0}};
  while (next < depth && count < STILLWATER_FRAME_COUNT) {
    frames.addresses[count++] = (uintptr_t)stack[next++] - 1;
  }
  // The unwinder stops at a function without tables, as some of Foundation's are.
  walk_frames(frame, frames.addresses + count, STILLWATER_FRAME_COUNT - count);
  return frames;
}

StillwaterFrames stillwater_calling_frames(void) {
  StillwaterFrames frames = stillwater_frames_from(__builtin_frame_address(0));
  __asm__ volatile("");  // A tail call would give up the frame.
  return frames;
}

#if defined(__linux__)

static StillwaterFrames answer;
static bool has_answered;

static void answer_with_frames(int signal) {
  answer = stillwater_calling_frames();
  __atomic_store_n(&has_answered, true, __ATOMIC_RELEASE);
}

void stillwater_allow_frame_requests(void) {
  stillwater_thread.stack_top = find_stack_top();  // This allocates, which the handler must not.
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  sigaddset(&signals, PREEMPTION_SIGNAL);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

// Only the watchdog calls this, so one answer at a time is enough.
StillwaterFrames stillwater_frames_of_thread(int32_t thread) {
  stillwater_calling_frames();  // The first call loads the unwinder, which a handler must not do.
  struct sigaction ask = {.sa_handler = answer_with_frames, .sa_flags = SA_RESTART}, previous;
  __atomic_store_n(&has_answered, false, __ATOMIC_RELEASE);
  sigaction(SIGURG, &ask, &previous);
  tgkill(getpid(), thread, SIGURG);
  for (int wait = 0; wait < 500 && !__atomic_load_n(&has_answered, __ATOMIC_ACQUIRE); wait++) {
    usleep(1000);
  }
  sigaction(SIGURG, &previous, NULL);
  return __atomic_load_n(&has_answered, __ATOMIC_ACQUIRE) ? answer : (StillwaterFrames){{0}};
}

#else

void stillwater_allow_frame_requests(void) {}
StillwaterFrames stillwater_frames_of_thread(int32_t thread) { return (StillwaterFrames){{0}}; }

#endif

const char *stillwater_image_of(uintptr_t address, uintptr_t *base) {
  Dl_info image;
  if (!dladdr((void *)address, &image)) return NULL;
  *base = (uintptr_t)image.dli_fbase;
  return image.dli_fname;
}
