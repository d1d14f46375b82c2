/* An interface's PFC and DSCP settings, as `dcb pfc show` and `dcb app show` give them. */
#ifndef ACCESS_NETLINK_DCB_H
#define ACCESS_NETLINK_DCB_H

#include "access/netlink/netlink.h"
#include "rows/ethernet.h"

/* Both are as in struct ethernet_row, and stay zero if the driver has no DCB. */
struct dcb_settings {
	struct reading pfc_mask;
	char dscp_map[N_DSCPS + 1];
};

/* It holds the kernel's network lock. Returns 0 or a negative errno. */
int dcb_read(const char *interface, struct dcb_settings *settings);

int dcb_decode(const struct nlmsghdr *message, void *settings);

#endif
