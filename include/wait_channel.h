/* What the name of the kernel function that a thread sleeps in says of its wait. */
#ifndef WAIT_CHANNEL_H
#define WAIT_CHANNEL_H

#include <stdbool.h>

/* Whether it is a function of the RDMA core or of an RDMA adapter's driver. */
bool is_rdma_function(const char *name);

/* Whether it is one of those in which a driver waits for a firmware command. */
bool is_firmware_wait(const char *name);

/* Whether it is one of those in which our own calls wait for the network lock, rtnl_lock. */
bool is_network_lock_wait(const char *name);

#endif
