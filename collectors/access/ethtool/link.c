#include "access/ethtool/link.h"

#include <errno.h>
#include <string.h>

#include "access/ethtool/link_numbers.h"
#include "access/netlink/generic.h"

/* Absent if the attribute is. Its policy has checked its size. */
static struct reading number_in(const struct nlattr *attribute)
{
	if (!attribute)
		return (struct reading){ 0 };
	if (mnl_attr_get_payload_len(attribute) == sizeof(uint8_t))
		return reading_of(mnl_attr_get_u8(attribute));
	return reading_of(mnl_attr_get_u32(attribute));
}

/*
 * The 64-bit count of this type in a nest, which may be NULL. FEC's counts are arrays, with the
 * total before the lanes, and are empty if the driver has none.
 */
static struct reading count_in(const struct nlattr *nest, uint16_t type)
{
	const struct nlattr *attribute;
	uint64_t count;

	if (!nest)
		return (struct reading){ 0 };
	mnl_attr_for_each_nested(attribute, nest) {
		if (mnl_attr_get_type(attribute) != type ||
		    mnl_attr_get_payload_len(attribute) < sizeof(count))
			continue;
		memcpy(&count, mnl_attr_get_payload(attribute), sizeof(count));
		return reading_of(count);
	}
	return (struct reading){ 0 };
}

int ethtool_decode_state(const struct nlmsghdr *message, void *data)
{
	static const enum mnl_attr_data_type types[] = {
		[ETHNL_A_LINKSTATE_LINK] = MNL_TYPE_U8,
		[ETHNL_A_LINKSTATE_EXT_STATE] = MNL_TYPE_U8,
		[ETHNL_A_LINKSTATE_EXT_SUBSTATE] = MNL_TYPE_U8,
		[ETHNL_A_LINKSTATE_EXT_DOWN_CNT] = MNL_TYPE_U32,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct ethtool_link *link = data;

	if (generic_attributes(message, &policy, found))
		return -EBADMSG;
	link->carrier = number_in(found[ETHNL_A_LINKSTATE_LINK]);
	link->down_state = number_in(found[ETHNL_A_LINKSTATE_EXT_STATE]);
	link->down_substate = number_in(found[ETHNL_A_LINKSTATE_EXT_SUBSTATE]);
	link->link_downs = number_in(found[ETHNL_A_LINKSTATE_EXT_DOWN_CNT]);
	return 0;
}

int ethtool_decode_pause(const struct nlmsghdr *message, void *data)
{
	static const enum mnl_attr_data_type types[] = {
		[ETHNL_A_PAUSE_RX] = MNL_TYPE_U8,
		[ETHNL_A_PAUSE_TX] = MNL_TYPE_U8,
		[ETHNL_A_PAUSE_STATS] = MNL_TYPE_NESTED,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)], *counts;
	struct ethtool_link *link = data;

	if (generic_attributes(message, &policy, found))
		return -EBADMSG;
	link->obeys_pause = number_in(found[ETHNL_A_PAUSE_RX]);
	link->sends_pause = number_in(found[ETHNL_A_PAUSE_TX]);
	counts = found[ETHNL_A_PAUSE_STATS];
	link->received_pause_frames = count_in(counts, ETHNL_A_PAUSE_STAT_RX_FRAMES);
	link->transmitted_pause_frames = count_in(counts, ETHNL_A_PAUSE_STAT_TX_FRAMES);
	return 0;
}

static const char *fec_mode_name(struct reading link_mode)
{
	switch (link_mode.value) {
	case ETHNL_LINK_MODE_FEC_NONE_BIT:
		return "none";
	case ETHNL_LINK_MODE_FEC_BASER_BIT:
		return "baser";
	case ETHNL_LINK_MODE_FEC_RS_BIT:
		return "rs";
	case ETHNL_LINK_MODE_FEC_LLRS_BIT:
		return "llrs";
	default:
		return NULL;
	}
}

int ethtool_decode_fec(const struct nlmsghdr *message, void *data)
{
	static const enum mnl_attr_data_type types[] = {
		[ETHNL_A_FEC_ACTIVE] = MNL_TYPE_U32,
		[ETHNL_A_FEC_STATS] = MNL_TYPE_NESTED,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct ethtool_link *link = data;

	if (generic_attributes(message, &policy, found))
		return -EBADMSG;
	link->fec_mode = fec_mode_name(number_in(found[ETHNL_A_FEC_ACTIVE]));
	link->corrected_bits = count_in(found[ETHNL_A_FEC_STATS], ETHNL_A_FEC_STAT_CORR_BITS);
	link->uncorrectable_blocks = count_in(found[ETHNL_A_FEC_STATS], ETHNL_A_FEC_STAT_UNCORR);
	return 0;
}

/* The reply has one group, in which each statistic has a nest to itself. */
static int decode_group(const struct nlmsghdr *message, uint16_t statistic, struct reading *count)
{
	static const enum mnl_attr_data_type types[] = { [ETHNL_A_STATS_GRP] = MNL_TYPE_NESTED };
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)], *nest;

	if (generic_attributes(message, &policy, found))
		return -EBADMSG;
	if (!found[ETHNL_A_STATS_GRP])
		return 0;
	mnl_attr_for_each_nested(nest, found[ETHNL_A_STATS_GRP]) {
		if (mnl_attr_get_type(nest) == ETHNL_A_STATS_GRP_STAT && !reading_known(*count))
			*count = count_in(nest, statistic);
	}
	return 0;
}

int ethtool_decode_mac(const struct nlmsghdr *message, void *data)
{
	struct ethtool_link *link = data;

	return decode_group(message, ETHNL_A_STATS_ETH_MAC_6_FCS_ERR, &link->crc_errors);
}

int ethtool_decode_phy(const struct nlmsghdr *message, void *data)
{
	struct ethtool_link *link = data;

	return decode_group(message, ETHNL_A_STATS_ETH_PHY_5_SYM_ERR, &link->symbol_errors);
}

struct inquiry {
	int family;
	const char *interface;
	struct ethtool_link *link;
	int error; /* the first */
};

static void note(struct inquiry *inquiry, int error)
{
	if (!inquiry->error && error != -EOPNOTSUPP)
		inquiry->error = error;
}

static void ask(struct inquiry *inquiry, uint8_t command, uint16_t header, bool with_statistics,
		netlink_handler decode)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	uint32_t flags = ETHNL_FLAG_COMPACT_BITSETS;
	struct nlmsghdr *request;
	int error;

	if (with_statistics) {
		request = ethnl_request(space, inquiry->family, command, header, inquiry->interface,
					flags | ETHNL_FLAG_STATS);
		error = netlink_ask(NETLINK_GENERIC, request, decode, inquiry->link);

		/* A kernel from before this command had statistics refuses the flag. */
		if (error != -EINVAL && error != -EOPNOTSUPP) {
			note(inquiry, error);
			return;
		}
	}
	request = ethnl_request(space, inquiry->family, command, header, inquiry->interface, flags);
	note(inquiry, netlink_ask(NETLINK_GENERIC, request, decode, inquiry->link));
}

static void ask_for_group(struct inquiry *inquiry, unsigned int group, netlink_handler decode)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = ethnl_request(space, inquiry->family, ETHNL_MSG_STATS_GET,
						 ETHNL_A_STATS_HEADER, inquiry->interface, 0);
	struct nlattr *groups = mnl_attr_nest_start(request, ETHNL_A_STATS_GROUPS);

	mnl_attr_put(request, ETHNL_A_BITSET_NOMASK, 0, "");
	mnl_attr_put_u32(request, ETHNL_A_BITSET_SIZE, group + 1);
	mnl_attr_put_u32(request, ETHNL_A_BITSET_VALUE, 1U << group);
	mnl_attr_nest_end(request, groups);
	note(inquiry, netlink_ask(NETLINK_GENERIC, request, decode, inquiry->link));
}

int ethtool_link_read(const char *interface, const struct wanted_statistics *wanted,
		      struct ethtool_link *link)
{
	struct inquiry inquiry = { generic_family(ETHNL_FAMILY), interface, link };

	/* The family came with Linux 5.6. */
	if (inquiry.family == -ENOENT)
		return 0;
	if (inquiry.family < 0)
		return inquiry.family;
	ask(&inquiry, ETHNL_MSG_LINKSTATE_GET, ETHNL_A_LINKSTATE_HEADER, wanted->link_downs,
	    ethtool_decode_state);
	ask(&inquiry, ETHNL_MSG_PAUSE_GET, ETHNL_A_PAUSE_HEADER, wanted->pause,
	    ethtool_decode_pause);
	ask(&inquiry, ETHNL_MSG_FEC_GET, ETHNL_A_FEC_HEADER, wanted->fec, ethtool_decode_fec);
	if (wanted->crc)
		ask_for_group(&inquiry, ETHNL_STATS_ETH_MAC, ethtool_decode_mac);
	if (wanted->symbol)
		ask_for_group(&inquiry, ETHNL_STATS_ETH_PHY, ethtool_decode_phy);
	return inquiry.error;
}
