#include "checks/check.h"

#include <stdio.h>

#include "runtime/health.h"

const char *const severity_names[] = { "info", "warning", "critical" };

static const struct label finding_keys[] = {
	{ LABEL("check", LABEL_TEXT, finding_row, check) },
	{ LABEL("severity", LABEL_TEXT, finding_row, severity) },
	{ LABEL("device", LABEL_TEXT, finding_row, device) },
	{ LABEL("port", LABEL_INDEX, finding_row, port) },
	{ LABEL("subject", LABEL_TEXT, finding_row, subject) },
	{ SUBNET_LABEL(finding_row) },
	{ 0 },
};

static const struct column finding_columns[] = {
	{ GAUGE("finding", finding_row, holds),
	  .help = "1 while a check holds. `rdma_health_exporter doctor` and the page at / explain "
		  "it." },
	{ 0 },
};

const struct table finding_table = {
	.prefix = "rdma_",
	.row_size = sizeof(struct finding_row),
	.keys = finding_keys,
	.groups = { { finding_columns } },
};

static const struct label skip_keys[] = {
	{ LABEL("reason", LABEL_TEXT, skip_row, reason) },
	{ LABEL("check", LABEL_TEXT, skip_row, check) },
	{ 0 },
};

const struct table skip_table = {
	.row_size = sizeof(struct skip_row),
	.keys = skip_keys,
};

void check_skip(struct inspection *inspection, const char *format, ...)
{
	struct skip_row *row;
	va_list arguments;

	if (!inspection->config->diagnosing)
		return;
	row = rows_add(inspection->rows, &skip_table);
	TEXT_COPY(row->check, inspection->check->name);
	va_start(arguments, format);
	vsnprintf(row->reason, sizeof(row->reason), format, arguments);
	va_end(arguments);
}

bool collector_succeeded(const struct inspection *inspection, const char *collector)
{
	struct view jobs = snapshot_select(inspection->snapshot, &job_table, collector);

	FOR_EACH_ROW(job_row, job, jobs) {
		if (!job->success.value)
			return false;
	}
	return jobs.count;
}

static void skip_what_was_not_seen(struct inspection *inspection, const char *collector)
{
	const struct snapshot *snapshot = inspection->snapshot;
	struct view missing = snapshot_select(snapshot, &unavailable_table, collector);
	struct view jobs = snapshot_select(snapshot, &job_table, collector);

	if (!jobs.count && !missing.count)
		check_skip(inspection, "the %s collector is off", collector);
	FOR_EACH_ROW(unavailable_row, row, missing)
		check_skip(inspection, "%s", row->message);
	FOR_EACH_ROW(job_row, job, jobs) {
		if (!job->success.value && (job->hung || !missing.count))
			check_skip(inspection, "the %s collector failed%s%s: %s", collector,
				   job->device[0] ? " on " : "", job->device, job->problem);
	}
	FOR_EACH_ROW(truncation_row, row, snapshot_select(snapshot, &truncation_table, collector))
		check_skip(inspection, "the %s collector reached a cap on %s, and saw only a part",
			   collector, row->device);
}

static void run_check(struct inspection *inspection)
{
	const struct check *check = inspection->check;

	if (check->doctor_only && !inspection->config->diagnosing)
		return;
	check->run(inspection);
	for (size_t i = 0; inspection->config->diagnosing && i < MAX_NEEDS && check->needs[i]; i++)
		skip_what_was_not_seen(inspection, check->needs[i]);
}

void checks_run(struct snapshot *snapshot)
{
	struct inspection inspection = {
		.snapshot = snapshot,
		.config = snapshot_config(snapshot),
		.rows = snapshot_own_rows(snapshot),
	};

	for (inspection.check = checks; inspection.check < checks + n_checks; inspection.check++)
		run_check(&inspection);
	snapshot_seal(snapshot);
}

struct finding_row *finding_add(struct inspection *inspection, enum severity severity,
				const char *device, int32_t port)
{
	struct finding_row *finding = rows_add(inspection->rows, &finding_table);

	TEXT_COPY(finding->check, inspection->check->name);
	TEXT_COPY(finding->severity, severity_names[severity]);
	TEXT_COPY(finding->device, device);
	finding->port = port;
	if (device[0])
		TEXT_COPY(finding->subnet, config_subnet(inspection->config, device));
	finding->holds = reading_of(1);
	finding->level = severity;
	finding->rank = inspection->check - checks;
	finding->symptom = inspection->check->symptom;
	return finding;
}

void finding_cite(struct finding_row *finding, const char *format, ...)
{
	size_t size = sizeof(finding->evidence), used = strlen(finding->evidence);
	va_list arguments;

	if (used)
		text_copy(finding->evidence + used, size - used, "; ");
	used = strlen(finding->evidence);
	va_start(arguments, format);
	vsnprintf(finding->evidence + used, size - used, format, arguments);
	va_end(arguments);
}

static int compare_urgency(const void *a, const void *b)
{
	const struct finding_row *left = *(const void *const *)a, *right = *(const void *const *)b;

	if (left->level != right->level)
		return compare_numbers(right->level, left->level);
	return left->rank != right->rank ? compare_numbers(left->rank, right->rank) :
					   table_compare_rows(&finding_table, left, right);
}

struct view findings_worst_first(const struct snapshot *snapshot, struct buffer *storage)
{
	struct view findings = snapshot_view(snapshot, &finding_table);

	buffer_add(storage, findings.rows, findings.count * sizeof(*findings.rows));
	sort(storage->data, findings.count, sizeof(*findings.rows), compare_urgency);
	return (struct view){ BUFFER_ITEMS(storage, const void *), findings.count };
}
