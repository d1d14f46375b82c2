/* The physical collector's metrics. */
#include "rows/physical.h"

#define MOST_NODE_ROWS 200000
#define MOST_PORT_ROWS 1000000

static const struct label gap_keys[] = {
	{ NODE_GUID_LABEL(physical_gap_row) },
	{ SUBNET_LABEL(physical_gap_row) },
	{ 0 },
};

static const char *const gap_names[] = {
	[GAP_NONE] = "",
	[GAP_NO_LID] = "no_lid",
	[GAP_WRONG_LID] = "wrong_lid",
	[GAP_OTHER_MAKER] = "other_maker",
	[GAP_NOT_OFFERED] = "not_offered",
	[GAP_PORT_NUMBERING] = "port_numbering",
	[GAP_SILENT] = "silent",
	[GAP_REFUSED] = "refused",
	[GAP_NONSENSE] = "nonsense",
	[GAP_TOO_SLOW] = "too_slow",
	NULL,
};

static const struct label gap_labels[] = {
	{ LABEL("reason", LABEL_ENUM, physical_gap_row, reason), .names = gap_names,
	  .help = "no_lid, wrong_lid, other_maker, not_offered, port_numbering, silent, refused, "
		  "nonsense or too_slow." },
	{ 0 },
};

static const struct column gap_columns[] = {
	{ GAUGE("node_physical_missing", physical_gap_row, missing), .labels = gap_labels,
	  .help = "1, and present only, while some or all of a node's physical layer cannot be "
		  "read." },
	{ 0 },
};

const struct table physical_gap_table = {
	.name = "physical_gaps",
	.help = "Each node of this shard whose physical layer was not read in full.",
	.prefix = "rdma_fabric_",
	.row_size = sizeof(struct physical_gap_row),
	.most_rows = MOST_NODE_ROWS,
	.keys = gap_keys,
	.groups = { { gap_columns } },
};

static const struct label bit_error_keys[] = {
	{ NODE_GUID_LABEL(bit_error_row) },
	{ PORT_LABEL(bit_error_row) },
	{ SUBNET_LABEL(bit_error_row) },
	{ 0 },
};

#define LANE_ERRORS(lane)                                                                          \
	LABEL("lane_errors_" #lane, LABEL_NUMBER, bit_error_row, lane_errors[(lane)-1]),           \
		.help = "Raw bit errors on lane " #lane "."

static const struct label bit_error_details[] = {
	{ LABEL("age", LABEL_NUMBER, bit_error_row, age),
	  .help = "Milliseconds from this reading to the end of the job that gave it." },
	{ LABEL("since_clear", LABEL_NUMBER, bit_error_row, since_clear),
	  .help = "Milliseconds since these counters were last cleared." },
	{ LABEL("received_bits", LABEL_NUMBER, bit_error_row, received_bits),
	  .help = "All that has crossed the wire in that time." },
	{ LANE_ERRORS(1) },
	{ LANE_ERRORS(2) },
	{ LANE_ERRORS(3) },
	{ LANE_ERRORS(4) },
	{ LANE_ERRORS(5) },
	{ LANE_ERRORS(6) },
	{ LANE_ERRORS(7) },
	{ LANE_ERRORS(8) },
	{ 0 },
};

#define BIT_ERRORS(stage)                                                                          \
	COUNTER("bit_errors_total", bit_error_row, stage##_errors),                                \
		.fixed_labels = { { "stage", #stage } }

static const struct column bit_error_columns[] = {
	{ COUNTER("physical_received_bytes_total", bit_error_row, received_bytes),
	  .help = "All that crossed the wire to this port, idle symbols and error correction "
		  "included. Bit errors are set against 8 times this." },
	{ BIT_ERRORS(raw),
	  .help = "Errors in what was received: raw before error correction, which are normal; "
		  "effective after it; symbol after retransmission too." },
	{ BIT_ERRORS(effective), .window = BIT_ERROR_WINDOW },
	{ BIT_ERRORS(symbol), .window = BIT_ERROR_WINDOW },
	{ COUNTER("fec_corrected_bit_errors_total", bit_error_row, corrected_bits),
	  .help = "Bits that error correction has mended. These are normal." },
	{ COUNTER(NULL, bit_error_row, interruptions), .window = BIT_ERROR_WINDOW,
	  .help = "It rises when the link has dropped, or its node has restarted, between two "
		  "turns." },
	{ 0 },
};

const struct table bit_error_table = {
	.name = "bit_errors",
	.help = "What each port of this shard whose link is up has received.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct bit_error_row),
	.most_rows = MOST_PORT_ROWS,
	.keys = bit_error_keys,
	.details = bit_error_details,
	.groups = { { bit_error_columns } },
};

static const struct label down_reason_keys[] = {
	{ NODE_GUID_LABEL(down_reason_row) },
	{ PORT_LABEL(down_reason_row) },
	{ SUBNET_LABEL(down_reason_row) },
	{ 0 },
};

static const struct label down_reason_labels[] = {
	{ LABEL("reason", LABEL_TEXT, down_reason_row, reason), .privacy = PUBLIC,
	  .help = "The port's own reason, such as cable_unplugged or high_bit_error_rate." },
	{ 0 },
};

static const char *const blame_names[] = { "", "local", "remote", NULL };

static const struct label down_reason_details[] = {
	{ LABEL("remote_reason", LABEL_TEXT, down_reason_row, remote_reason), .privacy = PUBLIC,
	  .help = "The reason that the far end has given, if any." },
	{ LABEL("blame", LABEL_ENUM, down_reason_row, blame), .names = blame_names,
	  .help = "Which end took the link down: local, remote, or empty if it is not known." },
	{ LABEL("link_is_up", LABEL_FLAG, down_reason_row, link_is_up),
	  .help = "Whether the port's link was up when its node was last asked." },
	{ 0 },
};

static const struct column down_reason_columns[] = {
	{ GAUGE("down_reason_info", down_reason_row, info), .labels = down_reason_labels,
	  .help = "Why the link last went down, though it may be up again; always 1." },
	{ 0 },
};

const struct table down_reason_table = {
	.name = "fabric_down_reasons",
	.help = "Each port of this shard whose link has been down, and why.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct down_reason_row),
	.most_rows = MOST_PORT_ROWS,
	.keys = down_reason_keys,
	.details = down_reason_details,
	.groups = { { down_reason_columns } },
};

static const struct label module_keys[] = {
	{ NODE_GUID_LABEL(fabric_module_row) },
	{ PORT_LABEL(fabric_module_row) },
	{ SUBNET_LABEL(fabric_module_row) },
	{ 0 },
};

static const struct label module_details[] = {
	{ LABEL("link_is_up", LABEL_FLAG, fabric_module_row, link_is_up),
	  .help = "Whether the port's link was up when the module was read." },
	{ 0 },
};

const struct table fabric_module_table = {
	.name = "fabric_modules",
	.help = "The transceiver or cable in each port of this shard.",
	.prefix = "rdma_fabric_port_",
	.row_size = sizeof(struct fabric_module_row),
	.most_rows = MOST_PORT_ROWS,
	.keys = module_keys,
	.details = module_details,
	.groups = { { module_columns } },
};
