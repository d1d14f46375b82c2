/* The rows of the task collector. */
#ifndef ROWS_TASK_H
#define ROWS_TASK_H

#include "rows/owner.h"

struct tasks_row {
	struct reading stuck, unidentified;
} PACKED;

extern const struct table tasks_table;

struct stuck_task_row {
	int32_t thread;
	struct thread_owner owner;
	char wait_channel[64]; /* "" without privilege */
	uint8_t in_rdma_code;
	struct reading seconds;
} PACKED;

extern const struct table stuck_task_table;

#endif
