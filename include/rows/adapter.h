/* The rows of the adapter collector that checks read. */
#ifndef ROWS_ADAPTER_H
#define ROWS_ADAPTER_H

#include "rows/common.h"

struct placement_row {
	char device[DEVICE_NAME_SIZE];
	int32_t numa_node;
	char gpu_pci_address[PCI_ADDRESS_SIZE];
	char gpu_distance[4];
	char parent[DEVICE_NAME_SIZE];
	struct reading info, correctable, nonfatal, fatal;
} PACKED;

extern const struct table placement_table;

/* A function on the PCI bus that should have an RDMA device, and has none. */
struct idle_card_row {
	char pci_address[PCI_ADDRESS_SIZE];
	char driver[32]; /* "" if none is bound */
	char id[12];
} PACKED;

extern const struct table idle_card_table;

/* A link between a device's slot and the root. Its own link is in its device row. */
struct pcie_link_row {
	char device[DEVICE_NAME_SIZE];
	char lower[PCI_ADDRESS_SIZE], upper[PCI_ADDRESS_SIZE];
	struct reading width, lower_max_width, upper_max_width;
	struct reading speed, lower_max_speed, upper_max_speed;
} PACKED;

extern const struct table pcie_link_table;

#define SENSOR_NAME_SIZE 32

/* One of a device's hwmon sensors. Each function of a card repeats the card's. */
struct temperature_row {
	char device[DEVICE_NAME_SIZE];
	char sensor[SENSOR_NAME_SIZE];
	struct reading temperature, limit; /* signed, in thousandths of a degree */
} PACKED;

extern const struct table temperature_table;

#define REPORTER_NAME_SIZE 32

/* A devlink health reporter. Those of one name on a device's ports are added up. */
struct health_row {
	char device[DEVICE_NAME_SIZE];
	char reporter[REPORTER_NAME_SIZE];
	struct reading errors, recoveries;
	struct reading failing; /* 1 from an error until the driver has recovered from it */
} PACKED;

extern const struct table health_table;

/* A physical device that has virtual functions. */
struct virtual_functions_row {
	char device[DEVICE_NAME_SIZE];
	struct reading host, elsewhere;
	struct reading in_namespaces; /* those elsewhere whose RDMA device is in a pod */
} PACKED;

extern const struct table virtual_functions_table;

#endif
