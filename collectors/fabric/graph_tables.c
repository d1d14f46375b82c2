/* The tables of the fabric's graph. None of them has metrics. */
#include "rows/graph.h"

#define NUMBER(row, field) LABEL(#field, LABEL_NUMBER, row, field)
#define FLAG(row, field) LABEL(#field, LABEL_FLAG, row, field)

const char *const node_role_names[] = { "", "adapter", "switch", "router", "aggregation", NULL };

static const char *const presence_names[] = { "answers", "missing", "out_of_sight", NULL };
static const char *const status_names[] = { "", "down", "unanswered", "up", NULL };

static const struct label node_keys[] = {
	{ NODE_GUID_LABEL(graph_node_row) },
	{ 0 },
};

static const struct label node_details[] = {
	{ SUBNET_LABEL(graph_node_row) },
	{ NODE_NAME_LABEL("node_desc", graph_node_row, node_desc, node_guid),
	  .help = "The node's description." },
	{ LABEL("role", LABEL_ENUM, graph_node_row, role), .names = node_role_names,
	  .help = "adapter, switch, router, or aggregation for the SHARP node inside a switch." },
	{ LABEL("presence", LABEL_ENUM, graph_node_row, presence), .names = presence_names,
	  .help = "answers, missing, or out_of_sight while no sweep reaches its subnet." },
	{ FLAG(graph_node_row, has_factory_name),
	  .help = "Whether the description is the maker's, which other nodes have too." },
	{ FLAG(graph_node_row, is_local), .help = "Whether a sweep starts from this node." },
	{ FLAG(graph_node_row, in_shard), .help = "Whether it belongs to this exporter's shard." },
	{ LABEL("last_port", LABEL_INDEX, graph_node_row, last_port),
	  .help = "The number of its highest port." },
	{ NUMBER(graph_node_row, device_id), .help = "Its model, as NodeInfo gives it." },
	{ NUMBER(graph_node_row, lid), .help = "The LID of a switch." },
	{ NUMBER(graph_node_row, unseen_since),
	  .help = "When a sweep first missed it, in milliseconds since 1970." },
	{ 0 },
};

const struct table graph_node_table = {
	.name = "graph_nodes",
	.help = "Each node of the fabric that answers or is remembered, in all shards.",
	.row_size = sizeof(struct graph_node_row),
	.most_rows = 200000,
	.keys = node_keys,
	.details = node_details,
	.is_remembered = true,
};

static const struct label port_keys[] = {
	{ NODE_GUID_LABEL(graph_port_row) },
	{ PORT_LABEL(graph_port_row) },
	{ 0 },
};

static const struct label port_details[] = {
	{ LABEL("status", LABEL_ENUM, graph_port_row, status), .names = status_names,
	  .help = "up, down, unanswered if the link is up but its far end is silent, or empty if "
		  "its own node is." },
	{ NUMBER(graph_port_row, state), .help = "The logical state, as in rdma_port_state_id." },
	{ NUMBER(graph_port_row, physical_state),
	  .help = "The physical state, as in rdma_port_physical_state_id." },
	{ LABEL("remote_node_guid", LABEL_GUID, graph_port_row, remote_node_guid),
	  .help = "The node at the cable's far end, now or when it was last up." },
	{ LABEL("remote_port", LABEL_INDEX, graph_port_row, remote_port),
	  .help = "The port at that end." },
	{ LABEL("port_guid", LABEL_GUID, graph_port_row, port_guid),
	  .help = "The GUID of an adapter's port." },
	{ NUMBER(graph_port_row, lid), .help = "The LID of an adapter's port." },
	{ NUMBER(graph_port_row, rate), .help = "The link's rate, in bytes a second." },
	{ NUMBER(graph_port_row, width), .help = "Its lanes." },
	{ NUMBER(graph_port_row, expected_rate),
	  .help = "The best rate that both ends have enabled." },
	{ NUMBER(graph_port_row, expected_width),
	  .help = "The most lanes that both ends have enabled." },
	{ NUMBER(graph_port_row, down_since),
	  .help = "When a sweep first missed its cable, in milliseconds since 1970." },
	{ 0 },
};

const struct table graph_port_table = {
	.name = "graph_ports",
	.help = "Each port of those nodes, and where its cable leads.",
	.row_size = sizeof(struct graph_port_row),
	.most_rows = 1000000,
	.keys = port_keys,
	.details = port_details,
	.is_remembered = true,
};

/* Each counter's place in the row, and its member of struct link. */
#define EACH_COUNTER(X)                                                                            \
	X(CABLE_SYMBOL_ERRORS, symbol_error)                                                       \
	X(CABLE_RECEIVE_ERRORS, port_rcv_errors)                                                   \
	X(CABLE_RECOVERIES, link_error_recovery)                                                   \
	X(CABLE_INTEGRITY_ERRORS, local_link_integrity_errors)                                     \
	X(CABLE_OVERRUNS, excessive_buffer_overrun_errors)                                         \
	X(CABLE_DROPS, link_downed)                                                                \
	X(CABLE_DISCARDS, port_xmit_discards)                                                      \
	X(CABLE_WAITING, transmit_wait)

#define NAME(index, member) [index] = #member,
#define COPY(index, member) row->counts[index] = link->member;
#define DETAIL(index, member)                                                                      \
	{ LABEL(#member, LABEL_NUMBER, graph_counter_row, counts[index]),                          \
	  .help = "As in the fabric_ports table." },

const char *const cable_counter_names[] = {
	[CABLE_UNCORRECTABLE_BLOCKS] = "fec_uncorrectable_blocks",
	EACH_COUNTER(NAME)[CABLE_SEEN_DOWN] = "seen_down",
	[CABLE_SYMBOLS_12_MINUTES] = "symbol_error_12_minutes",
	[CABLE_SYMBOLS_125_MINUTES] = "symbol_error_125_minutes",
	NULL,
};

void graph_counters_from_link(struct graph_counter_row *row, const struct link *link)
{
	EACH_COUNTER(COPY)
}

static const struct label counter_keys[] = {
	{ NODE_GUID_LABEL(graph_counter_row) },
	{ PORT_LABEL(graph_counter_row) },
	{ 0 },
};

static const struct label counter_details[] = {
	{ LABEL("fec_uncorrectable_blocks", LABEL_NUMBER, graph_counter_row,
		counts[CABLE_UNCORRECTABLE_BLOCKS]),
	  .is_addition = true, .help = "As in the fabric_ports table." },
	EACH_COUNTER(DETAIL){ 0 },
};

const struct table graph_counter_table = {
	.name = "graph_counters",
	.help = "The errors of this shard's ports, and of the far ends of the cables that it "
		"judges.",
	.row_size = sizeof(struct graph_counter_row),
	.most_rows = 1000000,
	.keys = counter_keys,
	.details = counter_details,
};
