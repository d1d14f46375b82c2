#include "checks/check.h"

#include <stdio.h>
#include <stdlib.h>

#include "checks/summaries.h"
#include "snapshot/own_tables.h"

/* A table that a check reads without naming it could be missing with nobody noticing. */
static void assert_named(const struct check *check, const struct table *table)
{
	for (size_t i = 0; i < MAX_INPUTS; i++) {
		if (check->needs[i] == table || check->uses[i] == table)
			return;
	}
	fprintf(stderr, "the %s check reads the table %s, which its .needs and .uses lack\n",
		check->name, table->name);
	abort();
}

struct view rows_in(const struct inspection *inspection, const struct table *table)
{
	assert_named(inspection->check, table);
	return snapshot_view(inspection->snapshot, table);
}

struct view rows_with(const struct inspection *inspection, const struct table *table,
		      const char *text)
{
	assert_named(inspection->check, table);
	return snapshot_select(inspection->snapshot, table, text);
}

struct view rows_of_port(const struct inspection *inspection, const struct table *table,
			 const char *device, int32_t port)
{
	assert_named(inspection->check, table);
	return snapshot_select_port(inspection->snapshot, table, device, port);
}

const void *row_like(const struct inspection *inspection, const struct table *table,
		     const void *like)
{
	assert_named(inspection->check, table);
	return snapshot_find(inspection->snapshot, table, like);
}

struct rise rise_of(const struct inspection *inspection, const struct table *table, const void *row,
		    const char *counter)
{
	assert_named(inspection->check, rise_table_for(table));
	return rise_find(inspection->snapshot, table, row, counter);
}

struct view jobs_of(const struct inspection *inspection, const struct table *table)
{
	assert_named(inspection->check, table);
	return snapshot_select(inspection->snapshot, &job_table,
			       collectors[collector_of_table(table)]->name);
}

bool table_is_complete(const struct inspection *inspection, const struct table *table)
{
	struct view jobs = jobs_of(inspection, table);

	FOR_EACH_ROW(job_row, job, jobs) {
		if (!reading_positive(job->success))
			return false;
	}
	return jobs.count && !snapshot_gap(inspection->snapshot, table).whole;
}

bool is_blind(const struct inspection *inspection, const struct table *table,
	      enum blind_spot reason)
{
	const char *collector = collectors[collector_of_table(table)]->name;

	FOR_EACH_ROW(blind_spot_row, row, rows_with(inspection, &blind_spot_table, collector)) {
		if (row->reason == reason)
			return true;
	}
	return false;
}

bool looked_only_once(const struct inspection *inspection)
{
	const struct process_row *process = view_first(rows_in(inspection, &process_table));

	return process && reading_is(process->window, 0);
}

/* With no device, a finding on any port will do. */
bool check_has_found_on(const struct inspection *inspection, const struct check *check,
			enum severity severity, const char *device, int32_t port)
{
	const struct buffer *findings = rows_of(inspection->rows, &finding_table);

	for (size_t i = 0; i < BUFFER_COUNT(findings, struct finding_row); i++) {
		const struct finding_row *finding = &BUFFER_ITEMS(findings, struct finding_row)[i];

		if (finding->severity != severity || !text_equal(finding->check, check->name))
			continue;
		if (!device || (finding->port == port && text_equal(finding->device, device)))
			return true;
	}
	return false;
}

bool check_has_found(const struct inspection *inspection, const struct check *check,
		     enum severity severity)
{
	return check_has_found_on(inspection, check, severity, NULL, NO_PORT);
}

struct grouping {
	struct view rows;
	int (*compare)(const void *a, const void *b);
};

static int compare_places(const void *a, const void *b, void *data)
{
	const struct grouping *grouping = data;
	size_t left = *(const size_t *)a, right = *(const size_t *)b;
	int difference = grouping->compare(grouping->rows.rows[left], grouping->rows.rows[right]);

	return difference ? difference : compare_numbers(left, right);
}

void for_each_group(struct inspection *inspection, struct view rows,
		    int (*compare)(const void *a, const void *b),
		    void (*report)(struct inspection *inspection, struct view group))
{
	struct grouping grouping = { rows, compare };
	size_t *places = xcalloc(rows.count, sizeof(*places)), start = 0;
	const void **sorted = xcalloc(rows.count, sizeof(*sorted));

	for (size_t i = 0; i < rows.count; i++)
		places[i] = i;
	qsort_r(places, rows.count, sizeof(*places), compare_places, &grouping);
	for (size_t i = 0; i < rows.count; i++) {
		sorted[i] = rows.rows[places[i]];
		if (i + 1 < rows.count && !compare(sorted[i], rows.rows[places[i + 1]]))
			continue;
		report(inspection, (struct view){ sorted + start, i + 1 - start });
		start = i + 1;
	}
	free(sorted);
	free(places);
}

const char *subnet_of(const struct inspection *inspection, const char *device)
{
	const struct subnet_row *row =
		view_first(snapshot_select(inspection->snapshot, &subnet_table, device));

	return row ? row->subnet : "";
}

static int32_t rank_of(const struct check *check)
{
	int32_t rank = 0;

	while ((size_t)rank < n_checks && checks[rank] != check)
		rank++;
	return rank;
}

static struct finding_row *new_finding(struct inspection *inspection, enum severity severity)
{
	if (inspection->n_found[severity]++ < MOST_FINDINGS)
		return rows_add(inspection->rows, &finding_table);
	if (inspection->n_found[severity] == MOST_FINDINGS + 1)
		check_skip(inspection, "only the first %d %s findings are given", MOST_FINDINGS,
			   severity_names[severity]);
	inspection->discarded = (struct finding_row){ 0 };
	return &inspection->discarded;
}

struct finding_row *finding_add(struct inspection *inspection, enum severity severity,
				const char *device, int32_t port)
{
	struct finding_row *finding = new_finding(inspection, severity);

	TEXT_COPY(finding->check, inspection->check->name);
	finding->severity = severity;
	TEXT_COPY(finding->device, device);
	finding->port = port;
	TEXT_COPY(finding->subnet, subnet_of(inspection, device));
	finding->holds = reading_of(1);
	finding->rank = rank_of(inspection->check);
	if (inspection->check->symptom)
		TEXT_COPY(finding->symptom, inspection->check->symptom);
	return finding;
}

static void add_skip(struct inspection *inspection, bool was_asked_for, const char *format,
		     va_list arguments)
{
	struct skip_row *row;

	/* A server's pages need only those that keep the verdict from being OK. */
	if (!inspection->config->diagnosing && !(was_asked_for && inspection->wants_words))
		return;
	row = rows_add(inspection->rows, &skip_table);
	TEXT_COPY(row->check, inspection->check->name);
	row->was_asked_for = was_asked_for;
	vsnprintf(row->reason, sizeof(row->reason), format, arguments);
}

void check_skip(struct inspection *inspection, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_skip(inspection, false, format, arguments);
	va_end(arguments);
}

void check_cannot_answer(struct inspection *inspection, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_skip(inspection, true, format, arguments);
	va_end(arguments);
}

/* A machine on which everything fails must not bury the findings under the reasons. */
#define MOST_FAILURES_NAMED 32

static void skip_failed_jobs(struct inspection *inspection, struct view jobs, bool explained)
{
	size_t failures = 0;

	FOR_EACH_ROW(job_row, job, jobs) {
		if (reading_positive(job->success) || (explained && !job->hung))
			continue;
		failures++;
		if (failures > MOST_FAILURES_NAMED)
			continue;
		if (job->device[0])
			check_skip(inspection, "the %s collector failed on %s: %s", job->collector,
				   job->device, job->problem);
		else
			check_skip(inspection, "the %s collector failed: %s", job->collector,
				   job->problem);
	}
	if (failures > MOST_FAILURES_NAMED)
		check_skip(inspection, "%zu more jobs failed", failures - MOST_FAILURES_NAMED);
}

void check_skip_unseen(struct inspection *inspection, const struct table *table)
{
	const struct snapshot *snapshot = inspection->snapshot;
	int index = collector_of_table(table);
	struct view missing, jobs;
	const char *collector;

	if (index < 0 || !inspection->config->diagnosing)
		return;
	collector = collectors[index]->name;
	missing = snapshot_select(snapshot, &unavailable_table, collector);
	jobs = snapshot_select(snapshot, &job_table, collector);
	if (snapshot_gap(snapshot, &job_table).whole)
		check_skip(inspection, "the report does not say how its collectors fared");
	else if (!jobs.count && !missing.count)
		check_skip(inspection, "the %s collector is off", collector);
	FOR_EACH_ROW(unavailable_row, row, missing)
		check_skip(inspection, "%s", row->message);
	skip_failed_jobs(inspection, jobs, missing.count);
	FOR_EACH_ROW(truncation_row, row, snapshot_select(snapshot, &truncation_table, collector))
		check_skip(inspection, "the %s collector reached a cap on %s, and saw only a part",
			   collector, row->device);
}

/* Records what a report lacks of these tables. Returns whether it has the rows of them all. */
static bool skip_gaps(struct inspection *inspection, const struct table *const *tables)
{
	bool has_all = true;

	for (size_t i = 0; i < MAX_INPUTS && tables[i]; i++) {
		struct gap gap = snapshot_gap(inspection->snapshot, tables[i]);

		if (gap.field)
			check_skip(inspection, "the report's %s table lacks the field %s",
				   tables[i]->name, gap.field);
		else if (gap.whole)
			check_skip(inspection, "the report lacks the %s table", tables[i]->name);
		if (gap.whole)
			has_all = false;
	}
	return has_all;
}

static void run_check(struct inspection *inspection)
{
	const struct check *check = inspection->check;

	if (check->doctor_only && !inspection->config->diagnosing)
		return;
	if (!skip_gaps(inspection, check->needs))
		return;
	skip_gaps(inspection, check->uses);
	check->run(inspection);
	for (size_t i = 0; i < MAX_INPUTS && check->needs[i]; i++)
		check_skip_unseen(inspection, check->needs[i]);
}

static void run_checks(struct snapshot *snapshot, bool wants_words)
{
	struct graph *graph = graph_new(snapshot);
	struct inspection inspection = {
		.snapshot = snapshot,
		.graph = graph,
		.config = snapshot_config(snapshot),
		.rows = snapshot_own_rows(snapshot),
		.wants_words = wants_words,
	};

	for (size_t i = 0; i < n_checks; i++) {
		inspection.check = checks[i];
		memset(inspection.n_found, 0, sizeof(inspection.n_found));
		run_check(&inspection);
	}
	summaries_add(inspection.rows, graph);
	graph_free(graph);
	snapshot_seal(snapshot);
}

void checks_run(struct snapshot *snapshot)
{
	run_checks(snapshot, true);
}

void checks_run_for_labels(struct snapshot *snapshot)
{
	run_checks(snapshot, false);
}
