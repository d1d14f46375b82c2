/* What kind of thing an RDMA device is. `path` is its directory under class/infiniband. */
#ifndef ACCESS_SYSFS_IDENTITY_H
#define ACCESS_SYSFS_IDENTITY_H

#include "rows/port.h"

enum pci_vendor {
	VENDOR_AMD = 0x1002,
	VENDOR_NVIDIA = 0x10de,
	VENDOR_MELLANOX = 0x15b3,
	VENDOR_AMAZON = 0x1d0f,
	VENDOR_INTEL = 0x8086,
};

/*
 * Fills the fields that hold for the device's life, but for the "management" function, which takes
 * identity_is_management(). The kernel answers from memory. Returns how many reads failed.
 */
uint32_t identity_read(struct device_row *row, const char *path, const char *name);

/* Whether a name has the form 0000:3b:00.1. */
bool identity_is_pci_address(const char *name);

/* Whether the card manages NVLink switches. This may read its EEPROM, if permitted. */
bool identity_is_management(const struct device_row *row, const char *path);

/* Whether this driver always gives its ports counters, so that none means they are hidden. */
bool identity_has_counters(const struct device_row *row, const char *path);

/* Nothing in sysfs marks such a sub-device but the name that it is conventionally given. */
static inline bool identity_is_smi(const char *name)
{
	return strstr(name, "smi");
}

static inline bool identity_is_omni_path(const struct device_row *row)
{
	return strcmp(row->driver, "hfi1") == 0;
}

/* Returns false if the link layer could not be read. */
bool identity_link_layer(enum link_layer *link_layer, const char *path, int32_t port);

#endif
