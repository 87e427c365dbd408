// Finding the definitions that ours hide.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <dlfcn.h>

__attribute__((disable_sanitizer_instrumentation))
void *stillwater_find_real(const char *name) {
  // A sanitizer must still see the call, or it reports races in correct code. The name is built
  // by hand because this can run before the sanitizer's own string functions are ready.
  char intercepted[128];
  int length = 0;
  for (const char *letter = "__interceptor_"; *letter; letter++) intercepted[length++] = *letter;
  for (const char *letter = name; *letter; letter++) intercepted[length++] = *letter;
  intercepted[length] = 0;
  void *real = dlsym(RTLD_DEFAULT, intercepted);
  return real ? real : dlsym(RTLD_NEXT, name);
}

#endif
