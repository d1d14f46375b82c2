#include "access/sysfs/identity.h"

#include <errno.h>
#include <fnmatch.h>
#include <limits.h>
#include <stdlib.h>

#include "access/sysfs/files.h"
#include "access/sysfs/parse.h"
#include "text.h"

#define HEX "[0-9a-f]"
#define PCI_ADDRESS "*" HEX HEX HEX HEX ":" HEX HEX ":" HEX HEX ".[0-7]"
#define MANAGEMENT_FUNCTIONS 4
#define VPD_SIZE 4096
#define MANAGEMENT_MARK "SMDL=SW_MNG"

static uint32_t read_field(char *field, size_t size, const char *path, const char *file)
{
	int error = file_text(field, size, "%s/%s", path, file);

	return error && error != -ENOENT;
}

static uint32_t read_node_type(struct device_row *row, const char *path)
{
	static const char *const names[] = { "other", "ca", "switch", "router", "rnic" };
	struct reading type = file_value(parse_state, "%s/node_type", path);

	if (reading_known(type))
		TEXT_COPY(row->node_type, names[type.value < ARRAY_SIZE(names) ? type.value : 0]);
	return type.state == READING_FAILED;
}

bool identity_is_pci_address(const char *name)
{
	return fnmatch(PCI_ADDRESS, name, 0) == 0;
}

/* A sub-function's parent is not a PCI device, but hangs below one. */
static void find_pci_address(struct device_row *row, const char *path)
{
	char target[PATH_MAX], *slash;

	if (link_target(target, sizeof(target), "%s/device", path))
		return;
	if (!identity_is_pci_address(basename(target)))
		link_target(target, sizeof(target), "%s", path);
	while (!identity_is_pci_address(basename(target)) && (slash = strrchr(target, '/')))
		*slash = '\0';
	if (identity_is_pci_address(basename(target)))
		TEXT_COPY(row->pci_address, basename(target));
}

/* Soft-RoCE names its interface in `parent`. siw has no such file, but has no parent device. */
static bool is_software(const char *path)
{
	char target[PATH_MAX];

	link_target(target, sizeof(target), "%s", path);
	return strstr(target, "/virtual/") || file_exists("%s/parent", path);
}

/* A scalable function is lent to pods and guests as a virtual one is, but has no PCI address. */
static bool is_scalable(const char *path)
{
	return file_exists("%s/device/sfnum", path);
}

static enum function function_of(const char *path, const char *name)
{
	char target[PATH_MAX];

	if (is_software(path))
		return FUNCTION_SOFTWARE;
	if (identity_is_smi(name))
		return FUNCTION_SMI;
	if (!link_target(target, sizeof(target), "%s/device/physfn", path) || is_scalable(path))
		return FUNCTION_VIRTUAL;
	return FUNCTION_PHYSICAL;
}

uint32_t identity_read(struct device_row *row, const char *path, const char *name)
{
	char target[PATH_MAX];
	uint32_t errors = 0;

	memset(row, 0, sizeof(*row));
	TEXT_COPY(row->device, name);
	row->info = reading_of(1);
	row->node_guid = file_value(parse_guid, "%s/node_guid", path);
	errors += row->node_guid.state == READING_FAILED;
	errors += read_node_type(row, path);
	errors += read_field(row->firmware_version, sizeof(row->firmware_version), path, "fw_ver");
	errors += read_field(row->board_id, sizeof(row->board_id), path, "board_id");
	errors += read_field(row->hca_type, sizeof(row->hca_type), path, "hca_type");

	link_target(target, sizeof(target), "%s/device/driver", path);
	TEXT_COPY(row->driver, basename(target));
	find_pci_address(row, path);
	if (!row->board_id[0])
		file_text(row->pci_device_id, sizeof(row->pci_device_id), "%s/device/device", path);
	row->function = function_of(path, name);
	if (is_scalable(path)) {
		TEXT_COPY(row->parent_pci_address, row->pci_address);
	} else if (row->function == FUNCTION_VIRTUAL) {
		link_target(target, sizeof(target), "%s/device/physfn", path);
		TEXT_COPY(row->parent_pci_address, basename(target));
	}
	return errors;
}

static bool has_management_mark(const char *pci_function)
{
	char *vpd_path = xprintf("%s/vpd", pci_function);
	struct buffer vpd = { 0 };
	bool found;

	buffer_read_file(&vpd, vpd_path, VPD_SIZE);
	found = memmem(buffer_string(&vpd), vpd.length, MANAGEMENT_MARK, strlen(MANAGEMENT_MARK));
	buffer_free(&vpd);
	free(vpd_path);
	return found;
}

/* The adapters on the HGX B200 and B300 baseboards. Unlike the VPD, this needs no privilege. */
static bool is_management_board(const char *board_id)
{
	return text_equal(board_id, "MT_0000001121") || text_equal(board_id, "NVD0000000079");
}

bool identity_is_management(const struct device_row *row, const char *path)
{
	int slot_length = (int)strlen(row->pci_address) - 1;
	char function[PATH_MAX];

	if (row->function != FUNCTION_PHYSICAL)
		return false;
	if (is_management_board(row->board_id))
		return true;
	TEXT_FORMAT(function, "%s/device", path);
	if (has_management_mark(function))
		return true;

	/* Not every function of such a card carries the mark. */
	for (int i = 0; slot_length > 0 && i < MANAGEMENT_FUNCTIONS; i++) {
		TEXT_FORMAT(function, "%s/device/../%.*s%d", path, slot_length, row->pci_address,
			    i);
		if (row->pci_address[slot_length] != '0' + i &&
		    !file_exists("%s/physfn", function) && has_management_mark(function))
			return true;
	}
	return false;
}

bool identity_has_counters(const struct device_row *row, const char *path)
{
	static const char *const drivers[] = {
		"mlx5_core", "mlx4_core", "ib_mthca", "hfi1",  "ib_qib", "bnxt_en", "ice",
		"i40e",	     "efa",	  "erdma",    "ionic", "hns3",	 "qede",
	};

	for (size_t i = 0; i < ARRAY_SIZE(drivers); i++) {
		if (text_starts(row->driver, drivers[i]))
			return true;
	}
	return file_exists("%s/parent", path);
}

bool identity_link_layer(enum link_layer *link_layer, const char *path, int32_t port)
{
	char text[WORD_SIZE];
	int error = FILE_TEXT(text, "%s/ports/%d/link_layer", path, port);

	/* Kernels from before RoCE have no such file, and some vendor stacks abbreviate. */
	if (error == -ENOENT || text_equal(text, "InfiniBand") || text_equal(text, "IB"))
		*link_layer = LINK_LAYER_INFINIBAND;
	else if (text_equal(text, "Ethernet"))
		*link_layer = LINK_LAYER_ETHERNET;
	else if (text[0])
		*link_layer = LINK_LAYER_OTHER;
	else
		*link_layer = LINK_LAYER_UNREAD;
	return !error || error == -ENOENT;
}
