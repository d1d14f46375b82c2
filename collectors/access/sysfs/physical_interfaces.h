/*
 * The physical Ethernet interfaces of RDMA ports: those that ethtool may be asked about. Each such
 * question holds the kernel's network lock, so only collectors of ETHTOOL_WORKER may ask.
 */
#ifndef ACCESS_SYSFS_PHYSICAL_INTERFACES_H
#define ACCESS_SYSFS_PHYSICAL_INTERFACES_H

#include "access/sysfs/inventory.h"

struct physical_interface {
	int32_t port;
	char name[NETDEV_NAME_SIZE];
	char member[NETDEV_NAME_SIZE]; /* the name again for a bond's member, and otherwise "" */
	uint32_t index;		       /* in this process's network namespace */
};

/*
 * Appends a struct physical_interface, with no index, for each port's own interface or for the
 * members of its bond. A virtual function, a representor or a VLAN is never among them. Returns
 * false if sysfs does not show the interface of some physical Ethernet port.
 */
bool physical_interfaces_choose(struct context *context, struct adapter *adapter,
				struct buffer *interfaces);

/* A collector's whole list(): it names the devices that have an interface which can be asked. */
void physical_interfaces_list(struct context *context, struct output *output);

/*
 * Starts a job: appends those of the target's interfaces that can be asked, with their indexes.
 * If the device has gone, it fails the job and appends none.
 */
void physical_interfaces_open(struct context *context, const struct target *target,
			      struct output *output, struct buffer *interfaces);

#endif
