/*
 * sm_timeouts: give OpenSM on ibsim the retries and timeouts that a kernel would.
 *
 * ibsim has no timers, and an OpenSM that is still starting ignores requests. A master that asks
 * it at that moment would wait for the answer, and never sweep again.
 *
 * Use: LD_PRELOAD=sm_timeouts.so:libumad2sim.so opensm
 */
#include <dlfcn.h>
#include <errno.h>
#include <infiniband/umad.h>
#include <infiniband/umad_types.h>
#include <pthread.h>
#include <stdbool.h>
#include <string.h>
#include <time.h>

#define MAD_SIZE 256
#define MAX_PENDING 64
#define TICK_MS 100
#define RETRIES 3

/* Longer than OpenSM asks for, since a busy machine is slower than a fabric. */
#define TIMEOUT_MS 1000

struct request {
	bool pending;
	int retries_left;
	int64_t due_ms;
	_Alignas(ib_user_mad_t) char umad[sizeof(ib_user_mad_t) + MAD_SIZE];
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct request requests[MAX_PENDING];

static int64_t now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

/* The upper half belongs to the kernel, and here to ibsim. */
static uint32_t transaction_of(void *umad)
{
	const struct umad_hdr *header = umad_get_mad(umad);

	return be64toh(header->tid);
}

static size_t packet_size(void)
{
	return umad_size() + MAD_SIZE;
}

/* OpenSM keeps four requests in flight, so there is always room. */
static void remember(void *umad, int agent)
{
	pthread_mutex_lock(&lock);
	for (struct request *request = requests; request < requests + MAX_PENDING; request++) {
		if (request->pending)
			continue;
		*request = (struct request){ true, RETRIES, now_ms() + TIMEOUT_MS, { 0 } };
		memcpy(request->umad, umad, packet_size());
		((ib_user_mad_t *)request->umad)->agent_id = agent;
		break;
	}
	pthread_mutex_unlock(&lock);
}

static void forget(void *reply)
{
	pthread_mutex_lock(&lock);
	for (struct request *request = requests; request < requests + MAX_PENDING; request++) {
		if (request->pending && transaction_of(request->umad) == transaction_of(reply))
			request->pending = false;
	}
	pthread_mutex_unlock(&lock);
}

static bool take_overdue(struct request *overdue)
{
	int64_t now = now_ms();
	bool found = false;

	pthread_mutex_lock(&lock);
	for (struct request *request = requests; request < requests + MAX_PENDING; request++) {
		if (found || !request->pending || request->due_ms > now)
			continue;
		*overdue = *request;
		request->pending = request->retries_left-- > 0;
		request->due_ms = now + TIMEOUT_MS;
		found = true;
	}
	pthread_mutex_unlock(&lock);
	return found;
}

static int send_packet(int port, int agent, void *umad, int length, int timeout_ms, int retries)
{
	int (*next)(int, int, void *, int, int, int) = dlsym(RTLD_NEXT, "umad_send");

	return next(port, agent, umad, length, timeout_ms, retries);
}

int umad_send(int port, int agent, void *umad, int length, int timeout_ms, int retries)
{
	if (timeout_ms > 0 && length == MAD_SIZE)
		remember(umad, agent);
	return send_packet(port, agent, umad, length, timeout_ms, retries);
}

static bool is_reply(void *umad)
{
	const struct umad_hdr *header = umad_get_mad(umad);

	return umad_status(umad) || (header->method & UMAD_METHOD_RESP_MASK);
}

/* OpenSM calls this from one thread, always without a timeout. */
int umad_recv(int port, void *umad, int *length, int timeout_ms)
{
	int (*next)(int, void *, int *, int) = dlsym(RTLD_NEXT, "umad_recv");
	struct request overdue;
	ib_user_mad_t *packet = (ib_user_mad_t *)overdue.umad;

	for (;;) {
		if (!take_overdue(&overdue)) {
			int result = next(port, umad, length, TICK_MS);

			if (result >= 0 && is_reply(umad))
				forget(umad);
			if (result != -ETIMEDOUT || timeout_ms >= 0)
				return result;
		} else if (overdue.retries_left) {
			send_packet(port, packet->agent_id, packet, MAD_SIZE, TIMEOUT_MS, 0);
		} else {
			packet->status = ETIMEDOUT;
			memcpy(umad, packet, packet_size());
			*length = MAD_SIZE;
			return packet->agent_id;
		}
	}
}
