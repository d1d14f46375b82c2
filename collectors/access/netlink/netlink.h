/* Asking the kernel over netlink, and checking what comes back. */
#ifndef ACCESS_NETLINK_NETLINK_H
#define ACCESS_NETLINK_NETLINK_H

#include <libmnl/libmnl.h>

#include "collector.h"
#include "util.h"

#define NETLINK_REQUEST_SIZE 256

/* Called with each message of a reply. A negative errno ends the request with that error. */
typedef int (*netlink_handler)(const struct nlmsghdr *message, void *data);

/* Starts a request in `space`, which has NETLINK_REQUEST_SIZE suitably aligned bytes. */
struct nlmsghdr *netlink_request(void *space, uint16_t type, bool dump);

/*
 * Sends the request and hands over the reply. Returns 0 or a negative errno. No socket is kept: an
 * open RDMA one pins ib_core, and would make a driver restart fail.
 */
int netlink_ask(int protocol, struct nlmsghdr *request, netlink_handler handler, void *data);

/* If the error is a sandbox's refusal of netlink, says that in the output and returns true. */
bool netlink_note_refusal(struct output *output, int error);

/* Walks one datagram. Returns 1 if more are to come, 0 at the end, or a negative errno. */
int netlink_dispatch(const void *bytes, size_t length, unsigned int sequence,
		     netlink_handler handler, void *data);

/* The attributes that a caller wants, and the type that each must have. */
struct netlink_policy {
	const enum mnl_attr_data_type *types; /* MNL_TYPE_UNSPEC for those to skip */
	size_t count;
};

/*
 * Fills found[0..count) from a run of attributes. Those not in the policy are skipped. Returns
 * -EBADMSG if one has the wrong type.
 */
int netlink_attributes(const void *bytes, size_t length, const struct netlink_policy *policy,
		       const struct nlattr **found);

/* The same for a message whose attributes follow a header of `header_size` bytes. */
int netlink_message_attributes(const struct nlmsghdr *message, size_t header_size,
			       const struct netlink_policy *policy, const struct nlattr **found);

#endif
