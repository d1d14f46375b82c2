#include "access/netlink/rtnetlink.h"

#include <errno.h>
#include <linux/fib_rules.h>
#include <linux/rtnetlink.h>

#include "text.h"

static size_t address_size(int family)
{
	return family == AF_INET ? 4 : 16;
}

static struct ip_address address_of(int family, const struct nlattr *attribute)
{
	struct ip_address address = { 0 };

	if (attribute && (family == AF_INET || family == AF_INET6) &&
	    mnl_attr_get_payload_len(attribute) == address_size(family)) {
		address.family = family;
		memcpy(address.bytes, mnl_attr_get_payload(attribute), address_size(family));
	}
	return address;
}

/*
 * Whether it is in 169.254.0.0/16 or fe80::/10. The kernel's scope cannot be used for this, since
 * `ip address add` gives the former global scope.
 */
bool ip_address_is_link_local(const struct ip_address *address)
{
	if (address->family == AF_INET)
		return address->bytes[0] == 169 && address->bytes[1] == 254;
	return address->bytes[0] == 0xfe && (address->bytes[1] & 0xc0) == 0x80;
}

int address_decode(const struct nlmsghdr *message, void *addresses)
{
	static const enum mnl_attr_data_type types[] = {
		[IFA_ADDRESS] = MNL_TYPE_BINARY,
		[IFA_LOCAL] = MNL_TYPE_BINARY,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct ifaddrmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct interface_address entry = { 0 };

	if (netlink_message_attributes(message, sizeof(*header), &policy, found))
		return -EBADMSG;
	entry.interface = header->ifa_index;
	entry.prefix_length = header->ifa_prefixlen;
	entry.address = address_of(header->ifa_family,
				   found[IFA_LOCAL] ? found[IFA_LOCAL] : found[IFA_ADDRESS]);
	entry.usable =
		!ip_address_is_link_local(&entry.address) && !(header->ifa_flags & IFA_F_DADFAILED);
	if (entry.address.family)
		buffer_add(addresses, &entry, sizeof(entry));
	return 0;
}

int addresses_read(struct buffer *addresses)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = netlink_request(space, RTM_GETADDR, true);

	mnl_nlmsg_put_extra_header(request, sizeof(struct ifaddrmsg));
	addresses->length = 0;
	return netlink_ask(NETLINK_ROUTE, request, address_decode, addresses);
}

const struct interface_address *addresses_find(const struct buffer *addresses,
					       const struct ip_address *address)
{
	for (size_t i = 0; i < BUFFER_COUNT(addresses, struct interface_address); i++) {
		const struct interface_address *entry =
			&BUFFER_ITEMS(addresses, struct interface_address)[i];

		if (ip_address_equal(&entry->address, address))
			return entry;
	}
	return NULL;
}

int rule_decode(const struct nlmsghdr *message, void *rules)
{
	static const enum mnl_attr_data_type types[] = {
		[FRA_SRC] = MNL_TYPE_BINARY,
		[FRA_IIFNAME] = MNL_TYPE_NUL_STRING,
		[FRA_OIFNAME] = MNL_TYPE_NUL_STRING,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct fib_rule_hdr *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct ip_rule rule = { 0 };

	if (netlink_message_attributes(message, sizeof(*header), &policy, found))
		return -EBADMSG;
	if (header->action != FR_ACT_TO_TBL || header->table == RT_TABLE_MAIN)
		return 0;
	rule.source = address_of(header->family, found[FRA_SRC]);
	if (rule.source.family)
		rule.source_length = header->src_len;
	if (found[FRA_IIFNAME])
		TEXT_COPY(rule.input, mnl_attr_get_str(found[FRA_IIFNAME]));
	if (found[FRA_OIFNAME])
		TEXT_COPY(rule.output, mnl_attr_get_str(found[FRA_OIFNAME]));
	buffer_add(rules, &rule, sizeof(rule));
	return 0;
}

int rules_read(struct buffer *rules)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = netlink_request(space, RTM_GETRULE, true);
	struct fib_rule_hdr *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	int error;

	header->family = AF_INET;
	rules->length = 0;
	error = netlink_ask(NETLINK_ROUTE, request, rule_decode, rules);

	/* This is the answer of a kernel that is built without policy routing. */
	if (error == -EAFNOSUPPORT || error == -EOPNOTSUPP)
		return 0;
	return error;
}

int route_decode(const struct nlmsghdr *message, void *data)
{
	static const enum mnl_attr_data_type types[] = {
		[RTA_OIF] = MNL_TYPE_U32,
		[RTA_PREFSRC] = MNL_TYPE_BINARY,
	};
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct rtmsg *header = mnl_nlmsg_get_payload(message);
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct ip_route *route = data;

	if (netlink_message_attributes(message, sizeof(*header), &policy, found))
		return -EBADMSG;
	if (!found[RTA_OIF])
		return -ENETUNREACH;
	route->interface = mnl_attr_get_u32(found[RTA_OIF]);
	route->source = address_of(header->rtm_family, found[RTA_PREFSRC]);
	route->local = header->rtm_type == RTN_LOCAL;
	return 0;
}

int route_read(const struct ip_address *destination, uint32_t scope_interface,
	       struct ip_route *route)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request = netlink_request(space, RTM_GETROUTE, false);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(request, sizeof(*header));
	size_t size = address_size(destination->family);

	header->rtm_family = destination->family;
	header->rtm_dst_len = size * 8;
	mnl_attr_put(request, RTA_DST, size, destination->bytes);
	if (scope_interface)
		mnl_attr_put_u32(request, RTA_OIF, scope_interface);
	*route = (struct ip_route){ 0 };
	return netlink_ask(NETLINK_ROUTE, request, route_decode, route);
}
