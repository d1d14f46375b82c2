/* What decides which interface answers ARP for a RoCE port's address. */
#include <arpa/inet.h>
#include <net/if.h>

#include "access/sysfs/parse.h"
#include "address/address.h"
#include "text.h"

static const struct label keys[] = {
	{ LABEL("network", LABEL_TEXT, arp_row, network), .privacy = PRIVATE_HOST,
	  .help = "The first address of the IP subnet." },
	{ LABEL("prefix_length", LABEL_INDEX, arp_row, prefix_length),
	  .help = "The length of its prefix." },
	{ LABEL("netdev", LABEL_TEXT, arp_row, netdev), .privacy = PUBLIC,
	  .help = "The interface that has an address in it." },
	{ 0 },
};

static const struct label details[] = {
	{ DEVICE_LABEL(arp_row) },
	{ PORT_LABEL(arp_row) },
	{ LABEL("arp_ignore", LABEL_NUMBER, arp_row, arp_ignore),
	  .help = "The setting in force on the interface." },
	{ LABEL("rp_filter", LABEL_NUMBER, arp_row, rp_filter),
	  .help = "The setting in force on the interface." },
	{ LABEL("has_own_routes", LABEL_NUMBER, arp_row, has_own_routes),
	  .help = "1 if a routing rule picks out the address or the interface, or that is in a "
		  "VRF." },
	{ 0 },
};

const struct table arp_table = {
	.name = "arp_settings",
	.help = "The IPv4 subnets of the RoCE ports, with each interface's ARP settings.",
	.row_size = sizeof(struct arp_row),
	.keys = keys,
	.details = details,
};

/* The kernel uses the greater of the interface's value and the one for all. */
static struct reading read_setting(const struct config *config, const char *netdev,
				   const char *name)
{
	struct reading all =
		file_value(parse_decimal, "%s/sys/net/ipv4/conf/all/%s", config->procfs, name);
	struct reading own = file_value(parse_decimal, "%s/sys/net/ipv4/conf/%s/%s", config->procfs,
					netdev, name);

	if (!reading_known(all) || !reading_known(own))
		return (struct reading){ 0 };
	return all.value > own.value ? all : own;
}

static struct ip_address network_of(struct ip_address address, unsigned int prefix_length)
{
	for (unsigned int bit = prefix_length; bit < 8 * sizeof(struct in_addr); bit++)
		address.bytes[bit / 8] &= ~(0x80 >> bit % 8);
	return address;
}

static bool rule_picks(const struct ip_rule *rule, const struct ip_address *address,
		       const char *netdev)
{
	struct ip_address ours = network_of(*address, rule->source_length);
	struct ip_address theirs = network_of(rule->source, rule->source_length);

	if (rule->source_length)
		return ip_address_equal(&ours, &theirs);
	return text_equal(rule->input, netdev) || text_equal(rule->output, netdev);
}

static struct reading has_own_routes(const struct port_job *job, const struct ip_address *address,
				     const char *netdev)
{
	const struct buffer *rules = &job->namespace->rules;
	char master[256];

	FILE_TEXT(master, "%s/class/net/%s/master/uevent", job->context->config->sysfs, netdev);
	if (strstr(master, "DEVTYPE=vrf"))
		return reading_of(1);
	if (job->namespace->rules_error)
		return (struct reading){ .state = READING_FAILED };
	for (size_t i = 0; i < BUFFER_COUNT(rules, struct ip_rule); i++) {
		if (rule_picks(&BUFFER_ITEMS(rules, struct ip_rule)[i], address, netdev))
			return reading_of(1);
	}
	return reading_of(0);
}

static void add_row(struct port_job *job, const struct interface_address *entry, const char *netdev)
{
	struct arp_row *row = rows_add(&job->output->rows, &arp_table);
	struct ip_address network = network_of(entry->address, entry->prefix_length);

	inet_ntop(AF_INET, network.bytes, row->network, sizeof(row->network));
	row->prefix_length = entry->prefix_length;
	TEXT_COPY(row->netdev, netdev);
	TEXT_COPY(row->device, job->adapter->name);
	row->port = job->port->number;
	row->arp_ignore = read_setting(job->context->config, netdev, "arp_ignore");
	row->rp_filter = read_setting(job->context->config, netdev, "rp_filter");
	row->has_own_routes = has_own_routes(job, &entry->address, netdev);
}

/* The port's own interface, or 0 if the one of that name here is not the one that sysfs shows. */
static uint32_t own_interface(const struct port_job *job)
{
	uint32_t index = job->netdev[0] ? if_nametoindex(job->netdev) : 0;
	struct reading shown = file_value(parse_decimal, "%s/class/net/%s/ifindex",
					  job->context->config->sysfs, job->netdev);

	return reading_is(shown, index) ? index : 0;
}

void arp_collect(struct port_job *job)
{
	const struct buffer *addresses = &job->namespace->addresses;
	uint32_t own = own_interface(job);
	char netdev[IF_NAMESIZE];

	for (size_t i = 0; i < BUFFER_COUNT(addresses, struct interface_address); i++) {
		const struct interface_address *entry =
			&BUFFER_ITEMS(addresses, struct interface_address)[i];

		if (entry->address.family != AF_INET || !entry->usable)
			continue;
		if (entry->interface != own && !job_has_gid(job, &entry->address))
			continue;
		if (if_indextoname(entry->interface, netdev))
			add_row(job, entry, netdev);
	}
}
