/* The rows of the resource collector. */
#ifndef ROWS_RESOURCE_H
#define ROWS_RESOURCE_H

#include "rows/common.h"

struct resource_row {
	char device[DEVICE_NAME_SIZE];
	char type[WORD_SIZE];
	struct reading count, limit;
} PACKED;

extern const struct table resource_table;

#endif
