/* IP addresses and routes of this network namespace. */
#ifndef ACCESS_NETLINK_RTNETLINK_H
#define ACCESS_NETLINK_RTNETLINK_H

#include "access/netlink/netlink.h"
#include "buffer.h"

struct ip_address {
	int family; /* 0 if there is none */
	uint8_t bytes[16];
};

struct interface_address {
	uint32_t interface;
	struct ip_address address;
	bool usable; /* not link-local, and not a duplicate */
};

/* Replaces the buffer's struct interface_address. Returns 0 or a negative errno. */
int addresses_read(struct buffer *addresses);

struct ip_route {
	uint32_t interface;
	struct ip_address source;
	bool local; /* the destination is this host */
};

/* Asks the kernel which way it would send. Nothing is sent. Returns 0 or a negative errno. */
int route_read(const struct ip_address *destination, uint32_t scope_interface,
	       struct ip_route *route);

/* netlink_handlers for those two. */
int address_decode(const struct nlmsghdr *message, void *addresses);
int route_decode(const struct nlmsghdr *message, void *route);

#endif
