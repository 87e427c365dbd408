// Interrupting a thread that makes no captured call, with a signal.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <signal.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/// A hash of the interrupted thread's registers and of the top of its stack.
__attribute__((no_sanitize("address", "thread")))
static uint64_t state_of(const ucontext_t *context) {
  enum { STACK_BYTES = 2048 };
#if defined(__x86_64__)
  const uint64_t *registers = (const uint64_t *)context->uc_mcontext.gregs;
  enum { REGISTER_COUNT = REG_RIP + 1, RED_ZONE = 128 };
#else
  // The stack pointer and the instruction's address follow the general registers.
  const uint64_t *registers = (const uint64_t *)&context->uc_mcontext.regs;
  enum { REGISTER_COUNT = 33, RED_ZONE = 0 };
#endif
  uint64_t hash = 0;
  for (int index = 0; index < REGISTER_COUNT; index++) hash = (hash ^ registers[index]) * 0x100000001b3;
  // A function that calls no other may keep its variables just below the stack pointer.
  uintptr_t start = stillwater_registers_of(context).stack - RED_ZONE;
  uintptr_t end = MIN(start + STACK_BYTES, stillwater_thread.stack_top);
  for (uintptr_t word = start; word + 8 <= end; word += 8) {
    hash = (hash ^ hash >> 32 ^ *(const uint64_t *)word) * 0x100000001b3;
  }
  return hash;
}

/// Whether a lock that every thread needs may be held by the code at this address.
static bool is_in_system_core(uintptr_t code) {
  return stillwater_is_in(IMAGE_LIBC, code) || stillwater_is_in(IMAGE_LOADER, code) ||
         stillwater_is_in(IMAGE_UNWINDER, code) || stillwater_is_in(IMAGE_DISPATCH, code);
}

static void handle_preemption(int signal, siginfo_t *info, void *context) {
  uintptr_t code = stillwater_registers_of(context).code;
  bool reachesLibraries = info->si_value.sival_int;
  bool isSafe = stillwater_is_in(IMAGE_OWN, code) || (reachesLibraries && !is_in_system_core(code));
  if (!stillwater_thread.run || !isSafe || stillwater_is_in(IMAGE_SANITIZER, code)) return;
  PAUSE_CAPTURE;
  // The hook may park, and start threads, which must not inherit a blocked signal.
  pthread_sigmask(SIG_SETMASK, &((ucontext_t *)context)->uc_sigmask, NULL);
  stillwater_point_hooks.preempted(run, code, state_of(context));
}

void stillwater_preempt_thread(int32_t thread, bool reachesLibraries) {
  // The signal stays blocked while its handler decides. Otherwise a second one would find the thread in
  // our own code, and take that for safe, although the first had interrupted the allocator.
  struct sigaction action = {.sa_sigaction = handle_preemption, .sa_flags = SA_SIGINFO | SA_RESTART};
  sigaction(PREEMPTION_SIGNAL, &action, NULL);
  siginfo_t info = {.si_signo = PREEMPTION_SIGNAL, .si_code = SI_QUEUE};
  info.si_value.sival_int = reachesLibraries;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), thread, PREEMPTION_SIGNAL, &info);
}

#else
void stillwater_preempt_thread(int32_t thread, bool reachesLibraries) {}
#endif
