#include "runtime/job_list.h"

#include <stdlib.h>

#include "log.h"
#include "text.h"

#define FIRST_RETRY SECOND
#define SLOWEST_RETRY MINUTE

/* Each hang of a call that holds the network lock stops the whole host's network administration. */
#define LOCKING_RETRY_INTERVALS 10
#define SLOWEST_LOCKING_RETRY (15 * MINUTE)

void job_list_release(struct job_list *list)
{
	result_drop(list->listing.result);
	for (size_t i = 0; i < list->n_jobs; i++)
		result_drop(list->jobs[i].result);
	free(list->jobs);
}

struct job *job_list_job(struct job_list *list, const struct step *step)
{
	if (step->kind != STEP_JOB)
		return &list->listing;
	return search(&step->target, list->jobs, list->n_jobs, sizeof(struct job), target_compare);
}

static void say(enum log_level level, const struct job_list *list, const struct job *job,
		const char *what)
{
	const struct target *target = &job->target;
	char port[24] = "";

	if (target->port >= 0)
		TEXT_FORMAT(port, " port %d", target->port);
	log_say(level, "%s collector%s%s%s: %s", list->collector->name,
		target->device[0] ? " on " : "", target->device, port, what);
}

static void complain(const struct job_list *list, struct job *job, const char *what)
{
	say(job->complained ? LOG_DEBUG : LOG_WARN, list, job, what);
	job->complained = true;
}

static bool is_unavailable(const struct job *job)
{
	return job->result && job->result->reply.outcome.unavailable[0];
}

static const struct outcome *first_unavailable(const struct job_list *list)
{
	if (is_unavailable(&list->listing))
		return &list->listing.result->reply.outcome;
	for (size_t i = 0; i < list->n_jobs; i++) {
		if (is_unavailable(&list->jobs[i]))
			return &list->jobs[i].result->reply.outcome;
	}
	return NULL;
}

static void say_availability(struct job_list *list)
{
	const struct outcome *outcome = first_unavailable(list);
	const char *reason = outcome ? outcome->unavailable : "";

	if (text_equal(reason, list->unavailable))
		return;
	if (outcome)
		say(LOG_WARN, list, &list->listing, outcome->message);
	else
		say(LOG_INFO, list, &list->listing, "nothing is missing any more");
	TEXT_COPY(list->unavailable, reason);
}

static bool has_targets(const struct job_list *list, const struct target *targets, size_t count)
{
	if (count != list->n_jobs)
		return false;
	for (size_t i = 0; i < count; i++) {
		if (target_compare(&list->jobs[i].target, &targets[i]))
			return false;
	}
	return true;
}

static void set_targets(struct job_list *list, const struct target *targets, size_t count)
{
	struct job *jobs, *old = list->jobs;
	size_t next = 0;

	if (has_targets(list, targets, count))
		return;
	jobs = xcalloc(count, sizeof(*jobs));
	for (size_t i = 0; i < count; i++) {
		while (next < list->n_jobs && target_compare(&old[next], &targets[i]) < 0)
			result_drop(old[next++].result);
		if (next < list->n_jobs && !target_compare(&old[next], &targets[i]))
			jobs[i] = old[next++];
		jobs[i].target = targets[i];
	}
	while (next < list->n_jobs)
		result_drop(old[next++].result);
	free(old);
	list->jobs = jobs;
	list->n_jobs = count;
}

void job_list_record(struct job_list *list, struct result *result, uint64_t round, int64_t now)
{
	const struct reply *reply = &result->reply;
	struct job *job = job_list_job(list, &reply->step);

	if (!job) {
		result_drop(result);
		return;
	}
	result_drop(job->result);
	job->result = result;
	job->result_round = job->round = round;
	job->result_at = now;
	job->duration = reply->duration;
	job->read_errors += reply->outcome.read_errors;
	job->losses = 0;
	job->retry_at = 0;
	job->status = reply->outcome.failed ? JOB_FAILED : JOB_OK;

	/* A missing prerequisite is said once for the whole collector. */
	if (reply->outcome.unavailable[0] && !list->unavailable[0])
		say_availability(list);
	if (job->status == JOB_FAILED && !reply->outcome.unavailable[0])
		complain(list, job, reply->outcome.message);
	if (job->status == JOB_OK) {
		if (job->complained)
			say(LOG_INFO, list, job, "working again");
		job->complained = false;
		job->succeeded_at = now;
	}
	if (reply->step.kind == STEP_LIST && job->status == JOB_OK)
		set_targets(list, result->targets, reply->n_targets);
}

static int64_t time_to_retry(const struct job_list *list, const struct job *job)
{
	int64_t interval = earliest(list->settings.interval, SLOWEST_LOCKING_RETRY);

	if (job->status == JOB_HUNG && collector_takes_network_lock(list->collector))
		return back_off(job->losses, LOCKING_RETRY_INTERVALS * interval,
				SLOWEST_LOCKING_RETRY);
	return back_off(job->losses, FIRST_RETRY, SLOWEST_RETRY);
}

void job_list_record_loss(struct job_list *list, const struct step *step, enum job_status status,
			  int64_t duration, int64_t now)
{
	struct job *job = job_list_job(list, step);
	char what[160];

	if (!job)
		return;
	job->status = status;
	job->duration = duration;
	job->losses++;
	job->retry_at = now + time_to_retry(list, job);
	if (status == JOB_HUNG)
		TEXT_FORMAT(what,
			    "no answer in %.1f s; the driver or firmware may be hung (see dmesg). "
			    "It will be tried again once the call returns",
			    (double)duration / SECOND);
	else if (status == JOB_LOCKED_OUT)
		TEXT_FORMAT(what,
			    "no answer in %.1f s; it waits for the kernel's network lock, which "
			    "another call holds. It will be tried again once that returns",
			    (double)duration / SECOND);
	else
		TEXT_COPY(what, "its worker process ended; another takes over");
	complain(list, job, what);
}

void job_list_record_idle_loss(const struct job_list *list)
{
	log_say(LOG_WARN, "the %s worker ended while it was idle; another takes over",
		list->collector->worker);
}

void job_list_end_round(struct job_list *list, uint64_t round)
{
	for (size_t i = 0; i < list->n_jobs; i++) {
		struct job *job = &list->jobs[i];

		if (job->round < round && !job->losses)
			job->status = JOB_SKIPPED;
	}
	say_availability(list);
}

bool job_list_is_fresh(const struct job_list *list, const struct job *job, uint64_t first_round,
		       int64_t now)
{
	int64_t interval = list->settings.interval;

	if (!job->result)
		return false;
	if (!interval)
		return job->result_round >= first_round;

	/* Add the job's duration, or a slow job's result would expire before the next came. */
	return now - job->result_at <= INTERVALS_SERVED * interval + job->result->reply.duration;
}
