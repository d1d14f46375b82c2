/* The fabric collector's rows that only metrics need. */
#ifndef FABRIC_TABLES_H
#define FABRIC_TABLES_H

#include "rows/fabric.h"

struct shard_row {
	int32_t shard, shards;
	char subnet[SUBNET_NAME_SIZE];
	struct reading info;
} PACKED;

struct node_row {
	char subnet[SUBNET_NAME_SIZE];
	char node_type[8];
	char node_desc[NODE_DESC_SIZE];
	struct reading node_guid, info, counters_missing;
} PACKED;

struct lid_row {
	struct reading node_guid;
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	struct reading lid;
} PACKED;

extern const struct table shard_table, node_table, lid_table;
extern const struct lean_family lean_port_families[];

#endif
