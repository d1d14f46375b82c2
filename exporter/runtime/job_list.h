/* What the main process remembers of one collector's jobs. Changes are logged here, once each. */
#ifndef RUNTIME_JOB_LIST_H
#define RUNTIME_JOB_LIST_H

#include "cli/options.h"
#include "runtime/message.h"
#include "text.h"

enum job_status {
	JOB_NEW,
	JOB_OK,
	JOB_FAILED, /* it replied, and reported a failure */
	JOB_HUNG,
	JOB_LOCKED_OUT, /* like hung, but it only waited for the kernel's network lock */
	JOB_CRASHED,
	JOB_SKIPPED, /* a round went by without it */
};

static inline bool job_timed_out(enum job_status status)
{
	return status == JOB_HUNG || status == JOB_LOCKED_OUT;
}

struct job {
	struct target target;
	enum job_status status;
	uint64_t round; /* the last round in which it had its turn */

	struct result *result; /* the latest, or NULL */
	uint64_t result_round;
	int64_t result_at;

	int64_t duration;     /* of the last attempt */
	int64_t succeeded_at; /* 0 if it never has */
	uint64_t read_errors;
	unsigned int losses; /* hangs and crashes in a row */
	int64_t retry_at;
	bool complained; /* its failure has been logged as a warning */
};

struct job_list {
	const struct collector *collector;
	struct collector_options settings;
	struct job listing;
	struct job *jobs; /* in the order of target_compare() */
	size_t n_jobs;
	int64_t due_at;						   /* for a timer collector */
	char unavailable[FIELD_SIZE(struct outcome, unavailable)]; /* as last logged */
};

static inline bool collector_takes_network_lock(const struct collector *collector)
{
	return text_equal(collector->worker, ETHTOOL_WORKER);
}

void job_list_release(struct job_list *list);

/* The job that a step belongs to, or NULL if its target is no longer listed. */
struct job *job_list_job(struct job_list *list, const struct step *step);

/* Takes over the result. */
void job_list_record(struct job_list *list, struct result *result, uint64_t round, int64_t now);

/* The step's worker hung or crashed. */
void job_list_record_loss(struct job_list *list, const struct step *step, enum job_status status,
			  int64_t duration, int64_t now);

/* The worker ended between two jobs, so no job is to blame. */
void job_list_record_idle_loss(const struct job_list *list);

void job_list_end_round(struct job_list *list, uint64_t round);

/*
 * Whether the job's result may be served. `first_round` is the first round whose results the scrape
 * accepts. A timer collector's result is judged by its age instead.
 */
bool job_list_is_fresh(const struct job_list *list, const struct job *job, uint64_t first_round,
		       int64_t now);

#endif
