/* What the host's own sysfs tells of the RDMA devices that it does not list. */
#ifndef ACCESS_PODS_CENSUS_H
#define ACCESS_PODS_CENSUS_H

#include "config.h"

/* In the kernel's other mode, shared, every device stays in the host's namespace. */
bool namespaces_are_exclusive(const struct config *config);

/* A number that changes whenever any device of any kind comes or goes. */
uint64_t device_events(const struct config *config);

/* The RDMA devices of all namespaces together. It looks at every function on the PCI bus. */
size_t count_all_devices(const struct config *config);

#endif
