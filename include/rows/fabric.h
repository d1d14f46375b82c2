/* The rows of the fabric collector that checks read. */
#ifndef ROWS_FABRIC_H
#define ROWS_FABRIC_H

#include "rows/link.h"

/* A node that no longer answers counts as unreachable for this long. */
#define UNREACHABLE_FOR HOUR

/* One sweep, by the local port that made it. */
struct fabric_count_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	char node_type[8];
	struct reading nodes, unreachable;
} PACKED;

extern const struct table fabric_count_table;

/* How a link corrects bit errors. RS is Reed-Solomon. */
enum fec_mode {
	FEC_UNKNOWN,
	FEC_NONE,
	FEC_FIRE_CODE,
	FEC_RS,
	FEC_RS_LOW_LATENCY,
	FEC_RS2,
	FEC_OTHER,
};

#define FEC_COUNTER_BITS 32

struct fabric_port_row {
	int32_t port, remote_port;
	char subnet[SUBNET_NAME_SIZE];
	char node_type[8];
	char node_desc[NODE_DESC_SIZE], remote_node_desc[NODE_DESC_SIZE];
	struct reading node_guid, remote_node_guid;
	struct reading info, expected_rate, expected_width;
	struct link link;
	struct reading transmit_wait_time; /* in nanoseconds */
	uint8_t fec_mode;		   /* enum fec_mode */
	struct reading fec_info, fec_uncorrectable_blocks, fec_counters_missing;
} PACKED;

extern const struct table fabric_port_table;

#endif
