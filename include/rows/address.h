/* The rows of the address collector. */
#ifndef ROWS_ADDRESS_H
#define ROWS_ADDRESS_H

#include "rows/common.h"

#define ADDRESS_SIZE 48

/* There is one for each RoCE port whose GID table could be read. */
struct gid_table_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	struct reading index;
	uint8_t index_is_foreign; /* that GID is of an interface in another network namespace */
	uint8_t has_local_gid;	  /* some GID, if only a link-local one, is of this namespace */
} PACKED;

extern const struct table gid_table_table;

/* A GID that is an IP address, and not a link-local one. */
struct gid_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char address[ADDRESS_SIZE];
	char netdev[NETDEV_NAME_SIZE];
	uint8_t is_local;
} PACKED;

extern const struct table gid_table;

struct pkey_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char pkey[8];
	struct reading info;
} PACKED;

extern const struct table pkey_table;

/* An IPv4 address of an Ethernet port, and how the kernel answers ARP for it. */
struct arp_row {
	char network[ADDRESS_SIZE];
	int32_t prefix_length;
	char netdev[NETDEV_NAME_SIZE];
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	struct reading arp_ignore, rp_filter;
	struct reading has_own_routes;
} PACKED;

extern const struct table arp_table;

#endif
