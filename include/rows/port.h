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
	struct reading memlock; /* doctor's own limit, if it has one that applications share */
} PACKED;

extern const struct table host_table;

enum prerequisite_kind {
	PREREQUISITE_UNKNOWN,
	PREREQUISITE_MODULE,
	PREREQUISITE_FILE,
	PREREQUISITE_UVERBS,
	PREREQUISITE_PEER_MEMORY,
};

/* A kernel module, or a device file, that RDMA programs need. */
struct prerequisite_row {
	char name[48];
	char device[DEVICE_NAME_SIZE];
	uint8_t kind; /* enum prerequisite_kind */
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
	char pci_address[PCI_ADDRESS_SIZE];
	char parent_pci_address[PCI_ADDRESS_SIZE];
	char pci_device_id[8];
	uint8_t function; /* enum function */
	struct reading info, node_guid;
	struct reading pcie_width, pcie_max_width, pcie_speed, pcie_max_speed;
	struct reading slot_max_width, slot_max_speed; /* of the link's other end */
	struct reading counters_hidden;
} PACKED;

extern const struct table device_table;

/* Loss and congestion, each as the sum of the driver's hw_counters of that meaning. */
struct transport {
	struct reading ack_timeout, retransmit, retries_exceeded, rnr_retries_exceeded;
	struct reading sequence_error, out_of_sequence, icrc_error, out_of_buffer, discard;
	struct reading remote_access_error, remote_invalid_request, local_length_error;
	struct reading cnp_sent, cnp_handled, cnp_ignored, ecn_marked;
	struct reading device_faults;
};

struct transport_source {
	const char *name; /* as in struct hw_counter_row */
	size_t offset;	  /* in struct transport */
	const char *driver;
};

/* Each ends with an entry that is all zero. */
extern const struct column transport_columns[];
extern const struct transport_source transport_sources[];

#define UNASSIGNED_LID 0xffff

struct port_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	uint8_t link_layer; /* enum link_layer */
	char netdev[NETDEV_NAME_SIZE];
	uint8_t function; /* enum function */
	struct reading info, node_guid, port_guid, lid, sm_lid, is_sm, sm_disabled;
	char parent[DEVICE_NAME_SIZE]; /* of a virtual function, if it is listed */
	uint8_t is_switchdev_uplink;
	struct reading auxiliary; /* checks ask port_row_is_auxiliary() */
	struct link link;
	struct transport transport;
	/* `link` has the best source of each count. node_exporter's names go by directory. */
	struct traffic counters, counters_ext;
	struct reading lifespan;
} PACKED;

extern const struct table port_table;

bool port_row_is_active(const struct port_row *port);

/* Whether it is a physical, virtual or software port: one that can carry a job's traffic. */
bool port_row_carries_jobs(const struct port_row *port);

/* Whether it is a virtual function that is inactive, and has not been given a GUID or a LID. */
bool port_row_is_unassigned(const struct port_row *port);

/*
 * Whether the port raises no alarm of its own: one that carries no jobs, a switchdev uplink, a
 * virtual function that is unassigned or whose parent is listed, and speaks for the cable, or a
 * port in a pod, which may take its own link down.
 */
bool port_row_is_auxiliary(const struct port_row *port);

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
