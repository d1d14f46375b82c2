/* The adapter collector: each device's own health, its place in the PCI tree, and the way there. */
#include "access/sysfs/identity.h"
#include "access/sysfs/parse.h"
#include "adapter/bus.h"
#include "adapter/health.h"
#include "adapter/temperatures.h"
#include "adapter/virtual_functions.h"
#include "text.h"

static void release(void *gpus)
{
	buffer_free(gpus);
}

static const struct service gpu_service = { sizeof(struct buffer), release };

/* The file has a line for each kind of error, and ends with "TOTAL_ERR_COR 3" or the like. */
static struct reading read_error_total(const struct pci_place *place, const char *severity)
{
	const char *total;
	char text[2048];
	uint64_t value;

	if (FILE_TEXT(text, "%s/aer_dev_%s", place->path, severity))
		return (struct reading){ 0 };
	total = strstr(text, "TOTAL_ERR_");
	if (total)
		total = strchr(total, ' ');
	if (!total || !text_scan(total + 1, 10, &value))
		return (struct reading){ .state = READING_FAILED };
	return reading_of(value);
}

static void add_placement(struct context *context, const struct adapter *adapter,
			  const struct pci_place *place, struct output *output)
{
	const struct adapter *parent = inventory_parent(context, adapter);
	struct placement_row *row = rows_add(&output->rows, &placement_table);
	const struct pci_place *gpu;
	const char *distance;

	TEXT_COPY(row->device, adapter->name);
	row->info = reading_of(1);
	row->numa_node = place->numa_node;
	if (parent)
		TEXT_COPY(row->parent, parent->name);
	gpu = nearest_gpu(place, context_service(context, &gpu_service), &distance);
	if (gpu) {
		TEXT_COPY(row->gpu_pci_address, basename(gpu->path));
		TEXT_COPY(row->gpu_distance, distance);
	}

	/* A sub-device shares its parent's function, whose errors would count twice. */
	if (adapter->identity.function == FUNCTION_SMI)
		return;
	row->correctable = read_error_total(place, "correctable");
	row->nonfatal = read_error_total(place, "nonfatal");
	row->fatal = read_error_total(place, "fatal");
	if (reading_positive(row->fatal))
		output->outcome.look_again = true;
}

/* Cuts the path to that of the bridge above. Returns false at the root. */
static bool go_up(char *path)
{
	char *slash = strrchr(path, '/');

	if (!slash)
		return false;
	*slash = '\0';
	return identity_is_pci_address(basename(path));
}

/* Above the slot the bridges alternate: a switch's upstream port, then the port that it is in. */
static void add_links(const struct adapter *adapter, struct pci_place place, struct rows *rows)
{
	char *path = place.path;

	if (!go_up(path))
		return;
	while (go_up(path)) {
		struct pcie_link_row row = {
			.width = file_value(parse_pcie_width, "%s/current_link_width", path),
			.speed = file_value(parse_pcie_speed, "%s/current_link_speed", path),
			.lower_max_width = file_value(parse_pcie_width, "%s/max_link_width", path),
			.lower_max_speed = file_value(parse_pcie_speed, "%s/max_link_speed", path),
		};

		TEXT_COPY(row.device, adapter->name);
		TEXT_COPY(row.lower, basename(path));
		if (!go_up(path))
			return;
		TEXT_COPY(row.upper, basename(path));
		row.upper_max_width = file_value(parse_pcie_width, "%s/max_link_width", path);
		row.upper_max_speed = file_value(parse_pcie_speed, "%s/max_link_speed", path);
		*(struct pcie_link_row *)rows_add(rows, &pcie_link_table) = row;
	}
}

static void collect_device(struct context *context, const struct target *target,
			   struct output *output)
{
	struct adapter *adapter = inventory_open(context, target, output);
	struct pci_place place;
	char path[PATH_MAX];

	if (!adapter || adapter->identity.function == FUNCTION_SOFTWARE)
		return;
	TEXT_FORMAT(path, "%s/device", adapter->path);
	if (!pci_place_of(&place, path))
		return;
	add_placement(context, adapter, &place, output);
	if (adapter->identity.function != FUNCTION_PHYSICAL)
		return;
	add_links(adapter, place, &output->rows);
	virtual_functions_add(adapter, &place, &output->rows);
	temperatures_add(context, adapter, &output->rows);
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	if (target->device[0])
		collect_device(context, target, output);
	else
		health_collect(context, output);
}

static void list(struct context *context, struct output *output)
{
	struct inventory *inventory = inventory_list(context, output);

	if (!inventory)
		return;
	inventory_list_targets(context, output);
	health_list(context, inventory, output);
	bus_scan(context, inventory, context_service(context, &gpu_service), &output->rows);
}

const struct collector adapter_collector = {
	.name = "adapter",
	.summary = "Temperatures, firmware health, PCIe links and errors, nearest GPU, idle cards",
	.worker = "slow",
	.by_default = true,
	.interval = 60 * SECOND,
	.timeout = 3 * SECOND,
	.tables = { &placement_table, &pcie_link_table, &idle_card_table, &temperature_table,
		    &health_table, &virtual_functions_table },
	.list = list,
	.collect = collect,
};
