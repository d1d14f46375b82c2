/* IP addresses, routes and routing rules of this network namespace. */
#ifndef ACCESS_NETLINK_RTNETLINK_H
#define ACCESS_NETLINK_RTNETLINK_H

#include "access/netlink/netlink.h"
#include "buffer.h"

struct ip_address {
	int family; /* 0 if there is none */
	uint8_t bytes[16];
};

static inline bool ip_address_equal(const struct ip_address *a, const struct ip_address *b)
{
	return a->family == b->family && memcmp(a->bytes, b->bytes, sizeof(a->bytes)) == 0;
}

bool ip_address_is_link_local(const struct ip_address *address);

struct interface_address {
	uint32_t interface;
	uint8_t prefix_length;
	struct ip_address address;
	bool usable; /* not link-local, and not a duplicate */
};

/* Replaces the buffer's struct interface_address. Returns 0 or a negative errno. */
int addresses_read(struct buffer *addresses);

/* The first entry with this address, or NULL. */
const struct interface_address *addresses_find(const struct buffer *addresses,
					       const struct ip_address *address);

/* An IPv4 routing rule that leads to another table than the main one. */
struct ip_rule {
	struct ip_address source;
	uint8_t source_length;	    /* 0 if it is for any source */
	char input[16], output[16]; /* interfaces, or "" for any */
};

/* Replaces the buffer's struct ip_rule. Returns 0 or a negative errno. */
int rules_read(struct buffer *rules);

struct ip_route {
	uint32_t interface;
	struct ip_address source;
	bool local; /* the destination is this host */
};

/* Asks the kernel which way it would send. Nothing is sent. Returns 0 or a negative errno. */
int route_read(const struct ip_address *destination, uint32_t scope_interface,
	       struct ip_route *route);

/* netlink_handlers for those three. */
int address_decode(const struct nlmsghdr *message, void *addresses);
int rule_decode(const struct nlmsghdr *message, void *rules);
int route_decode(const struct nlmsghdr *message, void *route);

#endif
