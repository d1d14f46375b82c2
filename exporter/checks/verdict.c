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

/* Appends why the collector could not do all its jobs. Returns false if it could. */
static bool explain_failure(const struct snapshot *snapshot, const char *collector,
			    struct buffer *reason)
{
	const struct unavailable_row *missing =
		view_first(snapshot_select(snapshot, &unavailable_table, collector));
	struct view jobs = snapshot_select(snapshot, &job_table, collector);
	const struct job_row *failed = NULL;

	FOR_EACH_ROW(job_row, job, jobs) {
		if (!failed && reading_is(job->success, 0))
			failed = job;
	}
	if (!failed && jobs.count)
		return false;
	buffer_printf(reason, "the %s collector could not run", collector);
	if (failed && failed->device[0])
		buffer_printf(reason, " on %s", failed->device);
	if (missing)
		buffer_printf(reason, ": %s", missing->message);
	else if (failed)
		buffer_printf(reason, ": %s", failed->problem);
	else if (snapshot_view(snapshot, &origin_table).count)
		buffer_puts(reason, ": the report has nothing of it");
	return true;
}

/* The ports count as asked for unless they were turned off. */
static bool was_asked_for(const struct snapshot *snapshot, size_t collector)
{
	const char *name = collectors[collector]->name;

	if (snapshot_select(snapshot, &request_table, name).count)
		return true;
	if ((int)collector == collector_of_table(&port_table) &&
	    snapshot_select(snapshot, &job_table, name).count)
		return true;

	/* A report knows only the flags that it was made with. */
	return snapshot_view(snapshot, &origin_table).count &&
	       (snapshot_config(snapshot)->asked_for & collector_bit(collector));
}

bool verdict_lacks_collector(const struct snapshot *snapshot, size_t collector,
			     struct buffer *reason)
{
	return was_asked_for(snapshot, collector) &&
	       explain_failure(snapshot, collectors[collector]->name, reason);
}

/* The host's own ports are read all the same. One unreadable pod is normal while that starts. */
static bool explain_unseen_pods(const struct snapshot *snapshot, struct buffer *reason)
{
	const char *collector = collectors[collector_of_table(&port_table)]->name;

	FOR_EACH_ROW(unavailable_row, row,
		     snapshot_select(snapshot, &unavailable_table, collector)) {
		if (text_equal(row->reason, "pod_unreadable"))
			continue;
		buffer_printf(reason, "the adapters in pods could not be read: %s", row->message);
		return true;
	}
	return false;
}

bool verdict_has_gaps(const struct snapshot *snapshot, struct buffer *reason)
{
	for (size_t i = 0; i < n_collectors; i++) {
		if (verdict_lacks_collector(snapshot, i, reason))
			return true;
	}
	FOR_EACH_ROW(skip_row, skip, snapshot_view(snapshot, &skip_table)) {
		if (skip->was_asked_for) {
			buffer_puts(reason, skip->reason);
			return true;
		}
	}
	return explain_unseen_pods(snapshot, reason);
}

bool verdict_would_be_unknown(const struct snapshot *snapshot)
{
	struct buffer reason = { 0 };
	bool has_gaps = verdict_has_gaps(snapshot, &reason);

	buffer_free(&reason);
	return has_gaps || !saw_anything(snapshot);
}

static void add_port_count(const struct snapshot *snapshot, struct buffer *reason)
{
	size_t ports = 0, active = 0, active_auxiliary = 0;

	FOR_EACH_ROW(port_row, port, snapshot_view(snapshot, &port_table)) {
		if (port_row_is_auxiliary(port)) {
			if (port_row_is_active(port) && port_row_carries_jobs(port))
				active_auxiliary++;
			continue;
		}
		ports++;
		if (port_row_is_active(port))
			active++;
	}
	if (ports)
		buffer_printf(reason, "; %zu of %zu %s active", active, ports,
			      ports == 1 ? "port" : "ports");

	/* Without this, nothing in the line would say why the host can be OK. */
	if (!active && active_auxiliary)
		buffer_printf(reason, "; %zu auxiliary %s active", active_auxiliary,
			      active_auxiliary == 1 ? "port" : "ports");
}

bool only_queried_managers(const struct snapshot *snapshot)
{
	const struct census_row *census = view_first(snapshot_view(snapshot, &census_table));

	return census && text_equal(census->method, sm_method_names[SM_QUERY]);
}

#define NONE_PASSES "no RDMA device passes --device.include and --device.exclude"

static bool has_no_device(const struct snapshot *snapshot)
{
	const struct host_row *host = view_first(snapshot_view(snapshot, &host_table));

	return host && reading_is(host->devices, 0);
}

static bool filter_leaves_no_device(const struct snapshot *snapshot)
{
	return has_no_device(snapshot) && snapshot_config(snapshot)->filters_devices;
}

static enum verdict judge_without_faults(const struct snapshot *snapshot, size_t n_info,
					 struct buffer *reason)
{
	if (!saw_anything(snapshot)) {
		struct buffer cause = { 0 };

		buffer_puts(reason, "nothing could be checked");
		if (filter_leaves_no_device(snapshot))
			buffer_puts(reason,
				    ": " NONE_PASSES ". `rdma link` lists those that there are.");
		else if (has_no_device(snapshot))
			buffer_puts(reason, ": there is no RDMA device. If there should be, see "
					    "whether its driver is loaded (`lspci -k`).");
		else if (verdict_has_gaps(snapshot, &cause))
			buffer_printf(reason, ": %s", buffer_string(&cause));
		buffer_free(&cause);
		return VERDICT_UNKNOWN;
	}
	if (verdict_has_gaps(snapshot, reason))
		return VERDICT_UNKNOWN;
	buffer_puts(reason, "no fault found");
	add_port_count(snapshot, reason);
	if (n_info)
		buffer_printf(reason, "; %zu info %s", n_info,
			      n_info == 1 ? "finding" : "findings");
	if (only_queried_managers(snapshot))
		buffer_puts(reason,
			    "; seeing a rogue subnet manager takes --collector.sm.method=walk");
	return VERDICT_OK;
}

enum verdict verdict_of(const struct snapshot *snapshot, struct view findings,
			struct buffer *reason)
{
	const struct finding_row *worst = view_first(findings);
	size_t faults = 0, n_info = 0;

	FOR_EACH_ROW(finding_row, finding, findings) {
		if (finding->severity > SEVERITY_INFO)
			faults += finding_weight(finding);
		else
			n_info += finding_weight(finding);
	}
	if (!worst || !faults)
		return judge_without_faults(snapshot, n_info, reason);
	buffer_printf(reason, "%s: %s", worst->check, worst->summary);
	if (filter_leaves_no_device(snapshot))
		buffer_puts(reason, " Note that " NONE_PASSES ".");
	if (faults > 1 && n_info)
		buffer_printf(reason, " (and %zu more, and %zu info)", faults - 1, n_info);
	else if (faults > 1)
		buffer_printf(reason, " (and %zu more)", faults - 1);
	else if (n_info)
		buffer_printf(reason, " (and %zu info)", n_info);
	return (enum verdict)worst->severity;
}
