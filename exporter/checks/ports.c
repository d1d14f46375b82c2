#include "checks/ports.h"

#define UNASSIGNED_LID 0xffff

bool port_row_is_active(const struct port_row *port)
{
	return reading_is(port->link.state, PORT_ACTIVE) ||
	       reading_is(port->link.state, PORT_ACTIVE_DEFER);
}

bool port_row_is_infiniband(const struct port_row *port)
{
	return port->link_layer == LINK_LAYER_INFINIBAND;
}

bool port_row_is_ethernet(const struct port_row *port)
{
	return port->link_layer == LINK_LAYER_ETHERNET;
}

bool port_row_is_auxiliary(const struct port_row *port)
{
	if (port->function == FUNCTION_VIRTUAL)
		return !port_row_is_active(port) &&
		       (reading_is(port->node_guid, 0) || reading_is(port->lid, UNASSIGNED_LID));
	return port->function != FUNCTION_PHYSICAL && port->function != FUNCTION_SOFTWARE;
}

static const char *name_in(const char *const *names, size_t count, struct reading state)
{
	if (!reading_known(state) || state.value >= count || !names[state.value])
		return "unknown";
	return names[state.value];
}

const char *port_state_name(struct reading state)
{
	static const char *const names[] = {
		NULL, "Down", "Init", "Armed", "Active", "ActiveDefer"
	};

	return name_in(names, ARRAY_SIZE(names), state);
}

const char *physical_state_name(struct reading state)
{
	static const char *const names[] = { NULL,	 "Sleep",  "Polling",  "Disabled",
					     "Training", "LinkUp", "Recovery", "Test",
					     NULL,	 "Offline" };

	return name_in(names, ARRAY_SIZE(names), state);
}

const char *sm_state_name(struct reading state)
{
	static const char *const names[] = { "not active", "discovering", "standby", "master" };

	return name_in(names, ARRAY_SIZE(names), state);
}
