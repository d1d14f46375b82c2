#include "access/netlink/netlink.h"

#include <errno.h>
#include <string.h>

/* The kernel fills as much of a dump as the reader's buffer holds, up to this. */
#define RECEIVE_SIZE 32768

/* No errno of the kernel's is larger. */
#define MAX_ERRNO 4095

struct nlmsghdr *netlink_request(void *space, uint16_t type, bool dump)
{
	struct nlmsghdr *request = mnl_nlmsg_put_header(memset(space, 0, NETLINK_REQUEST_SIZE));

	request->nlmsg_type = type;
	request->nlmsg_flags = NLM_F_REQUEST;
	if (dump)
		request->nlmsg_flags |= NLM_F_DUMP;
	return request;
}

/* Both NLMSG_ERROR and NLMSG_DONE start with an error, and a dump can fail at its end. */
static int final_status(const struct nlmsghdr *message)
{
	int error = 0;

	if (mnl_nlmsg_get_payload_len(message) >= sizeof(error))
		memcpy(&error, mnl_nlmsg_get_payload(message), sizeof(error));
	else if (message->nlmsg_type == NLMSG_ERROR)
		return -EBADMSG;
	if (error > 0 || error < -MAX_ERRNO)
		return -EBADMSG;
	return error;
}

int netlink_dispatch(const void *bytes, size_t length, unsigned int sequence,
		     netlink_handler handler, void *data)
{
	for (size_t at = 0; at < length;) {
		const struct nlmsghdr *message = (const void *)((const char *)bytes + at);
		int error;

		if (length - at < sizeof(*message) || message->nlmsg_len < sizeof(*message) ||
		    message->nlmsg_len > length - at)
			return -EBADMSG;
		at += MNL_ALIGN(message->nlmsg_len);
		if (message->nlmsg_seq != sequence)
			continue;
		if (message->nlmsg_type == NLMSG_ERROR || message->nlmsg_type == NLMSG_DONE)
			return final_status(message);
		if (message->nlmsg_type < NLMSG_MIN_TYPE)
			continue;
		error = handler(message, data);
		if (error)
			return error;
	}
	return 1;
}

static int exchange(struct mnl_socket *socket, struct nlmsghdr *request, netlink_handler handler,
		    void *data)
{
	_Alignas(struct nlmsghdr) char reply[RECEIVE_SIZE];
	int status;

	/* Without an acknowledgement nothing would mark the end of a single reply. */
	if ((request->nlmsg_flags & NLM_F_DUMP) != NLM_F_DUMP)
		request->nlmsg_flags |= NLM_F_ACK;
	request->nlmsg_seq = 1;
	if (mnl_socket_sendto(socket, request, request->nlmsg_len) < 0)
		return -errno;
	do {
		ssize_t length = mnl_socket_recvfrom(socket, reply, sizeof(reply));

		if (length < 0)
			return -errno;
		status = netlink_dispatch(reply, length, request->nlmsg_seq, handler, data);
	} while (status > 0);
	return status;
}

int netlink_ask(int protocol, struct nlmsghdr *request, netlink_handler handler, void *data)
{
	struct mnl_socket *socket = mnl_socket_open2(protocol, SOCK_CLOEXEC);
	int error;

	if (!socket)
		return -errno;
	error = exchange(socket, request, handler, data);
	mnl_socket_close(socket);
	return error;
}

bool netlink_note_refusal(struct output *output, int error)
{
	if (error != -EAFNOSUPPORT && error != -EPROTONOSUPPORT && error != -EPERM &&
	    error != -EACCES)
		return false;
	output_unavailable(
		output, "no_netlink",
		"netlink is refused (%s), so some series are missing; allow AF_NETLINK sockets",
		strerror(-error));
	return true;
}

int netlink_attributes(const void *bytes, size_t length, const struct netlink_policy *policy,
		       const struct nlattr **found)
{
	memset(found, 0, policy->count * sizeof(const struct nlattr *));
	for (size_t at = 0; at < length;) {
		const struct nlattr *attribute = (const void *)((const char *)bytes + at);
		uint16_t type;

		if (!mnl_attr_ok(attribute, (int)(length - at)))
			return -EBADMSG;
		at += MNL_ALIGN(attribute->nla_len);
		type = mnl_attr_get_type(attribute);
		if (type >= policy->count || policy->types[type] == MNL_TYPE_UNSPEC)
			continue;
		if (mnl_attr_validate(attribute, policy->types[type]))
			return -EBADMSG;
		found[type] = attribute;
	}
	return 0;
}

int netlink_message_attributes(const struct nlmsghdr *message, size_t header_size,
			       const struct netlink_policy *policy, const struct nlattr **found)
{
	size_t length = mnl_nlmsg_get_payload_len(message);

	if (length < MNL_ALIGN(header_size))
		return -EBADMSG;
	return netlink_attributes(mnl_nlmsg_get_payload_offset(message, header_size),
				  length - MNL_ALIGN(header_size), policy, found);
}
