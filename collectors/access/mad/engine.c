#include "access/mad/engine.h"

#include <errno.h>
#include <infiniband/umad.h>
#include <poll.h>

#include "access/mad/packet.h"

#define MAX_TABLE_SIZE (1 << 20)

/* The kernel should report each timeout. If it is this late in doing so, the engine gives up. */
#define SLACK (50 * MILLISECOND)

/* A subnet manager is a process on a busy host, not firmware, so its last try is a long one. */
#define MANAGER_TIMEOUT_MS 1000

bool route_extend(struct route *route, uint8_t port)
{
	if (route->hops + 1 >= IB_SUBNET_PATH_HOPS_MAX)
		return false;
	route->ports[++route->hops] = port;
	return true;
}

void mad_queue(struct mad_engine *engine, const struct mad_request *request)
{
	struct mad_queue *queue =
		&engine->queues[mad_is_smp(request->class) ? SMP_QUEUE : GMP_QUEUE];
	struct mad_request *queued = buffer_push(&queue->requests, sizeof(*request));

	*queued = *request;
	if (request->class == MAD_VENDOR)
		queued->attribute = vendor_attribute(request->question);
	if (!queued->tries)
		queued->tries = mad_classes[request->class].tries;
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

static void finish(struct mad_flight *flight, const struct mad_answer *answer, void *data)
{
	flight->busy = false;
	flight->redirect.lid = 0;
	flight->request.done(data, &flight->request, answer);
}

static int timeout_of(const struct mad_request *request)
{
	bool to_manager = request->class == MAD_TABLE ||
			  (mad_is_smp(request->class) && request->attribute == IB_ATTR_SMINFO);

	if (to_manager && request->tries == 1)
		return MANAGER_TIMEOUT_MS;
	return mad_classes[request->class].timeout_ms;
}

static bool send_packet(const struct mad_engine *engine, enum mad_class class, void *packet,
			int timeout_ms)
{
	int fd = mad_fd_of(engine, class), agent = engine->agents[class];

	if (!mad_can_send(engine, class))
		return false;
	if (!umad_send(fd, agent, packet, IB_MAD_SIZE, timeout_ms, 0))
		return true;

	/* Some virtual functions refuse a packet without a GRH, and sysfs does not say which. */
	if (class != MAD_TABLE || !engine->subnet_prefix)
		return false;
	packet_add_administrator_gid(packet, engine->subnet_prefix);
	return !umad_send(fd, agent, packet, IB_MAD_SIZE, timeout_ms, 0);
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
	packet_encode(engine, flight, packet);

	/*
	 * The kernel refuses at once a route that leaves by a port that is down, and all subnet
	 * management on an mlx5 virtual function.
	 */
	if (!send_packet(engine, request->class, packet, timeout_ms)) {
		engine->refused = true;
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

/* Returns the packet's length, or a negative errno. */
static int receive_packet(struct mad_engine *engine, int fd, int timeout_ms)
{
	int length = IB_MAD_SIZE;

	for (;;) {
		void *packet = buffer_room(&engine->packet, sizeof(ib_user_mad_t) + length);
		int offered = length, status = umad_recv(fd, packet, &length, timeout_ms);

		if (status >= 0)
			return length;
		if (status != -ENOSPC || length <= offered || length > MAX_TABLE_SIZE)
			return status;
	}
}

static void ignore_answer(void *data, const struct mad_request *request,
			  const struct mad_answer *answer)
{
	(void)data;
	(void)request;
	(void)answer;
}

/* A request follows one redirect at most, which does not count as a try. */
static void take_reply(struct mad_engine *engine, struct mad_flight *flight, const uint8_t *mad,
		       size_t length, void *data)
{
	struct mad_answer answer = mad_decode_answer(&flight->request, mad, length);

	if (answer.error && flight->request.done != ignore_answer && !flight->redirect.lid &&
	    packet_is_redirect(&flight->request, mad, length, &flight->redirect)) {
		flight->request.tries++;
		launch(engine, flight, data);
	} else {
		settle(engine, flight, &answer, data);
	}
}

static int receive_from(struct mad_engine *engine, int fd, int timeout_ms, void *data)
{
	int length = receive_packet(engine, fd, timeout_ms);
	uint8_t *mad = umad_get_mad(engine->packet.data);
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
		if (umad_status(engine->packet.data))
			settle(engine, flight, &(struct mad_answer){ .error = -ETIMEDOUT }, data);
		else
			take_reply(engine, flight, mad, length, data);
		return 0;
	}

	/* No flight awaits this packet, so it answers a request that was abandoned. */
	if (engine->abandoned)
		engine->abandoned--;
	return 0;
}

static int receive(struct mad_engine *engine, int timeout_ms, void *data)
{
	struct pollfd fds[] = { { engine->fd, POLLIN, 0 }, { engine->smi_fd, POLLIN, 0 } };
	int error = 0;

	if (!engine->plane)
		return receive_from(engine, engine->fd, timeout_ms, data);
	if (poll(fds, ARRAY_SIZE(fds), timeout_ms) < 0)
		return errno == EINTR ? 0 : -errno;
	for (size_t i = 0; i < ARRAY_SIZE(fds) && !error; i++) {
		if (fds[i].revents)
			error = receive_from(engine, fds[i].fd, 1, data);
	}
	return error;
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
