/* The ethernet collector: pause, errors, FEC and settings of each port's physical interfaces. */
#include "access/sysfs/physical_interfaces.h"
#include "ethernet/names.h"
#include "text.h"

static void collect_interface(const struct target *target,
			      const struct physical_interface *interface, struct output *output)
{
	struct ethernet_sample sample = { 0 };
	struct ethernet_row *row = &sample.interface;
	struct statistics statistics = { 0 };
	int error = ethtool_driver(interface->name, row->driver, sizeof(row->driver));

	if (!error && names_know_driver(row->driver))
		error = statistics_read(interface->name, &statistics);
	if (error)
		output_failure(output, "cannot read the statistics of %s: %s", interface->name,
			       strerror(-error));
	names_translate(&statistics, &sample);
	statistics_free(&statistics);
	TEXT_COPY(row->device, target->device);
	row->port = interface->port;
	TEXT_COPY(row->member, interface->member);
	TEXT_COPY(row->netdev, interface->name);
	memcpy(rows_add(&output->rows, &ethernet_table), row, sizeof(*row));
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct buffer interfaces = { 0 };

	physical_interfaces_open(context, target, output, &interfaces);
	for (size_t i = 0; i < BUFFER_COUNT(&interfaces, struct physical_interface); i++)
		collect_interface(target, &BUFFER_ITEMS(&interfaces, struct physical_interface)[i],
				  output);
	buffer_free(&interfaces);
}

const struct collector ethernet_collector = {
	.name = "ethernet",
	.summary = "Pause, errors, FEC and PFC settings of physical Ethernet ports",
	.worker = ETHTOOL_WORKER,
	.by_default = true,
	.interval = 30 * SECOND,
	.timeout = 3 * SECOND,
	.tables = { &ethernet_table, &priority_table },
	.list = physical_interfaces_list,
	.collect = collect,
};
