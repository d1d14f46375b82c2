/* The ethernet collector's column tables. */
#include "rows/ethernet.h"
#include "rows/link.h"

#define MICROSECONDS (-6)

static const struct label ethernet_keys[] = {
	{ DEVICE_LABEL(ethernet_row) },
	{ PORT_LABEL(ethernet_row) },
	{ MEMBER_LABEL(ethernet_row) },
	{ 0 },
};

static const struct label ethernet_details[] = {
	{ LABEL("netdev", LABEL_TEXT, ethernet_row, netdev), .privacy = PUBLIC,
	  .help = "The physical interface." },
	{ LABEL("driver", LABEL_TEXT, ethernet_row, driver), .privacy = PUBLIC,
	  .help = "The interface's driver, as `ethtool -i` names it." },
	{ LABEL("standard_counters", LABEL_TEXT, ethernet_row, standard_counters),
	  .privacy = PUBLIC,
	  .help = "The fields that come from the kernel's standard statistics, and not from the "
		  "driver's own." },
	{ LABEL("down_detail", LABEL_TEXT, ethernet_row, down_detail), .privacy = PUBLIC,
	  .help = "What the driver adds to the reason, in words." },
	{ LABEL("pfc_mask", LABEL_NUMBER, ethernet_row, pfc_mask),
	  .help = "Bit N is set if priority N has PFC. Absent if the driver has no DCB." },
	{ LABEL("global_pause_received", LABEL_NUMBER, ethernet_row, global_pause_received),
	  .help = "1 if the interface is set to obey global pause frames." },
	{ LABEL("global_pause_transmitted", LABEL_NUMBER, ethernet_row, global_pause_transmitted),
	  .help = "1 if the interface is set to send global pause frames." },
	{ LABEL("dscp_map", LABEL_TEXT, ethernet_row, dscp_map), .privacy = PUBLIC,
	  .help = "The priority of each DSCP from 0 to 63, or - if it has none. Empty if the "
		  "driver has no DCB." },
	{ 0 },
};

static const struct label fec_labels[] = {
	{ LABEL("mode", LABEL_TEXT, ethernet_row, fec_mode), .privacy = PUBLIC,
	  .help = "The forward error correction in use: none, baser, rs or llrs." },
	{ 0 },
};

static const struct label reason_labels[] = {
	{ LABEL("reason", LABEL_TEXT, ethernet_row, down_reason), .privacy = PUBLIC,
	  .help = "Why the link is down, such as no_cable." },
	{ 0 },
};

#define ERRORS(member) COUNTER("ethernet_errors_total", ethernet_row, member), .kind = #member

static const struct column ethernet_columns[] = {
	{ COUNTER("pause_storms_total", ethernet_row, pause_storms), .window = ERROR_WINDOW,
	  .help = "Times that the driver found this host pausing the switch without a break." },
	{ ERRORS(crc), .window = ERROR_WINDOW,
	  .help = "Errors of the Ethernet port. crc and symbol point to the cable, and discards to "
		  "congestion; link_down counts the times that the link dropped." },
	{ ERRORS(symbol), .window = ERROR_WINDOW },
	{ ERRORS(received_discards) },
	{ ERRORS(transmitted_discards) },
	{ ERRORS(link_down), .window = FLAP_WINDOW },
	{ GAUGE("fec_info", ethernet_row, fec_info), .labels = fec_labels,
	  .help = "The forward error correction that the link uses; always 1." },
	{ COUNTER("fec_corrected_bit_errors_total", ethernet_row, fec_corrected_bits),
	  .help = "Bits that forward error correction mended. A fast link always has some." },
	{ COUNTER("fec_uncorrectable_blocks_total", ethernet_row, fec_uncorrectable_blocks),
	  .window = ERROR_WINDOW,
	  .help = "Blocks that forward error correction could not mend, so that data was lost." },
	{ GAUGE("down_reason_info", ethernet_row, down_reason_info), .labels = reason_labels,
	  .help = "Why the link is down, if the driver says; always 1." },
	{ 0 },
};

const struct table ethernet_table = {
	.name = "ethernet_interfaces",
	.help = "Each physical Ethernet interface of a port.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct ethernet_row),
	.keys = ethernet_keys,
	.details = ethernet_details,
	.groups = { { ethernet_columns } },
};

const char *const priority_names[] = { "0", "1", "2", "3", "4", "5", "6", "7", "global", NULL };

static const struct label priority_keys[] = {
	{ DEVICE_LABEL(priority_row) },
	{ PORT_LABEL(priority_row) },
	{ MEMBER_LABEL(priority_row) },
	{ LABEL("priority", LABEL_ENUM, priority_row, priority), .names = priority_names,
	  .help = "0 to 7, or global for pause that stops them all." },
	{ 0 },
};

#define RECEIVED .fixed_labels = { { "direction", "received" } }
#define TRANSMITTED .fixed_labels = { { "direction", "transmitted" } }
#define FRAMES(member) COUNTER("pause_frames_total", priority_row, member), .window = PAUSE_WINDOW
#define SECONDS(member)                                                                            \
	COUNTER("pause_seconds_total", priority_row, member), .exponent = MICROSECONDS,            \
							      .window = PAUSE_WINDOW

static const struct column priority_columns[] = {
	{ GAUGE("pfc_enabled", priority_row, pfc_enabled),
	  .help = "1 if priority flow control is on for the priority. Absent if the driver has no "
		  "DCB." },
	{ FRAMES(received_pause_frames), RECEIVED,
	  .help = "Pause frames. With those received the switch stops this host; with those "
		  "transmitted this host stops the switch." },
	{ FRAMES(transmitted_pause_frames), TRANSMITTED },
	{ SECONDS(received_pause_microseconds), RECEIVED,
	  .help = "Time spent paused. Its rate is the part of the time in which the priority could "
		  "not be sent." },
	{ SECONDS(transmitted_pause_microseconds), TRANSMITTED },
	{ COUNTER("priority_bytes_total", priority_row, received_bytes), RECEIVED,
	  .help = "Bytes on each priority that has PFC or traffic. bnxt_en repeats a count for "
		  "priorities that share a queue." },
	{ COUNTER("priority_bytes_total", priority_row, transmitted_bytes), TRANSMITTED },
	{ COUNTER("priority_discards_total", priority_row, discards),
	  .help = "Received packets that were dropped for lack of buffer. A priority with PFC "
		  "should have none." },
	{ 0 },
};

const struct table priority_table = {
	.name = "ethernet_priorities",
	.help = "Each priority of those interfaces of which anything is known.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct priority_row),
	.most_rows = 90000,
	.keys = priority_keys,
	.groups = { { priority_columns } },
};
