/* Where a device's virtual functions are. The kernel answers from memory. */
#ifndef ADAPTER_VIRTUAL_FUNCTIONS_H
#define ADAPTER_VIRTUAL_FUNCTIONS_H

#include "adapter/bus.h"

/* Adds a row if the function at `place` has any. */
void virtual_functions_add(const struct adapter *adapter, const struct pci_place *place,
			   struct rows *rows);

#endif
