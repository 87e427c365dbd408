// Tells a trap that only ends its step from a crash that ends the process.
#include "Internal.h"

#include <signal.h>

static const int SIGNALS[] = {SIGILL, SIGTRAP, SIGABRT, SIGSEGV, SIGBUS, SIGFPE};
static struct sigaction previous_actions[32];
static StillwaterTrapHooks hooks;

#if STILLWATER_INTERPOSED

#include <pthread.h>
#include <stdlib.h>

/// Returns only if the process is to end all the same.
static void survive(StillwaterTrap *trap, void *run) {
  if (!run || !stillwater_thread.points || stillwater_is_debugged()) return;
  void *outer = stillwater_swap_run(NULL);
  trap->message = stillwater_withheld_messages();
  trap->dispatchCall = stillwater_thread.dispatch_call;
  hooks.trapped(run, trap);
  stillwater_swap_run(outer);
}

// The C library's own calls, as from an allocator that has found damage, do not come here.
void abort(void) {
  if (stillwater_thread.run) {
    StillwaterTrap trap = {StillwaterTrapCauseAbort, stillwater_calling_frames(), ""};
    survive(&trap, stillwater_thread.run);
  }
  REAL(abort)();
  __builtin_unreachable();
}

// An exit would end the other tests too, and with a status of zero it would pass them.
void exit(int status) {
  if (stillwater_thread.run) {
    StillwaterTrap trap = {StillwaterTrapCauseExit, stillwater_calling_frames(), ""};
    survive(&trap, stillwater_thread.run);
  }
  REAL(exit)(status);
  __builtin_unreachable();
}

// A step can be dropped where it holds none of the C library's locks, and is not changing the run.
// While capture is paused it may be doing that, except in a call that goes straight to Dispatch.
static void survive_signal(StillwaterTrap *trap, uintptr_t code, ucontext_t *context) {
  if (trap->cause == StillwaterTrapCauseAbort || trap->cause == StillwaterTrapCauseBadAddress) return;
  if (stillwater_is_in(IMAGE_LIBC, code)) return;
  // The thread sanitizer blocks every signal in a handler, and threads started here would inherit that.
  pthread_sigmask(SIG_SETMASK, &context->uc_sigmask, NULL);
  bool isForwarded = trap->cause == StillwaterTrapCauseDispatch && stillwater_thread.dispatch_call;
  survive(trap, isForwarded ? stillwater_thread.driven_run : stillwater_thread.run);
}

#endif

static StillwaterTrapCause cause_of(int signal) {
  switch (signal) {
  case SIGILL:
  case SIGTRAP: return StillwaterTrapCauseCheck;
  case SIGFPE: return StillwaterTrapCauseDivision;
  case SIGABRT: return StillwaterTrapCauseAbort;
  default: return StillwaterTrapCauseBadAddress;
  }
}

static void handle(int signal, siginfo_t *info, void *context) {
  StillwaterTrap trap = {.cause = cause_of(signal), .message = ""};
#if STILLWATER_INTERPOSED
  Overflow overflow = stillwater_follow_overflow(signal, info->si_addr, context);
  if (overflow == OVERFLOW_IS_ON_ITS_WAY) return;
  trap.frames = stillwater_frames_of_context(context);
  uintptr_t code = trap.frames.addresses[0];
  if (overflow == OVERFLOW_HAS_ARRIVED) {
    trap.cause = StillwaterTrapCauseStackOverflow;
  } else if (trap.cause == StillwaterTrapCauseCheck && stillwater_is_in(IMAGE_DISPATCH, code)) {
    trap.cause = StillwaterTrapCauseDispatch;
  }
  // A signal that someone has sent says nothing about where the thread is.
  if (info->si_code > 0) survive_signal(&trap, code, context);
  stillwater_release_messages(true);
#elif defined(__linux__)
  trap.frames = stillwater_frames_of_context(context);
#endif
  sigaction(signal, &previous_actions[signal], NULL);
  stillwater_swap_run(NULL);
  hooks.crashing(&trap);
  // A fault happens again when this returns. Any other signal must be sent again.
  if (signal == SIGABRT || signal == SIGTRAP || info->si_code <= 0) raise(signal);
}

bool stillwater_is_fatal_signal(int signal) {
  struct sigaction action;
  if (sigaction(signal, NULL, &action) != 0) return false;
  if (action.sa_flags & SA_SIGINFO && action.sa_sigaction == handle) return true;
  bool isHarmless = signal == SIGCHLD || signal == SIGURG || signal == SIGWINCH || signal == SIGCONT;
  return action.sa_handler == SIG_DFL && !isHarmless;
}

void stillwater_install_trap_hooks(StillwaterTrapHooks new) {
  hooks = new;
  // A step that has trapped parks in the handler, and starts a thread, which inherits its signals.
  struct sigaction action = {.sa_sigaction = handle, .sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER};
  for (size_t index = 0; index < sizeof SIGNALS / sizeof *SIGNALS; index++) {
    sigaction(SIGNALS[index], &action, &previous_actions[SIGNALS[index]]);
  }
}
