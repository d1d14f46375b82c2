/* The fabric collector: every switch port and every linked adapter port of each subnet. */
#include <errno.h>

#include "fabric/fec_reads.h"
#include "fabric/graph_rows.h"
#include "fabric/tables.h"
#include "fabric/visit.h"
#include "rows/graph.h"
#include "shard.h"
#include "text.h"

/* The questions about FEC may take as long as the rest of the sweep did, and this much more. */
#define FEC_GRACE (2 * SECOND)

static void describe_link(struct fabric_port_row *row, const struct topology *topology,
			  const struct port *port)
{
	struct link_speeds speeds = link_speeds_of(topology, port);

	row->link.state = reading_of(port->info.state);
	row->link.physical_state = reading_of(port->info.physical_state);
	row->link.rate = speeds.rate;
	row->link.width = speeds.width;
	row->expected_rate = speeds.expected_rate;
	row->expected_width = speeds.expected_width;
}

static void describe_port(const struct sweep *sweep, const struct port *port, const char *subnet)
{
	const struct topology *topology = &sweep->subnet->topology;
	const struct port *far = far_end(topology, port);
	const struct node *node = node_of(topology, port);
	struct fabric_port_row *row = sweep_row(sweep, port);

	if (!row)
		return;
	row->node_guid = reading_of(node->guid);
	row->port = port->number;
	TEXT_COPY(row->subnet, subnet);
	TEXT_COPY(row->node_type, node_type_name(node));
	TEXT_COPY(row->node_desc, node->description);
	if (port->has_far_end || port_info_is_up(&port->info))
		row->info = reading_of(1);
	row->remote_port = port->has_far_end ? port->far_number : NO_PORT;
	if (port->has_far_end)
		row->remote_node_guid = reading_of(port->far_guid);
	if (far)
		TEXT_COPY(row->remote_node_desc, node_of(topology, far)->description);
	if (sweep->visits[port - topology->ports].has_state)
		describe_link(row, topology, port);
	if (is_switch(node))
		row->transmit_wait_time = wait_time_advance(&memory_of(sweep, port)->lasting.wait,
							    node->device_id, &row->link);
	fec_reads_fill_row(sweep, port, row);
}

static void add_lid(const struct sweep *sweep, const struct port *port, const char *subnet)
{
	const struct topology *topology = &sweep->subnet->topology;
	struct lid_row *row;

	if (sweep->visits[port - topology->ports].presence != PRESENT ||
	    !lid_is_assigned(port->info.lid))
		return;
	row = rows_add(sweep->rows, &lid_table);
	row->node_guid = reading_of(node_of(topology, port)->guid);
	row->port = port->number;
	TEXT_COPY(row->subnet, subnet);
	row->lid = reading_of(port->info.lid);
}

static bool lacks_counters(const struct fabric_port_row *row)
{
	return row && reading_known(row->info) &&
	       (!reading_known(row->link.link_downed) ||
		!reading_known(row->link.traffic.received_bytes));
}

static void add_node(const struct sweep *sweep, const struct node *node, const char *subnet)
{
	struct node_row *row = rows_add(sweep->rows, &node_table);

	row->node_guid = reading_of(node->guid);
	TEXT_COPY(row->subnet, subnet);
	TEXT_COPY(row->node_type, node_type_name(node));
	TEXT_COPY(row->node_desc, node->description);
	row->info = reading_of(1);
	for (unsigned int number = 0; number <= node->last_port; number++) {
		const struct port *port = &sweep->subnet->topology.ports[node->first_port + number];

		describe_port(sweep, port, subnet);
		add_lid(sweep, port, subnet);
		if (lacks_counters(sweep_row(sweep, port)))
			row->counters_missing = reading_of(1);
	}
}

/* A node that the deadline kept from being asked counts as neither. */
static void add_nodes(const struct sweep *sweep, uint8_t type, const char *subnet, bool complete)
{
	const struct topology *topology = &sweep->subnet->topology;
	const char *type_name = node_type_name(&(struct node){ .type = type });
	uint64_t present = 0, unreachable = 0;
	struct fabric_count_row *row;
	int64_t now = clock_now();

	for (const struct node *node = topology->nodes; node < topology->nodes + topology->n_nodes;
	     node++) {
		enum presence presence;

		if (!text_equal(node_type_name(node), type_name))
			continue;
		presence = sweep_presence(sweep, node);
		present += presence == PRESENT;
		if (presence == PRESENT && shard_has(sweep->shard, node->guid))
			add_node(sweep, node, subnet);
		if (presence != PRESENT && now - node->seen_at < UNREACHABLE_FOR)
			unreachable += complete || presence == SILENT || !node->found;
	}
	if (!present && !unreachable && type != IB_NODE_CA && type != IB_NODE_SWITCH)
		return;
	row = rows_add(sweep->rows, &fabric_count_table);
	TEXT_COPY(row->device, sweep->local->target.device);
	row->port = sweep->local->target.port;
	TEXT_COPY(row->subnet, subnet);
	TEXT_COPY(row->node_type, type_name);
	row->nodes = reading_of(present);
	row->unreachable = reading_of(unreachable);
}

/* Half a dead switch would look like many dead cables, so such a sweep is made once more. */
static int sweep_until_whole(struct sweep *sweep, int64_t deadline)
{
	const struct sweep unstarted = *sweep;
	int64_t started_at = clock_now();
	int error = sweep_run(sweep, deadline);

	if (error || !sweep->is_torn || clock_now() - started_at > deadline - clock_now())
		return error;
	sweep_release(sweep);
	*sweep = unstarted;
	rows_clear(sweep->rows);
	return sweep_run(sweep, deadline);
}

/* Returns as sweep_run() does. */
static int ask_everything(const struct context *context, struct sweep *sweep)
{
	int64_t started_at = clock_now(), now, fec_deadline;
	int error = sweep_until_whole(sweep, context->deadline), fec_error;

	if (error && error != -ETIME)
		return error;
	now = clock_now();
	fec_deadline = earliest(context->deadline, now + (now - started_at) + FEC_GRACE);
	fec_error = fec_reads_run(sweep, context->config->diagnosing, fec_deadline);
	return fec_error ? fec_error : error;
}

static void sweep_subnet(struct context *context, struct sweep *sweep, struct output *output)
{
	const char *subnet = config_subnet(context->config, sweep->local->target.device);
	int error = ask_everything(context, sweep);
	struct shard_row *shard;

	if (error && error != -ETIME) {
		rows_clear(&output->rows);
		output_failure(output, "the port failed during a sweep: %s", strerror(-error));
		return;
	}
	output->outcome.truncated = error == -ETIME;
	for (int type = 0; type <= IB_NODE_ROUTER; type++)
		add_nodes(sweep, type, subnet, !error);
	output->outcome.look_again = graph_rows_add(sweep, subnet);

	shard = rows_add(&output->rows, &shard_table);
	shard->shard = (int32_t)sweep->shard.index;
	shard->shards = (int32_t)sweep->shard.count;
	TEXT_COPY(shard->subnet, subnet);
	shard->info = reading_of(1);
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct sweep sweep = {
		.local = local_port_open(context, target, output),
		.shard = context->config->shard,
		.rows = &output->rows,
	};

	if (!sweep.local)
		return;
	sweep.subnet = subnet_enter(context, sweep.local, output);
	if (sweep.subnet && !target_compare(&sweep.subnet->via, target))
		sweep_subnet(context, &sweep, output);
	sweep_release(&sweep);
	local_port_close(sweep.local);
}

const struct collector fabric_collector = {
	.name = "fabric",
	.summary = "State, far end and counters of every port of the subnet; needs umad, and is "
		   "for one or a few hosts",
	.worker = "mad",
	.interval = 30 * SECOND,
	.timeout = 25 * SECOND,
	.tables = { &fabric_count_table, &shard_table, &node_table, &fabric_port_table, &lid_table,
		    &graph_node_table, &graph_port_table, &graph_counter_table },
	.list = local_ports_list,
	.collect = collect,
};
