// Waiting for descriptors: `poll`, `select`, `epoll` and `timerfd`.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <errno.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/select.h>
#include <sys/timerfd.h>

static const int64_t MILLISECOND = 1000000;

static bool is_valid(struct timespec time) {
  return time.tv_sec >= 0 && time.tv_nsec >= 0 && time.tv_nsec < SECOND;
}

static int64_t nanoseconds(struct timespec time) {
  return MIN(time.tv_sec, INT64_MAX / SECOND / 2) * SECOND + time.tv_nsec;
}

static struct timespec timespec(int64_t nanoseconds) {
  return (struct timespec){nanoseconds / SECOND, nanoseconds % SECOND};
}

// MARK: - poll and select

int poll(struct pollfd *entries, nfds_t count, int timeout) {
  TRY_HOOK(poll, entries, count, timeout * MILLISECOND);
  RESTING(REST_NONE, NULL);
  return REAL(poll)(entries, count, timeout);
}

int ppoll(struct pollfd *entries, nfds_t count, const struct timespec *timeout,
          const sigset_t *signals) {
  if (!timeout || is_valid(*timeout)) {
    TRY_HOOK(poll, entries, count, timeout ? nanoseconds(*timeout) : -1);
  }
  RESTING(REST_NONE, NULL);
  return REAL(ppoll)(entries, count, timeout, signals);
}

int __poll_chk(struct pollfd *entries, nfds_t count, int timeout, size_t room) {
  if (room / sizeof *entries < count) __chk_fail();
  return poll(entries, count, timeout);
}

int pselect(int limit, fd_set *restrict reads, fd_set *restrict writes, fd_set *restrict errors,
            const struct timespec *restrict timeout, const sigset_t *restrict signals) {
  if (!timeout || is_valid(*timeout)) {
    TRY_HOOK(select, limit, reads, writes, errors, timeout ? nanoseconds(*timeout) : -1);
  }
  RESTING(REST_NONE, NULL);
  return REAL(pselect)(limit, reads, writes, errors, timeout, signals);
}

int select(int limit, fd_set *restrict reads, fd_set *restrict writes, fd_set *restrict errors,
           struct timeval *restrict timeout) {
  if (stillwater_thread.run && (!timeout || (timeout->tv_sec >= 0 && timeout->tv_usec >= 0))) {
    int64_t start = stillwater_thread.elapsed;
    int64_t length =
        timeout ? nanoseconds((struct timespec){timeout->tv_sec, timeout->tv_usec * 1000}) : -1;
    PAUSE_CAPTURE;
    StillwaterCallResult result =
        stillwater_descriptor_hooks.select(run, limit, reads, writes, errors, length);
    if (result != STILLWATER_FORWARD) {
      struct timespec left = timespec(MAX(0, length - (stillwater_thread.elapsed - start)));
      if (timeout) *timeout = (struct timeval){left.tv_sec, left.tv_nsec / 1000};
      return (int)stillwater_return(result);
    }
  }
  RESTING(REST_NONE, NULL);
  return REAL(select)(limit, reads, writes, errors, timeout);
}

// MARK: - epoll

MAKE_DESCRIPTOR(epoll_create1, Poll, (int flags), flags)

int epoll_create(int size) { return size > 0 ? epoll_create1(0) : (int)stillwater_return(-EINVAL); }

int epoll_ctl(int poll, int operation, int descriptor, struct epoll_event *event) {
  if (event || operation == EPOLL_CTL_DEL) {
    StillwaterEvent copy = {0, 0};
    if (operation != EPOLL_CTL_DEL) copy = (StillwaterEvent){event->events, event->data.u64};
    TRY_HOOK(changeWatch, poll, operation, descriptor, copy);
  }
  return REAL(epoll_ctl)(poll, operation, descriptor, event);
}

static StillwaterCallResult await_in_run(int poll, struct epoll_event *events, int limit,
                                         int timeout) {
  StillwaterEvent taken[EVENT_LIMIT];
  void *run = stillwater_swap_run(NULL);
  StillwaterCallResult count = stillwater_descriptor_hooks.awaitEvents(
      run, poll, taken, MIN(limit, EVENT_LIMIT), timeout * MILLISECOND);
  if (count != STILLWATER_LOAN_ENDED) stillwater_swap_run(run);
  for (int index = 0; index < count; index++) {
    events[index] = (struct epoll_event){taken[index].events, {.u64 = taken[index].data}};
  }
  return count;
}

/// An event loop that a static has started may be borrowed by a run while it waits here.
static StillwaterCallResult await_events(int poll, struct epoll_event *events, int limit,
                                         int timeout) {
  while (limit > 0) {
    if (stillwater_thread.run) {
      StillwaterCallResult count = await_in_run(poll, events, limit, timeout);
      if (count != STILLWATER_LOAN_ENDED) return count;
    }
    if (timeout >= 0 || !stillwater_thread.belongs_to_process) break;
    void *borrower = stillwater_offer_thread(poll);
    if (borrower) {
      stillwater_descriptor_hooks.beginLoan(borrower);
    } else {
      int count = REAL(epoll_wait)(poll, events, limit, 0);
      if (count != 0) return count > 0 ? count : -errno;
    }
  }
  return STILLWATER_FORWARD;
}

int epoll_wait(int poll, struct epoll_event *events, int limit, int timeout) {
  StillwaterCallResult result = await_events(poll, events, limit, timeout);
  if (result != STILLWATER_FORWARD) return (int)stillwater_return(result);
  RESTING(REST_NONE, NULL);
  return REAL(epoll_wait)(poll, events, limit, timeout);
}

int epoll_pwait(int poll, struct epoll_event *events, int limit, int timeout,
                const sigset_t *signals) {
  if (!signals) return epoll_wait(poll, events, limit, timeout);
  StillwaterCallResult result =
      stillwater_thread.run ? await_events(poll, events, limit, timeout) : STILLWATER_FORWARD;
  return result == STILLWATER_FORWARD ? REAL(epoll_pwait)(poll, events, limit, timeout, signals)
                                      : (int)stillwater_return(result);
}

// MARK: - timerfd

MAKE_DESCRIPTOR(timerfd_create, Timer, (int clock, int flags), clock, flags)

static bool set_timer_in_run(int timer, const StillwaterTimerSetting *setting,
                             struct itimerspec *copy) {
  PAUSE_CAPTURE;
  StillwaterTimerSetting old;
  if (stillwater_descriptor_hooks.setTimer(run, timer, setting, &old) < 0) return false;
  int64_t left = old.deadline == INT64_MAX ? 0 : old.deadline - stillwater_thread.elapsed;
  if (copy) *copy = (struct itimerspec){timespec(old.interval), timespec(left)};
  return true;
}

int timerfd_settime(int timer, int flags, const struct itimerspec *new, struct itimerspec *old) {
  if (stillwater_thread.run && is_valid(new->it_value) && is_valid(new->it_interval)) {
    int64_t value = nanoseconds(new->it_value);
    StillwaterTimerSetting setting = {INT64_MAX, nanoseconds(new->it_interval)};
    if (value != 0) {
      setting.deadline = flags & TFD_TIMER_ABSTIME ? stillwater_deadline_of(&new->it_value)
                                                   : stillwater_thread.elapsed + value;
    }
    if (set_timer_in_run(timer, &setting, old)) return 0;
  }
  return REAL(timerfd_settime)(timer, flags, new, old);
}

int timerfd_gettime(int timer, struct itimerspec *setting) {
  if (stillwater_thread.run && set_timer_in_run(timer, NULL, setting)) return 0;
  return REAL(timerfd_gettime)(timer, setting);
}

#endif
