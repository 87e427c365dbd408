// Reading the calls in compiled code.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <string.h>

uintptr_t stillwater_target_of_call(uintptr_t code) {
  int32_t word;
#if defined(__x86_64__)
  memcpy(&word, (const char *)code + 1, sizeof word);
  uintptr_t target = *(const uint8_t *)code == 0xe8 ? code + CALL_LENGTH + word : 0;
#else
  memcpy(&word, (const char *)code, sizeof word);
  uintptr_t target = (uint32_t)word >> 26 == 0x25 ? code + ((int32_t)((uint32_t)word << 6) >> 4) : 0;
#endif
  return stillwater_is_in(IMAGE_OWN, target) ? target : 0;
}

// `pointer.pointee.count += 1` tells of the whole value and then at once of `count`. Other parts of that value
// may have locks of their own.
bool stillwater_is_way_to_part(uintptr_t code) {
  enum { REACH = 40 };
  for (uintptr_t next = code; next < code + REACH; next += INSTRUCTION_ALIGNMENT) {
    uintptr_t target = stillwater_target_of_call(next);
    if (target) return target == stillwater_target_of_call(code - CALL_LENGTH);
  }
  return false;
}

#else

bool stillwater_is_way_to_part(uintptr_t code) { return false; }

#endif
