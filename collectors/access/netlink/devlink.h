/* The counts of devlink's health reporters, which the kernel keeps without asking the device. */
#ifndef ACCESS_NETLINK_DEVLINK_H
#define ACCESS_NETLINK_DEVLINK_H

#include "access/netlink/netlink.h"
#include "buffer.h"

struct devlink_reporter {
	char bus[16], bus_device[64]; /* such as pci and 0000:3b:00.0 */
	char name[32];
	uint64_t errors, recoveries;
	bool is_failing;
};

/*
 * Appends a struct devlink_reporter for each one in this network namespace, ports' too. Returns 0
 * or a negative errno; a kernel without them has none. It waits for every device's devlink lock in
 * turn, which a driver holds while it resets or flashes that device.
 */
int devlink_reporters_read(struct buffer *reporters);

/* The netlink_handler behind it. */
int devlink_reporter_decode(const struct nlmsghdr *message, void *reporters);

#endif
