/*
 * Sends management datagrams from one local port, a bounded number at a time. It can only ask:
 * there is no way to express a Set.
 */
#ifndef ACCESS_MAD_ENGINE_H
#define ACCESS_MAD_ENGINE_H

#include <errno.h>
#include <infiniband/mad.h>

#include "access/mad/vendor.h"
#include "collector.h"

/* A directed route: the port to leave by at each hop, from ports[1] on. */
struct route {
	uint8_t hops;
	uint8_t ports[IB_SUBNET_PATH_HOPS_MAX];
};

/* Returns false if the route is already as long as can be. */
bool route_extend(struct route *route, uint8_t port);

struct mad_answer {
	/*
	 * 0; -ETIMEDOUT; -ECOMM if the port would not send the request; -EOPNOTSUPP if the node
	 * does not know the attribute; or another error.
	 */
	int error;
	const uint8_t *data; /* the attribute; at least 64 bytes, except from the administrator */
	size_t length;
	size_t record_size; /* in a table */
};

struct mad_request;

/* It may queue further requests. */
typedef void (*mad_callback)(void *data, const struct mad_request *request,
			     const struct mad_answer *answer);

enum mad_class {
	MAD_DIRECTED, /* subnet management, along `route` */
	MAD_SUBNET,   /* subnet management, to `lid` */
	MAD_PERFORMANCE,
	MAD_TABLE,  /* to the subnet administrator: a whole table, or its ClassPortInfo */
	MAD_VENDOR, /* one of the questions of vendor.h, to `lid` */
	N_MAD_CLASSES,
};

struct mad_request {
	enum mad_class class;
	uint16_t attribute;
	uint16_t lid;
	uint8_t port;	  /* the one that is asked about; or a vendor question's sensor or fan */
	uint8_t question; /* enum vendor_question, which decides the attribute */
	uint8_t service_level;
	uint8_t tries; /* 0 for the usual number */
	struct route route;
	uint32_t subject; /* for the caller's own use; the engine only hands it back */
	mad_callback done;
};

/* Subnet management packets have no flow control, and OpenSM itself keeps to four. */
#define SMP_WINDOW 4
#define GMP_WINDOW 16

/* Where a performance agent wants to be asked instead. */
struct mad_redirect {
	uint16_t lid; /* 0 if there has been no redirect */
	uint8_t service_level;
	uint32_t qp, q_key;
};

/* A place for one request that has been sent and awaits its answer. */
struct mad_flight {
	bool busy;
	struct mad_request request;
	uint32_t id;
	int64_t give_up_at;
	struct mad_redirect redirect;
};

struct mad_queue {
	struct buffer requests; /* struct mad_request */
	size_t taken;
};

/* Subnet management packets and general ones each have a queue and a window of their own. */
enum {
	SMP_QUEUE,
	GMP_QUEUE,
	N_MAD_QUEUES,
};

/* Zeroed means closed. */
struct mad_engine {
	bool open;
	int fd;
	int smi_fd;    /* for subnet management; the same as `fd` unless there is a `plane` */
	uint8_t plane; /* the port of the SMI device that is open, or 0 */
	int agents[N_MAD_CLASSES]; /* a negative errno where the kernel refused the class */
	uint64_t m_key;
	uint16_t p_key_index;	/* for all but subnet management */
	uint64_t subnet_prefix; /* 0 if it is not known */
	uint32_t last_id;
	size_t abandoned; /* requests that not even the kernel has answered */
	int64_t abandoned_at;
	bool broken;  /* the port has failed to receive */
	bool refused; /* it would not send some packet */
	struct mad_queue queues[N_MAD_QUEUES];
	struct mad_flight flights[SMP_WINDOW + GMP_WINDOW];
	struct buffer packet;
};

/* Returns 0 or a negative errno. It does nothing but set the key if the port is still open. */
int mad_open(struct mad_engine *engine, const struct target *port, uint64_t m_key);

/*
 * Makes an open engine send subnet management from this port of another device, until it is closed.
 * Directed routes then start there, whatever their first port. Returns 0 or a negative errno.
 */
int mad_open_plane(struct mad_engine *engine, const struct target *plane);

/* Lets an open engine send vendor packets, until it is closed. Returns 0 or a negative errno. */
int mad_allow_vendor(struct mad_engine *engine);

/*
 * An open port pins ib_umad and would make a driver restart fail, so this closes it between jobs,
 * unless an answer may still be on its way.
 */
void mad_rest(struct mad_engine *engine);
void mad_release(struct mad_engine *engine);

static inline bool mad_can_send(const struct mad_engine *engine, enum mad_class class)
{
	return engine->agents[class] >= 0;
}

/* Whether the device has no queue pair for the class, as each half of a planarized adapter. */
static inline bool mad_lacks_queue_pair(const struct mad_engine *engine, enum mad_class class)
{
	return engine->agents[class] == -EPROTONOSUPPORT;
}

void mad_queue(struct mad_engine *engine, const struct mad_request *request);

/* Drops the requests that have not been sent. */
void mad_cancel(struct mad_engine *engine);

/*
 * Works through the queue, handing `data` to each callback. Returns 0; -ETIME if the deadline left
 * requests without a callback; or another negative errno if the port has failed.
 */
int mad_run(struct mad_engine *engine, void *data, int64_t deadline);

/* Asks one subnet management question, and copies out the attribute. Returns 0 or an error. */
int mad_ask(struct mad_engine *engine, struct mad_request request,
	    uint8_t attribute[IB_SMP_DATA_SIZE], int64_t deadline);

/* Checks a packet against its request. */
struct mad_answer mad_decode_answer(const struct mad_request *request, const uint8_t *mad,
				    size_t length);

#endif
