// Random numbers, UUIDs and the order of sets.
#include "Internal.h"

#if STILLWATER_INTERPOSED

HOOK_TABLE(StillwaterRandomHooks, random)

// A static is made once in a process, so it must take nothing from any one run's numbers.
bool stillwater_answer_random(void *bytes, long count) {
  if (count <= 0 || stillwater_thread.section_depth) return false;
  PAUSE_CAPTURE;
  return stillwater_random_hooks.fillRandom(run, bytes, count);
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
} _swift_stdlib_Hashing_parameters;

// What `SWIFT_DETERMINISTIC_HASHING` does. Seeds cannot change while any set exists, so this is done
// before the program begins, and holds for all of it.
__attribute__((constructor)) static void fix_hashing(void) {
  _swift_stdlib_Hashing_parameters.seeds[0] = 0;
  _swift_stdlib_Hashing_parameters.seeds[1] = 0;
  _swift_stdlib_Hashing_parameters.isDeterministic = true;
}

#endif
