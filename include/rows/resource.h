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

enum verbs_fault {
	VERBS_UNKNOWN,
	VERBS_NO_PROVIDER,
	VERBS_DENIED,
	VERBS_REFUSED,
};

/* A device that the kernel offers, and that libibverbs cannot open where applications run. */
struct verbs_row {
	char device[DEVICE_NAME_SIZE];
	uint8_t fault; /* enum verbs_fault */
	char file[48];
	char reason[64];
} PACKED;

extern const struct table verbs_table;

#endif
