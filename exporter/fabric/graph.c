/* Builds the graph's nodes, ports and cables from rows. */
#include "fabric/graph.h"

#include <stdlib.h>

#include "fabric/analysis.h"
#include "fabric/planned_nodes.h"
#include "rows/physical.h"
#include "snapshot/node_names.h"

static int compare_with_node(const void *guid, const void *node)
{
	return compare_numbers(*(const uint64_t *)guid,
			       ((const struct graph_node *)node)->guid.value);
}

struct graph_node *graph_find_node(const struct graph *graph, struct reading guid)
{
	uint64_t value = guid.value;

	if (!reading_known(guid))
		return NULL;
	return search(&value, graph->nodes, graph->n_known, sizeof(*graph->nodes),
		      compare_with_node);
}

struct graph_port *graph_find_port(const struct graph *graph, struct reading guid, int port)
{
	return node_port(graph_find_node(graph, guid), port);
}

/* Like graph_find_node(), for rows that come in GUID order. `*place` starts at 0, and moves on. */
static struct graph_node *next_node(const struct graph *graph, struct reading guid, size_t *place)
{
	if (!reading_known(guid))
		return NULL;
	while (*place < graph->n_known && graph->nodes[*place].guid.value < guid.value)
		++*place;
	if (*place == graph->n_known || graph->nodes[*place].guid.value != guid.value)
		return NULL;
	return &graph->nodes[*place];
}

static void add_known_node(struct graph *graph, const struct graph_node_row *row)
{
	struct graph_node *node = &graph->nodes[graph->n_nodes];

	if (!reading_known(row->node_guid))
		return;
	node->row = row;
	node->guid = row->node_guid;
	node->description = node_name(graph->snapshot, row->node_guid, row->node_desc);
	node->has_name = node->description != row->node_desc || !row->has_factory_name;
	node->subnet = row->subnet;
	node->role = row->role;
	node->is_missing = row->presence == NODE_MISSING;
	node->in_shard = row->in_shard;
	graph->n_known = ++graph->n_nodes;
}

/* A real subnet has a tenth of this at most. A damaged file may claim 254 for each node. */
#define MOST_PORTS 3000000

void graph_widen_node(struct graph *graph, struct graph_node *node, int port)
{
	if (port <= node->last_port || port > HIGHEST_PORT ||
	    graph->n_ports + (port - node->last_port) > MOST_PORTS)
		return;
	graph->n_ports += port - node->last_port;
	node->last_port = port;
}

static void size_known_nodes(struct graph *graph)
{
	size_t place = 0;

	FOR_EACH_ROW(graph_port_row, row, snapshot_view(graph->snapshot, &graph_port_table)) {
		struct graph_node *node = next_node(graph, row->node_guid, &place);

		if (node)
			graph_widen_node(graph, node, row->port);
	}
}

static void allocate_ports(struct graph *graph)
{
	struct graph_port *next;

	/* Each node also has a port 0. */
	graph->n_ports += graph->n_nodes;
	next = graph->ports = xcalloc(graph->n_ports, sizeof(*graph->ports));
	FOR_EACH_NODE(node, graph) {
		node->ports = next;
		for (int number = 0; number <= node->last_port; number++)
			*next++ = (struct graph_port){ .node = node, .number = number };
	}
}

static void attach_rows(struct graph *graph)
{
	struct view steps = snapshot_view(graph->snapshot, &cable_step_table);
	struct graph_port *port;
	size_t place = 0;

	FOR_EACH_ROW(graph_port_row, row, snapshot_view(graph->snapshot, &graph_port_table)) {
		port = node_port(next_node(graph, row->node_guid, &place), row->port);
		if (port)
			port->row = row;
	}
	place = 0;
	FOR_EACH_ROW(graph_counter_row, row, snapshot_view(graph->snapshot, &graph_counter_table)) {
		port = node_port(next_node(graph, row->node_guid, &place), row->port);
		if (port)
			port->counters = row;
	}

	/* The steps are in the order of their ports, so those of one port are neighbours. */
	for (size_t i = 0; i < steps.count; i++) {
		const struct cable_step_row *step = steps.rows[i];

		port = graph_find_port(graph, step->node_guid, step->port);
		if (!port)
			continue;
		if (!port->steps.count)
			port->steps.rows = &steps.rows[i];
		port->steps.count++;
	}
}

/* The port that this one's row leads to, if that one's row leads back. */
static struct graph_port *recorded_far_end(const struct graph *graph, const struct graph_port *port)
{
	struct graph_port *far;

	if (!port->row)
		return NULL;
	far = graph_find_port(graph, port->row->remote_node_guid, port->row->remote_port);
	if (!far || far == port || !far->row || far->row->remote_port != port->number ||
	    !reading_is(far->row->remote_node_guid, port->node->guid.value))
		return NULL;
	return far;
}

static bool is_lower(const struct graph_port *a, const struct graph_port *b)
{
	struct reading left = a->node->guid, right = b->node->guid;

	if (reading_known(left) != reading_known(right))
		return reading_known(left);
	if (left.value != right.value)
		return left.value < right.value;
	return a < b;
}

static enum cable_status status_between(const struct graph_port *a, const struct graph_port *b)
{
	if (port_status(a) == LINK_DOWN || port_status(b) == LINK_DOWN)
		return CABLE_DOWN;
	if (port_status(a) == LINK_UP && port_status(b) == LINK_UP)
		return CABLE_UP;
	if (port_status(a) == LINK_UNANSWERED || port_status(b) == LINK_UNANSWERED)
		return CABLE_UNANSWERED;
	return CABLE_DOWN;
}

static void add_cable(struct graph *graph, struct graph_port *a, struct graph_port *b,
		      bool was_seen)
{
	struct cable *cable = &graph->cables[graph->n_cables++];

	cable->ends[0] = is_lower(a, b) ? a : b;
	cable->ends[1] = is_lower(a, b) ? b : a;
	cable->status = status_between(a, b);
	cable->was_seen = was_seen;
	a->cable = b->cable = cable;

	/* Two ports that are both up, but not known to be up with each other, share no link. */
	if (!was_seen && cable->status == CABLE_UP)
		cable->status = CABLE_DOWN;
}

static bool plan_disagrees(const struct graph_port *port, const struct graph_port *far)
{
	return (port->planned && port->planned != far) || (far->planned && far->planned != port);
}

/* A cable that is up counts whatever the plan says. One that is only remembered yields to it. */
static void add_cables(struct graph *graph)
{
	struct graph_port *end = graph->ports + graph->n_ports;

	graph->cables = xcalloc(graph->n_ports / 2, sizeof(*graph->cables));
	for (struct graph_port *port = graph->ports; port < end; port++) {
		struct graph_port *far = port->cable ? NULL : recorded_far_end(graph, port);

		if (far && (status_between(port, far) == CABLE_UP || !plan_disagrees(port, far)))
			add_cable(graph, port, far, true);
	}
	for (struct graph_port *port = graph->ports; port < end; port++) {
		if (port->planned && !port->cable && !port->planned->cable)
			add_cable(graph, port, port->planned, false);
	}
}

struct graph *graph_new(const struct snapshot *snapshot)
{
	static const struct outlook_row whole_fabric = { .shards = 1 };
	struct view nodes = snapshot_view(snapshot, &graph_node_table);
	struct graph *graph = xcalloc(1, sizeof(*graph));
	struct planned_nodes planned;

	graph->snapshot = snapshot;
	graph->outlook = view_first(snapshot_view(snapshot, &outlook_table));
	if (!graph->outlook || graph->outlook->shards < 1)
		graph->outlook = &whole_fabric;
	graph->has_physical_rows = snapshot_view(snapshot, &bit_error_table).count ||
				   snapshot_view(snapshot, &fabric_module_table).count;
	graph->nodes = xcalloc(nodes.count, sizeof(*graph->nodes));
	FOR_EACH_ROW(graph_node_row, row, nodes)
		add_known_node(graph, row);
	size_known_nodes(graph);
	planned_nodes_add(&planned, graph);
	allocate_ports(graph);
	attach_rows(graph);
	planned_nodes_connect(&planned, graph);
	add_cables(graph);

	graph_find_causes(graph);
	graph_find_tiers(graph);
	graph_find_usual_uplinks(graph);
	graph_find_due_rates(graph);
	return graph;
}

void graph_free(struct graph *graph)
{
	if (!graph)
		return;
	free(graph->nodes);
	free(graph->ports);
	free(graph->cables);
	free(graph);
}

bool cable_is_active(const struct cable *cable)
{
	return cable->status == CABLE_UP && reading_is(cable->ends[0]->row->state, PORT_ACTIVE);
}

struct graph_port *cable_bottom(const struct cable *cable)
{
	if (cable->ends[1]->node->tier < cable->ends[0]->node->tier)
		return cable->ends[1];
	return cable->ends[0];
}

const char *cable_subnet(const struct cable *cable)
{
	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		const struct graph_node *node = cable->ends[i]->node;

		if (node->row && node_is_switch(node))
			return node->subnet;
	}
	return cable->ends[0]->node->subnet;
}

struct switch_model node_model(const struct graph_node *node)
{
	if (!node->row || !node_is_switch(node))
		return (struct switch_model){ 0 };
	return (struct switch_model){ node->row->device_id.value, node->row->last_port };
}
