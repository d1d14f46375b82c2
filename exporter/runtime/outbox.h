/*
 * Memory that a worker shares with the main process. A reply must be out of the worker's hands
 * before the next job can hang, and putting it here takes no system call. It holds the start of
 * one round: from the first reply that does not fit, the rest go through the socket.
 *
 * Each function also accepts NULL, which acts as an outbox with no room.
 */
#ifndef RUNTIME_OUTBOX_H
#define RUNTIME_OUTBOX_H

#include <sys/uio.h>

#include "buffer.h"

#define OUTBOX_SIZE (256 << 10)

struct outbox;

/* Returns a descriptor for outbox_map() in each process, or -1. */
int outbox_create(void);

/* Returns NULL if `fd` is not such a descriptor. */
struct outbox *outbox_map(int fd);
void outbox_unmap(struct outbox *outbox);

/*
 * The worker's side: adds all of the parts. If they do not fit it adds none and returns false, as
 * it then does for every call until the next reset.
 */
bool outbox_put(struct outbox *outbox, const struct iovec *parts, int count);

/* The main process's side: appends what is new after `taken` bytes, and moves `taken` past it. */
void outbox_take(const struct outbox *outbox, size_t *taken, struct buffer *out);

/* Empties the outbox. Call it only while the worker waits for a request. */
void outbox_reset(struct outbox *outbox, size_t *taken);

#endif
