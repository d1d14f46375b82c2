/* Queue pairs that stay in the error state. Disconnects pass through it, so it takes two dumps. */
#ifndef CONNECTION_QP_ERRORS_H
#define CONNECTION_QP_ERRORS_H

#include "access/netlink/nldev.h"

/*
 * Adds rows for the users' queue pairs among `objects` that were in error in the device's last
 * dump too, and remembers this one. Returns whether any is in error now.
 */
bool qp_errors_note(struct context *context, const struct nldev_device *device,
		    const struct buffer *objects, struct rows *rows);

/* Forgets the devices that the latest summary lacks. */
void qp_errors_prune(struct context *context);

#endif
