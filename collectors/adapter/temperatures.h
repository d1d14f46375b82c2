/* A device's hwmon sensors. Each reading is a firmware command. */
#ifndef ADAPTER_TEMPERATURES_H
#define ADAPTER_TEMPERATURES_H

#include "access/sysfs/inventory.h"

void temperatures_add(struct context *context, struct adapter *adapter, struct rows *rows);

#endif
