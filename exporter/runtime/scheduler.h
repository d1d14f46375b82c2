/*
 * Decides what runs where and when. It is a state machine: events and the time go in, and it acts
 * only through `ops`. docs/architecture.md gives the rules.
 *
 * A group is the collectors that share a worker. A round is one pass of a group over its jobs, and
 * the rounds of all groups are numbered in one rising sequence. A scrape's `first_round` is the
 * first round whose results it accepts.
 */
#ifndef RUNTIME_SCHEDULER_H
#define RUNTIME_SCHEDULER_H

#include "runtime/job_list.h"

/* This limit counts every worker that has not been reaped, stuck ones included. */
#define MAX_WORKERS 48

/* With this many workers stuck, a device is asked only if it has answered since the first stuck. */
#define MANY_STUCK 32

/* How long a worker has to leave by itself. */
#define LEAVING_TIME (200 * MILLISECOND)

/* What a worker that is late is waiting for. */
enum wait {
	WAIT_UNKNOWN, /* it is running, or the kernel does not say */
	WAIT_NETWORK_LOCK,
	WAIT_OTHER,
};

/* Workers are numbered below MAX_WORKERS. None of these may call back into the scheduler. */
struct scheduler_ops {
	int (*start)(void *data, size_t worker); /* 0 or a negative errno */
	void (*send)(void *data, size_t worker, const struct buffer *request);
	void (*dismiss)(void *data, size_t worker); /* it finishes its step, replies and exits */
	void (*kill)(void *data, size_t worker);
	enum wait (*wait_of)(void *data, size_t worker);
};

struct scheduler;

struct scheduler *scheduler_new(const struct options *options, const struct scheduler_ops *ops,
				void *data, unsigned int seed, int64_t now);
void scheduler_free(struct scheduler *scheduler);

/*
 * Asks for fresh results from these collectors. In a server, timer collectors keep to their
 * timers. Returns `first_round`: the first round whose results the scrape accepts.
 */
uint64_t scheduler_want(struct scheduler *scheduler, uint32_t wanted);

/* Whether a scrape that accepts results from `first_round` on has nothing more to wait for. */
bool scheduler_settled(const struct scheduler *scheduler, uint32_t wanted, uint64_t first_round,
		       int64_t now);

/* Starts what is due and ends what is late. Call it after any event. Returns when to call again. */
int64_t scheduler_tick(struct scheduler *scheduler, int64_t now);

/* The program has not run for the `pause` that ends now, so no step is any later for it. */
void scheduler_resume(struct scheduler *scheduler, int64_t pause, int64_t now);

/* Takes over the result, which has been decoded. */
void scheduler_reply(struct scheduler *scheduler, size_t worker, struct result *result,
		     int64_t now);

/* The worker closed its socket, or sent a reply that cannot be decoded. */
void scheduler_lost(struct scheduler *scheduler, size_t worker, int64_t now);

/* Its process is gone, and scheduler_lost() has been called. */
void scheduler_reaped(struct scheduler *scheduler, size_t worker);

/* Whether a collector of this worker gives way to another worker that is busy now. */
bool scheduler_must_give_way(const struct scheduler *scheduler, size_t worker);

const struct job_list *scheduler_job_list(const struct scheduler *scheduler, size_t collector);

#endif
