/* The kernel modules and device files that RDMA programs need. */
#ifndef PORT_PREREQUISITES_H
#define PORT_PREREQUISITES_H

#include "access/sysfs/inventory.h"

/* Adds no rows for modules where they cannot be seen. */
void prerequisites_check(const struct config *config, const struct inventory *inventory,
			 struct rows *rows);

#endif
