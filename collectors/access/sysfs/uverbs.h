/* The character devices through which programs open RDMA devices. */
#ifndef ACCESS_SYSFS_UVERBS_H
#define ACCESS_SYSFS_UVERBS_H

#include "collector.h"

struct uverbs_file {
	char device[DEVICE_NAME_SIZE];
	char path[48]; /* under /dev/infiniband */
};

/* Appends a struct uverbs_file for each that the kernel has registered. */
void uverbs_list(const struct config *config, struct buffer *files);

/* The device's file among those, or NULL. */
const struct uverbs_file *uverbs_find(const struct buffer *files, const char *device);

#endif
