// Clocks, and calls that put a thread to sleep.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/time.h>
#include <sys/timeb.h>
#include <sys/times.h>
#include <time.h>
#include <unistd.h>

HOOK_TABLE(StillwaterTimeHooks, time)

/// The whole epoch moves, so a deadline that is worked out from this reading still falls exactly on its instant.
/// The limit keeps a loop that reads the clock from leaving the timers behind.
static void gain_on_reading(int64_t *gain) {
  const int64_t tick = 1000, limit = SECOND / 100 + stillwater_thread.elapsed / 100;
  if (!gain || *gain >= limit) return;
  *gain += tick;
  stillwater_thread.epoch.uptime += tick;
  stillwater_thread.epoch.wall_time += tick;
}

static struct timespec virtual_time(const int64_t *start) {
  gain_on_reading(stillwater_thread.clock_gain);
  int64_t now = *start + stillwater_thread.elapsed + stillwater_thread.lead;
  stillwater_thread.lead = 0;
  return (struct timespec){now / SECOND, now % SECOND};
}

static int64_t processor_time(void) {
  PAUSE_CAPTURE;
  return stillwater_time_hooks.readProcessorTime(run);
}

int clock_gettime(clockid_t clock, struct timespec *time) {
  if (!stillwater_thread.run) return REAL(clock_gettime)(clock, time);
  switch (clock) {
  case CLOCK_REALTIME:
  case CLOCK_REALTIME_COARSE:
  case CLOCK_REALTIME_ALARM:
  case CLOCK_TAI:
    *time = virtual_time(&stillwater_thread.epoch.wall_time);
    return 0;
  case CLOCK_MONOTONIC:
  case CLOCK_MONOTONIC_COARSE:
  case CLOCK_MONOTONIC_RAW:
  case CLOCK_BOOTTIME:
  case CLOCK_BOOTTIME_ALARM:
    *time = virtual_time(&stillwater_thread.epoch.uptime);
    return 0;
  default: {
    // Every other clock that the system has is the processor time of some process or thread.
    if (REAL(clock_gettime)(clock, time) != 0) return -1;
    int64_t used = processor_time();
    *time = (struct timespec){used / SECOND, used % SECOND};
    return 0;
  }
  }
}

// The C library's own versions of these read the system's clocks without calling the one above.

int timespec_get(struct timespec *time, int base) {
  if (!stillwater_thread.run || base != TIME_UTC) return REAL(timespec_get)(time, base);
  *time = virtual_time(&stillwater_thread.epoch.wall_time);
  return base;
}

int ftime(struct timeb *time) {
  struct timespec now;
  clock_gettime(CLOCK_REALTIME, &now);
  *time = (struct timeb){now.tv_sec, now.tv_nsec / 1000000};
  return 0;
}

clock_t clock(void) {
  return stillwater_thread.run ? processor_time() / (SECOND / CLOCKS_PER_SEC) : REAL(clock)();
}

clock_t times(struct tms *used) {
  if (!stillwater_thread.run) return REAL(times)(used);
  int64_t tick = SECOND / sysconf(_SC_CLK_TCK);
  if (used) *used = (struct tms){.tms_utime = processor_time() / tick};
  return (stillwater_thread.epoch.uptime + stillwater_thread.elapsed) / tick;
}

int getrusage(__rusage_who_t who, struct rusage *usage) {
  int result = REAL(getrusage)(who, usage);
  if (result != 0 || !stillwater_thread.run || who == RUSAGE_CHILDREN) return result;
  int64_t used = processor_time();
  usage->ru_utime = (struct timeval){used / SECOND, used % SECOND / 1000};
  usage->ru_stime = (struct timeval){0};
  return 0;
}

int sysinfo(struct sysinfo *info) {
  int result = REAL(sysinfo)(info);
  if (result != 0 || !stillwater_thread.run) return result;
  info->uptime = virtual_time(&stillwater_thread.epoch.uptime).tv_sec;
  return 0;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone) {
  if (!stillwater_thread.run) return REAL(gettimeofday)(time, zone);
  struct timespec now = virtual_time(&stillwater_thread.epoch.wall_time);
  *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
  return 0;
}

time_t time(time_t *copy) {
  if (!stillwater_thread.run) return REAL(time)(copy);
  time_t now = virtual_time(&stillwater_thread.epoch.wall_time).tv_sec;
  if (copy) *copy = now;
  return now;
}

int64_t stillwater_deadline_of(const struct timespec *time) {
  if (time->tv_sec < 0) return -1;
  if (time->tv_sec >= INT64_MAX / SECOND) return INT64_MAX;
  int64_t instant = time->tv_sec * SECOND + time->tv_nsec;
  StillwaterEpoch epoch = stillwater_thread.epoch;
  int64_t earlier = MIN(epoch.uptime, epoch.wall_time), later = MAX(epoch.uptime, epoch.wall_time);
  return instant - (instant > earlier / 2 + later / 2 ? later : earlier);
}

static int64_t length_of(const struct timespec *duration) {
  bool isEndless = duration->tv_sec >= INT64_MAX / SECOND;
  return isEndless ? INT64_MAX : MAX(0, duration->tv_sec) * SECOND + duration->tv_nsec;
}

static int sleep_in_run(void *run, int64_t nanoseconds, void *caller) {
  stillwater_thread.lead = stillwater_time_hooks.sleep(run, nanoseconds, (uintptr_t)caller);
  return 0;
}

int nanosleep(const struct timespec *duration, struct timespec *remaining) {
  RESTING(REST_NONE, NULL);
  CAPTURE_OR_FORWARD(nanosleep, duration, remaining);
  return sleep_in_run(run, length_of(duration), __builtin_return_address(0));
}

int clock_nanosleep(clockid_t clock, int flags, const struct timespec *time,
                    struct timespec *remaining) {
  RESTING(REST_NONE, NULL);
  CAPTURE_OR_FORWARD(clock_nanosleep, clock, flags, time, remaining);
  if (time->tv_nsec < 0 || time->tv_nsec >= SECOND) return EINVAL;
  int64_t length = length_of(time);
  if (flags & TIMER_ABSTIME && length != INT64_MAX) {
    length = MAX(0, stillwater_deadline_of(time) - stillwater_thread.elapsed);
  }
  return sleep_in_run(run, length, __builtin_return_address(0));
}

int thrd_sleep(const struct timespec *duration, struct timespec *remaining) {
  CAPTURE_OR_FORWARD(thrd_sleep, duration, remaining);
  return sleep_in_run(run, length_of(duration), __builtin_return_address(0));
}

int usleep(useconds_t microseconds) {
  RESTING(REST_NONE, NULL);
  CAPTURE_OR_FORWARD(usleep, microseconds);
  return sleep_in_run(run, (int64_t)microseconds * 1000, __builtin_return_address(0));
}

unsigned sleep(unsigned seconds) {
  RESTING(REST_NONE, NULL);
  CAPTURE_OR_FORWARD(sleep, seconds);
  // This is how Core Foundation spins for a lock that a real thread has, which no replay could repeat.
  if (seconds == 0 && stillwater_is_in(IMAGE_FOUNDATION, (uintptr_t)__builtin_return_address(0))) {
    return REAL(sleep)(0);
  }
  return sleep_in_run(run, seconds * SECOND, __builtin_return_address(0));
}

#endif
