#include "render/summary.h"

#include <inttypes.h>

#include "checks/fabric_findings.h"
#include "fabric/places.h"
#include "render/host_sheets.h"
#include "render/sheets.h"
#include "rows/adapter.h"
#include "rows/physical.h"
#include "rows/pod.h"
#include "rows/port.h"

PRINTF(2) static void note(struct summary *summary, const char *format, ...)
{
	struct buffer text = { 0 };
	va_list arguments;

	va_start(arguments, format);
	buffer_vprintf(&text, format, arguments);
	va_end(arguments);
	text_list_add(&summary->notes, buffer_string(&text));
	buffer_free(&text);
}

/* Any other verdict has its caveats in its own line. */
static bool is_fault(enum verdict verdict)
{
	return verdict == VERDICT_WARNING || verdict == VERDICT_CRITICAL;
}

/* In exclusive namespace mode the host cannot see a function that a pod has. */
static void note_functions_elsewhere(struct summary *summary, const struct snapshot *snapshot)
{
	uint64_t elsewhere = 0, read = 0;

	FOR_EACH_ROW(virtual_functions_row, row, snapshot_view(snapshot, &virtual_functions_table))
		elsewhere += row->in_namespaces.value;
	FOR_EACH_ROW(device_row, device, snapshot_view(snapshot, &device_table)) {
		if (device->function == FUNCTION_VIRTUAL &&
		    snapshot_select(snapshot, &device_pod_table, device->device).count)
			read++;
	}
	if (elsewhere <= read)
		return;
	note(summary,
	     "%" PRIu64 " virtual %s elsewhere, in another network namespace, and not checked. %s",
	     elsewhere - read, elsewhere - read == 1 ? "function is" : "functions are",
	     snapshot_config(snapshot)->pods ? "`doctor --verbose` says why." :
					       "--collector.port.pods reads those of pods.");
}

static void note_physical_gaps(struct summary *summary, const struct snapshot *snapshot)
{
	size_t unread = snapshot_view(snapshot, &physical_gap_table).count;

	if (unread && summary->verdict != VERDICT_UNKNOWN)
		note(summary,
		     "The physical layer of %zu node%s was not read in full: "
		     "rdma_fabric_node_physical_missing says why.",
		     unread, plural(unread));
}

struct summary summary_of_machine(const struct snapshot *snapshot, struct view findings)
{
	struct summary summary = { 0 };
	struct buffer gap = { 0 };

	summary.verdict = verdict_of(snapshot, findings, &summary.reason);
	describe_origin(&summary.origin, snapshot);
	if (is_fault(summary.verdict) && verdict_has_gaps(snapshot, &gap))
		note(&summary, "Not checked: %s", buffer_string(&gap));
	if (is_fault(summary.verdict) && only_queried_managers(snapshot))
		note(&summary, "Seeing a rogue subnet manager takes --collector.sm.method=walk.");
	note_functions_elsewhere(&summary, snapshot);
	note_physical_gaps(&summary, snapshot);
	buffer_free(&gap);
	return summary;
}

static void note_hosts_not_found(struct summary *summary, const struct host_scope *scope)
{
	size_t n_nameless = scope->hosts.n_nameless;

	if (!scope->hosts.n_not_found || !scope->graph->n_known)
		return;
	note(summary,
	     "A host that is not found may be off, unplugged, on another fabric, or called "
	     "something else in its adapters' descriptions.");
	if (n_nameless)
		note(summary,
		     "%zu %s a factory description, which names no host: list a node GUID "
		     "instead, or give --node-name-map.",
		     n_nameless, n_nameless == 1 ? "adapter has" : "adapters have");
}

static void note_paths(struct summary *summary, const struct host_scope *scope)
{
	if (scope->n_leaves == 1)
		note(summary,
		     "Every link that was found is on %s, so traffic between them needs "
		     "no uplinks.",
		     NODE_WORDS(scope->first_leaf));
	else if (scope->n_leaves && !scope->n_between)
		note(summary, "No known cables join the %zu leaves of these hosts.",
		     scope->n_leaves);
	if (!scope->n_between)
		return;
	note(summary, "Routing may be adaptive, so no exact path is claimed: the uplinks are all "
		      "those on some shortest path between the hosts' leaves.");
	if (scope->shares_all_leaves)
		note(summary,
		     "Each host is on each of the %zu leaves, so only traffic from one "
		     "rail to another needs the uplinks.",
		     scope->n_leaves);
}

static void note_waiting(struct summary *summary, const struct host_scope *scope)
{
	struct waiting most = { 0 };

	FOR_EACH_CABLE(cable, scope->graph) {
		if (!scope_lists(scope, cable) && !scope_crosses(scope, cable))
			continue;
		waiting_include(&most, scope, cable->ends[0]);
		waiting_include(&most, scope, cable->ends[1]);
	}
	if (most.port)
		note(summary,
		     "The most waiting is %.0f ticks a second, at %s. The length of a tick "
		     "depends on the hardware, so compare like ports.",
		     most.per_second, END_WORDS(most.port));
	if (most.n_full)
		note(summary, "The counter of waiting is full on %zu %s, and shows no more.",
		     most.n_full, most.n_full == 1 ? "port" : "ports");
}

static void note_unread(struct summary *summary, const struct host_scope *scope)
{
	if (scope->looked_once && scope->n_ends)
		note(summary,
		     "Rising errors and waiting are unread: they take two looks, --window apart.");
	if (!scope->n_unread_ends)
		return;
	if (scope->graph->outlook->shards > 1)
		note(summary, "Counters are unread on %zu of %zu ports: this is one of %d shards.",
		     scope->n_unread_ends, scope->n_ends, scope->graph->outlook->shards);
	else
		note(summary,
		     "Counters are unread on %zu of %zu ports. Reading them takes an active link, "
		     "a route, and full membership of the default partition.",
		     scope->n_unread_ends, scope->n_ends);
}

struct summary summary_of_hosts(const struct host_scope *scope)
{
	struct summary summary = { 0 };
	struct buffer gap = { 0 };

	summary.verdict = host_scope_verdict(scope, &summary.reason);
	describe_origin(&summary.origin, scope->snapshot);
	if (is_fault(summary.verdict) && host_scope_has_gaps(scope, &gap))
		note(&summary, "Not checked: %s", buffer_string(&gap));
	note_hosts_not_found(&summary, scope);
	note_unread(&summary, scope);
	note_waiting(&summary, scope);
	note_paths(&summary, scope);
	if (scope->n_leaves && !scope->graph->outlook->has_past && !scope->graph->has_plan)
		note(&summary, "A cable or switch that is already down is known only with "
			       "--state.directory or --expect.topology.");
	if (scope->n_left_out)
		note(&summary,
		     "Left out: %zu %s elsewhere, %zu above info; see doctor --collector.fabric "
		     "without --hosts.",
		     scope->n_left_out, scope->n_left_out == 1 ? "finding" : "findings",
		     scope->n_faults_left_out);
	buffer_free(&gap);
	return summary;
}

void summary_release(struct summary *summary)
{
	buffer_free(&summary->reason);
	buffer_free(&summary->origin);
	text_list_free(&summary->notes);
}
