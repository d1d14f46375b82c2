/* The netdev collector: each port's interface, and the children, VLANs and bonds on top of it. */
#include <net/if.h>

#include "access/netlink/rtnetlink.h"
#include "access/sysfs/interface.h"
#include "access/sysfs/net_files.h"
#include "access/sysfs/parse.h"
#include "rows/netdev.h"
#include "text.h"

#define UPPER "upper_"

static const struct label netdev_keys[] = {
	{ DEVICE_LABEL(netdev_row) },
	{ PORT_LABEL(netdev_row) },
	{ LABEL("netdev", LABEL_TEXT, netdev_row, netdev), .privacy = PUBLIC,
	  .help = "The network interface." },
	{ 0 },
};

static const struct column netdev_columns[] = {
	{ GAUGE("up", netdev_row, up), .help = "1 if the interface is administratively up." },
	{ GAUGE("carrier", netdev_row, carrier),
	  .help = "1 if the interface is up and has a carrier." },
	{ GAUGE("mtu_bytes", netdev_row, mtu), .help = "The interface's MTU." },
	{ GAUGE("addresses", netdev_row, addresses),
	  .help = "IP addresses of the interface, less link-local ones. rdma_cm needs one on the "
		  "port." },
	{ 0 },
};

const struct table netdev_table = {
	.name = "interfaces",
	.help = "Each port's interface, and those that are stacked on it.",
	.prefix = "rdma_port_netdev_",
	.row_size = sizeof(struct netdev_row),
	.keys = netdev_keys,
	.groups = { { netdev_columns } },
};

static const struct label port_keys[] = {
	{ DEVICE_LABEL(port_netdev_row) },
	{ PORT_LABEL(port_netdev_row) },
	{ 0 },
};

static const struct label port_details[] = {
	{ LABEL("members_down", LABEL_TEXT, port_netdev_row, members_down), .privacy = PUBLIC,
	  .help = "The first few members of its bond that have no link." },
	{ 0 },
};

static const struct column port_columns[] = {
	{ GAUGE("bond_members", port_netdev_row, bond_members),
	  .help = "Members of the bond that is the port's interface. The port's rate is that of "
		  "one." },
	{ GAUGE("bond_members_up", port_netdev_row, bond_members_up),
	  .help = "Of those members, the ones that have a link. The port stays active while any "
		  "has." },
	{ 0 },
};

const struct table port_netdev_table = {
	.name = "port_interfaces",
	.help = "Each port whose interfaces were looked for.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct port_netdev_row),
	.keys = port_keys,
	.details = port_details,
	.groups = { { port_columns } },
};

struct state {
	struct buffer addresses; /* struct interface_address */
	uint64_t addresses_round;
	int addresses_error;
	bool needs_addresses;
	struct buffer names; /* char[NETDEV_NAME_SIZE]: one port's interfaces */
	struct listing siblings, uppers;
};

static void release(void *memory)
{
	struct state *state = memory;

	buffer_free(&state->addresses);
	buffer_free(&state->names);
	listing_free(&state->siblings);
	listing_free(&state->uppers);
}

static const struct service service = { sizeof(struct state), release };

static void refresh_addresses(struct context *context, struct state *state)
{
	if (state->addresses_round != context->round)
		state->addresses_error = addresses_read(&state->addresses);
	state->addresses_round = context->round;
}

static struct reading count_addresses(struct context *context, struct state *state, uint32_t index)
{
	const struct interface_address *all;
	uint64_t count = 0;

	if (!index)
		return (struct reading){ 0 };
	state->needs_addresses = true;
	refresh_addresses(context, state);
	if (state->addresses_error)
		return (struct reading){ .state = READING_FAILED };
	all = BUFFER_ITEMS(&state->addresses, struct interface_address);
	for (size_t i = 0; i < BUFFER_COUNT(&state->addresses, struct interface_address); i++)
		count += all[i].interface == index && all[i].usable;
	return reading_of(count);
}

static void read_interface(struct reader *reader, struct net_files *files, struct netdev_row *row)
{
	struct reading flags = attribute_value(reader, &files->flags, parse_hex);

	if (reading_known(flags))
		row->up = reading_of(!!(flags.value & IFF_UP));
	/* The kernel refuses to read the carrier of an interface that is down. */
	if (reading_is(row->up, 0))
		row->carrier = reading_of(0);
	else
		row->carrier = attribute_value(reader, &files->carrier, parse_decimal);
	row->mtu = attribute_value(reader, &files->mtu, parse_decimal);
}

static void add_name(struct buffer *names, const char *name)
{
	for (size_t at = 0; at < names->length; at += NETDEV_NAME_SIZE) {
		if (text_equal(names->data + at, name))
			return;
	}
	if (name[0] && strlen(name) < NETDEV_NAME_SIZE)
		text_copy(buffer_push(names, NETDEV_NAME_SIZE), NETDEV_NAME_SIZE, name);
}

static void add_ipoib_children(struct state *state, const struct adapter *adapter,
			       const struct adapter_port *port)
{
	listing_read(&state->siblings, "%s/device/net", adapter->path);
	for (size_t i = 0; i < state->siblings.count; i++) {
		if (interface_is_on_port(adapter, port, state->siblings.entries[i].name))
			add_name(&state->names, state->siblings.entries[i].name);
	}
}

static void add_uppers(struct state *state, const char *sysfs, const char *name)
{
	state->uppers.prefix = UPPER;
	listing_read(&state->uppers, "%s/class/net/%s", sysfs, name);
	for (size_t i = 0; i < state->uppers.count; i++)
		add_name(&state->names, state->uppers.entries[i].name + strlen(UPPER));
}

/*
 * 1 or 0 by the bond's own opinion of the member, or else by its carrier. A bond that was given no
 * way to watch its members calls them all up, so the member's own state can overrule it.
 */
static struct reading member_is_up(const char *sysfs, const char *member)
{
	char state[WORD_SIZE], status[WORD_SIZE];

	FILE_TEXT(state, "%s/class/net/%s/operstate", sysfs, member);
	if (text_equal(state, "down") || text_equal(state, "lowerlayerdown"))
		return reading_of(0);
	if (FILE_TEXT(status, "%s/class/net/%s/bonding_slave/mii_status", sysfs, member))
		return file_value(parse_decimal, "%s/class/net/%s/carrier", sysfs, member);
	return reading_of(text_equal(status, "up"));
}

static void name_down_member(struct port_netdev_row *row, const char *member)
{
	size_t used = strlen(row->members_down), room = sizeof(row->members_down) - used;

	if (strlen(", ") + strlen(member) < room)
		text_format(row->members_down + used, room, "%s%s", used ? ", " : "", member);
}

static void read_bond(struct context *context, struct net_files *files, struct port_netdev_row *row)
{
	char members[4096], *rest = NULL;
	uint64_t count = 0, known = 0, up = 0;

	if (attribute_text(inventory_reader(context), &files->bond_members, members,
			   sizeof(members)))
		return;
	for (char *member = strtok_r(members, " ", &rest); member;
	     member = strtok_r(NULL, " ", &rest)) {
		struct reading is_up = member_is_up(context->config->sysfs, member);

		count++;
		if (reading_known(is_up))
			known++;
		if (reading_positive(is_up))
			up++;
		if (reading_is(is_up, 0))
			name_down_member(row, member);
	}
	row->bond_members = reading_of(count);
	if (known == count)
		row->bond_members_up = reading_of(up);
}

static void collect_port(struct context *context, const struct adapter *adapter,
			 struct adapter_port *port, struct rows *rows)
{
	struct port_netdev_row *summary = rows_add(rows, &port_netdev_table);
	const char *own = interface_of_port(context, adapter, port);
	struct state *state = context_service(context, &service);
	struct reader *reader = inventory_reader(context);

	TEXT_COPY(summary->device, adapter->name);
	summary->port = port->number;

	state->names.length = 0;
	add_name(&state->names, own);
	if (own[0] && port_is_infiniband(port) && port->netdev_has_siblings)
		add_ipoib_children(state, adapter, port);
	for (size_t at = 0; at < state->names.length; at += NETDEV_NAME_SIZE) {
		struct net_files *files = net_files_of(context, state->names.data + at);
		struct netdev_row *row = rows_add(rows, &netdev_table);

		TEXT_COPY(row->device, adapter->name);
		row->port = port->number;
		TEXT_COPY(row->netdev, files->name);
		read_interface(reader, files, row);
		row->addresses = count_addresses(context, state, files->own_index);
		if (!at)
			read_bond(context, files, summary);
		add_uppers(state, context->config->sysfs, row->netdev);
	}
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct adapter *adapter = inventory_open(context, target, output);

	for (size_t i = 0; adapter && i < adapter->n_ports; i++)
		collect_port(context, adapter, &adapter->ports[i], &output->rows);
}

/* The dump can wait for a lock that any driver holds; here that is blamed on no device. */
static void list(struct context *context, struct output *output)
{
	struct state *state = context_service(context, &service);

	if (inventory_list_targets(context, output) &&
	    (state->needs_addresses || !state->addresses_round))
		refresh_addresses(context, state);
	state->needs_addresses = false;
	net_files_prune(context);
}

const struct collector netdev_collector = {
	.name = "netdev",
	.summary = "State and addresses of each port's network interfaces",
	.worker = "scrape",
	.by_default = true,
	.timeout = 3 * SECOND,
	.tables = { &netdev_table, &port_netdev_table },
	.list = list,
	.collect = collect,
};
