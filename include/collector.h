/*
 * A collector is a descriptor and plain blocking functions. It knows nothing of HTTP, formats or
 * the process that it runs in, and it does not log: what went wrong goes into its output.
 */
#ifndef COLLECTOR_H
#define COLLECTOR_H

#include "config.h"
#include "table.h"

#define DEVICE_NAME_SIZE 64
#define NO_PORT (-1)

/* What one job looks at: a port, a device (NO_PORT), or the host (no device either). */
struct target {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
};

int target_compare(const void *a, const void *b);

/* Why a collector that works may still miss something. Each is a bit in struct outcome. */
enum blind_spot {
	BLIND_UNKNOWN,
	BLIND_NO_PRIVILEGE,
	BLIND_PID_NAMESPACE,
	BLIND_CGROUP_NAMESPACE,
	BLIND_NETWORK_NAMESPACE,
	N_BLIND_SPOTS,
};

/* How a listing or a job went. */
struct outcome {
	uint8_t failed;
	uint8_t truncated;  /* a cap or the deadline cut the rows short */
	uint8_t look_again; /* doctor should run the collector once more, a --window later */
	uint8_t blind_spots;
	uint32_t read_errors;
	char unavailable[24]; /* a prerequisite that is missing, as a label value */
	char message[224];    /* for people: what failed or is missing, and what to do */
};

/* What a listing or a job hands back. */
struct output {
	struct outcome outcome;
	struct rows rows;
	struct buffer targets; /* struct target; only a listing has them */
};

void output_clear(struct output *output);
void output_free(struct output *output);
void output_target(struct output *output, const char *device, int32_t port);
void output_failure(struct output *output, const char *format, ...) PRINTF(2);

/* This alone does not fail the job: it may have done all that it could. */
void output_unavailable(struct output *output, const char *reason, const char *format, ...)
	PRINTF(3);

static inline void output_blind_spot(struct output *output, enum blind_spot reason)
{
	output->outcome.blind_spots |= 1U << reason;
}

/* Something that lives as long as the worker: a collector's own memory, or what several share. */
struct service {
	size_t size;		      /* it starts zeroed */
	void (*release)(void *state); /* frees what it points to; may be NULL */
};

#define MAX_SERVICES 12

struct context {
	const struct config *config;
	uint64_t round;	  /* changes with each request, so that collectors can share a look */
	int64_t interval; /* of the collector that is running, as its flag sets it */
	int64_t deadline; /* a job that can stop early should have returned by then */
	bool (*must_give_way)(void); /* see `gives_way_to`; NULL means never */
	struct {
		const struct service *service;
		void *state;
	} services[MAX_SERVICES];
};

/* The service's state in this context, made on first use. */
void *context_service(struct context *context, const struct service *service);
void context_release(struct context *context);

static inline bool context_must_give_way(const struct context *context)
{
	return context->must_give_way && context->must_give_way();
}

/* The worker of the collectors whose calls hold the kernel's network lock, rtnl_lock. */
#define ETHTOOL_WORKER "ethtool"

/* What a timer collector has read is served for this many of its intervals. */
#define INTERVALS_SERVED 3

struct collector {
	const char *name;
	const char *summary;
	const char *worker; /* collectors that name the same one run in turn in one process */
	const char
		*gives_way_to; /* another worker; while that is busy, its jobs should hold back */
	bool by_default;
	bool counts_read_errors; /* rdma_exporter_read_errors_total is its count */
	bool doctor_only;	 /* it has no flags and no metrics */
	int64_t interval;	 /* 0 for one that runs at each scrape */
	int64_t timeout;	 /* for each job */
	unsigned int slices;	 /* if not 0, it runs this often in an interval, and does a part */
	const struct table *tables[MAX_TABLES];

	/* Names the targets, and may add rows about the host. It asks no adapter anything. */
	void (*list)(struct context *context, struct output *output);
	void (*collect)(struct context *context, const struct target *target,
			struct output *output);
};

/* These call list() and collect(), and abort if that made rows of a table that is not declared. */
void collector_list(const struct collector *collector, struct context *context,
		    struct output *output);
void collector_collect(const struct collector *collector, struct context *context,
		       const struct target *target, struct output *output);

/* How often the collector runs within this interval. A slice is never shorter than a second. */
unsigned int collector_slices(const struct collector *collector, int64_t interval);

bool collector_declares(const struct collector *collector, const struct table *table);

#define MAX_COLLECTORS 24

/* In the order in which they run. Sets of collectors are bit masks over this array. */
extern const struct collector *const collectors[];
extern const size_t n_collectors;

/* Returns the index, or -1. */
int collector_find(const char *name);

/* The index of the collector that fills the table, or -1. */
int collector_of_table(const struct table *table);

static inline uint32_t collector_bit(size_t index)
{
	return UINT32_C(1) << index;
}

#endif
