#include "runtime/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

#include "child.h"
#include "runtime/pause.h"
#include "runtime/usage.h"

/* After a step this long, the main process may have given the rest of the round to another. */
#define LONG_STEP (50 * MILLISECOND)

struct worker {
	const struct options *options;
	struct context context;
	struct output output;
	struct request request;
	struct skip *skips;
	struct buffer queue; /* struct target: the listed ones that are not skipped */
	size_t taken;
	struct outbox *outbox;
	int usage_fd;
};

static bool receive(void *bytes, size_t length)
{
	for (size_t done = 0; done < length;) {
		ssize_t received;

		poll(&(struct pollfd){ .fd = CHILD_SOCKET, .events = POLLIN }, 1, -1);
		received = recv(CHILD_SOCKET, (char *)bytes + done, length - done, 0);
		if (received > 0)
			done += received;
		else if (!received || errno != EAGAIN)
			return false;
	}
	return true;
}

static bool receive_request(struct worker *worker)
{
	const struct request *request = &worker->request;
	size_t kept = 0;

	if (!receive(&worker->request, sizeof(worker->request)))
		return false;
	worker->skips = xrealloc(worker->skips, request->n_skips, sizeof(struct skip));
	if (!receive(worker->skips, request->n_skips * sizeof(struct skip)))
		return false;

	sort(worker->skips, request->n_skips, sizeof(struct skip), target_compare);
	for (size_t i = 0; i < request->n_skips; i++) {
		if (kept && !target_compare(&worker->skips[kept - 1], &worker->skips[i]))
			worker->skips[kept - 1].collectors |= worker->skips[i].collectors;
		else
			worker->skips[kept++] = worker->skips[i];
	}
	worker->request.n_skips = kept;
	return true;
}

static bool has_skip(const struct worker *worker, size_t collector, const struct target *target)
{
	const struct skip *skip = search(target, worker->skips, worker->request.n_skips,
					 sizeof(*skip), target_compare);

	return skip && skip->collectors & collector_bit(collector);
}

static void fill_queue(struct worker *worker, size_t collector)
{
	struct target *targets = BUFFER_ITEMS(&worker->output.targets, struct target);
	size_t count = BUFFER_COUNT(&worker->output.targets, struct target);

	sort(targets, count, sizeof(*targets), target_compare);
	worker->queue.length = worker->taken = 0;
	for (size_t i = 0; i < count; i++) {
		const struct target *target =
			&targets[worker->request.backwards ? count - 1 - i : i];
		struct target device = *target;

		device.port = ALL_PORTS;
		if (!has_skip(worker, collector, target) && !has_skip(worker, collector, &device))
			buffer_add(&worker->queue, target, sizeof(*target));
	}
}

static struct step listing_from(const struct worker *worker, uint32_t collector)
{
	while (collector < n_collectors && !(worker->request.collectors & collector_bit(collector)))
		collector++;
	if (collector == n_collectors)
		return (struct step){ .kind = STEP_DONE };
	return (struct step){ .kind = STEP_LIST, .collector = collector, .target.port = NO_PORT };
}

static struct step step_after(struct worker *worker, const struct step *step)
{
	if (step->kind == STEP_START)
		return listing_from(worker, 0);
	if (step->kind == STEP_LIST)
		fill_queue(worker, step->collector);
	if (worker->taken == BUFFER_COUNT(&worker->queue, struct target))
		return listing_from(worker, step->collector + 1);
	return (struct step){
		.kind = STEP_JOB,
		.collector = step->collector,
		.target = BUFFER_ITEMS(&worker->queue, struct target)[worker->taken++],
	};
}

static void perform(struct worker *worker, const struct step *step, int64_t now)
{
	const struct collector *collector = collectors[step->collector];

	output_clear(&worker->output);
	worker->context.interval = worker->options->collectors[step->collector].interval;
	worker->context.deadline = now + worker->options->collectors[step->collector].timeout;
	if (step->kind == STEP_LIST)
		collector_list(collector, &worker->context, &worker->output);
	else if (step->kind == STEP_JOB)
		collector_collect(collector, &worker->context, &step->target, &worker->output);
}

static bool is_dismissed(void)
{
	struct pollfd socket = { .fd = CHILD_SOCKET, .events = POLLRDHUP };

	return poll(&socket, 1, 0) > 0;
}

/* Other replies can wait for the end of the round, or for the main process to look. */
static bool is_news(const struct reply *reply)
{
	return reply->step.kind == STEP_START || reply->next.kind == STEP_DONE ||
	       reply->duration > LONG_STEP || collectors[reply->step.collector]->interval;
}

static bool run_round(struct worker *worker, struct step step)
{
	worker->context.round++;
	while (step.kind != STEP_DONE) {
		struct reply reply = { .step = step };
		int64_t started = clock_now();

		perform(worker, &step, started);
		reply.finished_at = clock_monotonic();
		reply.duration = clock_now() - started;
		step = reply.next = step_after(worker, &step);
		if (step.kind == STEP_DONE)
			reply.usage = usage_read(worker->usage_fd);
		if (reply_write(worker->outbox, CHILD_SOCKET, &reply, &worker->output))
			return false;
		if (is_news(&reply))
			ring_doorbell();

		/* Rows that are this large are a sweep's, and not worth keeping until the next. */
		if (reply.length > OUTBOX_SIZE)
			rows_free(&worker->output.rows);
		if (reply.duration > LONG_STEP && is_dismissed())
			return false;
	}
	return true;
}

int worker_main(const struct options *options)
{
	struct worker worker = {
		.options = options,
		.context.config = &options->config,
		.context.must_give_way = worker_must_give_way,
		.outbox = outbox_map(CHILD_EXTRA_FD),
		.usage_fd = usage_open(),
	};
	const struct step start = { .kind = STEP_START };

	worker_clock_follow(worker_clock_map(CHILD_EXTRA_FD));
	fcntl(CHILD_SOCKET, F_SETFL, O_NONBLOCK);
	while (receive_request(&worker) &&
	       run_round(&worker, worker.context.round ? listing_from(&worker, 0) : start))
		;
	context_release(&worker.context);
	output_free(&worker.output);
	buffer_free(&worker.queue);
	free(worker.skips);
	return EXIT_SUCCESS;
}
