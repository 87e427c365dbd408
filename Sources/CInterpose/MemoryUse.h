// What an instrumented build does before a plain use of memory.
#include "Shadow.h"

#if STILLWATER_INSTRUMENTED

/// `count += 1` tells of its variable, then of an `inout`, a read and a write. One point serves for them all.
INLINED bool is_part_of_last_use(uintptr_t address, StillwaterUse use, uintptr_t code) {
  enum { LONGEST_STATEMENT = 80 };
  VariableUse last = stillwater_thread.last_variable;
  if (address != last.address || code - last.code >= LONGEST_STATEMENT) return false;
  return last.use == StillwaterUseWrite || use == StillwaterUseRead ||
         (last.use == StillwaterUseInout && use == StillwaterUseWrite);
}

/// `frame` is that of the callback.
__attribute__((noinline, unused, not_tail_called))
static void stillwater_pass_use(uintptr_t address, uintptr_t size, StillwaterUse use, bool isPoint,
                                const uintptr_t *frame) {
  const uintptr_t *caller = stillwater_frame_above(frame);
  PAUSE_CAPTURE;
  stillwater_instrumentation_hooks.memory(run, stillwater_thread.points, address, size, use, isPoint, frame[1],
                                          caller ? caller[1] : 0);
}

INLINED void use_memory(const void *start, uintptr_t size, StillwaterUse use) {
  if (!IS_AT_POINT) return;
  uintptr_t address = (uintptr_t)start, code = (uintptr_t)__builtin_return_address(0);
  if (use != StillwaterUseRead && !is_on_own_stack(address)) stillwater_thread.write_count++;
  StillwaterShadow *shadow = stillwater_thread.shadow;
  if (!shadow || is_part_of_last_use(address, use, code)) return;
  if (shadow->learns) stillwater_shadow_learn(shadow, address, size, use != StillwaterUseRead, code);
  bool isPoint = is_shared_site(shadow, code);
  if (isPoint || is_watched(shadow, address, size)) {
    stillwater_pass_use(address, size, use, isPoint, __builtin_frame_address(0));
  }
  if (use == StillwaterUseInout) stillwater_thread.last_variable = (VariableUse){address, code, use};
}

#endif
