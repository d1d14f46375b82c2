/* The rows of the netdev collector. */
#ifndef ROWS_NETDEV_H
#define ROWS_NETDEV_H

#include "rows/common.h"

/* An interface of a port: its own, or one that is stacked on it. */
struct netdev_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char netdev[NETDEV_NAME_SIZE];
	struct reading up, carrier, mtu, addresses;
} PACKED;

extern const struct table netdev_table;

/* There is one for each port that the netdev collector looked at. */
struct port_netdev_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	struct reading bond_members, bond_members_up;
	char members_down[4 * NETDEV_NAME_SIZE];
} PACKED;

extern const struct table port_netdev_table;

#endif
