// Without interposition a queue is real, so a block that it puts off would run after the test had passed. These stand
// in for each form of `asyncAfter`, so that a run can refuse it.
#include "Internal.h"

#if !STILLWATER_INTERPOSED

static void (*refuse)(void *run);

void stillwater_guard_delayed_blocks(void (*given)(void *)) { refuse = given; }

#define ANY_ARGUMENTS void *a, void *b, void *c, void *d, void *e, void *f, SWIFT_CONTEXT void *queue

#define GUARD(form, symbol)                                             \
  SWIFT_CALL void delay_##form(ANY_ARGUMENTS) STANDS_FOR(symbol);       \
  SWIFT_CALL void delay_##form(ANY_ARGUMENTS) {                         \
    if (stillwater_thread.run) return refuse(stillwater_thread.run);    \
    REAL_SYMBOL(delay_##form, symbol)(a, b, c, d, e, f, queue);         \
  }

// A queue is an Objective-C class on Apple's platforms, which gives its methods other names.
#if defined(__APPLE__)
#define METHOD "$sSo17OS_dispatch_queueC8DispatchE10asyncAfter"
#define TYPE "AC0D"
#define CLOSURE "yyXB"
#else
#define METHOD "$s8Dispatch0A5QueueC10asyncAfter"
#define TYPE "AA0A"
#define CLOSURE "yyYbXB"
#endif

#define WITH_CLOSURE(time) "3qos5flags7executey" TYPE time "V_" TYPE "3QoSV" TYPE "13WorkItemFlagsV" CLOSURE "tF"
#define WITH_ITEM(time) "7executey" TYPE time "V_" TYPE "8WorkItemCtF"

GUARD(closure, METHOD "8deadline" WITH_CLOSURE("4Time"))
GUARD(item, METHOD "8deadline" WITH_ITEM("4Time"))
GUARD(wall_closure, METHOD "12wallDeadline" WITH_CLOSURE("8WallTime"))
GUARD(wall_item, METHOD "12wallDeadline" WITH_ITEM("8WallTime"))

#endif
