/* --expect.active-ports, which two checks weigh. Both name the ports table. */
#ifndef CHECKS_PORT_COUNT_H
#define CHECKS_PORT_COUNT_H

#include "checks/check.h"
#include "rows/port.h"

struct port_count {
	uint64_t active;
	/* Ports whose state was not read. A device that hangs is taken to have one. */
	uint64_t unknown;
	uint64_t physical, active_virtual;
};

/* Unlike in other checks, virtual functions and switchdev uplinks count here. */
bool port_is_counted(const struct port_row *port, const struct expectation *expectation);

/* One count for each --expect.active-ports, in the same order. The caller frees them. */
struct port_count *count_expected_ports(const struct inspection *inspection);

static inline bool falls_short(struct port_count count, const struct expectation *expectation)
{
	return count.active + count.unknown < expectation->value;
}

#endif
