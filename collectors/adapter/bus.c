#include "adapter/bus.h"

#include <stdlib.h>

#include "access/sysfs/identity.h"
#include "access/sysfs/parse.h"
#include "text.h"

/* Base class and subclass, from the PCI Code and ID Assignment Specification. */
enum pci_class {
	CLASS_ETHERNET = 0x0200,
	CLASS_INFINIBAND = 0x0207,
	CLASS_FABRIC = 0x0208,
	CLASS_OTHER_NETWORK = 0x0280,
	CLASS_VGA = 0x0300,
	CLASS_3D = 0x0302,
	CLASS_OTHER_DISPLAY = 0x0380,
	CLASS_INFINIBAND_BUS = 0x0c06,
	CLASS_ACCELERATOR = 0x1200,
};

/* Amazon's device ids from here to 0xefaf are EFA. */
#define FIRST_EFA_ID 0xefa0

static const struct label idle_keys[] = {
	{ LABEL("pci_address", LABEL_TEXT, idle_card_row, pci_address), .privacy = PUBLIC,
	  .help = "Its place on the PCI bus." },
	{ 0 },
};

static const struct label idle_details[] = {
	{ LABEL("driver", LABEL_TEXT, idle_card_row, driver), .privacy = PUBLIC,
	  .help = "The driver that is bound to it, if any." },
	{ LABEL("id", LABEL_TEXT, idle_card_row, id), .privacy = PUBLIC,
	  .help = "Its vendor and device id, as 15b3:1021." },
	{ 0 },
};

const struct table idle_card_table = {
	.name = "idle_cards",
	.help = "RDMA cards on the PCI bus that have no RDMA device, and no other use.",
	.row_size = sizeof(struct idle_card_row),
	.keys = idle_keys,
	.details = idle_details,
};

struct pci_function {
	const char *address;
	char path[PATH_MAX];
	uint64_t class, vendor;
};

bool pci_place_of(struct pci_place *place, const char *path)
{
	struct reading node;
	char *slash;

	if (!realpath(path, place->path))
		return false;
	while ((slash = strrchr(place->path, '/')) && !identity_is_pci_address(slash + 1))
		*slash = '\0';
	if (!slash)
		return false;
	node = file_value(parse_decimal, "%s/numa_node", place->path);
	place->numa_node = -1;
	if (reading_known(node) && node.value <= INT32_MAX)
		place->numa_node = (int32_t)node.value;
	return true;
}

static bool is_gpu(const struct pci_function *function)
{
	if (function->class == CLASS_VGA || function->class == CLASS_3D)
		return function->vendor == VENDOR_NVIDIA || function->vendor == VENDOR_AMD;
	if (function->class == CLASS_OTHER_DISPLAY || function->class == CLASS_ACCELERATOR)
		return function->vendor == VENDOR_AMD;
	return false;
}

static struct reading device_id(const struct pci_function *function)
{
	return file_value(parse_hex, "%s/device", function->path);
}

/* Other makers' Ethernet cards may or may not have RDMA, and nothing on the bus says which. */
static bool is_rdma_card(const struct pci_function *function)
{
	if (function->class == CLASS_INFINIBAND || function->class == CLASS_INFINIBAND_BUS)
		return true;
	if (function->class == CLASS_FABRIC)
		return function->vendor == VENDOR_INTEL;
	if (function->class != CLASS_ETHERNET && function->class != CLASS_OTHER_NETWORK)
		return false;
	if (function->vendor == VENDOR_AMAZON)
		return (device_id(function).value & ~0xfU) == FIRST_EFA_ID;
	return function->vendor == VENDOR_MELLANOX;
}

bool driver_gives_away(const char *driver)
{
	return strstr(driver, "vfio") || strstr(driver, "uio") || text_equal(driver, "pci-stub") ||
	       text_equal(driver, "pciback");
}

/*
 * A device or an interface that has moved to a pod leaves its directory behind, empty. Virtual
 * functions are often left without a driver on purpose.
 */
static bool has_another_use(const struct pci_function *function, const char *driver)
{
	char wanted_driver[64];

	FILE_TEXT(wanted_driver, "%s/driver_override", function->path);
	return driver_gives_away(driver) || driver_gives_away(wanted_driver) ||
	       file_exists("%s/infiniband", function->path) ||
	       file_exists("%s/net", function->path) || file_exists("%s/physfn", function->path);
}

static void add_if_idle(struct context *context, struct inventory *inventory,
			const struct pci_function *function, struct rows *rows)
{
	struct reading id = device_id(function);
	struct idle_card_row *row;
	char link[PATH_MAX];

	link_target(link, sizeof(link), "%s/driver", function->path);
	if (has_another_use(function, basename(link)) || inventory_at(inventory, function->address))
		return;
	if (pattern_matches(&context->config->device_exclude, function->address))
		return;
	row = rows_add(rows, &idle_card_table);
	TEXT_COPY(row->pci_address, function->address);
	TEXT_COPY(row->driver, basename(link));
	if (reading_known(id))
		TEXT_FORMAT(row->id, "%04x:%04x", (uint16_t)function->vendor, (uint16_t)id.value);
}

void bus_scan(struct context *context, struct inventory *inventory, struct buffer *gpus,
	      struct rows *rows)
{
	const char *sysfs = context->config->sysfs;
	struct listing listing = { 0 };
	struct pci_place place;

	gpus->length = 0;
	listing_read(&listing, "%s/bus/pci/devices", sysfs);
	for (size_t i = 0; i < listing.count; i++) {
		struct pci_function function = { .address = listing.entries[i].name };

		TEXT_FORMAT(function.path, "%s/bus/pci/devices/%s", sysfs, function.address);
		/* The file's last byte is the programming interface. */
		function.class = file_value(parse_hex, "%s/class", function.path).value >> 8;
		function.vendor = file_value(parse_hex, "%s/vendor", function.path).value;
		if (is_rdma_card(&function))
			add_if_idle(context, inventory, &function, rows);
		else if (is_gpu(&function) && pci_place_of(&place, function.path))
			buffer_add(gpus, &place, sizeof(place));
	}
	listing_free(&listing);
}

/* NCCL's grades, nearest first. */
enum distance {
	THROUGH_ONE_SWITCH,
	THROUGH_SWITCHES,
	THROUGH_THE_CPU,
	ACROSS_SOCKETS,
};

static size_t count_slashes(const char *text)
{
	size_t count = 0;

	for (; *text; text++) {
		if (*text == '/')
			count++;
	}
	return count;
}

/* A switch is an upstream port with downstream ports below it, and a function below each. */
static enum distance distance_between(const struct pci_place *a, const struct pci_place *b)
{
	char shared[PATH_MAX];
	size_t length = 0;

	for (size_t i = 0; a->path[i] && a->path[i] == b->path[i]; i++) {
		if (a->path[i] == '/')
			length = i;
	}
	text_copy(shared, length + 1, a->path);
	if (!identity_is_pci_address(basename(shared)))
		return a->numa_node == b->numa_node ? THROUGH_THE_CPU : ACROSS_SOCKETS;
	if (count_slashes(a->path + length) <= 2 && count_slashes(b->path + length) <= 2)
		return THROUGH_ONE_SWITCH;
	return THROUGH_SWITCHES;
}

const struct pci_place *nearest_gpu(const struct pci_place *adapter, const struct buffer *gpus,
				    const char **distance)
{
	static const char *const names[] = { "pix", "pxb", "phb", "sys" };
	const struct pci_place *nearest = NULL;
	enum distance least = ACROSS_SOCKETS;

	for (size_t i = 0; i < BUFFER_COUNT(gpus, struct pci_place); i++) {
		const struct pci_place *gpu = &BUFFER_ITEMS(gpus, struct pci_place)[i];
		enum distance own = distance_between(adapter, gpu);

		if (!nearest || own < least) {
			nearest = gpu;
			least = own;
		}
	}
	*distance = names[least];
	return nearest;
}
