/* The columns that rdma_port_* and rdma_fabric_port_* share, so that they cannot drift apart. */
#include <infiniband/mad.h>

#include "access/sysfs/parse.h"
#include "rows/link.h"

#define ERROR(counter) COUNTER("errors_total", link, counter), .kind = #counter
#define CABLE_ERROR(counter) ERROR(counter), .window = ERROR_WINDOW

/* Data counters count 4-byte words, at any link width. */
#define WORDS 2

const struct column link_columns[] = {
	{ GAUGE("state_id", link, state), .file = "state", .parse = parse_state,
	  .compat = "state_id",
	  .help = "Logical state: 1 down, 2 init (waiting for a subnet manager), 3 armed, 4 "
		  "active." },
	{ GAUGE("physical_state_id", link, physical_state), .file = "phys_state",
	  .parse = parse_state, .compat = "physical_state_id",
	  .help = "Physical state: 1 sleep, 2 polling (no signal), 3 disabled, 4 training, 5 link "
		  "up, 6 error recovery, 7 test." },
	{ GAUGE("rate_bytes_per_second", link, rate), .file = "rate", .parse = parse_rate,
	  .compat = "rate_bytes_per_second",
	  .help = "Nominal rate of the link: lanes times lane speed, before encoding overhead." },
	{ GAUGE("width_lanes", link, width), .file = "rate", .parse = parse_width,
	  .help = "Lanes that the link uses." },

	{ COUNTER("received_bytes_total", link, traffic.received_bytes),
	  .file = "counters/port_rcv_data", .mad_field = IB_PC_RCV_BYTES_F,
	  .mad_wide_field = IB_PC_EXT_RCV_BYTES_F, .bits = 32, .shift = WORDS,
	  .help = "Bytes received." },
	{ COUNTER("transmitted_bytes_total", link, traffic.transmitted_bytes),
	  .file = "counters/port_xmit_data", .mad_field = IB_PC_XMT_BYTES_F,
	  .mad_wide_field = IB_PC_EXT_XMT_BYTES_F, .bits = 32, .shift = WORDS,
	  .help = "Bytes transmitted." },
	{ COUNTER("received_packets_total", link, traffic.received_packets),
	  .file = "counters/port_rcv_packets", .mad_field = IB_PC_RCV_PKTS_F,
	  .mad_wide_field = IB_PC_EXT_RCV_PKTS_F, .bits = 32, .help = "Packets received." },
	{ COUNTER("transmitted_packets_total", link, traffic.transmitted_packets),
	  .file = "counters/port_xmit_packets", .mad_field = IB_PC_XMT_PKTS_F,
	  .mad_wide_field = IB_PC_EXT_XMT_PKTS_F, .bits = 32, .help = "Packets transmitted." },
	{ COUNTER("unicast_received_packets_total", link, traffic.unicast_received),
	  .file = "counters/unicast_rcv_packets", .mad_wide_field = IB_PC_EXT_RCV_UPKTS_F,
	  .help = "Unicast packets received." },
	{ COUNTER("unicast_transmitted_packets_total", link, traffic.unicast_transmitted),
	  .file = "counters/unicast_xmit_packets", .mad_wide_field = IB_PC_EXT_XMT_UPKTS_F,
	  .help = "Unicast packets transmitted." },
	{ COUNTER("multicast_received_packets_total", link, traffic.multicast_received),
	  .file = "counters/multicast_rcv_packets", .mad_wide_field = IB_PC_EXT_RCV_MPKTS_F,
	  .help = "Multicast packets received." },
	{ COUNTER("multicast_transmitted_packets_total", link, traffic.multicast_transmitted),
	  .file = "counters/multicast_xmit_packets", .mad_wide_field = IB_PC_EXT_XMT_MPKTS_F,
	  .help = "Multicast packets transmitted." },

	{ CABLE_ERROR(symbol_error), .file = "counters/symbol_error", .mad_field = IB_PC_ERR_SYM_F,
	  .mad_wide_field = IB_PC_EXT_ERR_SYM_F, .bits = 16, .compat = "symbol_error_total",
	  .help = "Errors by counter. Symbol, receive, recovery and integrity errors point to the "
		  "cable; transmit discards to congestion or a link that is down; constraint "
		  "errors to partitions." },
	{ CABLE_ERROR(link_error_recovery), .file = "counters/link_error_recovery",
	  .mad_field = IB_PC_LINK_RECOVERS_F, .mad_wide_field = IB_PC_EXT_LINK_RECOVERS_F,
	  .bits = 8, .compat = "link_error_recovery_total" },
	{ CABLE_ERROR(local_link_integrity_errors), .file = "counters/local_link_integrity_errors",
	  .mad_field = IB_PC_ERR_LOCALINTEG_F, .mad_wide_field = IB_PC_EXT_ERR_LOCALINTEG_F,
	  .bits = 4, .compat = "local_link_integrity_errors_total" },
	{ CABLE_ERROR(excessive_buffer_overrun_errors),
	  .file = "counters/excessive_buffer_overrun_errors", .mad_field = IB_PC_ERR_EXCESS_OVR_F,
	  .mad_wide_field = IB_PC_EXT_ERR_EXCESS_OVR_F, .bits = 4,
	  .compat = "excessive_buffer_overrun_errors_total" },
	{ ERROR(vl15_dropped), .file = "counters/VL15_dropped", .mad_field = IB_PC_VL15_DROPPED_F,
	  .mad_wide_field = IB_PC_EXT_VL15_DROPPED_F, .bits = 16, .compat = "vl15_dropped_total" },
	{ CABLE_ERROR(port_rcv_errors), .file = "counters/port_rcv_errors",
	  .mad_field = IB_PC_ERR_RCV_F, .mad_wide_field = IB_PC_EXT_ERR_RCV_F, .bits = 16,
	  .compat = "port_errors_received_total" },
	{ ERROR(port_rcv_remote_physical_errors),
	  .file = "counters/port_rcv_remote_physical_errors", .mad_field = IB_PC_ERR_PHYSRCV_F,
	  .mad_wide_field = IB_PC_EXT_ERR_PHYSRCV_F, .bits = 16,
	  .compat = "port_receive_remote_physical_errors_total" },
	{ ERROR(port_rcv_switch_relay_errors), .file = "counters/port_rcv_switch_relay_errors",
	  .mad_field = IB_PC_ERR_SWITCH_REL_F, .mad_wide_field = IB_PC_EXT_ERR_SWITCH_REL_F,
	  .bits = 16, .compat = "port_receive_switch_relay_errors_total" },
	{ ERROR(port_rcv_constraint_errors), .file = "counters/port_rcv_constraint_errors",
	  .mad_field = IB_PC_ERR_RCVCONSTR_F, .mad_wide_field = IB_PC_EXT_ERR_RCVCONSTR_F,
	  .bits = 8, .compat = "port_constraint_errors_received_total" },
	{ ERROR(port_rcv_discards), .file = "counters/port_rcv_discards",
	  .compat = "port_discards_received_total" },
	{ ERROR(port_xmit_discards), .file = "counters/port_xmit_discards",
	  .mad_field = IB_PC_XMT_DISCARDS_F, .mad_wide_field = IB_PC_EXT_XMT_DISCARDS_F, .bits = 16,
	  .compat = "port_discards_transmitted_total" },
	{ ERROR(port_xmit_constraint_errors), .file = "counters/port_xmit_constraint_errors",
	  .mad_field = IB_PC_ERR_XMTCONSTR_F, .mad_wide_field = IB_PC_EXT_ERR_XMTCONSTR_F,
	  .bits = 8, .compat = "port_constraint_errors_transmitted_total" },

	{ COUNTER("link_downed_total", link, link_downed), .file = "counters/link_downed",
	  .mad_field = IB_PC_LINK_DOWNED_F, .mad_wide_field = IB_PC_EXT_LINK_DOWNED_F, .bits = 8,
	  .compat = "link_downed_total", .window = FLAP_WINDOW,
	  .help = "Times that the link went down. A rise between scrapes is a flap." },
	{ COUNTER("transmit_wait_ticks_total", link, transmit_wait),
	  .file = "counters/port_xmit_wait", .mad_field = IB_PC_XMT_WAIT_F,
	  .mad_wide_field = IB_PC_EXT_XMT_WAIT_F, .bits = 32, .compat = "port_transmit_wait_total",
	  .help = "Hardware ticks in which the port had data but could not send. A rise is "
		  "congestion downstream." },
	{ 0 },
};
