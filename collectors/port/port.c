/* The port collector: everything that sysfs says of each device and its ports. */
#include <limits.h>
#include <stdlib.h>

#include "access/pods/pod_devices.h"
#include "access/proc/surroundings.h"
#include "access/sysfs/confined.h"
#include "access/sysfs/identity.h"
#include "access/sysfs/interface.h"
#include "port/prerequisites.h"
#include "port/status.h"
#include "port/traffic.h"
#include "port/transport.h"
#include "rows/pod.h"
#include "text.h"

static const char *const cm_messages[] = {
	"req", "mra", "rej", "rep", "rtu", "dreq", "drep", "sidr_req", "sidr_rep", "lap", "apr",
};

/* Which files to read for one port, worked out once. */
struct port_plan {
	struct port_row fixed;
	struct fields fields;
	struct status_plan status;
	struct watch counters;
	struct hw_counters hw;
	struct traffic_plan traffic;
	struct transport_plan transport;
	struct fields cm[ARRAY_SIZE(cm_messages)];
};

struct device_plan {
	struct device_row fixed;
	struct attribute node_desc;
	struct fields fields;
	struct hw_counters hw;
	size_t n_ports;
	struct port_plan ports[];
};

static void release_plan(struct reader *reader, struct device_plan *plan)
{
	for (size_t i = 0; i < plan->n_ports; i++) {
		struct port_plan *port = &plan->ports[i];

		fields_release(reader, &port->fields);
		fields_release(reader, &port->status.files);
		attribute_release(reader, &port->counters.directory);
		hw_counters_release(reader, &port->hw);
		for (size_t m = 0; m < ARRAY_SIZE(cm_messages); m++)
			fields_release(reader, &port->cm[m]);
	}
	attribute_release(reader, &plan->node_desc);
	fields_release(reader, &plan->fields);
	hw_counters_release(reader, &plan->hw);
	free(plan);
}

static void plan_cm_messages(struct port_plan *plan, const struct adapter_port *port)
{
	const struct column *column = cm_message_table.groups[0].columns;
	char directory[PATH_MAX];

	for (; column_exists(column); column++) {
		TEXT_FORMAT(directory, "%s/%s", port->path, column->file);
		for (size_t i = 0; i < ARRAY_SIZE(cm_messages); i++)
			fields_add(&plan->cm[i], column, column->offset, directory, cm_messages[i]);
	}
}

/* Files that only node_exporter's names need: each would cost a query for nothing. */
static void drop_compat_files(struct reader *reader, struct fields *fields)
{
	attribute_release(reader,
			  &fields_find(fields, offsetof(struct port_row, lifespan))->attribute);
	for (size_t at = 0; at < sizeof(struct traffic); at += sizeof(struct reading)) {
		struct field *wide =
			fields_find(fields, offsetof(struct port_row, counters_ext) + at);
		struct field *narrow =
			fields_find(fields, offsetof(struct port_row, link.traffic) + at);

		if (file_exists("%s", wide->attribute.path))
			attribute_release(reader, &narrow->attribute);
	}
}

/* In switchdev mode mlx5 has device-level counters, the uplink first, then a port per function. */
static bool is_in_switchdev_mode(const struct device_plan *device, const struct adapter_port *port)
{
	return text_starts(device->fixed.driver, "mlx5_core") && device->hw.counters &&
	       port->link_layer == LINK_LAYER_ETHERNET;
}

static void describe_port(const struct config *config, const struct device_plan *device,
			  const struct adapter_port *port, struct port_row *row)
{
	TEXT_COPY(row->device, device->fixed.device);
	row->port = port->number;
	TEXT_COPY(row->subnet, config_subnet(config, row->device));
	row->link_layer = port->link_layer;
	row->function = device->fixed.function;
	if (is_in_switchdev_mode(device, port)) {
		if (port->number > 1)
			row->function = FUNCTION_REPRESENTOR;
		else
			row->is_switchdev_uplink = true;
	}
	row->info = reading_of(1);
	row->node_guid = device->fixed.node_guid;
}

/* Returns whether the port has any counter directory. */
static bool plan_port(struct context *context, const struct device_plan *device,
		      const struct adapter_port *port, struct port_plan *plan)
{
	struct reader *reader = inventory_reader(context);
	bool has_counters = watch_start(reader, &plan->counters, port->path, "counters");

	describe_port(context->config, device, port, &plan->fixed);
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		if (!port_table.groups[i].infiniband_only || port_is_infiniband(port))
			fields_add_group(&plan->fields, &port_table.groups[i], port->path);
	}
	if (port_is_infiniband(port))
		status_plan(&plan->status, &plan->fields);
	if (!context->config->compat)
		drop_compat_files(reader, &plan->fields);
	has_counters |= hw_counters_plan(reader, &plan->hw, port->path);
	traffic_plan(&plan->traffic, &plan->fields, &plan->hw, &device->fixed, port->path);
	transport_plan(&plan->transport, &plan->hw, plan == device->ports ? &device->hw : NULL);
	if (context->config->cm_messages)
		plan_cm_messages(plan, port);
	return has_counters;
}

static struct device_plan *plan_device(struct context *context, struct adapter *adapter)
{
	struct reader *reader = inventory_reader(context);
	struct device_plan *plan =
		xcalloc(1, sizeof(*plan) + adapter->n_ports * sizeof(plan->ports[0]));
	bool has_counters = false;

	plan->fixed = adapter->identity;
	if (adapter_is_management(context->config, adapter))
		plan->fixed.function = FUNCTION_MANAGEMENT;
	attribute_init(&plan->node_desc, adapter->path, "node_desc");
	fields_add_group(&plan->fields, &device_table.groups[0], adapter->path);
	hw_counters_plan(reader, &plan->hw, adapter->path);

	plan->n_ports = adapter->n_ports;
	for (size_t i = 0; i < plan->n_ports; i++)
		has_counters |= plan_port(context, plan, &adapter->ports[i], &plan->ports[i]);
	plan->fixed.counters_hidden =
		reading_of(plan->n_ports && !has_counters && !adapter->in_pod &&
			   identity_has_counters(&adapter->identity, adapter->path));
	return plan;
}

static bool plan_is_stale(struct reader *reader, struct device_plan *plan)
{
	for (size_t i = 0; i < plan->n_ports; i++) {
		if (watch_changed(reader, &plan->ports[i].counters) ||
		    watch_changed(reader, &plan->ports[i].hw.watch))
			return true;
	}
	return watch_changed(reader, &plan->hw.watch);
}

/* A plan is attached to its adapter, so that its files are closed when the adapter is forgotten. */
struct kept_plan {
	struct device_plan *plan;
	struct reader *reader;
};

static void release_kept_plan(void *state)
{
	struct kept_plan *kept = state;

	release_plan(kept->reader, kept->plan);
}

static struct device_plan *current_plan(struct context *context, struct adapter *adapter)
{
	static const struct service service = { sizeof(struct kept_plan), release_kept_plan };
	struct kept_plan *kept = attachment_of(&adapter->attachments, &service);

	if (kept->plan) {
		if (!plan_is_stale(kept->reader, kept->plan))
			return kept->plan;
		release_plan(kept->reader, kept->plan);
	}
	kept->reader = inventory_reader(context);
	kept->plan = plan_device(context, adapter);
	return kept->plan;
}

static void read_cm_messages(struct reader *reader, struct port_plan *plan, struct rows *rows)
{
	for (size_t i = 0; i < ARRAY_SIZE(cm_messages) && plan->cm[i].count; i++) {
		struct cm_message_row *row = rows_add(rows, &cm_message_table);

		TEXT_COPY(row->device, plan->fixed.device);
		row->port = plan->fixed.port;
		TEXT_COPY(row->message, cm_messages[i]);
		fields_read(reader, &plan->cm[i], row);
	}
}

static void read_port(struct context *context, const struct adapter *adapter,
		      struct port_plan *plan, const char *netdev, struct rows *rows)
{
	const struct adapter *parent = inventory_parent(context, adapter);
	struct reader *reader = inventory_reader(context);
	struct port_row *row = rows_add(rows, &port_table);

	*row = plan->fixed;
	TEXT_COPY(row->netdev, netdev);
	status_read(context, &plan->status, adapter, row);
	fields_read(reader, &plan->fields, row);
	hw_counters_read(reader, &plan->hw, row->device, row->port, rows);
	traffic_choose(&plan->traffic, row);
	transport_add_up(&plan->transport, &row->transport);
	if (parent)
		TEXT_COPY(row->parent, parent->name);
	if (adapter->in_pod || port_row_is_auxiliary(row))
		row->auxiliary = reading_of(1);
	read_cm_messages(reader, plan, rows);
}

static void read_device(struct context *context, struct adapter *adapter, struct output *output)
{
	struct device_plan *plan = current_plan(context, adapter);
	struct reader *reader = inventory_reader(context);
	struct device_row *row = rows_add(&output->rows, &device_table);

	*row = plan->fixed;
	attribute_text(reader, &plan->node_desc, row->node_desc, sizeof(row->node_desc));
	fields_read(reader, &plan->fields, row);
	hw_counters_read(reader, &plan->hw, adapter->name, NO_PORT, &output->rows);
	for (size_t i = 0; i < plan->n_ports; i++)
		read_port(context, adapter, &plan->ports[i],
			  interface_of_port(context, adapter, &adapter->ports[i]), &output->rows);

	if (reader->lost_device)
		adapter_forget(reader, adapter);
}

static void read_host_device(struct context *context, const struct target *target,
			     struct output *output)
{
	struct adapter *adapter = inventory_open(context, target, output);

	if (!adapter)
		return;
	if (!adapter->n_ports)
		output_failure(output, "the device has no ports; it may be resetting");
	read_device(context, adapter, output);
}

static void add_pod_row(const struct pod_device *device, struct rows *rows)
{
	struct device_pod_row *row = rows_add(rows, &device_pod_table);

	TEXT_COPY(row->device, device->label);
	row->info = reading_of(1);
	if (device->is_disputed)
		return;
	TEXT_COPY(row->pod_uid, device->pod.uid);
	row->names = device->pod.names;
}

/* A pod can end, or hide its device, at any moment. Neither may fail a job of the host's. */
static void read_pod_device(struct context *context, const struct pod_device *device,
			    struct output *output)
{
	struct adapter *adapter = device->adapter;

	if (!pod_enter(context, &device->pod))
		return;
	adapter_refresh(context, adapter);
	if (adapter->n_ports) {
		add_pod_row(device, &output->rows);
		read_device(context, adapter, output);
	} else {
		output_unavailable(
			output, "pod_unreadable",
			"the pod that has %s has mounted something over its files, or has "
			"just given it up",
			adapter->name);
		adapter_forget(inventory_reader(context), adapter);
	}
	confined_leave();
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct reader *reader = inventory_reader(context);
	const struct pod_device *in_pod = NULL;

	if (context->config->pods)
		in_pod = pod_devices_find(context, target->device);

	/* Kept descriptors die with their device, even if another has taken its name at once. */
	for (int attempt = 0; attempt == 0 || (attempt == 1 && reader->lost_device); attempt++) {
		reader->errors = 0;
		reader->lost_device = false;
		output_clear(output);
		if (in_pod)
			read_pod_device(context, in_pod, output);
		else
			read_host_device(context, target, output);
	}
	output->outcome.read_errors = reader->errors;
	output->outcome.look_again = true;
}

static void list(struct context *context, struct output *output)
{
	size_t count = inventory_list_targets(context, output);
	struct host_row *row;

	if (output->outcome.failed)
		return;
	if (context->config->pods)
		pod_devices_list_targets(context, inventory_list(context, output), output);
	row = rows_add(&output->rows, &host_table);
	row->devices = reading_of(count);
	if (!count)
		return;
	if (context->config->diagnosing && !is_in_own_container(context->config))
		row->memlock = locked_memory_limit("/proc/self");
	prerequisites_check(context->config, inventory_list(context, output), &output->rows);
}

const struct collector port_collector = {
	.name = "port",
	.summary = "Identity, state and counters of each device and port, from sysfs",
	.worker = "scrape",
	.by_default = true,
	.counts_read_errors = true,
	.timeout = 3 * SECOND,
	.tables = { &host_table, &device_table, &device_hw_table, &port_table, &port_hw_table,
		    &cm_message_table, &prerequisite_table, &device_pod_table },
	.list = list,
	.collect = collect,
};
