/* The rows of the sm collector. */
#ifndef ROWS_SM_H
#define ROWS_SM_H

#include "rows/common.h"

enum sm_state {
	SM_NOT_ACTIVE,
	SM_DISCOVERING,
	SM_STANDBY,
	SM_MASTER,
};

/* The subnet managers as one local port sees them. */
struct census_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	char method[WORD_SIZE];
	struct reading observed, masters, complete, orphaned_ports, master_changes;
	struct reading orphaned_lid; /* one of the LIDs that the orphans point at */
} PACKED;

extern const struct table census_table;

struct sm_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	char node_desc[NODE_DESC_SIZE];
	struct reading guid, node_guid, lid;
	struct reading info, responding, state, priority;
} PACKED;

extern const struct table sm_table;

#endif
