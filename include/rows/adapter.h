/* The rows of the adapter collector that checks read. */
#ifndef ROWS_ADAPTER_H
#define ROWS_ADAPTER_H

#include "rows/common.h"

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

#endif
