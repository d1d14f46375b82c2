#include "access/netlink/dcb.h"

#include <errno.h>
#include <linux/dcbnl.h>
#include <linux/rtnetlink.h>

/* A DSCP may be listed with several priorities. Drivers then use the highest. */
static void map_dscp(const struct nlattr *entry, char *map)
{
	struct dcb_app app;
	char digit;

	if (mnl_attr_get_type(entry) != DCB_ATTR_IEEE_APP ||
	    mnl_attr_get_payload_len(entry) < sizeof(app))
		return;
	memcpy(&app, mnl_attr_get_payload(entry), sizeof(app));
	if (app.selector != IEEE_8021QAZ_APP_SEL_DSCP || app.protocol >= N_DSCPS ||
	    app.priority >= N_PRIORITIES)
		return;
	digit = priority_names[app.priority][0];
	if (map[app.protocol] == UNMAPPED_DSCP || map[app.protocol] < digit)
		map[app.protocol] = digit;
}

static int decode_ieee(const struct nlattr *nest, struct dcb_settings *settings)
{
	static const enum mnl_attr_data_type types[] = {
		[DCB_ATTR_IEEE_PFC] = MNL_TYPE_BINARY,
		[DCB_ATTR_IEEE_APP_TABLE] = MNL_TYPE_NESTED,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)], *pfc, *entry;

	if (netlink_attributes(mnl_attr_get_payload(nest), mnl_attr_get_payload_len(nest), &policy,
			       found))
		return -EBADMSG;
	pfc = found[DCB_ATTR_IEEE_PFC];
	if (pfc && mnl_attr_get_payload_len(pfc) >= sizeof(struct ieee_pfc)) {
		const uint8_t *bytes = mnl_attr_get_payload(pfc);

		settings->pfc_mask = reading_of(bytes[offsetof(struct ieee_pfc, pfc_en)]);
	}
	if (!found[DCB_ATTR_IEEE_APP_TABLE])
		return 0;
	memset(settings->dscp_map, UNMAPPED_DSCP, N_DSCPS);
	mnl_attr_for_each_nested(entry, found[DCB_ATTR_IEEE_APP_TABLE])
		map_dscp(entry, settings->dscp_map);
	return 0;
}

int dcb_decode(const struct nlmsghdr *message, void *settings)
{
	static const enum mnl_attr_data_type types[] = { [DCB_ATTR_IEEE] = MNL_TYPE_NESTED };
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)];

	if (netlink_message_attributes(message, sizeof(struct dcbmsg), &policy, found))
		return -EBADMSG;
	if (!found[DCB_ATTR_IEEE])
		return 0;
	return decode_ieee(found[DCB_ATTR_IEEE], settings);
}

int dcb_read(const char *interface, struct dcb_settings *settings)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = netlink_request(space, RTM_GETDCB, false);
	struct dcbmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	int error;

	header->cmd = DCB_CMD_IEEE_GET;
	mnl_attr_put_strz(request, DCB_ATTR_IFNAME, interface);
	error = netlink_ask(NETLINK_ROUTE, request, dcb_decode, settings);
	if (error == -EOPNOTSUPP)
		return 0;
	return error;
}
