/* Checks of the fabric's switches. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/fabric_findings.h"
#include "fabric/outage.h"

#define MOST_NAMED 6
#define OUT_OF_SIGHT "no sweep reaches the fabric now; this host's link to %s may be down"

static void add_hosts(struct buffer *out, const struct outage *outage)
{
	size_t cut_off = outage->hosts_cut_off, weakened = outage->hosts_weakened;

	if (cut_off)
		buffer_printf(out, ", %zu host%s cut off", cut_off, plural(cut_off));
	else if (outage->shares_with)
		buffer_printf(out, ", the hosts behind it are counted under %s",
			      NODE_WORDS(outage->shares_with));
	else
		buffer_puts(out, ", no host cut off");
	if (weakened)
		buffer_printf(out, ", %zu host%s lost an adapter", weakened,
			      weakened == 1 ? " has" : "s have");
}

static void add_range(struct buffer *out, struct range range)
{
	buffer_printf(out, "%u", range.least);
	if (range.most != range.least)
		buffer_printf(out, " to %u", range.most);
}

static void add_uplinks(struct buffer *out, const struct outage *outage)
{
	size_t count = outage->switches_below;

	if (!count)
		return;
	if (outage->all_below_are_leaves)
		buffer_printf(out, ", %zu %s lost ", count,
			      count == 1 ? "leaf has" : "leaves have");
	else
		buffer_printf(out, ", %zu %s lost ", count,
			      count == 1 ? "switch has" : "switches have");
	add_range(out, outage->uplinks_lost);
	buffer_puts(out, " of ");
	add_range(out, outage->uplinks_had);
	buffer_puts(out, " uplinks");
}

static void summarize(struct finding_row *finding, const struct graph_node *node,
		      const struct outage *outage)
{
	struct buffer effects = { 0 };

	buffer_printf(&effects, "%zu cable%s down", outage->cables, plural(outage->cables));

	/* What lies behind our own leaf may be well, so nothing is claimed of it. */
	if (outage->hides_the_rest) {
		buffer_puts(&effects, ", and this exporter's own host is cut off, so it cannot see "
				      "the rest of the fabric");
	} else {
		add_hosts(&effects, outage);
		add_uplinks(&effects, outage);
	}
	if (outage->switches_hidden)
		buffer_printf(&effects, ", %zu %s hidden behind it", outage->switches_hidden,
			      outage->switches_hidden == 1 ? "switch is" : "switches are");
	SUMMARY(finding, "%s does not answer: %s.", NODE_WORDS(node), buffer_string(&effects));
	buffer_free(&effects);
}

static void cite_adapters(struct finding_row *finding, const struct graph *graph,
			  const struct graph_node *node)
{
	struct buffer names = { 0 };
	size_t count = 0;

	FOR_EACH_NODE(adapter, graph) {
		if (adapter->cause != node || adapter->role != ROLE_ADAPTER)
			continue;
		if (++count <= MOST_NAMED)
			buffer_printf(&names, "%s%s", count > 1 ? ", " : "",
				      node_located(adapter).text);
	}
	if (count > MOST_NAMED)
		buffer_printf(&names, " and %zu more", count - MOST_NAMED);
	if (count)
		finding_cite(finding, "out of reach: %s", buffer_string(&names));
	buffer_free(&names);
}

/* An unmanaged switch has no name, so its neighbour's port is how to find it. */
static void cite_a_cable(struct finding_row *finding, const struct graph_node *node)
{
	FOR_EACH_PORT(port, node) {
		if (port->cable && !port_neighbor(port)->is_missing) {
			finding_cite(finding, "its port %d is cabled to %s", port->number,
				     END_WORDS(port_far_end(port)));
			return;
		}
	}
}

static void report_dead_switch(struct inspection *inspection, const struct graph_node *node,
			       const struct outage *outage)
{
	struct finding_row *finding = node_finding(inspection, SEVERITY_CRITICAL, node);

	summarize(finding, node, outage);
	if (!inspection->wants_words)
		return;
	if (node->row)
		finding_cite(finding, "GUID %s, missing since %s", node_subject(node).text,
			     time_in_words(node->row->unseen_since).text);
	else
		finding_cite(finding, "the plan has it, and no sweep has found it");
	if (outage->links_still_up)
		finding_cite(finding, "%zu of its links still train, so it has power",
			     outage->links_still_up);
	if (outage->weakest)
		finding_cite(finding, "with other faults, %s is left with %u of %u uplinks",
			     NODE_WORDS(outage->weakest), outage->weakest->active_uplinks,
			     outage->weakest->uplinks);
	cite_a_cable(finding, node);
	if (!outage->hides_the_rest)
		cite_adapters(finding, inspection->graph, node);
	if (outage->links_still_up)
		ADVICE(finding, "Its firmware or management is hung, or it wants another M_Key. It "
				"may still forward. If it stays silent, restart it.");
	else
		ADVICE(finding, "Check its power and its status light, then restart it. If it was "
				"removed on purpose, take it out of the plan; without a plan it is "
				"forgotten after a week.");
}

static void report_isolation(struct inspection *inspection, const struct graph_node *node,
			     const struct outage *outage)
{
	struct finding_row *finding = node_finding(inspection, SEVERITY_CRITICAL, node);

	SUMMARY(finding,
		"%s, the switch of this exporter's host, is isolated: none of the %zu switches "
		"beyond it can be seen.",
		NODE_WORDS(node), outage->switches_hidden);
	finding_cite(finding, "it answers, but none of its cables leads to a switch that does");
	ADVICE(finding,
	       "Check its uplinks, then the power of the switches that they lead to. The "
	       "rest of the fabric may be well: `" PROGRAM " doctor --collector.fabric` on a "
	       "host of another switch shows that.");
}

/* With no node in sight the verdict cannot be OK. One lost subnet of several may be gone for good.
 */
static void skip_if_out_of_sight(struct inspection *inspection)
{
	const struct graph_port *own_link = NULL;
	bool any_answers = false;

	FOR_EACH_NODE(node, inspection->graph) {
		if (!node->row)
			continue;
		if (node->row->presence == NODE_ANSWERS)
			any_answers = true;
		FOR_EACH_PORT(port, node) {
			const struct graph_node *neighbor =
				node->row->is_local ? port_neighbor(port) : NULL;

			if (neighbor && neighbor->row &&
			    neighbor->row->presence == NODE_OUT_OF_SIGHT)
				own_link = port_far_end(port);
		}
	}
	if (own_link && any_answers)
		check_skip(inspection, OUT_OF_SIGHT, END_WORDS(own_link));
	else if (own_link)
		check_cannot_answer(inspection, OUT_OF_SIGHT, END_WORDS(own_link));
}

/* The finding belongs to a shard that sees this switch from the other side, if at all. */
static void skip_if_cut_off(struct inspection *inspection)
{
	FOR_EACH_NODE(node, inspection->graph) {
		if (!node->row || !node->row->is_local)
			continue;
		FOR_EACH_PORT(port, node) {
			const struct graph_node *own = port_neighbor(port);

			if (own && !own->in_shard && (node_is_dead_switch(own) || own->is_isolated))
				check_cannot_answer(
					inspection,
					"%s, the switch of this host, cuts this shard off "
					"from the fabric",
					NODE_WORDS(own));
		}
	}
}

static void check_switch_down(struct inspection *inspection)
{
	const struct graph *graph = inspection->graph;
	struct outage *outages = NULL;
	struct ration ration = { 0 };

	if (graph->n_nodes && !graph->outlook->has_past && !graph->has_plan)
		check_skip(inspection, "a switch or cable that failed earlier can be missed only "
				       "with --expect.topology, or a server's --state.directory");
	skip_if_out_of_sight(inspection);
	skip_if_cut_off(inspection);
	FOR_EACH_NODE(node, graph) {
		if ((!node_is_dead_switch(node) && !node->is_isolated) || !node->in_shard ||
		    !ration_allows(&ration, SEVERITY_CRITICAL))
			continue;
		if (!outages)
			outages = outages_of(graph);
		if (node->is_isolated)
			report_isolation(inspection, node, &outages[node - graph->nodes]);
		else
			report_dead_switch(inspection, node, &outages[node - graph->nodes]);
	}
	ration_close(inspection, &ration, "switches do not answer");
	free(outages);
}

const struct check switch_down_check = {
	.name = "switch_down",
	.run = check_switch_down,
	.topic = ABOUT_FABRIC,
	.needs = { GRAPH_TABLES },
	.symptom = RETRY_EXCEEDED " on the hosts behind it, and less bandwidth on others",
};

static bool has_planned_uplinks(const struct graph_node *node)
{
	FOR_EACH_PORT(port, node) {
		if (port->planned && port->planned->node->tier > node->tier)
			return true;
	}
	return false;
}

static void check_uneven_uplinks(struct inspection *inspection)
{
	struct ration ration = { 0 };

	FOR_EACH_NODE(node, inspection->graph) {
		struct finding_row *finding;

		if (node->uplinks >= node->usual_uplinks || node->is_missing || !node->in_shard ||
		    has_planned_uplinks(node) || !ration_allows(&ration, SEVERITY_INFO))
			continue;
		finding = node_finding(inspection, SEVERITY_INFO, node);
		SUMMARY(finding,
			"%s has %u uplink%s, where most switches of its tier have %u or more.",
			NODE_WORDS(node), node->uplinks, plural(node->uplinks),
			node->usual_uplinks);
		finding_cite(finding,
			     "it is in tier %d, counted from the leaves, and has %u adapter%s",
			     node->tier, node->n_adapters, plural(node->n_adapters));
		ADVICE(finding, "Look for cables that were never plugged in or never came up. If "
				"it is meant, say so with a plan: `" PROGRAM " topology` prints "
				"one for --expect.topology.");
	}
	ration_close(inspection, &ration, "switches have fewer uplinks than most of their tier");
}

const struct check uneven_uplinks_check = {
	.name = "uneven_uplinks",
	.run = check_uneven_uplinks,
	.topic = ABOUT_FABRIC,
	.needs = { GRAPH_TABLES },
	.symptom = "no error, only less bandwidth to the hosts of other switches",
};
