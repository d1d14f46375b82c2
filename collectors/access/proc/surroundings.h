/*
 * Whether what this process sees of libraries, device files and limits is also what RDMA programs
 * see. It is on a host, and for doctor in an application's container. It is not in a container of
 * the exporter's own.
 */
#ifndef ACCESS_PROC_SURROUNDINGS_H
#define ACCESS_PROC_SURROUNDINGS_H

#include "config.h"
#include "reading.h"

/* Our image sets this variable. */
#define OWN_CONTAINER_VARIABLE "RDMA_HEALTH_EXPORTER_CONTAINER"

/* Whether --path.procfs shows the host's processes, rather than one container's. */
bool sees_host_processes(const struct config *config);

/* Whether this process is in the host's network namespace. False too if it cannot tell. */
bool has_host_network(const struct config *config);

bool is_in_own_container(const struct config *config);

/* Whether /dev/infiniband is the applications', and belongs to the sysfs that is being read. */
bool shares_device_files(const struct config *config);

/*
 * The bytes that a process may lock, given its directory in /proc. Absent if it has no limit or
 * CAP_IPC_LOCK, and if that cannot be read.
 */
struct reading locked_memory_limit(const char *process_directory);

#endif
