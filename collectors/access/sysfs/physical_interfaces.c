#include "access/sysfs/physical_interfaces.h"

#include <fnmatch.h>
#include <limits.h>
#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "access/ethtool/statistics.h"
#include "access/proc/surroundings.h"
#include "access/sysfs/identity.h"
#include "access/sysfs/interface.h"
#include "access/sysfs/live.h"
#include "access/sysfs/parse.h"
#include "text.h"

#define LOWER "lower_"

/* The kernel's own limit on interfaces that are stacked on each other. */
#define MOST_LAYERS 8

/* The search for one port's interfaces. */
struct search {
	const char *sysfs;
	const struct adapter *adapter;
	const struct adapter_port *port;
	struct buffer *found;
};

static bool has_file(const struct search *search, const char *name, const char *file)
{
	return file_exists("%s/class/net/%s/%s", search->sysfs, name, file);
}

static struct reading number_of(const char *sysfs, const char *name, const char *file)
{
	return file_value(parse_decimal, "%s/class/net/%s/%s", sysfs, name, file);
}

static bool is_software(const struct adapter *adapter)
{
	return adapter->identity.function == FUNCTION_SOFTWARE;
}

/* Such a device has counters of its own, the uplink as port 1, and then a port per function. */
static bool is_in_switchdev_mode(const struct adapter *adapter)
{
	return text_starts(adapter->identity.driver, "mlx5_core") &&
	       file_exists("%s/hw_counters", adapter->path);
}

/* The kernel calls a physical port p0 or p0s1, and a representor pf0, pf0vf1 or c1pf0sf2. */
static bool has_port_name(const struct search *search, const char *name, const char *pattern)
{
	char port_name[32];

	FILE_TEXT(port_name, "%s/class/net/%s/phys_port_name", search->sysfs, name);
	return fnmatch(pattern, port_name, 0) == 0;
}

/*
 * A guest has no link to the physical function. mlx5 lists the port's counters there all the same,
 * and leaves them at zero. These are the virtual functions in its table of PCI IDs.
 */
static bool is_mlx5_virtual_function(const struct search *search, const char *name)
{
	static const uint16_t ids[] = { 0x1012, 0x1014, 0x1016, 0x1018,
					0x101a, 0x101c, 0x101e, 0xa2d3 };
	struct reading vendor =
		file_value(parse_hex, "%s/class/net/%s/device/vendor", search->sysfs, name);
	struct reading id =
		file_value(parse_hex, "%s/class/net/%s/device/device", search->sysfs, name);

	for (size_t i = 0; i < ARRAY_SIZE(ids); i++) {
		if (reading_is(vendor, VENDOR_MELLANOX) && reading_is(id, ids[i]))
			return true;
	}
	return false;
}

static bool is_physical(const struct search *search, const char *name)
{
	struct reading link = number_of(search->sysfs, name, "iflink");

	if (!reading_is(number_of(search->sysfs, name, "type"), ARPHRD_ETHER))
		return false;
	/* A VLAN, a macvlan or a veth gives the index of the interface that it leads to. */
	if (reading_known(link) &&
	    !reading_is(number_of(search->sysfs, name, "ifindex"), link.value))
		return false;
	if (has_file(search, name, "bridge") || has_file(search, name, "device/physfn") ||
	    has_file(search, name, "device/sfnum") || is_mlx5_virtual_function(search, name))
		return false;
	return !has_port_name(search, name, "*pf[0-9]*");
}

static void add_if_physical(const struct search *search, const char *name, bool is_member)
{
	struct physical_interface *interface;

	if (strlen(name) >= NETDEV_NAME_SIZE || !is_physical(search, name))
		return;
	interface = buffer_push(search->found, sizeof(*interface));
	interface->port = search->port->number;
	TEXT_COPY(interface->name, name);
	if (is_member)
		TEXT_COPY(interface->member, name);
}

/* Where the adapters do not do the bonding themselves, each member keeps its own RDMA port. */
static bool is_of_another_port(const struct search *search, const char *member)
{
	const struct adapter *adapter = search->adapter;
	struct listing devices = { 0 };
	bool has_device;

	if (is_software(adapter))
		return false;
	if (file_exists("%s/device/net/%s", adapter->path, member))
		return !is_in_switchdev_mode(adapter) &&
		       !interface_is_on_port(adapter, search->port, member);
	listing_read(&devices, "%s/class/net/%s/device/infiniband", search->sysfs, member);
	has_device = devices.count;
	listing_free(&devices);
	return has_device;
}

/* The links are read because bonding/slaves would wait for the network lock. */
static void list_lowers(const struct search *search, const char *name, struct listing *lowers)
{
	lowers->prefix = LOWER;
	listing_read(lowers, "%s/class/net/%s", search->sysfs, name);
}

static void add_members(const struct search *search, const char *bond)
{
	struct listing lowers = { 0 };

	list_lowers(search, bond, &lowers);
	for (size_t i = 0; i < lowers.count; i++) {
		const char *member = lowers.entries[i].name + strlen(LOWER);

		if (!is_of_another_port(search, member))
			add_if_physical(search, member, true);
	}
	listing_free(&lowers);
}

/* The GID table can name a VLAN. This replaces its name with that of what it is on. */
static void descend(const struct search *search, char name[NETDEV_NAME_SIZE])
{
	struct listing lowers = { 0 };

	for (int i = 0; i < MOST_LAYERS && !has_file(search, name, "bonding"); i++) {
		list_lowers(search, name, &lowers);
		if (lowers.count != 1)
			break;
		text_copy(name, NETDEV_NAME_SIZE, lowers.entries[0].name + strlen(LOWER));
	}
	listing_free(&lowers);
}

/* The GID table names a bond only for its active members, and an uplink may have no GIDs. */
static void climb_to_bond(const struct search *search, char name[NETDEV_NAME_SIZE])
{
	char master[PATH_MAX];

	if (link_target(master, sizeof(master), "%s/class/net/%s/master", search->sysfs, name))
		return;
	if (has_file(search, basename(master), "bonding"))
		text_copy(name, NETDEV_NAME_SIZE, basename(master));
}

/* The uplink sits among the representors of its function. */
static void find_uplink(const struct search *search, char name[NETDEV_NAME_SIZE])
{
	struct listing siblings = { 0 };

	listing_read(&siblings, "%s/device/net", search->adapter->path);
	for (size_t i = 0; i < siblings.count; i++) {
		if (has_port_name(search, siblings.entries[i].name, "p[0-9]*")) {
			text_copy(name, NETDEV_NAME_SIZE, siblings.entries[i].name);
			break;
		}
	}
	listing_free(&siblings);
}

static bool is_physical_port(const struct adapter *adapter, const struct adapter_port *port)
{
	if (port->link_layer != LINK_LAYER_ETHERNET)
		return false;
	if (adapter->identity.function != FUNCTION_PHYSICAL)
		return is_software(adapter);
	return port->number == 1 || !is_in_switchdev_mode(adapter);
}

/* Returns false if sysfs does not show the port's interface. */
static bool choose_for_port(struct context *context, const struct adapter *adapter,
			    struct adapter_port *port, struct buffer *interfaces)
{
	struct search search = { context->config->sysfs, adapter, port, interfaces };
	char name[NETDEV_NAME_SIZE];

	TEXT_COPY(name, interface_of_port(context, adapter, port));
	if (is_in_switchdev_mode(adapter))
		find_uplink(&search, name);
	if (!name[0] || !has_file(&search, name, "."))
		return false;
	if (!is_software(adapter)) {
		descend(&search, name);
		climb_to_bond(&search, name);
	}
	if (has_file(&search, name, "bonding"))
		add_members(&search, name);
	else
		add_if_physical(&search, name, false);
	return true;
}

bool physical_interfaces_choose(struct context *context, struct adapter *adapter,
				struct buffer *interfaces)
{
	bool shows_all = true;

	for (size_t i = 0; i < adapter->n_ports; i++) {
		struct adapter_port *port = &adapter->ports[i];

		if (is_physical_port(adapter, port) &&
		    !choose_for_port(context, adapter, port, interfaces))
			shows_all = false;
	}
	return shows_all;
}

/* Unlike netlink, this ioctl does not wait for the network lock. */
static bool has_address(const char *name, const char *address)
{
	int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
	struct ifreq request = { 0 };
	const unsigned char *mac = (const unsigned char *)request.ifr_hwaddr.sa_data;
	char text[32] = "";

	if (fd < 0)
		return false;
	TEXT_COPY(request.ifr_name, name);
	if (ioctl(fd, SIOCGIFHWADDR, &request) == 0)
		TEXT_FORMAT(text, "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1], mac[2], mac[3],
			    mac[4], mac[5]);
	close(fd);
	return text[0] && text_equal(text, address);
}

/* Its index in our namespace, or 0. A container's eth0 can share even its index with the host's. */
static uint32_t own_index(const char *sysfs, const char *name)
{
	uint32_t index = if_nametoindex(name);
	char address[32];

	FILE_TEXT(address, "%s/class/net/%s/address", sysfs, name);
	if (reading_is(number_of(sysfs, name, "ifindex"), index) && has_address(name, address))
		return index;
	return 0;
}

/* Appends the interfaces that are in our network namespace. Returns false if some are not. */
static bool find_reachable(struct context *context, struct adapter *adapter,
			   struct buffer *interfaces)
{
	struct buffer chosen = { 0 };
	bool reaches_all = physical_interfaces_choose(context, adapter, &chosen);

	for (size_t i = 0; i < BUFFER_COUNT(&chosen, struct physical_interface); i++) {
		struct physical_interface *one =
			&BUFFER_ITEMS(&chosen, struct physical_interface)[i];

		one->index = own_index(context->config->sysfs, one->name);
		if (one->index)
			buffer_add(interfaces, one, sizeof(*one));
		else
			reaches_all = false;
	}
	buffer_free(&chosen);
	return reaches_all;
}

static bool has_physical_port(const struct adapter *adapter)
{
	for (size_t i = 0; i < adapter->n_ports; i++) {
		if (is_physical_port(adapter, &adapter->ports[i]))
			return true;
	}
	return false;
}

/*
 * If another program holds the network lock, this sleeps until it is free, and no adapter is
 * blamed. A read of phys_port_name would spin instead.
 */
static void wait_for_network_lock(void)
{
	char driver[WORD_SIZE];

	ethtool_driver("lo", driver, sizeof(driver));
}

void physical_interfaces_list(struct context *context, struct output *output)
{
	const struct inventory *inventory = inventory_list(context, output);
	struct buffer interfaces = { 0 };
	const char *elsewhere = NULL;

	if (!inventory || !sysfs_is_live(context->config->sysfs))
		return;
	for (size_t i = 0; i < inventory->count; i++) {
		struct adapter *adapter = inventory->adapters[i];

		adapter_refresh(context, adapter);
		if (!has_physical_port(adapter))
			continue;
		wait_for_network_lock();
		interfaces.length = 0;
		if (!find_reachable(context, adapter, &interfaces))
			elsewhere = adapter->name;
		if (interfaces.length)
			output_target(output, adapter->name, NO_PORT);
	}
	buffer_free(&interfaces);

	/* If only some are elsewhere, or this is the host, they were given to pods. */
	if (elsewhere && !output->targets.length && !has_host_network(context->config))
		output_unavailable(output, "network_namespace",
				   "the Ethernet interface of %s is not in this network namespace; "
				   "give a container the host's network",
				   elsewhere);
}

/*
 * A port's state comes from the adapter's firmware. If that is hung, this process sticks here, and
 * not in a call that would hold the network lock against the whole host.
 */
static void wait_for_firmware(const struct adapter *adapter)
{
	file_value(parse_state, "%s/state", adapter->ports[0].path);
}

void physical_interfaces_open(struct context *context, const struct target *target,
			      struct output *output, struct buffer *interfaces)
{
	struct adapter *adapter = inventory_open(context, target, output);

	if (!adapter || !adapter->n_ports)
		return;
	wait_for_firmware(adapter);
	find_reachable(context, adapter, interfaces);
}
