/* The files of network interfaces under class/net, kept open from round to round. */
#ifndef ACCESS_SYSFS_NET_FILES_H
#define ACCESS_SYSFS_NET_FILES_H

#include "access/sysfs/inventory.h"

struct net_files {
	char name[NETDEV_NAME_SIZE];
	/* Its index in our namespace, or 0 if sysfs shows another interface by this name. */
	uint32_t own_index;
	struct attribute ifindex, flags, carrier, mtu, bond_members;
	bool used;
};

/* The files of whichever interface has this name now. The pointer is good until the next call. */
struct net_files *net_files_of(struct context *context, const char *name);

/* Closes those that nobody has asked for since the last call. */
void net_files_prune(struct context *context);

#endif
