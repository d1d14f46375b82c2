/* The fabric collector's metrics. */
#include "fabric/tables.h"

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
	.is_remembered = true,
};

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

const struct table shard_table = {
	.name = "fabric_shards",
	.help = "The share of each fabric that was swept.",
	.prefix = "rdma_fabric_",
	.row_size = sizeof(struct shard_row),
	.keys = shard_keys,
	.groups = { { shard_columns } },
};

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

const struct table node_table = {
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

static const char *const fec_mode_names[] = {
	[FEC_UNKNOWN] = "",
	[FEC_NONE] = "none",
	[FEC_FIRE_CODE] = "fire_code",
	[FEC_RS] = "rs",
	[FEC_RS_LOW_LATENCY] = "rs_low_latency",
	[FEC_RS2] = "rs2",
	[FEC_OTHER] = "other",
	NULL,
};

static const struct label fec_labels[] = {
	{ LABEL("mode", LABEL_ENUM, fabric_port_row, fec_mode), .names = fec_mode_names,
	  .is_addition = true,
	  .help = "The link's error correction: none, fire_code, rs, rs_low_latency, rs2 or "
		  "other." },
	{ 0 },
};

/* These are columns that only some models have. */
static const struct column optional_columns[] = {
	{ COUNTER("transmit_wait_seconds_total", fabric_port_row, transmit_wait_time),
	  .exponent = -9, .is_addition = true,
	  .help = "Time in which the port had data but could not send, on switches whose tick is "
		  "known. Its rate is the fraction of time that the port was congested." },
	{ GAUGE("fec_info", fabric_port_row, fec_info), .labels = fec_labels, .is_addition = true,
	  .help = "The forward error correction (FEC) that the link uses; always 1." },

	/* No such file exists. Its name is the counter's type in at_ceiling. */
	{ COUNTER("fec_uncorrectable_blocks_total", fabric_port_row, fec_uncorrectable_blocks),
	  .file = "fec_uncorrectable_blocks", .bits = FEC_COUNTER_BITS, .is_addition = true,
	  .help = "Received blocks with more bit errors than FEC could correct. It is read in one "
		  "sweep of four." },
	{ GAUGE("fec_counters_missing", fabric_port_row, fec_counters_missing), .is_addition = true,
	  .help = "1, and present only, while a port offers a count of uncorrectable blocks but "
		  "there is no reading of it, because the link is down or the node is silent." },
	{ 0 },
};

const struct table fabric_port_table = {
	.name = "fabric_ports",
	.help = "Each port of those nodes.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct fabric_port_row),
	.most_rows = 1000000,
	.keys = port_keys,
	.groups = { { port_columns },
		    { link_columns, offsetof(struct fabric_port_row, link) },
		    { optional_columns } },
	.lean_families = lean_port_families,
};

static const struct label lid_keys[] = {
	{ NODE_GUID_LABEL(lid_row) },
	{ PORT_LABEL(lid_row) },
	{ SUBNET_LABEL(lid_row) },
	{ 0 },
};

static const struct column lid_columns[] = {
	{ GAUGE("lid", lid_row, lid),
	  .help = "The LID of an adapter's port, or of a switch's port 0. Other tools' logs name "
		  "ports by it." },
	{ 0 },
};

const struct table lid_table = {
	.name = "fabric_lids",
	.help = "The address of each of those nodes' ports that has one.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct lid_row),
	.most_rows = 200000,
	.keys = lid_keys,
	.groups = { { lid_columns } },
};
