// Finding the definitions that ours hide.
#include "Internal.h"

#include <dlfcn.h>

#if STILLWATER_INTERPOSED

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
  // Before glibc 2.36, `dlsym` gives a symbol's oldest version (its bug 14932). For conditions, timers
  // and `posix_spawn` on x86_64, that is not the one which programs link.
  if (!real) real = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.2");
  if (!real) real = dlvsym(RTLD_NEXT, name, "GLIBC_2.3.3");
  if (!real) real = dlvsym(RTLD_NEXT, name, "GLIBC_2.15");
  // The same goes for `realpath` and `glob`.
  if (!real) real = dlvsym(RTLD_NEXT, name, "GLIBC_2.27");
  if (!real) real = dlvsym(RTLD_NEXT, name, "GLIBC_2.3");
  return real ? real : dlsym(RTLD_NEXT, name);
}

#else

void *stillwater_find_real(const char *name) { return dlsym(RTLD_NEXT, name); }

#endif
