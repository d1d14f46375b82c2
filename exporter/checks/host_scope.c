#include "checks/host_scope.h"

#include <stdlib.h>

#include "checks/host_findings.h"
#include "checks/topics.h"
#include "fabric/paths.h"
#include "fabric/places.h"
#include "rows/physical.h"
#include "rows/port.h"
#include "rows/sm.h"
#include "snapshot/own_tables.h"

/* The verdict is one line. */
#define MOST_NAMED 8

/* Marks the listed adapters, their cables and their leaves. */
static void mark_links(struct host_scope *scope, bool *is_leaf)
{
	const struct graph *graph = scope->graph;
	size_t *last_host = xcalloc(graph->n_nodes, sizeof(size_t)), n_pairs = 0;

	for (size_t i = 0; i < scope->hosts.n_links; i++) {
		const struct host_link *link = &scope->hosts.links[i];
		const struct graph_node *leaf;
		size_t index;

		scope->has_node[link->adapter - graph->nodes] = true;
		if (!link->port)
			continue;
		scope->is_listed[link->port->cable - graph->cables] = true;
		leaf = port_neighbor(link->port);
		if (!node_is_switch(leaf))
			continue;
		index = leaf - graph->nodes;
		if (!is_leaf[index] && !scope->n_leaves++)
			scope->first_leaf = leaf;
		is_leaf[index] = scope->has_node[index] = true;
		if (last_host[index] != link->host + 1)
			n_pairs++;
		last_host[index] = link->host + 1;
	}
	scope->shares_all_leaves = n_pairs == scope->n_leaves * scope->hosts.n_found;
	free(last_host);
}

/* Only counters that are all at 0 need no second look, which an old report does not have. */
static bool lacks_second_look(const struct graph *graph, const struct graph_port *port)
{
	for (int counter = 0; counter < N_CABLE_COUNTERS; counter++) {
		if (reading_positive(port->counters->counts[counter]))
			return port_rise(graph, port, counter).seconds <= 0;
	}
	return false;
}

static void count_cable(struct host_scope *scope, const struct cable *cable)
{
	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		if (scope_crosses(scope, cable))
			scope->has_node[cable->ends[i]->node - scope->graph->nodes] = true;
		if (cable->status != CABLE_UP)
			continue;
		scope->n_ends++;
		if (!port_counters_were_read(cable->ends[i]))
			scope->n_unread_ends++;
		else if (lacks_second_look(scope->graph, cable->ends[i]))
			scope->looked_once = true;
	}
	if (!scope_crosses(scope, cable))
		return;
	scope->n_between++;
	if (cable_is_active(cable))
		scope->n_active_between++;
}

/* A machine whose ports are all down is not in the graph, but still knows what it is called. */
static bool lists_this_machine(const struct host_scope *scope, const struct buffer *names)
{
	const char *previous = "";

	for (size_t i = 0; i < scope->hosts.n_links; i++) {
		const struct graph_node *adapter = scope->hosts.links[i].adapter;

		if (adapter->row && adapter->row->is_local)
			return true;
	}
	FOR_EACH_ROW(device_row, device, snapshot_view(scope->snapshot, &device_table)) {
		const struct graph_node *node = graph_find_node(scope->graph, device->node_guid);

		if (node && scope_has_node(scope, node))
			return true;
		if (node || previous[0] || description_is_factory(device->node_desc))
			continue;

		/* The adapters of one machine have one host's name, so the first will do. */
		previous = device->node_desc;
		for (size_t i = 0; i < text_list_count(names); i++) {
			if (description_names_host(device->node_desc, text_list_at(names, i)))
				return true;
		}
	}
	return false;
}

struct host_scope *host_scope_new(const struct snapshot *snapshot, const struct buffer *names)
{
	const struct process_row *process = view_first(snapshot_view(snapshot, &process_table));
	struct host_scope *scope = xcalloc(1, sizeof(*scope));
	struct graph *graph = graph_new(snapshot);
	bool *is_leaf = xcalloc(graph->n_nodes, sizeof(bool));

	scope->snapshot = snapshot;
	scope->graph = graph;
	scope->looked_once = process && reading_is(process->window, 0);
	scope->has_node = xcalloc(graph->n_nodes, sizeof(bool));
	scope->is_listed = xcalloc(graph->n_cables, sizeof(bool));
	scope->is_between = xcalloc(graph->n_cables, sizeof(bool));

	listed_hosts_find(&scope->hosts, graph, names);
	mark_links(scope, is_leaf);
	graph_mark_paths(graph, is_leaf, scope->is_between);
	FOR_EACH_CABLE(cable, graph) {
		if (scope_lists(scope, cable) || scope_crosses(scope, cable))
			count_cable(scope, cable);
	}
	scope->has_this_machine = lists_this_machine(scope, names);
	host_findings_gather(scope);
	free(is_leaf);
	return scope;
}

void host_scope_free(struct host_scope *scope)
{
	if (!scope)
		return;
	listed_hosts_release(&scope->hosts);
	graph_free(scope->graph);
	free(scope->has_node);
	free(scope->is_listed);
	free(scope->is_between);
	snapshot_free(scope->kept);
	buffer_free(&scope->finding_order);
	free(scope);
}

static void name_hosts_not_found(const struct listed_hosts *hosts, struct buffer *reason)
{
	size_t count = hosts->n_not_found;

	if (count > 1)
		buffer_printf(reason, "%zu hosts are not found in the fabric: ", count);
	for (size_t i = 0; i < count && i < MOST_NAMED; i++)
		buffer_printf(reason, "%s%s", i ? ", " : "", hosts->not_found[i]);
	if (count > MOST_NAMED)
		buffer_printf(reason, " and %zu more", count - MOST_NAMED);
	if (count == 1)
		buffer_puts(reason, " is not found in the fabric");
}

/* What this machine could not see of itself is no gap, unless it is one of the hosts. */
static bool lacks_an_answer(const struct host_scope *scope, struct buffer *reason)
{
	const struct snapshot *snapshot = scope->snapshot;

	if (scope->has_this_machine)
		return verdict_has_gaps(snapshot, reason);
	if (verdict_lacks_collector(snapshot, collector_of_table(&census_table), reason) ||
	    verdict_lacks_collector(snapshot, collector_of_table(&bit_error_table), reason))
		return true;
	FOR_EACH_ROW(skip_row, skip, snapshot_view(snapshot, &skip_table)) {
		if (skip->was_asked_for &&
		    (check_is_of_fabric(skip->check) || check_is_of_managers(skip->check))) {
			buffer_puts(reason, skip->reason);
			return true;
		}
	}
	return false;
}

bool host_scope_has_gaps(const struct host_scope *scope, struct buffer *reason)
{
	const struct snapshot *snapshot = scope->snapshot;

	if (verdict_lacks_collector(snapshot, collector_of_table(&graph_node_table), reason))
		return true;
	if (!scope->graph->n_known) {
		if (snapshot_gap(snapshot, &graph_node_table).whole)
			buffer_puts(reason, "the report lacks the fabric's graph");
		else
			buffer_puts(reason, "no InfiniBand fabric was swept");
		return true;
	}
	if (scope->hosts.n_not_found) {
		name_hosts_not_found(&scope->hosts, reason);
		return true;
	}
	if (scope->silent_port) {
		buffer_printf(
			reason,
			"%s has a link to something that does not answer, which may be a switch "
			"between these hosts",
			END_WORDS(scope->silent_port));
		return true;
	}
	if (scope->n_unread_ends) {
		buffer_printf(reason,
			      "the counters of %zu of the %zu ports that bear on %s are unread",
			      scope->n_unread_ends, scope->n_ends,
			      scope->hosts.n_found == 1 ? "this host" : "these hosts");
		return true;
	}
	return lacks_an_answer(scope, reason);
}

enum verdict host_scope_verdict(const struct host_scope *scope, struct buffer *reason)
{
	const struct finding_row *worst = view_first(scope->findings);
	size_t n_hosts = scope->hosts.n_found, n_links = scope->hosts.n_links;

	if (worst && worst->severity > SEVERITY_INFO)
		return verdict_of(scope->snapshot, scope->findings, reason);
	if (host_scope_has_gaps(scope, reason))
		return VERDICT_UNKNOWN;
	buffer_printf(reason, "no fault found on the %zu %s of %zu %s", n_links,
		      n_links == 1 ? "link" : "links", n_hosts, n_hosts == 1 ? "host" : "hosts");
	if (scope->n_between)
		buffer_printf(reason, " or the %zu %s between them", scope->n_between,
			      scope->n_between == 1 ? "uplink" : "uplinks");
	if (scope->looked_once)
		buffer_puts(reason, "; rising errors and waiting are unread, after only one look");
	if (worst)
		buffer_printf(reason, "; %zu info %s", scope->findings.count,
			      scope->findings.count == 1 ? "finding" : "findings");
	return VERDICT_OK;
}
