/*
 * Lets a collector keep its own state on a shared object, such as an adapter or a subnet. The state
 * is released with the object, which knows nothing about it.
 */
#ifndef ACCESS_ATTACHMENT_H
#define ACCESS_ATTACHMENT_H

#include "collector.h"

/* Zeroed means none. The object that holds this may move in memory; the states do not. */
struct attachments {
	struct attachment *first;
};

/* The service's state on this object. It is made on first use, and starts zeroed. */
void *attachment_of(struct attachments *attachments, const struct service *service);

/* Releases every state, and leaves none. */
void attachments_release(struct attachments *attachments);

#endif
