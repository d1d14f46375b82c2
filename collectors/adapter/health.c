#include "adapter/health.h"

#include <limits.h>

#include "access/netlink/netlink.h"
#include "access/sysfs/live.h"
#include "rows/adapter.h"
#include "text.h"

void health_list(struct context *context, const struct inventory *inventory, struct output *output)
{
	/* This kernel's reporters say nothing of the machine that a copy of sysfs describes. */
	if (!sysfs_is_live(context->config->sysfs))
		return;
	for (size_t i = 0; i < inventory->count; i++) {
		if (file_exists("%s/device/driver", inventory->adapters[i]->path)) {
			output_target(output, "", NO_PORT);
			return;
		}
	}
}

/* Newer mlx5 drivers keep tx and rx on a child of the function, such as mlx5_core.eth.0. */
static const struct adapter *owner_of(const char *sysfs, struct inventory *inventory,
				      const struct devlink_reporter *reporter)
{
	char path[PATH_MAX], *slash;

	if (!strstr(reporter->bus_device, ".eth."))
		return inventory_at(inventory, reporter->bus_device);
	link_target(path, sizeof(path), "%s/bus/%s/devices/%s", sysfs, reporter->bus,
		    reporter->bus_device);
	slash = strrchr(path, '/');
	if (!slash)
		return NULL;
	*slash = '\0';
	return inventory_at(inventory, basename(path));
}

static struct health_row *row_of(struct rows *rows, const char *device, const char *reporter)
{
	const struct buffer *made = rows_of(rows, &health_table);
	struct health_row *row;

	for (size_t i = 0; i < BUFFER_COUNT(made, struct health_row); i++) {
		row = &BUFFER_ITEMS(made, struct health_row)[i];
		if (text_equal(row->device, device) && text_equal(row->reporter, reporter))
			return row;
	}
	row = rows_add(rows, &health_table);
	TEXT_COPY(row->device, device);
	TEXT_COPY(row->reporter, reporter);
	return row;
}

void health_add_rows(struct context *context, const struct buffer *reporters, struct output *output)
{
	struct inventory *inventory = inventory_list(context, output);

	for (size_t i = 0; inventory && i < BUFFER_COUNT(reporters, struct devlink_reporter); i++) {
		const struct devlink_reporter *reporter =
			&BUFFER_ITEMS(reporters, struct devlink_reporter)[i];
		const struct adapter *owner = owner_of(context->config->sysfs, inventory, reporter);
		struct health_row *row;

		if (!owner)
			continue;
		row = row_of(&output->rows, owner->name, reporter->name);
		row->errors = reading_of(row->errors.value + reporter->errors);
		row->recoveries = reading_of(row->recoveries.value + reporter->recoveries);
		row->failing = reading_of(row->failing.value || reporter->is_failing);
		if (reporter->errors)
			output->outcome.look_again = true;
	}
}

void health_collect(struct context *context, struct output *output)
{
	struct buffer reporters = { 0 };
	int error = devlink_reporters_read(&reporters);

	if (!error)
		health_add_rows(context, &reporters, output);
	else if (!netlink_note_refusal(output, error))
		output_failure(output, "cannot read devlink's health reporters: %s",
			       strerror(-error));
	buffer_free(&reporters);
}
