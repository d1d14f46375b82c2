/* The PCI bus: RDMA cards that have no device, and the GPUs. The kernel answers from memory. */
#ifndef ADAPTER_BUS_H
#define ADAPTER_BUS_H

#include <limits.h>

#include "access/sysfs/inventory.h"
#include "rows/adapter.h"

/* Where a function sits. */
struct pci_place {
	char path[PATH_MAX]; /* with no links in it, so that it names each bridge on the way */
	int32_t numa_node;   /* -1 if unknown */
};

/* Fills it for the function that `path` leads to, or that it hangs below. False if none. */
bool pci_place_of(struct pci_place *place, const char *path);

/* Whether this driver hands a function to a guest or to a program. */
bool driver_gives_away(const char *driver);

/* Adds rows for the cards without a device, and replaces the struct pci_place of the GPUs. */
void bus_scan(struct context *context, struct inventory *inventory, struct buffer *gpus,
	      struct rows *rows);

/* The nearest GPU, or NULL if there is none. `distance` gets pix, pxb, phb or sys. */
const struct pci_place *nearest_gpu(const struct pci_place *adapter, const struct buffer *gpus,
				    const char **distance);

#endif
