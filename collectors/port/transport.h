/* One name for each kind of loss and congestion, whatever a port's driver calls its counters. */
#ifndef PORT_TRANSPORT_H
#define PORT_TRANSPORT_H

#include "port/hw_counters.h"

#define MAX_TRANSPORT_PARTS 80

struct transport_plan {
	struct {
		const struct hw_counter *counter;
		size_t offset; /* in struct transport */
	} parts[MAX_TRANSPORT_PARTS];
	size_t count;
};

/*
 * `device` has the counters of the whole device, whose faults go to its first port; for other ports
 * it is NULL. Both sets must outlive the plan.
 */
void transport_plan(struct transport_plan *plan, const struct hw_counters *port,
		    const struct hw_counters *device);

/* Fills a zeroed struct, once the counters have been read. */
void transport_add_up(const struct transport_plan *plan, struct transport *transport);

#endif
