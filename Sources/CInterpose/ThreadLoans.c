// The threads of the process that wait in `epoll_wait`, and so may be borrowed by a run.
#include "Internal.h"

#if STILLWATER_INTERPOSED

#include <poll.h>
#include <pthread.h>

typedef struct Offer {
  struct Offer *next;
  int poll;
  void *borrower;
} Offer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Offer *offers;
static bool has_offers;

void *stillwater_offer_thread(int descriptor) {
  pthread_mutex_lock(&lock);
  Offer offer = {offers, descriptor, NULL};
  offers = &offer;
  __atomic_store_n(&has_offers, true, __ATOMIC_RELAXED);
  pthread_mutex_unlock(&lock);

  // Unlike `epoll_wait`, this leaves the events for whoever is to have them.
  {
    RESTING(REST_EVENT_LOOP, NULL);
    REAL(poll)(&(struct pollfd){descriptor, POLLIN}, 1, -1);
  }

  pthread_mutex_lock(&lock);
  Offer **link = &offers;
  while (*link != &offer) link = &(*link)->next;
  *link = offer.next;
  pthread_mutex_unlock(&lock);
  return offer.borrower;
}

bool stillwater_has_threads_to_lend(void) { return __atomic_load_n(&has_offers, __ATOMIC_RELAXED); }

bool stillwater_borrow_thread(void *(^choose)(int poll)) {
  pthread_mutex_lock(&lock);
  Offer *offer = offers;
  while (offer && (offer->borrower || !(offer->borrower = choose(offer->poll)))) offer = offer->next;
  pthread_mutex_unlock(&lock);
  return offer != NULL;
}

#endif
