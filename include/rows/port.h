/* The rows of the port collector. */
#ifndef ROWS_PORT_H
#define ROWS_PORT_H

#include "rows/link.h"

/* What a device or a port is for. */
enum function {
	FUNCTION_UNKNOWN,
	FUNCTION_PHYSICAL,
	FUNCTION_VIRTUAL,
	FUNCTION_SMI,
	FUNCTION_MANAGEMENT,
	FUNCTION_SOFTWARE,
	FUNCTION_REPRESENTOR,
};

enum link_layer {
	LINK_LAYER_UNREAD,
	LINK_LAYER_INFINIBAND,
	LINK_LAYER_ETHERNET,
	LINK_LAYER_OTHER, /* such as EFA's; the kernel calls it Unknown */
};

extern const char *const function_names[], *const link_layer_names[];

struct host_row {
	struct reading devices;
} PACKED;

extern const struct table host_table;

/* A kernel module, or a device file, that RDMA programs need. */
struct prerequisite_row {
	char name[48];
	uint8_t missing;
} PACKED;

extern const struct table prerequisite_table;

struct device_row {
	char device[DEVICE_NAME_SIZE];
	char node_desc[NODE_DESC_SIZE];
	char node_type[WORD_SIZE];
	char firmware_version[64];
	char board_id[96];
	char hca_type[NODE_DESC_SIZE];
	char driver[32];
	char pci_address[20];
	uint8_t function; /* enum function */
	struct reading info, node_guid;
	struct reading pcie_width, pcie_max_width, pcie_speed, pcie_max_speed;
	struct reading slot_max_width, slot_max_speed; /* of the link's other end */
	struct reading counters_hidden;
} PACKED;

extern const struct table device_table;

struct port_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	uint8_t link_layer; /* enum link_layer */
	char netdev[NETDEV_NAME_SIZE];
	uint8_t function; /* enum function */
	struct reading info, node_guid, port_guid, lid, sm_lid, is_sm;
	struct link link;
	/* `link` has the best source of each count. node_exporter's names go by directory. */
	struct traffic counters, counters_ext;
	struct reading lifespan;
} PACKED;

extern const struct table port_table;

/* One file of a hw_counters directory. */
struct hw_counter_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char name[80];
	struct reading value;
} PACKED;

extern const struct table device_hw_table, port_hw_table;

struct cm_message_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char message[WORD_SIZE];
	struct reading sent, received, retried, duplicate;
} PACKED;

extern const struct table cm_message_table;

#endif
