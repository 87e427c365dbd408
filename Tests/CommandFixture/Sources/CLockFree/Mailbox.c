#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "CLockFree.h"

typedef struct Letter {
  struct Letter *next;
  int value;
} Letter;

struct Mailbox {
  _Atomic(Letter *) newest;
  bool is_broken;
};

Mailbox *mailbox_make(bool isBroken) {
  Mailbox *mailbox = calloc(1, sizeof *mailbox);
  mailbox->is_broken = isBroken;
  return mailbox;
}

void mailbox_free(Mailbox *mailbox) { free(mailbox); }

void mailbox_post(Mailbox *mailbox, int value) {
  Letter *letter = calloc(1, sizeof *letter);
  letter->value = value;
  if (mailbox->is_broken) {
    // The letter can be taken before it is linked.
    letter->next = atomic_exchange(&mailbox->newest, letter);
    return;
  }
  letter->next = atomic_load(&mailbox->newest);
  while (!atomic_compare_exchange_weak(&mailbox->newest, &letter->next, letter)) {}
}

int mailbox_drain(Mailbox *mailbox) {
  int sum = 0;
  for (Letter *letter = atomic_exchange(&mailbox->newest, NULL), *next; letter; letter = next) {
    next = letter->next;
    sum += letter->value;
    free(letter);
  }
  return sum;
}

int sum_in_scratch_buffer(int value) {
  volatile unsigned char *bytes = malloc(32);
  memset((void *)bytes, value, 32);
  int sum = bytes[0] + bytes[31];
  free((void *)bytes);
  return sum;
}
