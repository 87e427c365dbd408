// Sending signals: to this process, to others, and later by a timer of the kernel's.
#include "Internal.h"

#if STILLWATER_INTERPOSED
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

bool stillwater_refuses_signal(int process, int signal) {
  // Signal zero only asks whether the process is there.
  if (!stillwater_thread.run || signal == 0 || process == getpid()) return false;
  char subject[64];
  snprintf(subject, sizeof subject, "signal %d to process%s %d", signal, process > 0 ? "" : " group",
           process > 0 ? process : process == 0 ? getpgrp() : -process);
  return stillwater_refuses(StillwaterWayOutSignal, subject);
}

static bool is_taken_by_run(int signal) {
  if (!stillwater_thread.run || signal == 0) return false;
  PAUSE_CAPTURE;
  return stillwater_thread_hooks.raiseSignal(run, signal);
}

#define SEND(name, parameters, ...)                                \
  int name parameters {                                            \
    if (stillwater_refuses_signal(process, signal)) return -1;     \
    return is_taken_by_run(signal) ? 0 : REAL(name)(__VA_ARGS__);  \
  }

SEND(kill, (pid_t process, int signal), process, signal)
SEND(tgkill, (pid_t process, pid_t thread, int signal), process, thread, signal)
SEND(sigqueue, (pid_t process, int signal, union sigval value), process, signal, value)

int killpg(pid_t group, int signal) {
  return stillwater_refuses_signal(-group, signal) ? -1 : REAL(killpg)(group, signal);
}

int pidfd_send_signal(int process, int signal, siginfo_t *info, unsigned flags) {
  if (signal != 0 && stillwater_refuses(StillwaterWayOutSignal, "a signal through a pidfd")) return -1;
  return REAL(pidfd_send_signal)(process, signal, info, flags);
}

int raise(int signal) { return is_taken_by_run(signal) ? 0 : REAL(raise)(signal); }

int pthread_kill(pthread_t thread, int signal) {
  return is_taken_by_run(signal) ? 0 : REAL(pthread_kill)(thread, signal);
}

// MARK: - Timers of the kernel's, whose signal would come in real time, to whichever test runs then

#define ALARM(Result, name, isSet, failure, parameters, ...)                         \
  Result name parameters {                                                           \
    if ((isSet) && stillwater_refuses(StillwaterWayOutAlarm, #name)) return failure; \
    return REAL(name)(__VA_ARGS__);                                                  \
  }

ALARM(unsigned, alarm, seconds, 0, (unsigned seconds), seconds)
ALARM(useconds_t, ualarm, first, 0, (useconds_t first, useconds_t interval), first, interval)
ALARM(int, setitimer, new && timerisset(&new->it_value), -1,
      (__itimer_which_t kind, const struct itimerval *restrict new, struct itimerval *restrict old),
      kind, new, old)
ALARM(int, timer_create, !event || event->sigev_notify != SIGEV_NONE, -1,
      (clockid_t clock, struct sigevent *restrict event, timer_t *restrict timer), clock, event, timer)
#endif
