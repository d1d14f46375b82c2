/*
 * The rows of the physical collector. They are only of the nodes of this shard. The keys of each
 * table are node_guid, then port, sensor or fan if it has one, then subnet.
 */
#ifndef ROWS_PHYSICAL_H
#define ROWS_PHYSICAL_H

#include "rows/module.h"

/* How far back a server looks for a rise of bit errors. NVIDIA's published limit looks as far. */
#define BIT_ERROR_WINDOW (12 * MINUTE)

/* Why something of a node was not read. */
enum physical_gap {
	GAP_NONE,
	GAP_NO_LID,
	GAP_WRONG_LID, /* another node answers to its LID */
	GAP_OTHER_MAKER,
	GAP_NOT_OFFERED,
	GAP_PORT_NUMBERING, /* its registers disagree with PortInfo about which links are up */
	GAP_SILENT,
	GAP_REFUSED,
	GAP_NONSENSE,
	GAP_TOO_SLOW,
};

/* Only a node of which something is missing has this row. */
struct physical_gap_row {
	struct reading node_guid;
	char subnet[SUBNET_NAME_SIZE];
	uint8_t reason; /* enum physical_gap */
	struct reading missing;
} PACKED;

/* What a port whose link is up has received. Any tool can clear all of these at once. */
struct bit_error_row {
	struct reading node_guid;
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	struct reading age; /* milliseconds from this reading to the end of the job that gave it */
	struct reading since_clear; /* milliseconds */
	struct reading received_bits, received_bytes;
	struct reading raw_errors, effective_errors, symbol_errors;
	struct reading corrected_bits;
	struct reading interruptions; /* drops and restarts that the collector has noticed */
	struct reading lane_errors[MODULE_LANES]; /* raw; absent for a lane that the link lacks */
} PACKED;

enum blame {
	BLAME_UNKNOWN,
	BLAME_LOCAL,
	BLAME_REMOTE,
};

#define DOWN_REASON_SIZE 32

/* Why a port's link last went down. It may be up again. */
struct down_reason_row {
	struct reading node_guid;
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	char reason[DOWN_REASON_SIZE];	      /* such as "cable_unplugged" */
	char remote_reason[DOWN_REASON_SIZE]; /* what the far end has told this one, or "" */
	uint8_t blame;			      /* enum blame */
	uint8_t link_is_up;		      /* in the node's latest turn */
	struct reading info;
} PACKED;

struct fabric_module_row {
	struct module module;
	struct reading node_guid;
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	uint8_t link_is_up; /* when the module was read */
} PACKED;

/* The part and serial are empty if the switch does not give them. */
struct switch_row {
	struct reading node_guid;
	char subnet[SUBNET_NAME_SIZE];
	char firmware_version[36], board_id[17], part[21], serial[25];
	struct reading info;
	struct reading uptime; /* seconds */
} PACKED;

/* Sensor 0 is the chip. Temperatures are in thousandths of a degree, and signed. */
struct switch_sensor_row {
	struct reading node_guid;
	int32_t sensor;
	char subnet[SUBNET_NAME_SIZE];
	char name[9];			   /* such as "asic"; it may be empty */
	struct reading temperature, limit; /* the limit is absent if the switch sets none */
} PACKED;

struct switch_fan_row {
	struct reading node_guid;
	int32_t fan;
	char subnet[SUBNET_NAME_SIZE];
	struct reading rpm;
	struct reading too_slow, too_fast; /* the switch's own verdicts: 1, 0, or absent */
} PACKED;

extern const struct table physical_gap_table, bit_error_table, down_reason_table;
extern const struct table fabric_module_table, switch_table, switch_sensor_table, switch_fan_table;

#endif
