// What the interposed locks and condition variables call.
#ifndef STILLWATER_LOCK_HOOKS_H
#define STILLWATER_LOCK_HOOKS_H

#include "CInterpose.h"

#pragma clang assume_nonnull begin

typedef struct {
  /// Returns false if the deadline came first.
  bool (*waitForLock)(void *run, const volatile int32_t *owner, int64_t elapsedDeadline);
  bool (*waitForCondition)(void *run, void *condition, int64_t elapsedDeadline);
  void (*signalCondition)(void *run, void *condition, bool wakesAll);
} StillwaterLockHooks;

void stillwater_install_lock_hooks(StillwaterLockHooks hooks);

#pragma clang assume_nonnull end

#endif
