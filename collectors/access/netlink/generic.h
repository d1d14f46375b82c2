/* Generic netlink, whose families, such as ethtool and devlink, get their numbers at boot. */
#ifndef ACCESS_NETLINK_GENERIC_H
#define ACCESS_NETLINK_GENERIC_H

#include "access/netlink/netlink.h"

/* Returns the family's number, -ENOENT if the kernel lacks it, or another negative errno. */
int generic_family(const char *name);

/* Like netlink_request(). Send it with netlink_ask(NETLINK_GENERIC, ...). */
struct nlmsghdr *generic_request(void *space, int family, uint8_t command, bool dump);

/* Like netlink_message_attributes(), for a reply to such a request. */
int generic_attributes(const struct nlmsghdr *message, const struct netlink_policy *policy,
		       const struct nlattr **found);

/*
 * The headers of Linux 4.18 have nothing of ethtool's family, so each caller names the numbers
 * that it needs from linux/ethtool_netlink.h. These flags are ETHTOOL_FLAG_* there.
 */
#define ETHNL_FAMILY "ethtool"
#define ETHNL_FLAG_COMPACT_BITSETS (1 << 0)
#define ETHNL_FLAG_STATS (1 << 2)

/*
 * Starts a request to ethtool about one interface. `header` is the number of the command's
 * ETHTOOL_A_*_HEADER attribute.
 */
struct nlmsghdr *ethnl_request(void *space, int family, uint8_t command, uint16_t header,
			       const char *interface, uint32_t flags);

#endif
