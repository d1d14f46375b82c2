/*
 * What the physical collector keeps of each node between its turns: the latest readings, which
 * every job hands back, and what saves it from asking again.
 */
#ifndef PHYSICAL_RECORDS_H
#define PHYSICAL_RECORDS_H

#include "access/mad/subnet.h"
#include "physical/module_page.h"
#include "physical/registers.h"

/* A question that has failed is left out of some of the node's turns. */
struct rest {
	uint8_t failures; /* in a row */
	uint8_t turns_left;
	uint8_t gap; /* enum physical_gap: how it last failed */
};

enum agreement {
	UNCOMPARED,
	AGREES,
	DISAGREES,
};

struct port_record {
	/* These are of the node's latest turn. */
	bool is_confirmed; /* of an end port: the right node, of NVIDIA's, answers to its LID */
	bool has_state, is_active, has_come_up, has_drops;
	uint8_t agreement; /* of PDDR with PortInfo */
	struct bit_error_row errors;
	int64_t errors_read_at; /* 0 if they were not read */

	/* These last from turn to turn. */
	bool was_seen, is_up;
	uint8_t lanes; /* when its link was last up */
	struct reading drops;
	uint64_t interruptions;
	bool wants_reason;
	struct down_reason_row reason;
	bool has_module;
	uint8_t module[VENDOR_ANSWER_SIZE];
};

struct switch_record {
	bool has_system, has_sensors;
	uint64_t sensor_map;
	uint16_t fan_map;
	struct switch_sensor_row sensors[MOST_SENSORS];
	struct switch_fan_row fans[MOST_FANS];
};

struct node_record {
	uint64_t guid;
	unsigned int n_ports;
	struct port_record *ports;    /* by number; NULL for a node that is not to be asked */
	struct switch_record *health; /* NULL unless it is a switch */
	struct buffer rests;	      /* struct rest, as the visits arrange them */

	size_t slot;	    /* decides in which slice of the interval it has its turn */
	size_t due_since;   /* the number of the job that made it due, from 1; or 0 */
	int64_t visited_at; /* when its latest turn began, or 0 */

	/* These are of that turn. */
	uint8_t gap; /* enum physical_gap */
	bool offers_registers;
	struct switch_row identity; /* an adapter has one too, for its uptime */

	/* These last until the node restarts. */
	bool numbering_is_trusted;
	uint8_t light_unit;
};

struct records {
	uint64_t generation;	   /* of the topology that `nodes` matches */
	struct node_record *nodes; /* for each node of that topology */
	size_t n_nodes;
	size_t slots;	/* that have been given out */
	size_t jobs;	/* that have been run */
	bool is_behind; /* the last one ran out of time */
};

/* The subnet's records. They match its topology until the next discovery. A new node is due. */
struct records *records_of_subnet(struct subnet *subnet, struct shard shard);

/* Forgets the readings of the node's last turn, so that what the next one lacks has no series. */
void record_begin_turn(struct node_record *record);

/* Forgets what a restart of the node may have changed. */
void record_forget_boot(struct node_record *record);

#endif
