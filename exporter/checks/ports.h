/* What checks and reports need to know, and say, about a port. */
#ifndef CHECKS_PORTS_H
#define CHECKS_PORTS_H

#include "rows/port.h"

bool port_row_is_active(const struct port_row *port);
bool port_row_is_infiniband(const struct port_row *port);
bool port_row_is_ethernet(const struct port_row *port);

/*
 * Whether the port is no fabric port of its own, or not one in service: smi, management and
 * representor ports, and virtual functions that have not been given an identity.
 */
bool port_row_is_auxiliary(const struct port_row *port);

/* Words for the numbers; "unknown" for an absent reading. */
const char *port_state_name(struct reading state);
const char *physical_state_name(struct reading state);
const char *sm_state_name(struct reading state);

static inline double gigabits(struct reading bytes_per_second)
{
	return (double)bytes_per_second.value * 8 / 1e9;
}

#endif
