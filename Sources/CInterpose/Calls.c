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

const char *stillwater_next_call(uintptr_t *code, uintptr_t end, uintptr_t *target) {
  for (*target = 0; *code < end && !(*target = stillwater_target_of_call(*code));) *code += INSTRUCTION_ALIGNMENT;
  *code += CALL_LENGTH;
  return *target ? stillwater_function_behind_stub(*target) : NULL;
}

#else

const char *stillwater_next_call(uintptr_t *code, uintptr_t end, uintptr_t *target) {
  *target = 0;
  return NULL;
}

#endif
