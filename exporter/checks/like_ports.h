/*
 * Like ports have one board id, driver, link layer, function and --subnet, and are either all
 * auxiliary or all not. A check that uses this names the ports and devices tables.
 */
#ifndef CHECKS_LIKE_PORTS_H
#define CHECKS_LIKE_PORTS_H

#include "checks/check.h"
#include "rows/port.h"

typedef void (*group_judge)(struct inspection *inspection, struct view ports, void *data);

/* Calls `judge` with each group of like ports, in which the ports keep their order. */
void for_each_like_group(struct inspection *inspection, group_judge judge, void *data);

/* Most is more than half of a group, the port in question included. */
static inline bool is_most(size_t count, struct view group)
{
	return 2 * count > group.count;
}

/* The port's device. One that a report lacks is a row of zeros. */
const struct device_row *device_of(const struct inspection *inspection,
				   const struct port_row *port);

#endif
