#include "access/netlink/generic.h"

#include <errno.h>
#include <linux/genetlink.h>

/* The controller, ethtool and devlink all accept this version. */
#define VERSION 1

/* ETHTOOL_A_HEADER_* in linux/ethtool_netlink.h. */
#define HEADER_DEV_NAME 2
#define HEADER_FLAGS 3

struct nlmsghdr *generic_request(void *space, int family, uint8_t command, bool dump)
{
	struct nlmsghdr *request = netlink_request(space, family, dump);
	struct genlmsghdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));

	header->cmd = command;
	header->version = VERSION;
	return request;
}

int generic_attributes(const struct nlmsghdr *message, const struct netlink_policy *policy,
		       const struct nlattr **found)
{
	return netlink_message_attributes(message, sizeof(struct genlmsghdr), policy, found);
}

static int take_family(const struct nlmsghdr *message, void *family)
{
	static const enum mnl_attr_data_type types[] = { [CTRL_ATTR_FAMILY_ID] = MNL_TYPE_U16 };
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)];

	if (generic_attributes(message, &policy, found) || !found[CTRL_ATTR_FAMILY_ID])
		return -EBADMSG;
	*(int *)family = mnl_attr_get_u16(found[CTRL_ATTR_FAMILY_ID]);
	return 0;
}

int generic_family(const char *name)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = generic_request(space, GENL_ID_CTRL, CTRL_CMD_GETFAMILY, false);
	int family = -EBADMSG;
	int error;

	mnl_attr_put_strz(request, CTRL_ATTR_FAMILY_NAME, name);
	error = netlink_ask(NETLINK_GENERIC, request, take_family, &family);
	if (error)
		return error;
	return family;
}

struct nlmsghdr *ethnl_request(void *space, int family, uint8_t command, uint16_t header,
			       const char *interface, uint32_t flags)
{
	struct nlmsghdr *request = generic_request(space, family, command, false);
	struct nlattr *nest = mnl_attr_nest_start(request, header);

	mnl_attr_put_strz(request, HEADER_DEV_NAME, interface);
	if (flags)
		mnl_attr_put_u32(request, HEADER_FLAGS, flags);
	mnl_attr_nest_end(request, nest);
	return request;
}
