/* A device's objects, added up by workload. */
#ifndef CONNECTION_OWNERS_H
#define CONNECTION_OWNERS_H

#include "access/netlink/nldev.h"

/*
 * Adds workload rows for the objects, which it reorders. Without --collector.connection.workloads
 * it only looks for cgroup limits. Returns false if there were too many owners to name.
 */
bool owners_add_rows(const struct config *config, const char *device, struct buffer *objects,
		     struct rows *rows);

#endif
