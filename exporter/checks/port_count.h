/* --expect.active-ports, which two checks weigh. Both name the ports table. */
#ifndef CHECKS_PORT_COUNT_H
#define CHECKS_PORT_COUNT_H

#include "checks/check.h"
#include "rows/port.h"

struct port_count {
	uint64_t active;
	uint64_t unknown; /* ports whose state was not read; a device that hangs is taken to have
			     one */
	uint64_t physical, active_virtual;
};

/* Unlike in other checks, virtual functions and switchdev uplinks count here. */
bool port_is_counted(const struct port_row *port, const struct expectation *expectation);

struct port_count count_ports(const struct inspection *inspection,
			      const struct expectation *expectation);

static inline bool falls_short(struct port_count count, const struct expectation *expectation)
{
	return count.active + count.unknown < expectation->value;
}

#endif
