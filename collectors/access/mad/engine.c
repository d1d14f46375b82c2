#include "access/mad/engine.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>

/* The header that MADs of all classes share. */
#define HEADER_SIZE ((int)sizeof(struct umad_hdr))

/* A subnet management packet is of use once it reaches the end of its attribute. */
#define LEAST_SMP_LENGTH (IB_SMP_DATA_OFFS + IB_SMP_DATA_SIZE)

/* As DrSLID and DrDLID, this says that the route is directed from end to end. */
#define PERMISSIVE_LID 0xffff

/* The administrator's AttributeOffset, which is the size of a record, counts in 8-byte words. */
#define ATTRIBUTE_OFFSET_UNIT 8

#define MAX_TABLE_SIZE (1 << 20)

/* The kernel should report each timeout. If it is this late in doing so, the engine gives up. */
#define SLACK (50 * MILLISECOND)

/* A subnet manager is a process on a busy host, not firmware, so its last try is a long one. */
#define MANAGER_TIMEOUT_MS 1000

/* The port stays open for this long after a request is abandoned, in case its answer comes. */
#define LATEST_ANSWER (30 * SECOND)

static const struct {
	int number, version, rmpp;
	size_t data_offset, least_length;
	int timeout_ms, tries;
} classes[N_MAD_CLASSES] = {
	[MAD_DIRECTED] = { IB_SMI_DIRECT_CLASS, 1, 0, IB_SMP_DATA_OFFS, LEAST_SMP_LENGTH, 200, 3 },
	[MAD_SUBNET] = { IB_SMI_CLASS, 1, 0, IB_SMP_DATA_OFFS, LEAST_SMP_LENGTH, 200, 3 },
	[MAD_PERFORMANCE] = { IB_PERFORMANCE_CLASS, 1, 0, IB_PC_DATA_OFFS, IB_MAD_SIZE, 200, 3 },
	[MAD_TABLE] = { IB_SA_CLASS, 2, 1, IB_SA_DATA_OFFS, IB_SA_DATA_OFFS, 500, 2 },
};

bool route_extend(struct route *route, uint8_t port)
{
	if (route->hops + 1 >= IB_SUBNET_PATH_HOPS_MAX)
		return false;
	route->ports[++route->hops] = port;
	return true;
}

static void close_port(struct mad_engine *engine)
{
	if (!engine->open)
		return;
	for (size_t i = 0; i < N_MAD_CLASSES; i++) {
		if (engine->agents[i] >= 0)
			umad_unregister(engine->fd, engine->agents[i]);
	}
	umad_close_port(engine->fd);
	engine->open = engine->broken = false;
	engine->abandoned = 0;
}

int mad_open(struct mad_engine *engine, const struct target *port, uint64_t m_key)
{
	engine->m_key = m_key;
	if (engine->open)
		return 0;
	if (strlen(port->device) >= UMAD_CA_NAME_LEN)
		return -ENAMETOOLONG;

	/* libibumad turns every failure to open into -EIO, and leaves the cause in errno. */
	errno = 0;
	engine->fd = umad_open_port(port->device, port->port);
	if (engine->fd == -EIO && errno)
		return -errno;
	if (engine->fd < 0)
		return engine->fd;
	engine->open = true;
	for (size_t i = 0; i < N_MAD_CLASSES; i++)
		engine->agents[i] = umad_register(engine->fd, classes[i].number, classes[i].version,
						  classes[i].rmpp, NULL);
	return 0;
}

void mad_rest(struct mad_engine *engine)
{
	if (!engine->abandoned || engine->broken ||
	    clock_now() - engine->abandoned_at > LATEST_ANSWER)
		close_port(engine);
	for (size_t i = 0; i < ARRAY_SIZE(engine->queues); i++) {
		buffer_free(&engine->queues[i].requests);
		engine->queues[i].taken = 0;
	}
}

void mad_release(struct mad_engine *engine)
{
	close_port(engine);
	mad_rest(engine);
	buffer_free(&engine->packet);
}

static bool is_smp(enum mad_class class)
{
	return class == MAD_DIRECTED || class == MAD_SUBNET;
}

void mad_queue(struct mad_engine *engine, const struct mad_request *request)
{
	struct mad_queue *queue = &engine->queues[is_smp(request->class) ? SMP_QUEUE : GMP_QUEUE];
	struct mad_request *queued = buffer_push(&queue->requests, sizeof(*request));

	*queued = *request;
	if (!queued->tries)
		queued->tries = classes[request->class].tries;
}

void mad_cancel(struct mad_engine *engine)
{
	for (size_t i = 0; i < ARRAY_SIZE(engine->queues); i++)
		engine->queues[i].requests.length = engine->queues[i].taken = 0;
}

static bool take_request(struct mad_queue *queue, struct mad_request *request)
{
	size_t count = BUFFER_COUNT(&queue->requests, struct mad_request);

	if (queue->taken == count)
		return false;
	*request = BUFFER_ITEMS(&queue->requests, struct mad_request)[queue->taken++];
	if (queue->taken * 2 >= count) {
		buffer_consume(&queue->requests, queue->taken * sizeof(*request));
		queue->taken = 0;
	}
	return true;
}

static void encode(struct mad_engine *engine, const struct mad_request *request, void *packet)
{
	bool table = request->class == MAD_TABLE && request->attribute != CLASS_PORT_INFO;
	ib_rpc_t call = {
		.mgtclass = classes[request->class].number,
		.method = table ? IB_MAD_METHOD_GET_TABLE : IB_MAD_METHOD_GET,
		.attr.id = request->attribute,
		.trid = engine->last_id,
	};
	ib_portid_t address = {
		.drpath = { .cnt = request->route.hops,
			    .drslid = PERMISSIVE_LID,
			    .drdlid = PERMISSIVE_LID },
		.sl = request->service_level,
	};

	/* Subnet management goes to queue pair 0, and every other class to queue pair 1. */
	if (is_smp(request->class)) {
		call.attr.mod = request->port;
		call.mkey = engine->m_key;
	} else {
		address.qp = 1;
		address.qkey = IB_DEFAULT_QP1_QKEY;
	}
	if (request->class != MAD_DIRECTED)
		address.lid = request->lid;
	memcpy(address.drpath.p, request->route.ports, sizeof(address.drpath.p));
	memset(packet, 0, umad_size() + IB_MAD_SIZE);
	mad_build_pkt(packet, &call, &address, NULL, NULL);
	if (request->class == MAD_PERFORMANCE && request->attribute != CLASS_PORT_INFO)
		mad_set_field(umad_get_mad(packet), IB_PC_DATA_OFFS, IB_PC_PORT_SELECT_F,
			      request->port);
}

static void finish(struct mad_flight *flight, const struct mad_answer *answer, void *data)
{
	flight->busy = false;
	flight->request.done(data, &flight->request, answer);
}

static int timeout_of(const struct mad_request *request)
{
	bool to_manager = request->class == MAD_TABLE ||
			  (is_smp(request->class) && request->attribute == IB_ATTR_SMINFO);

	if (to_manager && request->tries == 1)
		return MANAGER_TIMEOUT_MS;
	return classes[request->class].timeout_ms;
}

/* The engine does the retrying, with a new id each time, so that its deadline holds. */
static void launch(struct mad_engine *engine, struct mad_flight *flight, void *data)
{
	const struct mad_request *request = &flight->request;
	void *packet = buffer_room(&engine->packet, sizeof(ib_user_mad_t) + IB_MAD_SIZE);
	int timeout_ms = timeout_of(request);

	/* libibmad would replace an id of 0 with one of its own. */
	engine->last_id++;
	if (!engine->last_id)
		engine->last_id = 1;
	flight->id = engine->last_id;
	flight->busy = true;
	flight->request.tries--;
	flight->give_up_at = clock_now() + timeout_ms * MILLISECOND + SLACK;
	encode(engine, request, packet);

	/* The kernel refuses at once a route that leaves by a port that is down. */
	if (!mad_can_send(engine, request->class) ||
	    umad_send(engine->fd, engine->agents[request->class], packet, IB_MAD_SIZE, timeout_ms,
		      0)) {
		engine->broken = true;
		finish(flight, &(struct mad_answer){ .error = -ECOMM }, data);
	}
}

static void settle(struct mad_engine *engine, struct mad_flight *flight,
		   const struct mad_answer *answer, void *data)
{
	if ((answer->error == -ETIMEDOUT || answer->error == -EBUSY) && flight->request.tries)
		launch(engine, flight, data);
	else
		finish(flight, answer, data);
}

struct mad_answer mad_decode_answer(const struct mad_request *request, const uint8_t *mad,
				    size_t length)
{
	struct mad_answer answer = { .error = -EBADMSG };
	void *fields = (void *)mad;
	unsigned int status, code;

	if (length < HEADER_SIZE || !mad_get_field(fields, 0, IB_MAD_RESPONSE_F) ||
	    (int)mad_get_field(fields, 0, IB_MAD_MGMTCLASS_F) != classes[request->class].number ||
	    mad_get_field(fields, 0, IB_MAD_ATTRID_F) != request->attribute)
		return answer;

	/* In a directed packet the top bit of Status is the direction, so the field is narrower. */
	if (request->class == MAD_DIRECTED)
		status = mad_get_field(fields, 0, IB_DRSMP_STATUS_F);
	else
		status = mad_get_field(fields, 0, IB_MAD_STATUS_F);
	code = status & UMAD_STATUS_INVALID_FIELD_MASK;
	if (status & IB_MAD_STS_BUSY)
		answer.error = -EBUSY;
	else if (code && code != IB_MAD_STS_INV_ATTR_VALUE)
		answer.error = -EOPNOTSUPP;
	else if (status)
		answer.error = -EREMOTEIO;
	if (status || length < classes[request->class].least_length)
		return answer;

	answer.error = 0;
	answer.data = mad + classes[request->class].data_offset;
	answer.length = length - classes[request->class].data_offset;
	if (request->class == MAD_TABLE)
		answer.record_size =
			(size_t)mad_get_field(fields, 0, IB_SA_ATTROFFS_F) * ATTRIBUTE_OFFSET_UNIT;
	return answer;
}

/* Returns the packet's length, or a negative errno. */
static int receive_packet(struct mad_engine *engine, int timeout_ms)
{
	int length = IB_MAD_SIZE;

	for (;;) {
		void *packet = buffer_room(&engine->packet, sizeof(ib_user_mad_t) + length);
		int offered = length, status = umad_recv(engine->fd, packet, &length, timeout_ms);

		if (status >= 0)
			return length;
		if (status != -ENOSPC || length <= offered || length > MAX_TABLE_SIZE)
			return status;
	}
}

static int receive(struct mad_engine *engine, int timeout_ms, void *data)
{
	int length = receive_packet(engine, timeout_ms);
	uint8_t *mad = umad_get_mad(engine->packet.data);
	struct mad_answer answer = { .error = -ETIMEDOUT };
	uint32_t id;

	if (length == -ETIMEDOUT || length == -EAGAIN)
		return 0;
	if (length < 0)
		return length;
	if (length < HEADER_SIZE)
		return 0;

	/* The kernel keeps the upper half of the id for itself. */
	id = (uint32_t)mad_get_field64(mad, 0, IB_MAD_TRID_F);
	for (size_t i = 0; i < ARRAY_SIZE(engine->flights); i++) {
		struct mad_flight *flight = &engine->flights[i];

		if (!flight->busy || flight->id != id)
			continue;
		if (!umad_status(engine->packet.data))
			answer = mad_decode_answer(&flight->request, mad, length);
		settle(engine, flight, &answer, data);
		return 0;
	}

	/* No flight awaits this packet, so it answers a request that was abandoned. */
	if (engine->abandoned)
		engine->abandoned--;
	return 0;
}

/* Returns when the first of the flights must be given up, or NEVER if there are none. */
static int64_t fill_windows(struct mad_engine *engine, void *data, int64_t now)
{
	int64_t first = NEVER;

	for (size_t i = 0; i < ARRAY_SIZE(engine->flights); i++) {
		struct mad_flight *flight = &engine->flights[i];
		struct mad_queue *queue = &engine->queues[i < SMP_WINDOW ? SMP_QUEUE : GMP_QUEUE];

		if (flight->busy && now >= flight->give_up_at) {
			engine->abandoned++;
			engine->abandoned_at = now;
			settle(engine, flight, &(struct mad_answer){ .error = -ETIMEDOUT }, data);
		}
		while (!flight->busy && take_request(queue, &flight->request))
			launch(engine, flight, data);
		if (flight->busy)
			first = earliest(first, flight->give_up_at);
	}
	return first;
}

static void ignore_answer(void *data, const struct mad_request *request,
			  const struct mad_answer *answer)
{
	(void)data;
	(void)request;
	(void)answer;
}

/*
 * Drops the queued requests, and the callbacks of those already sent. Their answers are still
 * waited for, so that the port can be closed. Returns whether any request lost its callback.
 */
static bool cut_short(struct mad_engine *engine)
{
	bool lost = engine->queues[SMP_QUEUE].requests.length ||
		    engine->queues[GMP_QUEUE].requests.length;

	mad_cancel(engine);
	for (size_t i = 0; i < ARRAY_SIZE(engine->flights); i++) {
		if (engine->flights[i].busy)
			lost = true;
		engine->flights[i].request.tries = 0;
		engine->flights[i].request.done = ignore_answer;
	}
	return lost;
}

int mad_run(struct mad_engine *engine, void *data, int64_t deadline)
{
	int status = 0;

	for (;;) {
		int64_t now = clock_now(), wake_at;
		int error;

		if (now >= deadline && cut_short(engine))
			status = -ETIME;
		wake_at = fill_windows(engine, data, now);

		/* A callback in the second window may have queued a request for the first. */
		if (wake_at == NEVER && !engine->queues[SMP_QUEUE].requests.length)
			return status;
		if (wake_at == NEVER)
			continue;
		error = receive(engine, (int)latest(poll_timeout(wake_at, now), 1), data);
		if (error) {
			cut_short(engine);
			memset(engine->flights, 0, sizeof(engine->flights));
			engine->broken = true;
			return error;
		}
	}
}

struct question {
	uint8_t *attribute;
	int error;
};

static void copy_answer(void *data, const struct mad_request *request,
			const struct mad_answer *answer)
{
	struct question *question = data;

	(void)request;
	question->error = answer->error;
	if (!answer->error)
		memcpy(question->attribute, answer->data, IB_SMP_DATA_SIZE);
}

int mad_ask(struct mad_engine *engine, struct mad_request request,
	    uint8_t attribute[IB_SMP_DATA_SIZE], int64_t deadline)
{
	struct question question = { .attribute = attribute };
	int error;

	if (!mad_can_send(engine, request.class))
		return -EPROTONOSUPPORT;
	request.done = copy_answer;
	mad_queue(engine, &request);
	error = mad_run(engine, &question, deadline);
	return error ? error : question.error;
}
