/* The rows of the peer collector. */
#ifndef ROWS_PEER_H
#define ROWS_PEER_H

#include "rows/common.h"

/* The route to one --peer. */
struct peer_row {
	char peer[128];
	char address[48], source[48];
	char netdev[NETDEV_NAME_SIZE];
	char problem[96]; /* why there is no route */
} PACKED;

extern const struct table peer_table;

#endif
