/*
 * The fabric's graph: every node and port of each subnet, whatever the shard. A sweep fills these
 * tables with what it can reach, and the main process adds what it remembers.
 */
#ifndef ROWS_GRAPH_H
#define ROWS_GRAPH_H

#include "rows/link.h"

/* NodeInfo gives the number of ports one byte, and 255 is reserved. */
#define HIGHEST_PORT 254

enum node_role {
	ROLE_UNKNOWN,
	ROLE_ADAPTER, /* of a host */
	ROLE_SWITCH,
	ROLE_ROUTER,
	ROLE_AGGREGATION, /* the part of a switch that does SHARP, and poses as an adapter */
};

extern const char *const node_role_names[];

enum node_presence {
	NODE_ANSWERS,
	NODE_MISSING,
	NODE_OUT_OF_SIGHT, /* no sweep reaches its subnet now, so its rows are the last known */
};

struct graph_node_row {
	struct reading node_guid;
	char subnet[SUBNET_NAME_SIZE];
	char node_desc[NODE_DESC_SIZE];
	uint8_t role;	  /* enum node_role */
	uint8_t presence; /* enum node_presence */
	uint8_t has_factory_name;
	uint8_t is_local;
	uint8_t in_shard;
	int32_t last_port;
	struct reading device_id, lid;
	struct reading unseen_since; /* like every time in these rows, in milliseconds since 1970 */
} PACKED;

enum link_status {
	LINK_UNKNOWN, /* the port's node does not answer */
	LINK_DOWN,
	LINK_UNANSWERED, /* the link is up, but nothing answers at its far end */
	LINK_UP,
};

struct graph_port_row {
	struct reading node_guid;
	int32_t port;
	uint8_t status; /* enum link_status */
	struct reading state, physical_state;
	struct reading remote_node_guid; /* unless the status is LINK_UP, the last that is known */
	int32_t remote_port;
	struct reading port_guid, lid; /* of an adapter's port */
	struct reading rate, width, expected_rate, expected_width;
	struct reading down_since;
} PACKED;

/* The counters that tell of one end of a cable. Those up to CABLE_DROPS blame the cable itself. */
enum cable_counter {
	CABLE_SYMBOL_ERRORS,
	CABLE_RECEIVE_ERRORS,
	CABLE_RECOVERIES,
	CABLE_INTEGRITY_ERRORS,
	CABLE_OVERRUNS,
	CABLE_UNCORRECTABLE_BLOCKS, /* absent on a port that does not offer it */
	CABLE_DROPS,
	CABLE_DISCARDS,
	CABLE_WAITING,
	N_CABLE_COUNTERS,

	/* This is no counter of the port's: a sweep saw the link down. */
	CABLE_SEEN_DOWN = N_CABLE_COUNTERS,

	/*
	 * The symbol errors of the two spans over which bit error rates are judged, without those
	 * that were counted as the link dropped or trained.
	 */
	CABLE_SYMBOLS_12_MINUTES,
	CABLE_SYMBOLS_125_MINUTES,
};

/* The errors are the counters before CABLE_DROPS. */
#define N_CABLE_ERRORS CABLE_DROPS

/* The port's own counters are called as the fields of fabric_ports are. */
extern const char *const cable_counter_names[];

struct graph_counter_row {
	struct reading node_guid;
	int32_t port;
	struct reading counts[N_CABLE_COUNTERS];
} PACKED;

void graph_counters_from_link(struct graph_counter_row *row, const struct link *link);

extern const struct table graph_node_table, graph_port_table, graph_counter_table;

#endif
