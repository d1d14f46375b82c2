/*
 * The scheduler with simulated workers, in simulated time. The workers keep to the protocol of
 * message.h, and fail the test if the scheduler breaks it or gives a stuck device a second job.
 */
#ifndef SUPPORT_WORKERS_H
#define SUPPORT_WORKERS_H

#include "runtime/health.h"
#include "runtime/scheduler.h"

#define MAX_DEVICES 80

enum behaviour {
	WORKS,
	FAILS,	/* it says so in its reply */
	BLOCKS, /* in the kernel, beyond SIGKILL, for as long as the device behaves so */
	SLEEPS, /* for as long, but it can be killed */
	CRASHES,
	BABBLES, /* it replies about another step */
};

/* What happens in a job on one device, which is named "hca" and its index. */
struct fake_device {
	enum behaviour behaviour;
	const char *only_in; /* if set, it behaves so in this collector, and works in the others */
	enum wait wait;	     /* what the kernel says of a worker that is late in it */
	int64_t takes;	     /* on top of a millisecond */
	unsigned int jobs, locking_jobs; /* all, and those that took the network lock */
	int64_t last_job_at;
};

struct world {
	struct options options;
	struct scheduler *scheduler;
	int64_t now;
	size_t n_devices;
	struct fake_device devices[MAX_DEVICES];
	struct fake_device listing; /* of every collector */
	bool cannot_fork;
	unsigned int starts, kills;
};

extern struct world world;

/* Only the collectors that the flags name are enabled. Each lists every device. */
void world_start(size_t n_devices, unsigned int seed, char *const *flags);

void world_pass(int64_t duration);

/* Those that have not been reaped. */
size_t world_processes(void);

/* Kills this worker, if there is one, from outside, as the out-of-memory killer would. */
void world_kill(size_t worker);

uint64_t scrape_start(void);

/* Waits until there is nothing more to wait for, or for `patience`. Returns how long it took. */
int64_t scrape_wait(uint64_t first_round, int64_t patience);

/* For each listed device: '+' if the scrape has its result and a success, and otherwise '-'. */
const char *scrape_results(uint64_t first_round, const char *collector);

/* The same, with '!' for a device that the checks would call hung, and '.' for any other. */
const char *hung_jobs(const char *collector);

#endif
