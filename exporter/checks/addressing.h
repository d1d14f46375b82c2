/* Whether a port has an IP address, which several checks ask. */
#ifndef CHECKS_ADDRESSING_H
#define CHECKS_ADDRESSING_H

#include "checks/check.h"
#include "rows/address.h"
#include "rows/netdev.h"
#include "rows/port.h"

/* The tables that a check must name in order to ask. */
#define ADDRESSING_TABLES &netdev_table, &port_netdev_table, &gid_table_table, &gid_table

enum addressing {
	ADDRESS_UNKNOWN,
	ADDRESS_NONE,
	ADDRESS_NONE_IN_THIS_POD, /* others may have addresses on the port */
	ADDRESS_PRESENT,
};

enum addressing addressing_of(const struct inspection *inspection, const struct port_row *port);

/* Whether the address collector is on, and has yet to give a result for the device. */
bool gids_are_awaited(const struct inspection *inspection, const char *device);

#endif
