#include "fabric/graph_rows.h"

#include <stdlib.h>

#include "fabric/fec_reads.h"
#include "node_description.h"
#include "text.h"

static const struct visit *visit_at(const struct sweep *sweep, const struct port *port)
{
	return &sweep->visits[port - sweep->subnet->topology.ports];
}

/*
 * A switch that is silent has died if some of its links have just gone down and none is known to
 * be up. Other silence proves nothing: the routes to a live switch may lead through a dead one.
 */
static bool has_lost_its_links(const struct sweep *sweep, const struct node *node)
{
	const struct topology *topology = &sweep->subnet->topology;
	bool any_lost = false;

	for (unsigned int number = 1; number <= node->last_port; number++) {
		const struct port *port = &topology->ports[node->first_port + number];
		const struct port *far = far_end(topology, port);

		if (port->cabled && far && visit_at(sweep, far)->has_state)
			return false;
		if (port->was_lost)
			any_lost = true;
	}
	return any_lost;
}

/* Marks the nodes that answered, and those that a discovery found behind them on cables still up.
 */
static bool *find_nodes_in_reach(const struct sweep *sweep)
{
	const struct topology *topology = &sweep->subnet->topology;
	bool *in_reach = xcalloc(topology->n_nodes, sizeof(bool));
	uint32_t *queue = xcalloc(topology->n_nodes, sizeof(uint32_t));
	size_t length = 0;

	for (uint32_t i = 0; i < topology->n_nodes; i++) {
		in_reach[i] = sweep_presence(sweep, &topology->nodes[i]) == PRESENT ||
			      i == topology->ports[topology->origin].node;
		if (in_reach[i])
			queue[length++] = i;
	}
	for (size_t next = 0; next < length; next++) {
		const struct node *node = &topology->nodes[queue[next]];

		for (unsigned int number = 1; number <= node->last_port; number++) {
			const struct port *port = &topology->ports[node->first_port + number];
			const struct port *far = far_end(topology, port);

			if (!port->cabled || !far || in_reach[far->node] ||
			    (is_switch(node_of(topology, far)) &&
			     has_lost_its_links(sweep, node_of(topology, far))))
				continue;
			in_reach[far->node] = true;
			queue[length++] = far->node;
		}
	}
	free(queue);
	return in_reach;
}

static bool is_untried(const struct topology *topology, const struct port *port)
{
	return port->has_come_up || !node_of(topology, port)->found;
}

static enum link_status status_of(const struct topology *topology, const struct port *port,
				  const bool *in_reach)
{
	const struct port *far = far_end(topology, port);

	if (far && port->cabled && in_reach[far->node])
		return LINK_UP;
	if (port->info.state <= PORT_DOWN)
		return LINK_DOWN;

	/*
	 * If both its old ends answer and are up, it is taken for the same cable until a discovery
	 * has tried it. A link that one did try, and got nothing through, is not.
	 */
	if (far && in_reach[far->node] && far_end(topology, far) == port &&
	    far->info.state > PORT_DOWN &&
	    (is_untried(topology, port) || is_untried(topology, far)))
		return LINK_UP;
	return LINK_UNANSWERED;
}

static void add_port(const struct sweep *sweep, const struct port *port, const bool *in_reach)
{
	const struct topology *topology = &sweep->subnet->topology;
	struct graph_port_row *row = rows_add(sweep->rows, &graph_port_table);
	struct link_speeds speeds = link_speeds_of(topology, port);

	row->node_guid = reading_of(node_of(topology, port)->guid);
	row->port = port->number;
	row->status = status_of(topology, port, in_reach);
	if (port->info.state) {
		row->state = reading_of(port->info.state);
		row->physical_state = reading_of(port->info.physical_state);
	}
	row->remote_port = NO_PORT;
	if (row->status == LINK_UP) {
		row->remote_node_guid = reading_of(port->far_guid);
		row->remote_port = port->far_number;
	}
	if (!is_switch(node_of(topology, port))) {
		row->port_guid = reading_of(port->guid);
		if (lid_is_assigned(port->info.lid))
			row->lid = reading_of(port->info.lid);
	}
	row->rate = speeds.rate;
	row->width = speeds.width;
	row->expected_rate = speeds.expected_rate;
	row->expected_width = speeds.expected_width;
}

/* Returns whether any counter is above 0. */
static bool add_counters(const struct sweep *sweep, const struct port *port)
{
	const struct link *link = sweep_link(sweep, port);
	struct graph_counter_row *row;

	if (!link || !reading_known(link->link_downed))
		return false;
	row = rows_add(sweep->rows, &graph_counter_table);
	row->node_guid = reading_of(node_of(&sweep->subnet->topology, port)->guid);
	row->port = port->number;
	graph_counters_from_link(row, link);
	row->counts[CABLE_UNCORRECTABLE_BLOCKS] = fec_reads_blocks(sweep, port);
	for (size_t i = 0; i < N_CABLE_COUNTERS; i++) {
		if (reading_positive(row->counts[i]))
			return true;
	}
	return false;
}

static void add_node(const struct sweep *sweep, const struct node *node, const char *subnet)
{
	const struct topology *topology = &sweep->subnet->topology;
	struct graph_node_row *row = rows_add(sweep->rows, &graph_node_table);
	uint16_t lid = topology->ports[node->first_port].info.lid;

	row->node_guid = reading_of(node->guid);
	TEXT_COPY(row->subnet, subnet);
	TEXT_COPY(row->node_desc, node->description);
	row->role = node_role_of(node->type, node->device_id, node->description);
	row->has_factory_name = description_is_factory(node->description);
	row->is_local = node == node_of(topology, &topology->ports[topology->origin]);
	row->last_port = node->last_port;
	row->device_id = reading_of(node->device_id);
	if (is_switch(node) && lid_is_assigned(lid))
		row->lid = reading_of(lid);
}

/* An adapter's other port may be on another subnet, whose sweep speaks for it. */
static bool is_in_sight(const struct sweep *sweep, const struct port *port)
{
	const struct topology *topology = &sweep->subnet->topology;

	return is_switch(node_of(topology, port)) || port->cabled ||
	       port == &topology->ports[topology->origin] ||
	       visit_at(sweep, port)->presence == PRESENT;
}

bool graph_rows_add(const struct sweep *sweep, const char *subnet)
{
	const struct topology *topology = &sweep->subnet->topology;
	bool *in_reach = find_nodes_in_reach(sweep);
	bool any_counts = false;

	for (size_t i = 0; i < topology->n_nodes; i++) {
		const struct node *node = &topology->nodes[i];

		if (!in_reach[i])
			continue;
		add_node(sweep, node, subnet);
		for (unsigned int number = 1; number <= node->last_port; number++) {
			const struct port *port = &topology->ports[node->first_port + number];

			if (!is_in_sight(sweep, port))
				continue;
			add_port(sweep, port, in_reach);
			if (add_counters(sweep, port))
				any_counts = true;
		}
	}
	free(in_reach);
	return any_counts;
}
