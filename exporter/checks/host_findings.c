/* Picks the checks' findings that bear on the listed hosts, and adds those that the checks lack. */
#include "checks/host_findings.h"

#include <stdlib.h>

#include "checks/host_faults.h"
#include "checks/topics.h"
#include "fabric/places.h"
#include "rows/port.h"
#include "rows/sm.h"

struct candidate {
	const struct finding_row *finding;
	bool is_wanted;
	bool is_raised; /* from info to a warning */
};

struct selection {
	struct host_scope *scope;
	struct candidate *candidates; /* every finding, in the order of their subjects */
	size_t count;
	bool *is_told; /* for each cable, whether its fault has a finding yet */
	bool lacks_manager;
};

static int compare_subjects(const void *a, const void *b)
{
	return strcmp(((const struct candidate *)a)->finding->subject,
		      ((const struct candidate *)b)->finding->subject);
}

static int compare_with_subject(const void *subject, const void *candidate)
{
	return strcmp(subject, ((const struct candidate *)candidate)->finding->subject);
}

/* Wants the subject's findings of one check, or of all if that is NULL. Returns one, or NULL. */
static struct candidate *want(struct selection *selection, const char *subject, const char *check)
{
	struct candidate *found = NULL, *end = selection->candidates + selection->count;
	struct candidate *next = search(subject, selection->candidates, selection->count,
					sizeof(*next), compare_with_subject);

	if (!next)
		return NULL;
	while (next > selection->candidates && !compare_with_subject(subject, next - 1))
		next--;
	for (; next < end && !compare_with_subject(subject, next); next++) {
		if (!finding_is_of_fabric(next->finding) ||
		    (check && !text_equal(next->finding->check, check)))
			continue;
		next->is_wanted = true;
		found = next;
	}
	return found;
}

static struct candidate *want_at_either_end(struct selection *selection,
					    const struct graph_port *port, const char *check)
{
	struct candidate *near = want(selection, port_subject(port).text, check), *far = NULL;

	if (port->cable)
		far = want(selection, port_subject(port_far_end(port)).text, check);
	return near ? near : far;
}

static bool *is_told(const struct selection *selection, const struct cable *cable)
{
	return &selection->is_told[cable - selection->scope->graph->cables];
}

/*
 * A swap, or any chain of misplaced cables, is one finding, whose subject may be on any of them.
 * This follows planned and actual cables by turns, and returns whether it has met that finding.
 */
static bool want_along_chain(struct selection *selection, const struct graph_port *port)
{
	bool is_found = false;

	while ((port = port->planned) && port->cable && port->cable->status == CABLE_UP &&
	       !*is_told(selection, port->cable)) {
		*is_told(selection, port->cable) = true;
		if (want_at_either_end(selection, port, check_of_fault(FAULT_MISCABLED)))
			is_found = true;
		port = port_far_end(port);
	}
	return is_found;
}

static bool awaits_activation(const struct cable *cable)
{
	return cable->status == CABLE_UP && reading_known(cable->ends[0]->row->state) &&
	       !cable_is_active(cable);
}

static void judge_cable(struct selection *selection, const struct cable *cable)
{
	enum cable_fault fault = cable_fault(selection->scope->graph, cable);
	bool is_found_elsewhere = false;
	struct candidate *cause;

	want_at_either_end(selection, cable->ends[0], NULL);
	if (fault == FAULT_NONE && awaits_activation(cable) && !selection->lacks_manager)
		report_inactive_cable(selection->scope, cable);
	if (fault == FAULT_NONE || fault == FAULT_LOST || *is_told(selection, cable))
		return;
	*is_told(selection, cable) = true;
	for (size_t i = 0; fault == FAULT_MISCABLED && i < ARRAY_SIZE(cable->ends); i++) {
		if (want_along_chain(selection, cable->ends[i]))
			is_found_elsewhere = true;
	}
	cause = want_at_either_end(selection, cable->ends[0], check_of_fault(fault));
	if (cause && cause->finding->severity == SEVERITY_INFO)
		cause->is_raised = true;
	if (!cause && !is_found_elsewhere)
		report_faulty_cable(selection->scope, cable, fault);
}

/* The fabric's checks leave errors and drops on this machine's own cables to those of its ports. */
static void want_of_this_machine(struct selection *selection, struct candidate *candidate)
{
	const struct finding_row *finding = candidate->finding;
	const struct graph *graph = selection->scope->graph;
	const struct port_row *port = view_first(
		snapshot_select_port(graph->snapshot, &port_table, finding->device, finding->port));
	const struct graph_port *end;
	enum cable_fault fault;

	candidate->is_wanted = true;
	if (!port || finding->severity == SEVERITY_INFO)
		return;
	end = graph_find_port(graph, port->node_guid, port->port);
	if (!end || !end->cable)
		return;
	fault = cable_fault(graph, end->cable);
	if ((fault == FAULT_ERRORS && text_equal(finding->check, "link_errors")) ||
	    (fault == FAULT_FLAPPING && text_equal(finding->check, "link_flapping")))
		*is_told(selection, end->cable) = true;
}

static bool has_cable_between(const struct host_scope *scope, const struct graph_node *node)
{
	FOR_EACH_PORT(port, node) {
		if (port->cable && scope_crosses(scope, port->cable))
			return true;
	}
	return false;
}

/* With no memory and no plan, such a port is all that shows of a spine that is hung. */
static void want_silent_far_ends(struct selection *selection, const struct graph_node *node)
{
	FOR_EACH_PORT(port, node) {
		if (port->cable || port_status(port) != LINK_UNANSWERED)
			continue;
		want(selection, port_subject(port).text, NULL);
		if (!selection->scope->silent_port)
			selection->scope->silent_port = port;
	}
}

/* A switch may be missing because of a dead one that is itself on no path between the hosts. */
static void judge_switches(struct selection *selection)
{
	struct host_scope *scope = selection->scope;
	bool *is_judged = xcalloc(scope->graph->n_nodes, sizeof(bool));

	FOR_EACH_NODE(node, scope->graph) {
		const struct graph_node *dead = node->cause ? node->cause : node;

		if (!node_is_switch(node) || !scope_has_node(scope, node))
			continue;
		want(selection, node_subject(node).text, check_of_fault(FAULT_MISCABLED));
		want(selection, node_subject(node).text, "overheating");
		want(selection, node_subject(node).text, "fan_failed");
		if (has_cable_between(scope, node))
			want(selection, node_subject(node).text, NULL);
		if (scope->n_leaves > 1)
			want_silent_far_ends(selection, node);
		if (!node->is_missing || is_judged[dead - scope->graph->nodes])
			continue;
		is_judged[dead - scope->graph->nodes] = true;
		if (!want(selection, node_subject(dead).text, check_of_fault(FAULT_LOST)))
			report_dead_switch(scope, dead);
	}
	free(is_judged);
}

static int compare_texts(const void *a, const void *b)
{
	return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* A port of this machine that is stuck in Init is its own fault, unless no master answers. */
static bool speaks_of_managers(const struct host_scope *scope, const struct finding_row *finding)
{
	const struct census_row *census;

	if (!text_equal(finding->check, "no_subnet_manager"))
		return check_is_of_managers(finding->check);
	census = view_first(snapshot_select_port(scope->snapshot, &census_table, finding->device,
						 finding->port));
	return census && reading_is(census->masters, 0);
}

/* Wants the findings about the managers of the hosts' subnets, and this machine's if it is listed.
 */
static void judge_the_rest(struct selection *selection)
{
	const struct host_scope *scope = selection->scope;
	const char **subnets = xcalloc(scope->graph->n_nodes, sizeof(const char *));
	size_t n_subnets = 0;

	FOR_EACH_NODE(node, scope->graph) {
		if (scope_has_node(scope, node))
			subnets[n_subnets++] = node->subnet;
	}
	sort(subnets, n_subnets, sizeof(const char *), compare_texts);
	for (size_t i = 0; i < selection->count; i++) {
		struct candidate *candidate = &selection->candidates[i];
		const char *subnet = candidate->finding->subnet;

		if (scope->has_this_machine && !finding_is_of_fabric(candidate->finding))
			want_of_this_machine(selection, candidate);
		if (speaks_of_managers(scope, candidate->finding) &&
		    (!n_subnets ||
		     search(&subnet, subnets, n_subnets, sizeof(const char *), compare_texts))) {
			candidate->is_wanted = true;
			if (text_equal(candidate->finding->check, "no_subnet_manager"))
				selection->lacks_manager = true;
		}
	}
	free(subnets);
}

static void take(struct host_scope *scope, const struct candidate *candidate)
{
	struct finding_row *copy;

	if (!candidate->is_wanted) {
		scope->n_left_out++;
		if (candidate->finding->severity > SEVERITY_INFO)
			scope->n_faults_left_out++;
		return;
	}
	copy = rows_add(snapshot_own_rows(scope->kept), &finding_table);
	*copy = *candidate->finding;
	if (candidate->is_raised)
		copy->severity = SEVERITY_WARNING;
}

void host_findings_gather(struct host_scope *scope)
{
	struct view all = snapshot_view(scope->snapshot, &finding_table);
	struct selection selection = { .scope = scope,
				       .candidates = xcalloc(all.count, sizeof(struct candidate)) };

	FOR_EACH_ROW(finding_row, finding, all)
		selection.candidates[selection.count++].finding = finding;
	sort(selection.candidates, selection.count, sizeof(struct candidate), compare_subjects);

	selection.is_told = xcalloc(scope->graph->n_cables, sizeof(bool));
	scope->kept = snapshot_new(snapshot_config(scope->snapshot));
	judge_the_rest(&selection);
	judge_switches(&selection);
	FOR_EACH_CABLE(cable, scope->graph) {
		if (scope_lists(scope, cable) || scope_crosses(scope, cable))
			judge_cable(&selection, cable);
	}
	for (size_t i = 0; i < scope->hosts.n_links; i++) {
		if (!scope->hosts.links[i].port)
			report_uncabled_adapter(scope, scope->hosts.links[i].adapter);
	}
	report_hosts_short_of_links(scope);

	for (size_t i = 0; i < selection.count; i++)
		take(scope, &selection.candidates[i]);
	snapshot_seal(scope->kept);
	scope->findings = findings_worst_first(scope->kept, &scope->finding_order);
	free(selection.candidates);
	free(selection.is_told);
}
