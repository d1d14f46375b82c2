/*
 * Checks turn rows into findings. One table of them feeds rdma_finding, doctor and the status page.
 * A check sees only the snapshot, and claims no more than the rows show.
 */
#ifndef CHECKS_CHECK_H
#define CHECKS_CHECK_H

#include "rows.h"
#include "snapshot/snapshot.h"
#include "text.h"

enum severity {
	SEVERITY_INFO,
	SEVERITY_WARNING,
	SEVERITY_CRITICAL,
};

extern const char *const severity_names[];

#define CHECK_NAME_SIZE 32

struct finding_row {
	char check[CHECK_NAME_SIZE];
	char severity[WORD_SIZE];
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char subnet[SUBNET_NAME_SIZE];
	char subject[128]; /* tells two alike apart */
	struct reading holds;

	enum severity level;
	size_t rank; /* its check's place in the table */
	char summary[320];
	char evidence[640];
	char advice[400];
	const char *symptom; /* what applications will be saying; may be NULL */
};

/* A check that could not be made, or not in full. Only doctor keeps these. */
struct skip_row {
	char reason[320];
	char check[CHECK_NAME_SIZE];
};

extern const struct table finding_table, skip_table;

/* One check at work. */
struct inspection {
	const struct snapshot *snapshot;
	const struct config *config;
	const struct check *check;
	struct rows *rows;
};

#define MAX_NEEDS 2

struct check {
	const char *name;
	void (*run)(struct inspection *inspection);
	const char *needs[MAX_NEEDS]; /* collectors; what they did not see is skipped, not passed */
	const char *symptom;
	bool doctor_only;
};

extern const struct check checks[];
extern const size_t n_checks;

/* Adds the findings to a sealed snapshot. */
void checks_run(struct snapshot *snapshot);

/* Adds a finding, whose words the caller fills in. The pointer is good until the next. */
struct finding_row *finding_add(struct inspection *inspection, enum severity severity,
				const char *device, int32_t port);

/* Adds to the evidence, after "; " if there is some already. */
void finding_cite(struct finding_row *finding, const char *format, ...) PRINTF(2);

void check_skip(struct inspection *inspection, const char *format, ...) PRINTF(2);

/* Whether the collector ran, and all its jobs gave a result. */
bool collector_succeeded(const struct inspection *inspection, const char *collector);

/* The view lives in `storage`, which the caller frees. */
struct view findings_worst_first(const struct snapshot *snapshot, struct buffer *storage);

#define SUMMARY(finding, ...) TEXT_FORMAT((finding)->summary, __VA_ARGS__)
#define ADVICE(finding, ...) TEXT_FORMAT((finding)->advice, __VA_ARGS__)

static inline struct view rows_in(const struct inspection *inspection, const struct table *table)
{
	return snapshot_view(inspection->snapshot, table);
}

#endif
