#include <arpa/inet.h>
#include <linux/rtnetlink.h>

#include "access/netlink/rtnetlink.h"
#include "support/datagram.h"
#include "test.h"

static int family_of(const char *address)
{
	return strchr(address, ':') ? AF_INET6 : AF_INET;
}

static void put_address(struct nlmsghdr *message, uint16_t type, const char *address)
{
	uint8_t bytes[16];

	ck_assert_int_eq(inet_pton(family_of(address), address, bytes), 1);
	mnl_attr_put(message, type, family_of(address) == AF_INET ? 4 : 16, bytes);
}

static const char *text_of(const struct ip_address *address)
{
	static char text[INET6_ADDRSTRLEN];

	return address->family ? inet_ntop(address->family, address->bytes, text, sizeof(text)) :
				 "";
}

static struct nlmsghdr *add_address(int family, uint8_t flags)
{
	struct nlmsghdr *message = datagram_add(RTM_NEWADDR);
	struct ifaddrmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	*header = (struct ifaddrmsg){ .ifa_family = family, .ifa_flags = flags, .ifa_index = 5 };
	return message;
}

static const struct {
	const char *address;
	uint8_t flags;
	bool usable;
} addresses[] = {
	{ "192.0.2.1", 0, true },    { "169.253.0.1", 0, true },
	{ "169.254.0.1", 0, false }, { "2001:db8::1", 0, true },
	{ "fec0::1", 0, true },	     { "fe80::1", 0, false },
	{ "febf::1", 0, false },     { "2001:db8::1", IFA_F_DADFAILED, false },
};

TEST_EACH(link_local_and_duplicate_addresses_are_of_no_use, addresses)
{
	const char *address = addresses[_i].address;
	const struct interface_address *entry;
	LOCAL_BUFFER(found);

	put_address(add_address(family_of(address), addresses[_i].flags), IFA_ADDRESS, address);
	ck_assert_int_eq(datagram_dispatch(address_decode, &found), 1);
	ck_assert_uint_eq(found.length, sizeof(*entry));
	entry = BUFFER_ITEMS(&found, struct interface_address);
	ck_assert_uint_eq(entry->interface, 5);
	ck_assert_str_eq(text_of(&entry->address), address);
	ck_assert_int_eq(entry->usable, addresses[_i].usable);
}

TEST(a_point_to_point_address_is_our_end_and_odd_ones_are_skipped)
{
	struct nlmsghdr *message = add_address(AF_INET, 0);
	LOCAL_BUFFER(found);

	put_address(message, IFA_ADDRESS, "192.0.2.2");
	put_address(message, IFA_LOCAL, "192.0.2.1");
	put_address(add_address(AF_INET6, 0), IFA_ADDRESS, "192.0.2.3");
	put_address(add_address(AF_PHONET, 0), IFA_ADDRESS, "2001:db8::1");
	add_address(AF_INET, 0);
	ck_assert_int_eq(datagram_dispatch(address_decode, &found), 1);
	ck_assert_uint_eq(BUFFER_COUNT(&found, struct interface_address), 1);
	ck_assert_str_eq(text_of(&BUFFER_ITEMS(&found, struct interface_address)->address),
			 "192.0.2.1");
}

static struct nlmsghdr *add_route(int family, uint8_t type)
{
	struct nlmsghdr *message = datagram_add(RTM_NEWROUTE);
	struct rtmsg *header = mnl_nlmsg_put_extra_header(message, sizeof(*header));

	*header = (struct rtmsg){ .rtm_family = family, .rtm_type = type };
	return message;
}

static const struct {
	const char *source;
	uint8_t type;
} routes[] = { { "192.0.2.1", RTN_UNICAST }, { "2001:db8::1", RTN_LOCAL }, { "", RTN_UNICAST } };

TEST_EACH(a_route_gives_its_interface_and_source, routes)
{
	struct nlmsghdr *message = add_route(family_of(routes[_i].source), routes[_i].type);
	struct ip_route route = { 0 };

	mnl_attr_put_u32(message, RTA_TABLE, RT_TABLE_MAIN);
	mnl_attr_put_u32(message, RTA_OIF, 9);
	if (routes[_i].source[0])
		put_address(message, RTA_PREFSRC, routes[_i].source);
	ck_assert_int_eq(datagram_dispatch(route_decode, &route), 1);
	ck_assert_uint_eq(route.interface, 9);
	ck_assert_str_eq(text_of(&route.source), routes[_i].source);
	ck_assert_int_eq(route.local, routes[_i].type == RTN_LOCAL);
}

TEST(a_route_by_no_interface_is_no_route)
{
	struct ip_route route;

	add_route(AF_INET, RTN_BLACKHOLE);
	ck_assert_int_eq(datagram_dispatch(route_decode, &route), -ENETUNREACH);
}

TEST(a_message_without_its_header_is_refused)
{
	struct ip_route route;
	LOCAL_BUFFER(found);

	datagram_add(RTM_NEWROUTE);
	ck_assert_int_eq(datagram_dispatch(route_decode, &route), -EBADMSG);
	datagram_add(RTM_NEWADDR);
	ck_assert_int_eq(datagram_dispatch(address_decode, &found), -EBADMSG);
}
