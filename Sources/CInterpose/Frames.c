// Code addresses for reports.
#include "Internal.h"

#include <dlfcn.h>
#include <pthread.h>
#include <unwind.h>

#if defined(__linux__)

#include <link.h>

Stack stillwater_find_stack(void) {
  pthread_attr_t attributes;
  Stack stack = {0};
  if (pthread_getattr_np(pthread_self(), &attributes) != 0) return stack;
  pthread_attr_getstack(&attributes, (void **)&stack.bottom, &stack.size);
  pthread_attr_destroy(&attributes);
  return stack;
}

static uintptr_t find_stack_top(void) {
  Stack stack = stillwater_find_stack();
  return (uintptr_t)stack.bottom + stack.size;
}

typedef struct {
  uintptr_t address, base;
  const char *name;
} ImageQuery;

static int look_in_image(struct dl_phdr_info *info, size_t size, void *state) {
  ImageQuery *query = state;
  uintptr_t base = UINTPTR_MAX;
  for (const ElfW(Phdr) *part = info->dlpi_phdr; part < info->dlpi_phdr + info->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD) continue;
    uintptr_t start = info->dlpi_addr + part->p_vaddr;
    if (start < base) base = start;
    if (query->address - start >= part->p_memsz) continue;
    *query = (ImageQuery){query->address, base, info->dlpi_name};
    return true;
  }
  return false;
}

// `dladdr` would also look for the nearest symbol, which takes a millisecond in a large program.
const char *stillwater_image_of(uintptr_t address, uintptr_t *base) {
  ImageQuery query = {address};
  dl_iterate_phdr(look_in_image, &query);
  *base = query.base;
  return query.name;
}

#else

static uintptr_t find_stack_top(void) { return (uintptr_t)pthread_get_stackaddr_np(pthread_self()); }
void stillwater_allow_frame_requests(void) {}
StillwaterFrames stillwater_frames_of_thread(int32_t thread) { return (StillwaterFrames){{0}}; }

const char *stillwater_image_of(uintptr_t address, uintptr_t *base) {
  Dl_info image;
  if (!dladdr((void *)address, &image)) return NULL;
  *base = (uintptr_t)image.dli_fbase;
  return image.dli_fname;
}

#endif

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
  __asm__ volatile("");  // A tail call would give up the frame.
  return frames;
}

__attribute__((no_sanitize("address", "thread")))
bool stillwater_has_caller(bool (^__attribute__((noescape)) isWanted)(uintptr_t)) {
  enum { DEEPEST = 48 };
  const uintptr_t *frame = __builtin_frame_address(0);
  for (int depth = 0; frame && depth < DEEPEST; depth++, frame = stillwater_frame_above(frame)) {
    if (frame[1] && isWanted(frame[1])) return true;
  }
  return false;
}

__attribute__((noinline)) const void *stillwater_current_frame(void) {
  return *(void **)__builtin_frame_address(0);
}

typedef struct {
  /// The return address at which to begin.
  uintptr_t first;
  StillwaterFrames frames;
  int count;
} Unwinding;

static _Unwind_Reason_Code note_frame(struct _Unwind_Context *frame, void *state) {
  Unwinding *unwinding = state;
  uintptr_t code = _Unwind_GetIP(frame);
  if (code && (unwinding->count > 0 || code == unwinding->first)) {
    unwinding->frames.addresses[unwinding->count++] = code - 1;
  }
  // The unwinder would crash on the frame pointer that an async function has saved.
  bool isPastAsync = (_Unwind_GetGR(frame, FRAME_REGISTER) & ~FRAME_ADDRESS_BITS) == ASYNC_FRAME_BIT;
  return isPastAsync || unwinding->count == STILLWATER_FRAME_COUNT ? _URC_END_OF_STACK : _URC_NO_REASON;
}

StillwaterFrames stillwater_frames_from(const void *frame) {
  Unwinding unwinding = {((const uintptr_t *)frame)[1]};
  void *run = stillwater_swap_run(NULL);
  _Unwind_Backtrace(note_frame, &unwinding);
  stillwater_swap_run(run);
  // The unwinder stops at a function without tables, as some of Foundation's are.
  walk_frames(frame, unwinding.frames.addresses + unwinding.count,
              STILLWATER_FRAME_COUNT - unwinding.count);
  return unwinding.frames;
}

StillwaterFrames stillwater_calling_frames(void) {
  StillwaterFrames frames = stillwater_frames_from(__builtin_frame_address(0));
  __asm__ volatile("");  // A tail call would give up the frame.
  return frames;
}
