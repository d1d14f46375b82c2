#include "access/netlink/devlink.h"

#include <errno.h>

#include "access/netlink/generic.h"
#include "text.h"

/* DEVLINK_CMD_* and DEVLINK_ATTR_* in linux/devlink.h, which has no health before Linux 5.1. */
#define HEALTH_REPORTER_GET 52

enum devlink_attribute {
	BUS_NAME = 1,
	DEV_NAME,
	REPORTER = 114,
	REPORTER_NAME,
	REPORTER_STATE,
	REPORTER_ERR_COUNT,
	REPORTER_RECOVER_COUNT,
	N_ATTRIBUTES,
};

#define STATE_HEALTHY 0

static const enum mnl_attr_data_type types[N_ATTRIBUTES] = {
	[BUS_NAME] = MNL_TYPE_NUL_STRING,
	[DEV_NAME] = MNL_TYPE_NUL_STRING,
	[REPORTER] = MNL_TYPE_NESTED,
	[REPORTER_NAME] = MNL_TYPE_NUL_STRING,
	[REPORTER_STATE] = MNL_TYPE_U8,
	[REPORTER_ERR_COUNT] = MNL_TYPE_U64,
	[REPORTER_RECOVER_COUNT] = MNL_TYPE_U64,
};

static const struct netlink_policy policy = { types, N_ATTRIBUTES };

int devlink_reporter_decode(const struct nlmsghdr *message, void *reporters)
{
	const struct nlattr *outer[N_ATTRIBUTES], *inner[N_ATTRIBUTES];
	struct devlink_reporter *reporter;

	if (generic_attributes(message, &policy, outer) || !outer[BUS_NAME] || !outer[DEV_NAME] ||
	    !outer[REPORTER])
		return -EBADMSG;
	if (netlink_attributes(mnl_attr_get_payload(outer[REPORTER]),
			       mnl_attr_get_payload_len(outer[REPORTER]), &policy, inner))
		return -EBADMSG;
	if (!inner[REPORTER_NAME] || !inner[REPORTER_STATE] || !inner[REPORTER_ERR_COUNT] ||
	    !inner[REPORTER_RECOVER_COUNT])
		return -EBADMSG;
	reporter = buffer_push(reporters, sizeof(*reporter));
	TEXT_COPY(reporter->bus, mnl_attr_get_str(outer[BUS_NAME]));
	TEXT_COPY(reporter->bus_device, mnl_attr_get_str(outer[DEV_NAME]));
	TEXT_COPY(reporter->name, mnl_attr_get_str(inner[REPORTER_NAME]));
	reporter->errors = mnl_attr_get_u64(inner[REPORTER_ERR_COUNT]);
	reporter->recoveries = mnl_attr_get_u64(inner[REPORTER_RECOVER_COUNT]);
	reporter->is_failing = mnl_attr_get_u8(inner[REPORTER_STATE]) != STATE_HEALTHY;
	return 0;
}

int devlink_reporters_read(struct buffer *reporters)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	int family = generic_family("devlink");
	int error;

	if (family == -ENOENT)
		return 0;
	if (family < 0)
		return family;
	error = netlink_ask(NETLINK_GENERIC,
			    generic_request(space, family, HEALTH_REPORTER_GET, true),
			    devlink_reporter_decode, reporters);
	if (error == -EOPNOTSUPP)
		return 0;
	return error;
}
