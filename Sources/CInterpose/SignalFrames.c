// The calls that a thread is in when a signal comes, which may be at any instruction.
//
// The unwinder crashes in an async function that is between two frames, so this follows frame
// pointers. Only the C library keeps none, and the unwinder is trusted to get out of that alone.
#include "Internal.h"

#if defined(__linux__)

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <ucontext.h>
#include <unistd.h>
#include <unwind.h>

#if defined(__x86_64__)

Registers stillwater_registers_of(const void *context) {
  const greg_t *saved = ((const ucontext_t *)context)->uc_mcontext.gregs;
  return (Registers){saved[REG_RIP], saved[REG_RSP], saved[REG_RBP]};
}

#elif defined(__aarch64__)

Registers stillwater_registers_of(const void *context) {
  const mcontext_t *saved = &((const ucontext_t *)context)->uc_mcontext;
  return (Registers){saved->pc, saved->sp, saved->regs[29]};
}

#else

Registers stillwater_registers_of(const void *context) { return (Registers){0}; }

#endif

typedef struct {
  Registers interrupted;
  bool hasLeftHandler;
  uintptr_t caller;
} Climb;

static _Unwind_Reason_Code climb_out_of_libc(struct _Unwind_Context *frame, void *state) {
  Climb *climb = state;
  uintptr_t code = _Unwind_GetIP(frame);
  if (code == climb->interrupted.code) climb->hasLeftHandler = true;
  if (!climb->hasLeftHandler || stillwater_is_in(IMAGE_LIBC, code)) return _URC_NO_REASON;
  climb->caller = code;
  climb->interrupted.frame = _Unwind_GetGR(frame, FRAME_REGISTER);
  return _URC_END_OF_STACK;
}

__attribute__((no_sanitize("address", "thread")))
StillwaterFrames stillwater_frames_of_context(const void *context) {
  Climb climb = {stillwater_registers_of(context)};
  StillwaterFrames frames = {{climb.interrupted.code}};
  int count = 1;
  if (stillwater_is_in(IMAGE_LIBC, climb.interrupted.code)) {
    void *run = stillwater_swap_run(NULL);
    _Unwind_Backtrace(climb_out_of_libc, &climb);
    stillwater_swap_run(run);
    if (climb.caller) frames.addresses[count++] = climb.caller - 1;
  }
  // Any register may hold anything, so each frame is read in a way that cannot fault.
  uintptr_t frame = climb.interrupted.frame, floor = climb.interrupted.stack;
  while (count < STILLWATER_FRAME_COUNT && (frame &= FRAME_ADDRESS_BITS) >= floor && frame % 8 == 0) {
    uintptr_t code = stillwater_peek(frame + sizeof frame);
    if (!code) break;
    frames.addresses[count++] = code - 1;
    floor = frame + 2 * sizeof frame;
    frame = stillwater_peek(frame);
  }
  return frames;
}

// MARK: - Asking another thread

static StillwaterFrames answer;
static bool has_answered;

static void answer_with_frames(int signal, siginfo_t *info, void *context) {
  // The interrupted code may be about to read `errno`, which a read of a bad frame sets.
  int error = errno;
  answer = stillwater_frames_of_context(context);
  errno = error;
  __atomic_store_n(&has_answered, true, __ATOMIC_RELEASE);
}

void stillwater_allow_frame_requests(void) {
  Stack stack = stillwater_find_stack();  // This allocates, which a handler must not.
  stillwater_thread.stack_top = (uintptr_t)stack.bottom + stack.size;
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGURG);
  sigaddset(&signals, PREEMPTION_SIGNAL);
  // Dispatch's threads block it, and a newer glibc's `abort` then runs no handler.
  sigaddset(&signals, SIGABRT);
  pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

static StillwaterFrames ask_for_frames(int32_t thread) {
  __atomic_store_n(&has_answered, false, __ATOMIC_RELEASE);
  tgkill(getpid(), thread, SIGURG);
  for (int wait = 0; wait < 2500; wait++) {
    if (__atomic_load_n(&has_answered, __ATOMIC_ACQUIRE)) return answer;
    usleep(200);
  }
  return (StillwaterFrames){{0}};
}

// Only the watchdog calls this, so one answer at a time is enough.
StillwaterFrames stillwater_frames_of_thread(int32_t thread) {
  struct sigaction ask = {.sa_sigaction = answer_with_frames, .sa_flags = SA_SIGINFO | SA_RESTART};
#if STILLWATER_INTERPOSED
  // A preemption would take this handler for a safe place, whatever it has interrupted.
  sigaddset(&ask.sa_mask, PREEMPTION_SIGNAL);
#endif
  struct sigaction previous;
  sigaction(SIGURG, &ask, &previous);
  StillwaterFrames frames = ask_for_frames(thread);
  // An async function's callers are not on the stack. A loop soon comes back to the user's code.
  for (int look = 0; look < 50 && stillwater_is_in(IMAGE_CONCURRENCY, frames.addresses[0]); look++) {
    frames = ask_for_frames(thread);
  }
  sigaction(SIGURG, &previous, NULL);
  return frames;
}

#endif
