/* The exporter's own health, as rows like any collector's. */
#ifndef RUNTIME_HEALTH_H
#define RUNTIME_HEALTH_H

#include "rows.h"
#include "runtime/job_list.h"

#define MESSAGE_SIZE FIELD_SIZE(struct outcome, message)

struct job_row {
	char collector[WORD_SIZE];
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	struct reading success, duration, last_success;
	bool answered; /* if only to say that it failed */
	bool hung;
	char problem[MESSAGE_SIZE];
};

struct truncation_row {
	char collector[WORD_SIZE];
	char device[DEVICE_NAME_SIZE];
	struct reading truncated;
};

struct unavailable_row {
	char collector[WORD_SIZE];
	char reason[FIELD_SIZE(struct outcome, unavailable)];
	char message[MESSAGE_SIZE];
	struct reading unavailable;
};

extern const struct table job_table, truncation_table, unavailable_table, read_error_table,
	process_table;

struct moment {
	uint64_t first_round;
	int64_t now;
	int64_t wall;
};

void health_add_collector(struct rows *rows, const struct job_list *list,
			  const struct moment *moment);

/* Without `usage`, only the build is described. */
void health_add_process(struct rows *rows, const struct usage *usage, int64_t started_at);

#endif
