// Stack overflows. The far end of each of our threads' stacks is a stack for signal handlers, and
// before that comes a reserve which faults.
//
// The deepest call of a recursion is seldom the user's, so the fault tends to come inside `malloc` or
// one of our hooks, where a step cannot be dropped. The thread then gets the reserve, and goes on one
// instruction at a time until it is out of there.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

enum { HANDLER_STACK = 128 << 10, RESERVE = 128 << 10, LEAST_STACK = 1 << 20 };

static _Thread_local char *reserve;
static _Thread_local bool is_stepping;
static pthread_key_t end_key;

// The C library gives the same stack to a later thread.
static void remove_guard(void *start) {
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  mprotect(start, RESERVE, PROT_READ | PROT_WRITE);
  reserve = NULL;
}

static void make_key(void) { pthread_key_create(&end_key, remove_guard); }

void stillwater_guard_stack(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, make_key);
  Stack stack = stillwater_find_stack();
  if (stack.size < LEAST_STACK || (uintptr_t)stack.bottom % getpagesize() != 0) return;
  if (mprotect(stack.bottom + HANDLER_STACK, RESERVE, PROT_NONE) != 0) return;
  reserve = stack.bottom + HANDLER_STACK;
  sigaltstack(&(stack_t){.ss_sp = stack.bottom, .ss_size = HANDLER_STACK}, NULL);
  pthread_setspecific(end_key, reserve);
}

/// Returns false if the processor has no such mode.
static bool set_stepping(ucontext_t *context, bool isOn) {
#if defined(__x86_64__)
  enum { TRAP_FLAG = 0x100 };
  greg_t *flags = &context->uc_mcontext.gregs[REG_EFL];
  *flags = isOn ? *flags | TRAP_FLAG : *flags & ~TRAP_FLAG;
  is_stepping = isOn;
#endif
  return is_stepping;
}

Overflow stillwater_follow_overflow(int signal, void *address, void *context) {
  bool isFault = signal == SIGSEGV && reserve && (uintptr_t)((char *)address - reserve) < RESERVE;
  if (!isFault && !(signal == SIGTRAP && is_stepping)) return OVERFLOW_NONE;
  if (isFault) mprotect(reserve, RESERVE, PROT_READ | PROT_WRITE);
  Registers registers = stillwater_registers_of(context);
  bool isOutOfDanger = stillwater_thread.run && !stillwater_is_in(IMAGE_SANITIZER, registers.code) &&
                       (stillwater_is_in(IMAGE_OWN, registers.code) ||
                        stillwater_is_in(IMAGE_SWIFT_CORE, registers.code));
  bool hasRoom = registers.stack > (uintptr_t)reserve + RESERVE / 8;
  return set_stepping(context, !isOutOfDanger && hasRoom) ? OVERFLOW_IS_ON_ITS_WAY
                                                          : OVERFLOW_HAS_ARRIVED;
}

#else

void stillwater_guard_stack(void) {}

#endif
