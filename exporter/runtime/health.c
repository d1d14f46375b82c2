#include "runtime/health.h"

#include "log_queue.h"
#include "text.h"
#include "version.h"

static const char *problem_of(const struct job_list *list, const struct job *job, bool fresh)
{
	if (job->status == JOB_HUNG)
		return "no answer before its timeout";
	if (job->status == JOB_LOCKED_OUT)
		return "it waits for the kernel's network lock, which another call holds";
	if (job->status == JOB_SKIPPED && collector_takes_network_lock(list->collector))
		return "it was not asked, since an earlier call has not returned";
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

	row = rows_add(rows, &job_table);
	TEXT_COPY(row->collector, list->collector->name);
	TEXT_COPY(row->device, job->target.device);
	row->port = job->target.port;

	/* A timer job that has not finished its first run has neither succeeded nor failed. */
	if (job->status == JOB_NEW && list->settings.interval)
		return;
	row->success = reading_of(fresh && job->status == JOB_OK);
	row->answered = fresh;
	row->hung = job->status == JOB_HUNG;
	if (!row->success.value)
		TEXT_COPY(row->problem, problem_of(list, job, fresh));
	if (fresh || job->losses)
		row->duration = reading_of(job->duration / MICROSECOND);
	if (job->succeeded_at)
		row->last_success = reading_of((moment->wall - (moment->now - job->succeeded_at)) /
					       MILLISECOND);
}

static void add_blind_spot(struct rows *rows, const struct job_list *list, enum blind_spot reason)
{
	struct blind_spot_row *row = rows_add(rows, &blind_spot_table);

	TEXT_COPY(row->collector, list->collector->name);
	row->reason = reason;
	row->blind = reading_of(1);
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
	for (int reason = BLIND_UNKNOWN + 1; reason < N_BLIND_SPOTS; reason++) {
		if (outcome->blind_spots & 1U << reason)
			add_blind_spot(rows, list, reason);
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

void health_add_settings(struct rows *rows, const struct job_list *list,
			 const struct config *config)
{
	if (config->asked_for & collector_bit(collector_find(list->collector->name))) {
		struct request_row *request = rows_add(rows, &request_table);

		TEXT_COPY(request->collector, list->collector->name);
	}
	for (size_t i = 0; config->subnets.length && i < list->n_jobs; i++) {
		const char *device = list->jobs[i].target.device;
		const char *subnet = config_subnet(config, device);
		struct subnet_row *row;

		if (!device[0] || !subnet[0])
			continue;
		row = rows_add(rows, &subnet_table);
		TEXT_COPY(row->device, device);
		TEXT_COPY(row->subnet, subnet);
	}
}

void health_add_process(struct rows *rows, const struct config *config, const struct usage *usage,
			int64_t started_at)
{
	struct process_row *row = rows_add(rows, &process_table);

	TEXT_COPY(row->version, VERSION);
	TEXT_COPY(row->revision, REVISION);
	row->info = reading_of(1);
	if (config->diagnosing)
		row->window = reading_of(config->window / MILLISECOND);
	if (!usage)
		return;
	row->cpu = reading_of(usage->cpu / MICROSECOND);
	row->started = reading_of(started_at / MILLISECOND);
	if (usage->resident_bytes)
		row->resident = reading_of(usage->resident_bytes);
}

void health_add_log(struct rows *rows)
{
	struct log_row *row = rows_add(rows, &log_table);

	row->dropped = reading_of(log_queue_dropped());
}
