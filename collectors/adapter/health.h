/*
 * What the drivers have reported to devlink. Reading it can wait for a lock of any device on the
 * host, so it is a job of its own, with no device: if it sticks, every adapter keeps its other
 * jobs.
 */
#ifndef ADAPTER_HEALTH_H
#define ADAPTER_HEALTH_H

#include "access/netlink/devlink.h"
#include "access/sysfs/inventory.h"

/* Adds that job, if any of the devices can have reporters. */
void health_list(struct context *context, const struct inventory *inventory, struct output *output);
void health_collect(struct context *context, struct output *output);

/* Adds the rows of those struct devlink_reporter that belong to a listed device. */
void health_add_rows(struct context *context, const struct buffer *reporters,
		     struct output *output);

#endif
