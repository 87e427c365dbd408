// What a worker process and the command need of the system, and Swift cannot ask for.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>

void stillwater_become_worker(void) {
  // A worker ends when its channel does. One that is stopped must go on to notice that.
  prctl(PR_SET_PDEATHSIG, SIGCONT);
  // What a test has printed must not be lost if it crashes.
  setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
}

void stillwater_adopt_orphans(void) { prctl(PR_SET_CHILD_SUBREAPER, 1); }

#else

void stillwater_become_worker(void) {}
void stillwater_adopt_orphans(void) {}

#endif
