// The real calls on descriptors that Swift cannot import, and the descriptors that runs have claimed.
#include "Internal.h"

#if defined(__linux__)

#include <sys/epoll.h>
#include <sys/param.h>
#include <sys/socket.h>
#include <sys/timerfd.h>

static bool claims[4096];

bool stillwater_is_claimed(int descriptor) {
  return (unsigned)descriptor < sizeof claims && __atomic_load_n(&claims[descriptor], __ATOMIC_RELAXED);
}

void stillwater_claim_descriptor(int descriptor, bool isClaimed) {
  if ((unsigned)descriptor >= sizeof claims) return;
  __atomic_store_n(&claims[descriptor], isClaimed, __ATOMIC_RELAXED);
}

int stillwater_accept(int socket, StillwaterAddressBuffer peer, int flags) {
  return accept4(socket, (struct sockaddr *)peer.bytes, peer.size, flags);
}

int stillwater_take_events(int poll, StillwaterEvent *events, int limit) {
  struct epoll_event taken[EVENT_LIMIT];
  int count = epoll_wait(poll, taken, MIN(limit, EVENT_LIMIT), 0);
  for (int index = 0; index < count; index++) {
    events[index] = (StillwaterEvent){taken[index].events, taken[index].data.u64};
  }
  return count;
}

StillwaterTimerSetting stillwater_unset_timer(int timer) {
  struct itimerspec old = {};
  timerfd_settime(timer, 0, &(struct itimerspec){}, &old);
  int64_t left = old.it_value.tv_sec * SECOND + old.it_value.tv_nsec;
  int64_t interval = old.it_interval.tv_sec * SECOND + old.it_interval.tv_nsec;
  return (StillwaterTimerSetting){left ? left : INT64_MAX, interval};
}

void stillwater_expire_timer(int timer, int64_t interval) {
  struct itimerspec setting = {{interval / SECOND, interval % SECOND}, {0, 1}};
  timerfd_settime(timer, 0, &setting, NULL);
}

#endif
