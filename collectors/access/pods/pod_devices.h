/* The RDMA devices in other network namespaces, which the inventory does not have. */
#ifndef ACCESS_PODS_POD_DEVICES_H
#define ACCESS_PODS_POD_DEVICES_H

#include "access/pods/pods.h"
#include "access/sysfs/inventory.h"

struct pod_device {
	char name[DEVICE_NAME_SIZE];  /* in its namespace */
	char label[DEVICE_NAME_SIZE]; /* in our rows; no other device of this host has it */
	uint64_t inode;
	struct pod pod;
	bool is_disputed;	 /* several namespaces show it, so it is nobody's for certain */
	struct adapter *adapter; /* it can be read only while its pod is entered */
};

/* Makes a target of each that passes the filter, and says what keeps any from being read. */
void pod_devices_list_targets(struct context *context, const struct inventory *host,
			      struct output *output);

/* The device of the latest listing that has this label, or NULL. */
const struct pod_device *pod_devices_find(struct context *context, const char *label);

/* Gives each its label: its name, or NAME@NAMESPACE if the name alone could mean another. */
void pod_devices_label(struct pod_device *devices, size_t count, const struct listing *host);

#endif
