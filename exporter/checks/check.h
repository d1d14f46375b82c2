/*
 * Checks turn rows into findings, for rdma_finding, doctor and the status page alike. A check sees
 * only the snapshot, and claims no more than the rows show.
 */
#ifndef CHECKS_CHECK_H
#define CHECKS_CHECK_H

#include "checks/finding.h"
#include "fabric/graph.h"
#include "snapshot/rise_rows.h"
#include "text.h"

/* One check at work. */
struct inspection {
	const struct snapshot *snapshot;
	const struct config *config;
	const struct graph *graph;
	const struct check *check;
	struct rows *rows;

	/* False where only the labels are used, so costly evidence can be left out. */
	bool wants_words;

	size_t n_found[SEVERITY_CRITICAL + 1];
	struct finding_row discarded; /* what a check writes on once it has made too many */
};

/* Of one check and severity. A real host has far fewer, so this bounds only a damaged report. */
#define MOST_FINDINGS 4096

#define MAX_INPUTS 12

/* What a check is about, which decides whether it bears on `doctor --hosts`. */
enum check_topic {
	ABOUT_THIS_HOST,
	ABOUT_MANAGERS,
	ABOUT_FABRIC,
};

/* docs/troubleshooting.md has a section for each, which says when it holds. */
struct check {
	const char *name;
	void (*run)(struct inspection *inspection);

	/*
	 * What the collectors of these tables did not see is reported as skipped, never as passed.
	 * The check does not run on a report that lacks one of them.
	 */
	const struct table *needs[MAX_INPUTS];
	/* Further tables that it reads, and can do without. Reading any other is an assertion. */
	const struct table *uses[MAX_INPUTS];

	const char *symptom; /* what applications will be saying while it holds; may be NULL */
	enum check_topic topic;
	bool doctor_only;

	/* As info it describes many healthy hosts, so doctor's OK only counts it. */
	bool is_everyday;
};

/* Among findings of one severity, those of an earlier check come first: causes before effects. */
extern const struct check *const checks[];
extern const size_t n_checks;

/* Adds the findings to a sealed snapshot. The second is for metrics, and may leave out words. */
void checks_run(struct snapshot *snapshot);
void checks_run_for_labels(struct snapshot *snapshot);

/* All of a table's rows; those whose first key is `text`; and those of one port. */
struct view rows_in(const struct inspection *inspection, const struct table *table);
struct view rows_with(const struct inspection *inspection, const struct table *table,
		      const char *text);
struct view rows_of_port(const struct inspection *inspection, const struct table *table,
			 const char *device, int32_t port);

/* The row whose keys equal those of `like`, or NULL. */
const void *row_like(const struct inspection *inspection, const struct table *table,
		     const void *like);

/* How a counter of this row has risen. The check also names rise_table or other_rise_table. */
struct rise rise_of(const struct inspection *inspection, const struct table *table, const void *row,
		    const char *counter);

/* How each job of the collector that fills this table went. */
struct view jobs_of(const struct inspection *inspection, const struct table *table);

/* Whether that collector ran, and all its jobs gave a result. */
bool table_is_complete(const struct inspection *inspection, const struct table *table);

/* Whether that collector has this blind spot. The check also names blind_spot_table. */
bool is_blind(const struct inspection *inspection, const struct table *table,
	      enum blind_spot reason);

/* Whether doctor ran with --window=0s. The check names process_table. */
bool looked_only_once(const struct inspection *inspection);

#define ONLY_QUERIED                                                                               \
	"only this host's own manager was asked; --collector.sm.method=walk asks the whole subnet"
#define ONE_LOOK "with --window=0s there is no second look to compare with"

/* Whether an earlier check in the registry has made a finding of this severity. */
bool check_has_found(const struct inspection *inspection, const struct check *check,
		     enum severity severity);

/* The same, on one port. */
bool check_has_found_on(const struct inspection *inspection, const struct check *check,
			enum severity severity, const char *device, int32_t port);

/* Calls `report` for each run of rows that compare equal, in which they keep their order. */
void for_each_group(struct inspection *inspection, struct view rows,
		    int (*compare)(const void *a, const void *b),
		    void (*report)(struct inspection *inspection, struct view group));

/* The name that --subnet gives the device's fabric, or "". */
const char *subnet_of(const struct inspection *inspection, const char *device);

/* Adds a finding, whose words the caller fills in. The pointer is good until the next. */
struct finding_row *finding_add(struct inspection *inspection, enum severity severity,
				const char *device, int32_t port);

/* Records why the check could not be made, or not in full. */
void check_skip(struct inspection *inspection, const char *format, ...) PRINTF(2);

/* The same, where a flag has asked the question. The verdict then cannot be OK. */
void check_cannot_answer(struct inspection *inspection, const char *format, ...) PRINTF(2);

/* Records what the table's collector did not see, as is done for every table in `needs`. */
void check_skip_unseen(struct inspection *inspection, const struct table *table);

#define NO_EXPECTATION "no --expect.* flag says what this site calls healthy"

static inline bool expectation_applies(const struct expectation *expectation, const char *subnet)
{
	return !expectation->subnet[0] || text_equal(expectation->subnet, subnet);
}

#endif
