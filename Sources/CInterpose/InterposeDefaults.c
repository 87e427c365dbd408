// The calls of Core Foundation's in which `UserDefaults` keeps its values.
#include "Internal.h"

#if STILLWATER_INTERPOSED

extern void *const kCFPreferencesCurrentUser, *const kCFPreferencesAnyHost;
extern const char kCFTypeDictionaryKeyCallBacks[], kCFTypeDictionaryValueCallBacks[];
void *CFDictionaryCreateMutable(void *allocator, long capacity, const void *forKeys, const void *forValues);
void *CFDictionaryCreateMutableCopy(void *allocator, long capacity, void *dictionary);
void CFRelease(void *object);

// The real ones keep what they read from files for the whole process, so they must read the real disk.

void *CFPreferencesCopyAppValue(void *key, void *app) {
  CAPTURE_OR_FORWARD(CFPreferencesCopyAppValue, key, app);
  void *value = NULL;
  return stillwater_disk_hooks.copyDefault(run, key, app, &value) ? value : stillwater_copy_real_default(key, app);
}

void *CFPreferencesCopyMultiple(void *keys, void *app, void *user, void *host) {
  CAPTURE_OR_FORWARD(CFPreferencesCopyMultiple, keys, app, user, host);
  void *values = NULL;
  if (!keys && stillwater_disk_hooks.copyDefaults(run, app, &values)) return values;
  return REAL(CFPreferencesCopyMultiple)(keys, app, user, host);
}

void CFPreferencesSetAppValue(void *key, void *value, void *app) {
  CAPTURE_OR_FORWARD(CFPreferencesSetAppValue, key, value, app);
  if (!stillwater_disk_hooks.setDefault(run, key, value, app)) REAL(CFPreferencesSetAppValue)(key, value, app);
}

bool CFPreferencesAppSynchronize(void *app) {
  CAPTURE_OR_FORWARD(CFPreferencesAppSynchronize, app);
  return stillwater_disk_hooks.syncDefaults(run, app) || REAL(CFPreferencesAppSynchronize)(app);
}

void *stillwater_copy_real_default(void *key, void *app) { return REAL(CFPreferencesCopyAppValue)(key, app); }

void *stillwater_copy_real_defaults(void *app) {
  void *values = REAL(CFPreferencesCopyMultiple)(NULL, app, kCFPreferencesCurrentUser, kCFPreferencesAnyHost);
  if (!values) return CFDictionaryCreateMutable(NULL, 0, kCFTypeDictionaryKeyCallBacks, kCFTypeDictionaryValueCallBacks);
  void *copy = CFDictionaryCreateMutableCopy(NULL, 0, values);
  CFRelease(values);
  return copy;
}

void stillwater_set_real_default(void *key, void *value, void *app, bool syncs) {
  REAL(CFPreferencesSetAppValue)(key, value, app);
  if (syncs) REAL(CFPreferencesAppSynchronize)(app);
}
#endif
