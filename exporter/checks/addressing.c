#include "checks/addressing.h"

#include "checks/ports.h"
#include "snapshot/own_tables.h"

static bool job_has_no_result(const struct inspection *inspection, const char *device)
{
	struct job_row like = { .port = NO_PORT };
	const struct job_row *job;

	TEXT_COPY(like.collector, collectors[collector_of_table(&gid_table)]->name);
	TEXT_COPY(like.device, device);
	job = snapshot_find(inspection->snapshot, &job_table, &like);
	return job && !reading_positive(job->success);
}

bool gids_are_awaited(const struct inspection *inspection, const char *device)
{
	return job_has_no_result(inspection, "") || job_has_no_result(inspection, device);
}

/* What the port's interfaces show, as far as they are in this network namespace. */
static enum addressing by_interfaces(const struct inspection *inspection,
				     const struct port_row *port)
{
	enum addressing result = ADDRESS_NONE;

	/* An Ethernet port always has an interface; if none shows, it is in another namespace. */
	if (port_row_is_ethernet(port) && !port->netdev[0])
		result = ADDRESS_UNKNOWN;
	if (!rows_of_port(inspection, &port_netdev_table, port->device, port->port).count)
		result = ADDRESS_UNKNOWN;
	FOR_EACH_ROW(netdev_row, netdev,
		     rows_of_port(inspection, &netdev_table, port->device, port->port)) {
		if (reading_is(netdev->up, 0))
			continue;
		if (reading_positive(netdev->addresses))
			return ADDRESS_PRESENT;
		if (!reading_known(netdev->addresses))
			result = ADDRESS_UNKNOWN;
	}
	return result;
}

/*
 * A pod's macvlan or ipvlan shows only in the GID table. That is read on a timer, so where the
 * interfaces can be seen, they decide about this namespace's own addresses.
 */
enum addressing addressing_of(const struct inspection *inspection, const struct port_row *port)
{
	const struct gid_table_row *table =
		view_first(rows_of_port(inspection, &gid_table_table, port->device, port->port));
	enum addressing interfaces = by_interfaces(inspection, port);
	bool any_local = false, any_foreign = false;

	if (interfaces == ADDRESS_PRESENT || !port_row_is_ethernet(port))
		return interfaces;
	if (!table)
		return gids_are_awaited(inspection, port->device) ? ADDRESS_UNKNOWN : interfaces;
	FOR_EACH_ROW(gid_row, gid, rows_of_port(inspection, &gid_table, port->device, port->port)) {
		if (gid->is_local)
			any_local = true;
		else
			any_foreign = true;
	}
	if (interfaces == ADDRESS_NONE)
		return any_foreign ? ADDRESS_PRESENT : ADDRESS_NONE;
	if (any_local)
		return ADDRESS_PRESENT;
	if (table->has_local_gid)
		return ADDRESS_NONE_IN_THIS_POD;
	return any_foreign ? ADDRESS_PRESENT : ADDRESS_NONE;
}
