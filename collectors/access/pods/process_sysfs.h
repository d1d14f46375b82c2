/*
 * The sysfs that another process has at /sys. That process may have made its own root and mounts,
 * so nothing here follows its links or asks its file systems anything.
 */
#ifndef ACCESS_PODS_PROCESS_SYSFS_H
#define ACCESS_PODS_PROCESS_SYSFS_H

#include <sys/types.h>

#include "collector.h"

/*
 * Enters it, as confined.h describes, if it is a whole sysfs and not the host's. Returns its device
 * number, which all mounts of one network namespace's sysfs share; or 0, having entered nothing.
 */
dev_t process_sysfs_enter(struct context *context, uint32_t process);

/* Whether the sysfs that has been entered is that of the process's own network namespace. */
bool process_sysfs_is_own(const struct config *config, uint32_t process);

#endif
