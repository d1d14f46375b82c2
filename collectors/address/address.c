/* The address collector: each port's GID table or partition keys, and its ARP settings. */
#include "address/address.h"

#include "access/sysfs/interface.h"
#include "access/sysfs/parse.h"
#include "text.h"

/*
 * Each key that is read is a firmware command on mlx5, and a table has 128 slots or more. Subnet
 * managers fill it from the start, so the reading ends at the first few empty slots in a row.
 */
#define MOST_PKEYS 16
#define EMPTY_SLOTS_AT_END 2
#define PKEY_BASE_MASK 0x7fff /* the top bit tells a full member from a limited one */

static const struct label pkey_keys[] = {
	{ DEVICE_LABEL(pkey_row) },
	{ PORT_LABEL(pkey_row) },
	{ LABEL("pkey", LABEL_TEXT, pkey_row, pkey), .privacy = PUBLIC,
	  .help = "The partition key, as 0x8012." },
	{ 0 },
};

static const struct column pkey_columns[] = {
	{ GAUGE("pkey_info", pkey_row, info),
	  .help = "A partition key of an InfiniBand port; always 1. Two ports can talk only if "
		  "they share one, and it has the top bit set on at least one of them." },
	{ 0 },
};

const struct table pkey_table = {
	.name = "partition_keys",
	.help = "The first partition keys of each InfiniBand port.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct pkey_row),
	.most_rows = 160000,
	.keys = pkey_keys,
	.groups = { { pkey_columns } },
};

static void release(void *memory)
{
	struct namespace *namespace = memory;

	buffer_free(&namespace->addresses);
	buffer_free(&namespace->rules);
}

static const struct service service = { sizeof(struct namespace), release };

static void collect_pkeys(const struct port_job *job)
{
	int empty_slots = 0;

	for (int slot = 0; slot < MOST_PKEYS && empty_slots < EMPTY_SLOTS_AT_END; slot++) {
		struct reading pkey = file_value(parse_hex, "%s/pkeys/%d", job->port->path, slot);
		struct pkey_row *row;

		if (!reading_known(pkey) || pkey.value > UINT16_MAX)
			return;
		if (!(pkey.value & PKEY_BASE_MASK)) {
			empty_slots++;
			continue;
		}
		empty_slots = 0;
		row = rows_add(&job->output->rows, &pkey_table);
		TEXT_COPY(row->device, job->adapter->name);
		row->port = job->port->number;
		TEXT_FORMAT(row->pkey, "0x%04x", (unsigned int)pkey.value);
		row->info = reading_of(1);
	}
}

static void collect_port(struct context *context, const struct adapter *adapter,
			 struct adapter_port *port, struct output *output)
{
	struct port_job job = {
		.context = context,
		.namespace = context_service(context, &service),
		.adapter = adapter,
		.port = port,
		.output = output,
	};

	if (port_is_infiniband(port) && adapter->identity.function != FUNCTION_SMI)
		collect_pkeys(&job);

	/* An iWARP port's one GID is its MAC address, and its connections are TCP's. */
	if (port->link_layer != LINK_LAYER_ETHERNET ||
	    text_equal(adapter->identity.node_type, "rnic"))
		return;
	job.netdev = interface_of_port(context, adapter, port);
	gids_collect(&job);
	arp_collect(&job);
	buffer_free(&job.gids);
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct adapter *adapter = inventory_open(context, target, output);

	for (size_t i = 0; adapter && i < adapter->n_ports; i++)
		collect_port(context, adapter, &adapter->ports[i], output);
}

/* The dumps can wait for a lock that any driver holds; here that is blamed on no device. */
static void list(struct context *context, struct output *output)
{
	struct namespace *namespace = context_service(context, &service);

	if (!inventory_list_targets(context, output))
		return;
	addresses_read(&namespace->addresses);
	namespace->rules_error = rules_read(&namespace->rules);
}

const struct collector address_collector = {
	.name = "address",
	.summary = "GID tables, partition keys and ARP settings",
	.worker = "slow",
	.by_default = true,
	.interval = 60 * SECOND,
	.timeout = 3 * SECOND,
	.tables = { &gid_table_table, &gid_table, &pkey_table, &arp_table },
	.list = list,
	.collect = collect,
};
