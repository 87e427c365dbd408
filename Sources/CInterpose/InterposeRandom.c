// Random numbers, UUIDs and the order of sets.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <sys/types.h>

HOOK_TABLE(StillwaterRandomHooks, random)

// A static is made once in a process, so it must take nothing from any one run's numbers.
bool stillwater_answer_random(void *bytes, long count) {
  if (count <= 0 || stillwater_thread.section_depth) return false;
  PAUSE_CAPTURE;
  return stillwater_random_hooks.fillRandom(run, bytes, count);
}

// The C library's own `arc4random` makes its system call by itself. glibc has had it since 2.36.

void arc4random_buf(void *bytes, size_t count) {
  if (!stillwater_thread.run || !stillwater_answer_random(bytes, count)) {
    REAL(arc4random_buf)(bytes, count);
  }
}

ssize_t getrandom(void *bytes, size_t count, unsigned flags) {
  bool isAnswered = stillwater_thread.run && stillwater_answer_random(bytes, count);
  return isAnswered ? (ssize_t)count : REAL(getrandom)(bytes, count, flags);
}

int getentropy(void *bytes, size_t count) {
  enum { MOST_AT_ONCE = 256 };
  bool isAnswered =
      stillwater_thread.run && count <= MOST_AT_ONCE && stillwater_answer_random(bytes, count);
  return isAnswered ? 0 : REAL(getentropy)(bytes, count);
}

uint32_t arc4random(void) {
  uint32_t number;
  arc4random_buf(&number, sizeof number);
  return number;
}

uint32_t arc4random_uniform(uint32_t bound) {
  if (!stillwater_thread.run || bound < 2) return REAL(arc4random_uniform)(bound);
  uint64_t number;
  arc4random_buf(&number, sizeof number);
  return number % bound;
}

typedef struct {
  uint64_t halves[2];
} UUID;

#define UUID_INIT "$s20FoundationEssentials4UUIDVACycfC"
SWIFT_CALL UUID make_uuid(void) __asm__(UUID_INIT);

SWIFT_CALL UUID make_uuid(void) {
  if (stillwater_thread.run && !stillwater_thread.section_depth) {
    PAUSE_CAPTURE;
    UUID uuid;
    StillwaterCallers callers = CALLERS;
    if (stillwater_random_hooks.fillUUID(run, &uuid, &callers)) return uuid;
  }
  PAUSE_CAPTURE;
  return REAL_SYMBOL(make_uuid, UUID_INIT)();
}

extern struct {
  uint64_t seeds[2];
  bool isDeterministic;
} _swift_stdlib_Hashing_parameters __attribute__((weak));

// What `SWIFT_DETERMINISTIC_HASHING` does. Seeds cannot change while any set exists, so this is done
// before the program begins, and holds for all of it.
__attribute__((constructor)) static void fix_hashing(void) {
  if (!&_swift_stdlib_Hashing_parameters) return;
  _swift_stdlib_Hashing_parameters.seeds[0] = 0;
  _swift_stdlib_Hashing_parameters.seeds[1] = 0;
  _swift_stdlib_Hashing_parameters.isDeterministic = true;
}

#endif
