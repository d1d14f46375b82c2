/*
 * The fabric as people think of it: switches in tiers, adapters and cables. It is a function of a
 * snapshot's rows, and joins what answers, what is remembered and what is planned.
 */
#ifndef FABRIC_GRAPH_H
#define FABRIC_GRAPH_H

#include "node_description.h"
#include "snapshot/memory_tables.h"
#include "snapshot/plan_table.h"
#include "snapshot/snapshot.h"

struct graph_node;
struct cable;

struct graph_port {
	struct graph_node *node;
	int number;
	const struct graph_port_row *row;	  /* NULL if nothing is known of the port */
	const struct graph_counter_row *counters; /* NULL if they were not read */
	struct view steps;			  /* struct cable_step_row */

	struct cable *cable;	    /* or NULL */
	struct graph_port *planned; /* where the plan says that it leads, or NULL */
	const struct planned_cable_row *plan_row;
};

struct graph_node {
	const struct graph_node_row *row; /* NULL for a node that only the plan has */
	struct reading guid;		  /* absent if the plan gives it only a name */
	const char *description;	  /* or its name in --node-name-map, or in the plan */
	const char *subnet;
	enum node_role role;
	bool has_name; /* its description is not the maker's */
	bool is_missing;
	bool in_shard;
	const struct planned_end *stands_in_for; /* a planned switch whose cables it has, or NULL */

	/*
	 * The dead switch that explains why this node is missing: the node itself, or the one that
	 * hides it. It is NULL for a node that answers, and for a host that is merely off. It may
	 * also be this host's own switch, if that is isolated: it answers, but all the switches
	 * beyond it went missing at once.
	 */
	struct graph_node *cause;
	bool is_isolated;
	uint64_t failed_at; /* when it went missing or was isolated, or 0 if that is not known */

	/* Of a switch. Leaves are tier 1, and an uplink is a cable to a higher tier. */
	int tier;
	unsigned int n_adapters, uplinks, active_uplinks;
	unsigned int usual_uplinks; /* more than half of its tier have at least this many */

	int last_port;
	struct graph_port *ports; /* one for each of 0 to last_port */
};

enum cable_status {
	CABLE_UP,
	CABLE_DOWN,
	CABLE_UNANSWERED, /* its link is up, but the node at one end does not answer */
	CABLE_LOST,	  /* a dead switch explains it */
};

/* A cable that is up, that has been, or that the plan puts between two ports that are free. */
struct cable {
	struct graph_port *ends[2]; /* the first is the lower by GUID and port, and names it */
	enum cable_status status;
	bool was_seen;	   /* false if only the plan has it */
	uint64_t due_rate; /* if it is active at less than it should be, that rate; otherwise 0 */
};

struct graph {
	const struct snapshot *snapshot;
	const struct outlook_row *outlook; /* never NULL */
	bool has_plan;
	bool has_physical_rows; /* of bit errors or modules */

	/* The first n_known have rows, and are in GUID order. Only the plan has the rest. */
	struct graph_node *nodes;
	size_t n_nodes, n_known;
	struct graph_port *ports; /* of all nodes, in their order */
	size_t n_ports;
	struct cable *cables;
	size_t n_cables;
	int top_tier;
};

/* The snapshot must outlive the graph. Without rows of the fabric, the graph has no nodes. */
struct graph *graph_new(const struct snapshot *snapshot);
void graph_free(struct graph *graph);

/* These find only nodes that have rows, and return NULL for any other. */
struct graph_node *graph_find_node(const struct graph *graph, struct reading guid);
struct graph_port *graph_find_port(const struct graph *graph, struct reading guid, int port);

// NOLINTBEGIN(bugprone-macro-parentheses): a declarator cannot take them
#define FOR_EACH_NODE(node, graph)                                                                 \
	for (struct graph_node *node = (graph)->nodes; node < (graph)->nodes + (graph)->n_nodes;   \
	     node++)
#define FOR_EACH_PORT(port, owner)                                                                 \
	for (struct graph_port *port = (owner)->ports + 1;                                         \
	     port <= (owner)->ports + (owner)->last_port; port++)
#define FOR_EACH_CABLE(each, graph)                                                                \
	for (struct cable *each = (graph)->cables; each < (graph)->cables + (graph)->n_cables;     \
	     each++)
// NOLINTEND(bugprone-macro-parentheses)

/* NULL if there is no node, or it has no such port. */
static inline struct graph_port *node_port(const struct graph_node *node, int port)
{
	if (!node || port < 1 || port > node->last_port)
		return NULL;
	return &node->ports[port];
}

/* The other end of the port's cable, or NULL if it has none. */
static inline struct graph_port *port_far_end(const struct graph_port *port)
{
	if (!port->cable)
		return NULL;
	return port->cable->ends[port->cable->ends[0] == port];
}

static inline struct graph_node *port_neighbor(const struct graph_port *port)
{
	return port->cable ? port_far_end(port)->node : NULL;
}

static inline enum link_status port_status(const struct graph_port *port)
{
	return port->row ? port->row->status : LINK_UNKNOWN;
}

static inline bool node_is_switch(const struct graph_node *node)
{
	return node->role == ROLE_SWITCH;
}

static inline bool node_is_dead_switch(const struct graph_node *node)
{
	return node->cause == node;
}

static inline bool cable_has_role(const struct cable *cable, enum node_role role)
{
	return cable->ends[0]->node->role == role || cable->ends[1]->node->role == role;
}

/* Whether it is up, and a subnet manager has made it carry traffic. */
bool cable_is_active(const struct cable *cable);

/* The end that is nearer to the hosts. Sentences about a cable start from it. */
struct graph_port *cable_bottom(const struct cable *cable);

static inline struct graph_port *cable_top(const struct cable *cable)
{
	return cable->ends[cable->ends[0] == cable_bottom(cable)];
}

/* A dual-port adapter can be on two subnets, so a switch at either end has the say. */
const char *cable_subnet(const struct cable *cable);

struct switch_model node_model(const struct graph_node *node);

#endif
