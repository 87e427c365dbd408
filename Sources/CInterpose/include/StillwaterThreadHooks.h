// What the interposed threads and run loops call, and Foundation's questions about them.
#ifndef STILLWATER_THREAD_HOOKS_H
#define STILLWATER_THREAD_HOOKS_H

#include "CInterpose.h"

#pragma clang assume_nonnull begin

typedef STILLWATER_ENUM {
  StillwaterEscapeThread,
  StillwaterEscapeTimer,
  StillwaterEscapeRunLoop,
} StillwaterEscape;

typedef STILLWATER_ENUM {
  StillwaterGetterMainOperationQueue,
  StillwaterGetterCurrentOperationQueue,
  StillwaterGetterCurrentThread,
} StillwaterGetter;

typedef struct {
  bool (*isOnMain)(void *run);
  /// Returns a retained object.
  void *_Nullable (*_Nonnull answerGetter)(void *run, StillwaterGetter getter);
  void (*escape)(void *run, StillwaterEscape kind);
} StillwaterThreadHooks;

void stillwater_install_thread_hooks(StillwaterThreadHooks hooks);

#pragma clang assume_nonnull end

#endif
