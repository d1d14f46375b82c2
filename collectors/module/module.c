/* The module collector: the transceiver or cable in each physical Ethernet interface. */
#include <errno.h>

#include "access/refusals.h"
#include "access/sysfs/parse.h"
#include "access/sysfs/physical_interfaces.h"
#include "module/decode.h"
#include "text.h"

/* The most rounds for which an empty cage is left alone: half an hour between reads by default. */
#define MOST_SKIPPED_ROUNDS 5

static const struct service family_service = { sizeof(int) };

/* This and the next read files that do not wait for the network lock, as `carrier` can. */
static uint64_t carrier_changes(const struct context *context, const char *interface)
{
	struct reading changes = file_value(parse_decimal, "%s/class/net/%s/carrier_changes",
					    context->config->sysfs, interface);

	return changes.value;
}

static bool is_up(const struct context *context, const char *interface)
{
	char state[WORD_SIZE];

	FILE_TEXT(state, "%s/class/net/%s/operstate", context->config->sysfs, interface);
	return text_equal(state, "up");
}

struct driver_source {
	int family;
	const char *interface;
	int64_t deadline;
};

static int read_from_driver(void *data, struct module_span span, uint8_t *bytes)
{
	const struct driver_source *driver = data;

	if (clock_now() >= driver->deadline)
		return -ETIME;
	return module_memory_read(driver->family, driver->interface, span, bytes);
}

static int read_module(struct context *context, const char *interface, struct module *module)
{
	const int *family = context_service(context, &family_service);
	struct driver_source driver = { *family, interface, context->deadline };
	const struct byte_source source = { read_from_driver, &driver };
	int error = module_decode(&source, module);

	if (error == -ESTALE)
		error = module_decode(&source, module);
	return error;
}

/* mlx5 gives EIO, and bnxt_en EINVAL. ENODATA is a memory that cannot be decoded. */
static bool means_empty_cage(int error)
{
	return error == -EIO || error == -EINVAL || error == -ENODATA;
}

static void explain(const char *interface, int error, struct output *output)
{
	if (error == -EOPNOTSUPP || error == -EPROTO)
		output_unavailable(output, "driver",
				   "the driver of %s does not offer its module's memory by page; "
				   "`ethtool -m` may show it",
				   interface);
	else
		output_failure(output, "cannot read the module of %s: %s", interface,
			       strerror(-error));
}

/* Returns false if there is nothing to say of the cage. */
static bool fill_row(struct context *context, struct refusal *cage, struct module_row *row,
		     struct output *output)
{
	int error = read_module(context, row->netdev, &row->module);

	row->no_answer = !reading_known(row->module.info) && means_empty_cage(error);
	refusal_record(cage, row->no_answer, MOST_SKIPPED_ROUNDS);
	if (row->no_answer)
		return true;
	if (error)
		explain(row->netdev, error, output);
	return reading_known(row->module.info);
}

static void collect_interface(struct context *context, struct adapter *adapter,
			      const struct physical_interface *interface, struct output *output)
{
	/* A link that has come or gone is a sign that somebody has plugged something in. */
	uint64_t changes = carrier_changes(context, interface->name);
	struct refusal *cage = refusal_of(&adapter->attachments, interface->name, changes);
	struct module_row row = { .port = interface->port };

	TEXT_COPY(row.device, adapter->name);
	TEXT_COPY(row.member, interface->member);
	TEXT_COPY(row.netdev, interface->name);
	if (refusal_skips_round(cage))
		row.no_answer = true;
	else if (!fill_row(context, cage, &row, output))
		return;
	row.link_is_up =
		is_up(context, row.netdev) && carrier_changes(context, row.netdev) == changes;
	*(struct module_row *)rows_add(&output->rows, &module_table) = row;
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct buffer interfaces = { 0 };
	struct adapter *adapter;

	physical_interfaces_open(context, target, output, &interfaces);
	adapter = inventory_find(context, target->device);
	for (size_t i = 0; adapter && i < BUFFER_COUNT(&interfaces, struct physical_interface); i++)
		collect_interface(context, adapter,
				  &BUFFER_ITEMS(&interfaces, struct physical_interface)[i], output);
	buffer_free(&interfaces);
}

static void list(struct context *context, struct output *output)
{
	int *family = context_service(context, &family_service);

	physical_interfaces_list(context, output);
	if (!output->targets.length)
		return;
	*family = module_memory_family();
	if (*family >= 0)
		return;
	output->targets.length = 0;
	if (*family == -EPERM)
		output_unavailable(
			output, "no_net_admin",
			"reading modules takes the capability CAP_NET_ADMIN; run as root, "
			"or grant it as docs/deployment.md shows");
	else if (*family == -EOPNOTSUPP)
		output_unavailable(
			output, "old_kernel",
			"this kernel cannot read modules by page, as Linux 5.13 and later "
			"can; `ethtool -m` may show them");
	else
		output_unavailable(output, "no_netlink",
				   "ethtool's netlink does not answer (%s); it needs AF_NETLINK "
				   "sockets",
				   strerror(-*family));
}

const struct collector module_collector = {
	.name = "module",
	.summary = "Transceivers of physical Ethernet ports; needs CAP_NET_ADMIN",
	.worker = ETHTOOL_WORKER,
	.interval = 5 * MINUTE,
	.timeout = 10 * SECOND,
	.tables = { &module_table },
	.list = list,
	.collect = collect,
};
