#include <stdbool.h>

typedef struct Mailbox Mailbox;

Mailbox *mailbox_make(bool isBroken);
void mailbox_free(Mailbox *mailbox);
/// Any thread may post.
void mailbox_post(Mailbox *mailbox, int value);
/// Takes all that has been posted, and returns its sum.
int mailbox_drain(Mailbox *mailbox);

/// Allocates, fills, reads and frees a buffer.
int sum_in_scratch_buffer(int value);
