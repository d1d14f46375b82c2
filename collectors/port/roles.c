/* What a port is for, as both its series and the checks tell it. */
#include "rows/port.h"

bool port_row_is_active(const struct port_row *port)
{
	return reading_is(port->link.state, PORT_ACTIVE) ||
	       reading_is(port->link.state, PORT_ACTIVE_DEFER);
}

bool port_row_carries_jobs(const struct port_row *port)
{
	return port->function == FUNCTION_PHYSICAL || port->function == FUNCTION_VIRTUAL ||
	       port->function == FUNCTION_SOFTWARE;
}

bool port_row_is_unassigned(const struct port_row *port)
{
	if (port->function != FUNCTION_VIRTUAL || port_row_is_active(port))
		return false;
	return reading_is(port->node_guid, 0) || reading_is(port->lid, UNASSIGNED_LID);
}

bool port_row_is_auxiliary(const struct port_row *port)
{
	/* Nothing else in its row tells that a port is in a pod. */
	if (reading_positive(port->auxiliary))
		return true;
	return !port_row_carries_jobs(port) || port->is_switchdev_uplink || port->parent[0] ||
	       port_row_is_unassigned(port);
}
