/* Which network interfaces belong to a port. Only the kernel's memory is read. */
#ifndef ACCESS_SYSFS_INTERFACE_H
#define ACCESS_SYSFS_INTERFACE_H

#include "access/sysfs/inventory.h"

/* The port's own RoCE, iWARP or IPoIB interface, or "". It is looked up once a round. */
const char *interface_of_port(struct context *context, const struct adapter *adapter,
			      struct adapter_port *port);

/* Whether `name`, an interface of the adapter's parent device, is on this port. */
bool interface_is_on_port(const struct adapter *adapter, const struct adapter_port *port,
			  const char *name);

#endif
