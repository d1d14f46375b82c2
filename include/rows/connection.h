/* The rows of the connection collector that checks read. */
#ifndef ROWS_CONNECTION_H
#define ROWS_CONNECTION_H

#include "rows/pod.h"

struct workload_row {
	char device[DEVICE_NAME_SIZE];
	char type[WORD_SIZE];
	char kind[WORD_SIZE];
	char workload[WORKLOAD_SIZE];
	char cgroup[160];		 /* the one that sets the limit */
	struct reading count, limit;	 /* only on request */
	struct reading charged, allowed; /* wherever a cgroup sets a limit */
} PACKED;

extern const struct table workload_table;

struct workload_pod_row {
	char device[DEVICE_NAME_SIZE];
	char workload[WORKLOAD_SIZE];
	struct pod_names names;
	struct reading info;
} PACKED;

extern const struct table workload_pod_table;

/* The queue pairs of one process that were in the error state in two dumps running. */
struct qp_error_row {
	char device[DEVICE_NAME_SIZE];
	int32_t thread; /* that made them; 0 if it has ended or cannot be seen */
	int32_t port;
	struct reading count, first_number;
	struct thread_owner owner;
} PACKED;

extern const struct table qp_error_table;

struct memlock_row {
	int32_t thread;
	struct thread_owner owner;
	struct reading limit;
} PACKED;

extern const struct table memlock_table;

/* With less, even a program's queues may not fit. */
static inline bool memlock_is_low(struct reading limit)
{
	return reading_known(limit) && limit.value < (1 << 20);
}

#endif
