#include "checks/verdict.h"

#include "checks/ports.h"
#include "rows/connection.h"
#include "rows/fabric.h"
#include "rows/netdev.h"
#include "rows/resource.h"
#include "rows/sm.h"
#include "rows/task.h"
#include "snapshot/own_tables.h"

const char *const verdict_names[] = { "OK", "WARNING", "CRITICAL", "UNKNOWN" };

static bool saw_anything(const struct snapshot *snapshot)
{
	static const struct table *const tables[] = {
		&port_netdev_table, &resource_table,	 &workload_table,
		&census_table,	    &fabric_count_table, &tasks_table,
	};

	FOR_EACH_ROW(port_row, port, snapshot_view(snapshot, &port_table)) {
		if (reading_known(port->link.state))
			return true;
	}

	/* If the ports were asked for, it is they that count. */
	if (snapshot_select(snapshot, &job_table, "port").count ||
	    snapshot_view(snapshot, &host_table).count || snapshot_gap(snapshot, &port_table).whole)
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		if (snapshot_view(snapshot, tables[i]).count)
			return true;
	}
	return false;
}

static enum verdict judge_without_findings(const struct snapshot *snapshot, struct buffer *reason)
{
	size_t ports = 0, active = 0;

	if (!saw_anything(snapshot)) {
		const struct host_row *host = view_first(snapshot_view(snapshot, &host_table));

		buffer_puts(reason, "nothing could be checked");
		if (host && reading_is(host->devices, 0))
			buffer_puts(reason, ": there is no RDMA device. If there should be, see "
					    "whether its driver is loaded (`lspci -k`).");
		return VERDICT_UNKNOWN;
	}
	FOR_EACH_ROW(port_row, port, snapshot_view(snapshot, &port_table)) {
		ports += !port_row_is_auxiliary(port);
		active += !port_row_is_auxiliary(port) && port_row_is_active(port);
	}
	buffer_puts(reason, "no fault found");
	if (ports)
		buffer_printf(reason, "; %zu of %zu %s active", active, ports,
			      ports == 1 ? "port" : "ports");
	return VERDICT_OK;
}

enum verdict verdict_of(const struct snapshot *snapshot, struct view findings,
			struct buffer *reason)
{
	const struct finding_row *worst = findings.count ? findings.rows[0] : NULL;
	size_t faults = 0;

	FOR_EACH_ROW(finding_row, finding, findings)
		faults += finding->severity > SEVERITY_INFO;
	if (!worst || !faults)
		return judge_without_findings(snapshot, reason);
	buffer_printf(reason, "%s: %s", worst->check, worst->summary);
	if (faults > 1)
		buffer_printf(reason, " (and %zu more)", faults - 1);
	return (enum verdict)worst->severity;
}
