/* The fabric collector: every switch port and every linked adapter port of each subnet. */
#include <errno.h>

#include "fabric/shard.h"
#include "fabric/sweep.h"
#include "text.h"

static const struct label count_keys[] = {
	{ DEVICE_LABEL(fabric_count_row) },
	{ PORT_LABEL(fabric_count_row) },
	{ LABEL("node_type", LABEL_TEXT, fabric_count_row, node_type), .privacy = PUBLIC,
	  .help = "ca, switch, router or other." },
	{ SUBNET_LABEL(fabric_count_row) },
	{ 0 },
};

static const struct column count_columns[] = {
	{ GAUGE("nodes", fabric_count_row, nodes),
	  .help = "Nodes that answered the last timed sweep from this local port, in all shards." },
	{ GAUGE("unreachable_nodes", fabric_count_row, unreachable),
	  .help = "Nodes that were seen within the last hour and no longer answer, in all "
		  "shards." },
	{ 0 },
};

const struct table fabric_count_table = {
	.name = "fabric_counts",
	.help = "The nodes that each sweep found, by type.",
	.prefix = "rdma_fabric_",
	.row_size = sizeof(struct fabric_count_row),
	.keys = count_keys,
	.groups = { { count_columns } },
};

struct shard_row {
	int32_t shard, shards;
	char subnet[SUBNET_NAME_SIZE];
	struct reading info;
} PACKED;

static const struct label shard_keys[] = {
	{ LABEL("shard", LABEL_INDEX, shard_row, shard), .help = "This exporter's share, from 0." },
	{ LABEL("shards", LABEL_INDEX, shard_row, shards), .help = "How many shares there are." },
	{ SUBNET_LABEL(shard_row) },
	{ 0 },
};

static const struct column shard_columns[] = {
	{ GAUGE("shard_info", shard_row, info),
	  .help = "The share of the fabric that this exporter has swept; always 1." },
	{ 0 },
};

static const struct table shard_table = {
	.name = "fabric_shards",
	.help = "The share of each fabric that was swept.",
	.prefix = "rdma_fabric_",
	.row_size = sizeof(struct shard_row),
	.keys = shard_keys,
	.groups = { { shard_columns } },
};

struct node_row {
	char subnet[SUBNET_NAME_SIZE];
	char node_type[8];
	char node_desc[NODE_DESC_SIZE];
	struct reading node_guid, info, counters_missing;
} PACKED;

static const struct label node_keys[] = {
	{ NODE_GUID_LABEL(node_row) },
	{ SUBNET_LABEL(node_row) },
	{ 0 },
};

static const struct label node_labels[] = {
	{ NODE_NAME_LABEL("node_desc", node_row, node_desc, node_guid),
	  .help = "The node's description." },
	{ LABEL("node_type", LABEL_TEXT, node_row, node_type), .privacy = PUBLIC,
	  .help = "ca, switch, router or other." },
	{ 0 },
};

static const struct column node_columns[] = {
	{ GAUGE("node_info", node_row, info), .labels = node_labels,
	  .help = "A node that answers; always 1." },
	{ GAUGE("node_counters_missing", node_row, counters_missing),
	  .help = "1, and present only, while a node answers but some of its ports' counters do "
		  "not. If it lasts, this host may not be a full member of the default "
		  "partition." },
	{ 0 },
};

static const struct table node_table = {
	.name = "fabric_nodes",
	.help = "Each node of this shard that answers.",
	.prefix = "rdma_fabric_",
	.row_size = sizeof(struct node_row),
	.most_rows = 200000,
	.keys = node_keys,
	.groups = { { node_columns } },
};

static const struct label port_keys[] = {
	{ NODE_GUID_LABEL(fabric_port_row) },
	{ PORT_LABEL(fabric_port_row) },
	{ SUBNET_LABEL(fabric_port_row) },
	{ 0 },
};

static const struct label port_labels[] = {
	{ NODE_NAME_LABEL("node_desc", fabric_port_row, node_desc, node_guid),
	  .help = "The node's description." },
	{ LABEL("node_type", LABEL_TEXT, fabric_port_row, node_type), .privacy = PUBLIC,
	  .help = "ca, switch, router or other." },
	{ LABEL("remote_node_guid", LABEL_GUID, fabric_port_row, remote_node_guid),
	  .help = "The GUID of the node at the cable's far end." },
	{ LABEL("remote_port", LABEL_INDEX, fabric_port_row, remote_port),
	  .help = "The port at the far end." },
	{ NODE_NAME_LABEL("remote_node_desc", fabric_port_row, remote_node_desc, remote_node_guid),
	  .help = "The description of the node at the far end." },
	{ 0 },
};

static const struct column port_columns[] = {
	{ GAUGE("info", fabric_port_row, info), .labels = port_labels,
	  .help = "A port that has or had a link, and the cable's far end; always 1. A link that "
		  "goes down keeps its last far end." },
	{ GAUGE("expected_rate_bytes_per_second", fabric_port_row, expected_rate),
	  .help = "The best rate that both ends have enabled. A link below it has trained badly." },
	{ GAUGE("expected_width_lanes", fabric_port_row, expected_width),
	  .help = "The most lanes that both ends have enabled." },
	{ 0 },
};

const struct table fabric_port_table = {
	.name = "fabric_ports",
	.help = "Each port of those nodes.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct fabric_port_row),
	.most_rows = 1000000,
	.keys = port_keys,
	.groups = { { port_columns }, { link_columns, offsetof(struct fabric_port_row, link) } },
};

static void set_speed(struct reading *rate, struct reading *width, uint8_t widths, uint8_t speeds)
{
	unsigned int lanes = best_lanes(widths);

	if (lanes)
		*width = reading_of(lanes);
	if (lanes && speeds)
		*rate = reading_of(lanes * best_lane_rate(speeds));
}

/* The width and speed of a link that is down are left over from before. */
static void describe_link(struct fabric_port_row *row, const struct port *port,
			  const struct port *far)
{
	const struct port_info *info = &port->info;

	row->link.state = reading_of(info->state);
	row->link.physical_state = reading_of(info->physical_state);
	if (info->state <= PORT_DOWN)
		return;
	set_speed(&row->link.rate, &row->link.width, info->active_width, info->active_speed);
	if (far && port->cabled)
		set_speed(&row->expected_rate, &row->expected_width,
			  info->enabled_widths & far->info.enabled_widths,
			  info->enabled_speeds & far->info.enabled_speeds);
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
		describe_link(row, port, far);
}

/* The best of its ports. */
static enum presence presence_of(const struct sweep *sweep, const struct node *node)
{
	enum presence presence = UNASKED;

	for (unsigned int number = 0; number <= node->last_port && presence != PRESENT; number++) {
		enum presence own = sweep->visits[node->first_port + number].presence;

		if (own == PRESENT || own == SILENT)
			presence = own;
	}
	return presence;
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
		presence = presence_of(sweep, node);
		present += presence == PRESENT;
		if (presence == PRESENT && shard_has(sweep->shard, node->guid))
			add_node(sweep, node, subnet);
		if (presence != PRESENT && now - node->seen_at < NODE_MEMORY)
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

static void sweep_subnet(struct context *context, struct sweep *sweep, struct output *output)
{
	const char *subnet = config_subnet(context->config, sweep->local->target.device);
	int error = sweep_run(sweep, context->deadline);
	struct shard_row *shard;

	if (error && error != -ETIME) {
		rows_clear(&output->rows);
		output_failure(output, "the port failed during a sweep: %s", strerror(-error));
		return;
	}
	output->outcome.truncated = error == -ETIME;
	for (int type = 0; type <= IB_NODE_ROUTER; type++)
		add_nodes(sweep, type, subnet, !error);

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
	.tables = { &fabric_count_table, &shard_table, &node_table, &fabric_port_table },
	.list = local_ports_list,
	.collect = collect,
};
