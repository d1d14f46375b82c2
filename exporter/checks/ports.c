#include "checks/ports.h"

#include "rows/pod.h"

bool port_row_is_infiniband(const struct port_row *port)
{
	return port->link_layer == LINK_LAYER_INFINIBAND;
}

bool port_row_is_ethernet(const struct port_row *port)
{
	return port->link_layer == LINK_LAYER_ETHERNET;
}

bool port_may_be_usable(const struct port_row *port)
{
	bool may_carry_jobs = port_row_carries_jobs(port) || port->function == FUNCTION_UNKNOWN;

	return may_carry_jobs && (port_row_is_active(port) || !reading_known(port->link.state));
}

bool management_is_dead(struct view ports)
{
	bool any = false;

	FOR_EACH_ROW(port_row, port, ports) {
		if (port->function != FUNCTION_MANAGEMENT)
			continue;
		if (port_row_is_active(port) || !reading_known(port->link.state))
			return false;
		any = true;
	}
	return any;
}

bool port_is_in_pod(const struct inspection *inspection, const struct port_row *port)
{
	return snapshot_select(inspection->snapshot, &device_pod_table, port->device).count > 0;
}

bool port_is_lent_function(const struct inspection *inspection, const struct port_row *port)
{
	return port->function != FUNCTION_PHYSICAL && port_is_in_pod(inspection, port);
}

enum severity warning_unless_auxiliary(const struct port_row *port)
{
	return port_row_is_auxiliary(port) ? SEVERITY_INFO : SEVERITY_WARNING;
}

const struct netdev_row *own_interface(const struct inspection *inspection,
				       const struct port_row *port)
{
	struct netdev_row like = { .port = port->port };

	TEXT_COPY(like.device, port->device);
	TEXT_COPY(like.netdev, port->netdev);
	return row_like(inspection, &netdev_table, &like);
}

const char *role_name(const struct port_row *port)
{
	return port->is_switchdev_uplink ? "switchdev uplink" : function_names[port->function];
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
