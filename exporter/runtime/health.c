#include "runtime/health.h"

#include "text.h"
#include "version.h"

static const struct label job_keys[] = {
	{ LABEL("collector", LABEL_TEXT, job_row, collector) },
	{ LABEL("device", LABEL_TEXT, job_row, device) },
	{ LABEL("port", LABEL_INDEX, job_row, port), .optional = true },
	{ 0 },
};

static const struct column job_columns[] = {
	{ GAUGE("success", job_row, success),
	  .help = "1 if the job gave a result, or the collector had nothing to do. The log says "
		  "why not." },
	{ GAUGE("duration_seconds", job_row, duration), .decimals = 6,
	  .help = "How long the job took when it last ran." },
	{ GAUGE("last_success_timestamp_seconds", job_row, last_success), .decimals = 3,
	  .help = "When the job last succeeded. Collectors on a timer serve a result for up to "
		  "three intervals." },
	{ 0 },
};

const struct table job_table = {
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct job_row),
	.keys = job_keys,
	.groups = { { job_columns } },
};

static const struct label truncation_keys[] = {
	{ LABEL("collector", LABEL_TEXT, truncation_row, collector) },
	{ LABEL("device", LABEL_TEXT, truncation_row, device) },
	{ 0 },
};

static const struct column truncation_columns[] = {
	{ GAUGE("truncated", truncation_row, truncated),
	  .help = "1 when a cap or a deadline cut the result short, so that counts are lower "
		  "bounds." },
	{ 0 },
};

const struct table truncation_table = {
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct truncation_row),
	.keys = truncation_keys,
	.groups = { { truncation_columns } },
};

static const struct label unavailable_keys[] = {
	{ LABEL("collector", LABEL_TEXT, unavailable_row, collector) },
	{ LABEL("reason", LABEL_TEXT, unavailable_row, reason) },
	{ 0 },
};

static const struct column unavailable_columns[] = {
	{ GAUGE("unavailable", unavailable_row, unavailable),
	  .help = "1 while the collector lacks something that it needs. The log says what to do." },
	{ 0 },
};

const struct table unavailable_table = {
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct unavailable_row),
	.keys = unavailable_keys,
	.groups = { { unavailable_columns } },
};

struct read_error_row {
	char device[DEVICE_NAME_SIZE];
	struct reading errors;
};

static const struct label read_error_keys[] = {
	{ LABEL("device", LABEL_TEXT, read_error_row, device) },
	{ 0 },
};

static const struct column read_error_columns[] = {
	{ COUNTER("read_errors_total", read_error_row, errors),
	  .help = "Reads of sysfs that failed or made no sense. Each costs one value." },
	{ 0 },
};

const struct table read_error_table = {
	.prefix = "rdma_exporter_",
	.row_size = sizeof(struct read_error_row),
	.keys = read_error_keys,
	.groups = { { read_error_columns } },
};

struct process_row {
	char version[32];
	char revision[48];
	struct reading info, cpu, resident, started;
};

static const struct label build_labels[] = {
	{ LABEL("version", LABEL_TEXT, process_row, version) },
	{ LABEL("revision", LABEL_TEXT, process_row, revision) },
	{ 0 },
};

static const struct column process_columns[] = {
	{ GAUGE("rdma_exporter_build_info", process_row, info), .labels = build_labels,
	  .help = "The exporter's version; always 1." },
	{ COUNTER("process_cpu_seconds_total", process_row, cpu), .decimals = 6,
	  .help = "CPU time of all the exporter's processes." },
	{ GAUGE("process_resident_memory_bytes", process_row, resident),
	  .help = "Resident memory, summed over the exporter's processes; shared pages count in "
		  "each." },
	{ GAUGE("process_start_time_seconds", process_row, started), .decimals = 3,
	  .help = "When the exporter started." },
	{ 0 },
};

const struct table process_table = {
	.prefix = "",
	.row_size = sizeof(struct process_row),
	.groups = { { process_columns } },
};

static const char *problem_of(const struct job *job, bool fresh)
{
	if (job->status == JOB_HUNG)
		return "no answer before its timeout";
	if (job->status == JOB_CRASHED)
		return "its worker process ended";
	if (job->status == JOB_FAILED && fresh)
		return job->result->reply.outcome.message;
	return "no result in time";
}

static void add_job(struct rows *rows, const struct job_list *list, const struct job *job,
		    const struct moment *moment)
{
	bool fresh = job_list_is_fresh(list, job, moment->first_round, moment->now);
	struct job_row *row;

	/* A timer job that has not finished its first run has neither succeeded nor failed. */
	if (job->status == JOB_NEW && list->settings.interval)
		return;
	row = rows_add(rows, &job_table);
	TEXT_COPY(row->collector, list->collector->name);
	TEXT_COPY(row->device, job->target.device);
	row->port = job->target.port;
	row->success = reading_of(fresh && job->status == JOB_OK);
	row->answered = fresh;
	row->hung = job->status == JOB_HUNG;
	if (!row->success.value)
		TEXT_COPY(row->problem, problem_of(job, fresh));
	if (fresh || job->losses)
		row->duration = reading_of(job->duration / MICROSECOND);
	if (job->succeeded_at)
		row->last_success = reading_of((moment->wall - (moment->now - job->succeeded_at)) /
					       MILLISECOND);
}

static void add_outcome(struct rows *rows, const struct job_list *list, const struct job *job)
{
	const struct outcome *outcome = &job->result->reply.outcome;

	if (outcome->unavailable[0]) {
		struct unavailable_row *row = rows_add(rows, &unavailable_table);

		TEXT_COPY(row->collector, list->collector->name);
		TEXT_COPY(row->reason, outcome->unavailable);
		TEXT_COPY(row->message, outcome->message);
		row->unavailable = reading_of(1);
	}
	if (outcome->truncated) {
		struct truncation_row *row = rows_add(rows, &truncation_table);

		TEXT_COPY(row->collector, list->collector->name);
		TEXT_COPY(row->device, job->target.device);
		row->truncated = reading_of(1);
	}
}

static void add_read_errors(struct rows *rows, const struct job *job)
{
	struct read_error_row *row = rows_add(rows, &read_error_table);

	TEXT_COPY(row->device, job->target.device);
	row->errors = reading_of(job->read_errors);
}

void health_add_collector(struct rows *rows, const struct job_list *list,
			  const struct moment *moment)
{
	const struct job *listing = &list->listing;
	bool listed = job_list_is_fresh(list, listing, moment->first_round, moment->now);

	if (listed)
		add_outcome(rows, list, listing);

	/* The listing speaks for a collector with no jobs, unless it lacks a prerequisite. */
	if (!listed || listing->status != JOB_OK ||
	    (!list->n_jobs && !listing->result->reply.outcome.unavailable[0]))
		add_job(rows, list, listing, moment);
	for (size_t i = 0; i < list->n_jobs; i++) {
		const struct job *job = &list->jobs[i];

		add_job(rows, list, job, moment);
		if (job_list_is_fresh(list, job, moment->first_round, moment->now))
			add_outcome(rows, list, job);
		if (list->collector->counts_read_errors)
			add_read_errors(rows, job);
	}
}

void health_add_process(struct rows *rows, const struct usage *usage, int64_t started_at)
{
	struct process_row *row = rows_add(rows, &process_table);

	TEXT_COPY(row->version, VERSION);
	TEXT_COPY(row->revision, REVISION);
	row->info = reading_of(1);
	if (!usage)
		return;
	row->cpu = reading_of(usage->cpu / MICROSECOND);
	row->started = reading_of(started_at / MILLISECOND);
	if (usage->resident_bytes)
		row->resident = reading_of(usage->resident_bytes);
}
