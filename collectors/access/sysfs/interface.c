#include "access/sysfs/interface.h"

#include <arpa/inet.h>
#include <limits.h>
#include <net/if_arp.h>

#include "access/sysfs/confined.h"
#include "access/sysfs/parse.h"
#include "text.h"

#define FIRST_SEARCH_PAUSE SECOND
#define LONGEST_SEARCH_PAUSE MINUTE
#define LOCAL_MAC_BIT 0x02

/*
 * Reads the interface's name from a slot of the GID table. An empty slot fails with EINVAL, which
 * is no fault of the device, so a copy of the reader takes the count of errors.
 */
static bool read_slot(struct reader *reader, struct adapter_port *port)
{
	struct reader quiet = *reader;

	if (attribute_text(&quiet, &port->netdev_slot, port->netdev, sizeof(port->netdev)) ||
	    !port->netdev[0])
		attribute_release(&quiet, &port->netdev_slot);
	reader->spare_descriptors = quiet.spare_descriptors;
	return port->netdev[0];
}

/* The first slots can be empty. There are up to 1024, so fruitless searches are rationed. */
static bool search_gid_table(struct reader *reader, struct adapter_port *port)
{
	struct listing slots = { 0 };
	char directory[PATH_MAX];
	bool found = false;

	if (reader->now < port->netdev_search_at)
		return false;
	TEXT_FORMAT(directory, "%s/gid_attrs/ndevs", port->path);
	listing_read(&slots, "%s", directory);
	for (size_t i = 0; i < slots.count && !found; i++) {
		attribute_init(&port->netdev_slot, directory, slots.entries[i].name);
		found = read_slot(reader, port);
	}
	listing_free(&slots);
	if (found)
		port->netdev_searches = 0;
	else
		port->netdev_searches++;
	port->netdev_search_at = reader->now + back_off(port->netdev_searches, FIRST_SEARCH_PAUSE,
							LONGEST_SEARCH_PAUSE);
	return found;
}

static struct reading net_value(const struct adapter *adapter, const char *name, const char *file)
{
	return file_value(parse_hex, "%s/device/net/%s/%s", adapter->path, name, file);
}

bool interface_is_on_port(const struct adapter *adapter, const struct adapter_port *port,
			  const char *name)
{
	struct reading type = net_value(adapter, name, "type"), index;

	if (reading_known(type) && (type.value == ARPHRD_INFINIBAND) != port_is_infiniband(port))
		return false;
	if (adapter->n_ports == 1)
		return true;

	/* Before Linux 4.19 IPoIB put the port in dev_id, and left dev_port at 0. */
	index = net_value(adapter, name, "dev_port");
	if (!reading_positive(index) && port_is_infiniband(port))
		index = net_value(adapter, name, "dev_id");
	return index.value + 1 == (uint64_t)port->number;
}

/* IPoIB children sit beside the interface that they were made from, and name it as `parent`. */
static void search_parent_device(const struct adapter *adapter, struct adapter_port *port)
{
	struct listing interfaces = { 0 };

	if (watch_lacks(&adapter->watch, "device/net"))
		return;
	listing_read(&interfaces, "%s/device/net", adapter->path);
	port->netdev_has_siblings = interfaces.count > 1;
	for (size_t i = 0; i < interfaces.count && !port->netdev[0]; i++) {
		const char *name = interfaces.entries[i].name;

		if (!file_exists("%s/device/net/%s/parent", adapter->path, name) &&
		    interface_is_on_port(adapter, port, name))
			TEXT_COPY(port->netdev, name);
	}
	listing_free(&interfaces);
}

/*
 * The kernel makes a port's first GID from its interface's MAC address: it flips one bit, and puts
 * ff:fe in the middle. Returns false if either cannot be read, or the GID has another form.
 */
static bool has_another_mac(const char *sysfs, const struct adapter_port *port)
{
	char text[64], shown[64], expected[64];
	struct in6_addr gid;
	const uint8_t *id = &gid.s6_addr[8];

	if (FILE_TEXT(shown, "%s/class/net/%s/address", sysfs, port->netdev) ||
	    FILE_TEXT(text, "%s/gids/0", port->path) || inet_pton(AF_INET6, text, &gid) != 1)
		return false;
	if (!IN6_IS_ADDR_LINKLOCAL(&gid) || id[3] != 0xff || id[4] != 0xfe)
		return false;
	TEXT_FORMAT(expected, "%02x:%02x:%02x:%02x:%02x:%02x", id[0] ^ LOCAL_MAC_BIT, id[1], id[2],
		    id[5], id[6], id[7]);
	return !text_equal(shown, expected);
}

/*
 * The GID table names an interface in whatever namespace it is: a pod's eth0 is not the host's, nor
 * the host's the pod's. Virtual functions come and go, so only they are looked at in every round.
 */
static bool is_namesake(const char *sysfs, const struct adapter *adapter, struct adapter_port *port)
{
	bool is_virtual = adapter->identity.function == FUNCTION_VIRTUAL;
	const char *name = port->netdev;

	if (!is_virtual && text_equal(name, port->netdev_accepted))
		return false;
	if (!file_exists("%s/device/net/%s", adapter->path, name)) {
		if (!file_exists("%s/class/net/%s", sysfs, name))
			return false;
		if (!file_exists("%s/class/net/%s/bonding", sysfs, name) &&
		    (is_virtual || has_another_mac(sysfs, port)))
			return true;
	}
	TEXT_COPY(port->netdev_accepted, name);
	return false;
}

const char *interface_of_port(struct context *context, const struct adapter *adapter,
			      struct adapter_port *port)
{
	const char *sysfs = adapter->in_pod ? CONFINED_SYSFS : context->config->sysfs;
	struct reader *reader = inventory_reader(context);

	if (port->netdev_round == context->round)
		return port->netdev;
	port->netdev_round = context->round;
	port->netdev[0] = '\0';

	if (port_is_infiniband(port)) {
		if (adapter->identity.function != FUNCTION_SMI)
			search_parent_device(adapter, port);
	} else if (!read_slot(reader, port) && !search_gid_table(reader, port)) {
		if (adapter->identity.function == FUNCTION_SOFTWARE)
			FILE_TEXT(port->netdev, "%s/parent", adapter->path);
		else if (adapter->n_ports <= 2)
			search_parent_device(adapter, port);
	} else if (is_namesake(sysfs, adapter, port)) {
		port->netdev[0] = '\0';
	}
	return port->netdev;
}
