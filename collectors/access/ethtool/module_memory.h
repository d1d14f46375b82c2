/* The memory of an interface's module. Each read holds the kernel's network lock. */
#ifndef ACCESS_ETHTOOL_MODULE_MEMORY_H
#define ACCESS_ETHTOOL_MODULE_MEMORY_H

#include "util.h"

/* On the module's I2C bus. Only an SFP has the second. */
#define MODULE_ADDRESS 0x50
#define MODULE_SECOND_ADDRESS 0x51

/* It may not cross from byte 127 to 128, and bytes below 128 are only in page 0. */
struct module_span {
	uint8_t address, page, offset, length;
};

/*
 * Whether modules can be read at all. It asks no driver and takes no lock. Returns ethtool's family
 * number, or a negative errno: -EPERM without CAP_NET_ADMIN, -EOPNOTSUPP before Linux 5.13.
 */
int module_memory_family(void);

/* Returns 0 or a negative errno. Drivers give -EIO for an empty cage. */
int module_memory_read(int family, const char *interface, struct module_span span, uint8_t *bytes);

#endif
