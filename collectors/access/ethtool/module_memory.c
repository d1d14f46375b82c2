#include "access/ethtool/module_memory.h"

#include <errno.h>
#include <string.h>

#include "access/netlink/generic.h"

/* ETHTOOL_MSG_MODULE_EEPROM_GET and ETHTOOL_A_MODULE_EEPROM_* in linux/ethtool_netlink.h. */
#define EEPROM_GET 31

enum eeprom_attribute {
	EEPROM_HEADER = 1,
	EEPROM_OFFSET,
	EEPROM_LENGTH,
	EEPROM_PAGE,
	EEPROM_BANK,
	EEPROM_I2C_ADDRESS,
	EEPROM_DATA,
};

struct answer {
	uint8_t *bytes;
	size_t length;
	bool is_complete;
};

static int take_bytes(const struct nlmsghdr *message, void *data)
{
	static const enum mnl_attr_data_type types[] = { [EEPROM_DATA] = MNL_TYPE_BINARY };
	static const struct netlink_policy policy = { types, ARRAY_SIZE(types) };
	const struct nlattr *found[ARRAY_SIZE(types)];
	struct answer *answer = data;

	if (generic_attributes(message, &policy, found) || !found[EEPROM_DATA])
		return -EBADMSG;
	if (mnl_attr_get_payload_len(found[EEPROM_DATA]) != answer->length)
		return 0;
	memcpy(answer->bytes, mnl_attr_get_payload(found[EEPROM_DATA]), answer->length);
	answer->is_complete = true;
	return 0;
}

int module_memory_family(void)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	int family = generic_family(ETHNL_FAMILY);
	struct answer none = { 0 };
	int error;

	if (family == -ENOENT)
		return -EOPNOTSUPP;
	if (family < 0)
		return family;

	/* The kernel checks the command and the capability before it misses the interface. */
	error = netlink_ask(NETLINK_GENERIC, generic_request(space, family, EEPROM_GET, false),
			    take_bytes, &none);
	if (error && error != -EINVAL)
		return error;
	return family;
}

int module_memory_read(int family, const char *interface, struct module_span span, uint8_t *bytes)
{
	_Alignas(struct nlmsghdr) char space[NETLINK_REQUEST_SIZE];
	struct nlmsghdr *request =
		ethnl_request(space, family, EEPROM_GET, EEPROM_HEADER, interface, 0);
	struct answer answer = { .length = span.length };
	int error;

	answer.bytes = bytes;
	mnl_attr_put_u32(request, EEPROM_OFFSET, span.offset);
	mnl_attr_put_u32(request, EEPROM_LENGTH, span.length);
	mnl_attr_put_u8(request, EEPROM_PAGE, span.page);
	mnl_attr_put_u8(request, EEPROM_I2C_ADDRESS, span.address);
	error = netlink_ask(NETLINK_GENERIC, request, take_bytes, &answer);
	if (!error && !answer.is_complete)
		return -EIO;
	return error;
}
