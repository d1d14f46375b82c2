#include "runtime/pool.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "child.h"
#include "log.h"
#include "runtime/pause.h"
#include "runtime/usage.h"
#include "runtime/worker.h"
#include "text.h"
#include "wait_channel.h"

#define RECEIVE_SIZE 65536
#define LONGEST_WAIT_CHANNEL 512
#define LONGEST_UNREAD (LONGEST_GAP / 2)

struct process {
	struct child child;   /* no process if the pid is 0; the socket is -1 once closed */
	int output;	      /* what libraries print; -1 once closed */
	char last_words[160]; /* the last line of that output */
	struct buffer unsent;
	struct outbox *outbox;
	struct worker_clock *clock;
	size_t taken;		 /* bytes read from the outbox */
	struct buffer received;	 /* bytes that are not yet part of a reply */
	struct result *arriving; /* the reply that is being put together, or NULL */
	size_t arrived;		 /* bytes of it so far */
	struct usage usage;
	size_t slot; /* the socket's place in the poller; the output has the next one */
	bool polled;
	bool in_round;
};

struct pool {
	const struct options *options;
	struct scheduler *scheduler;
	struct process processes[MAX_WORKERS];
	int64_t last_tick, next_tick;
	int usage_fd;
	bool cannot_start;
	char remark[FIELD_SIZE(struct outcome, message)]; /* as last logged */
};

static int start_process(struct process *process, char *const *arguments)
{
	int output[2], outbox_fd, error;

	*process = (struct process){ 0 };
	if (pipe2(output, O_CLOEXEC | O_NONBLOCK))
		return -errno;
	outbox_fd = outbox_create();
	process->outbox = outbox_map(outbox_fd);
	process->clock = worker_clock_map(outbox_fd);
	error = child_start(&process->child, WORKER_ROLE, arguments, output[1],
			    process->outbox ? outbox_fd : -1);
	close(output[1]);
	if (outbox_fd >= 0)
		close(outbox_fd);
	process->output = output[0];
	if (error) {
		close(output[0]);
		outbox_unmap(process->outbox);
		worker_clock_unmap(process->clock);
		process->child.pid = 0;
	}
	return error;
}

static int start(void *data, size_t worker)
{
	struct pool *pool = data;
	int error = start_process(&pool->processes[worker], pool->options->arguments);

	if (error && !pool->cannot_start)
		log_say(LOG_ERROR, "cannot start a worker process: %s", strerror(-error));
	pool->cannot_start = error;
	return error;
}

/* A worker that has died shows as the end of its replies, so errors here need no handling. */
static void flush(struct process *process)
{
	ssize_t length = send(process->child.socket, process->unsent.data, process->unsent.length,
			      MSG_DONTWAIT | MSG_NOSIGNAL);

	if (length >= 0)
		buffer_consume(&process->unsent, length);
	else if (errno != EAGAIN)
		process->unsent.length = 0;
}

static void send_request(void *data, size_t worker, const struct buffer *request)
{
	struct pool *pool = data;
	struct process *process = &pool->processes[worker];

	process->in_round = true;
	worker_clock_update(process->clock, pool->last_tick, 0);
	outbox_reset(process->outbox, &process->taken);
	buffer_add(&process->unsent, request->data, request->length);
	flush(process);
}

static void dismiss(void *data, size_t worker)
{
	shutdown(((struct pool *)data)->processes[worker].child.socket, SHUT_WR);
}

static void close_socket(struct process *process)
{
	if (process->child.socket >= 0)
		close(process->child.socket);
	process->child.socket = -1;
	buffer_free(&process->unsent);
	buffer_free(&process->received);
	result_drop(process->arriving);
	process->arriving = NULL;
}

static void kill_process(void *data, size_t worker)
{
	struct process *process = &((struct pool *)data)->processes[worker];

	process->in_round = false;
	if (process->child.pid)
		kill(process->child.pid, SIGKILL);
}

/* Unlike most files of a stuck process, wchan takes no lock that the process may hold. */
static enum wait wait_of(void *data, size_t worker)
{
	char path[64];
	struct buffer channel = { 0 };
	enum wait wait = WAIT_OTHER;

	TEXT_FORMAT(path, "/proc/%d/wchan", ((struct pool *)data)->processes[worker].child.pid);
	buffer_read_file(&channel, path, LONGEST_WAIT_CHANNEL);
	if (!channel.length || text_equal(buffer_string(&channel), "0"))
		wait = WAIT_UNKNOWN;
	else if (is_network_lock_wait(buffer_string(&channel)))
		wait = WAIT_NETWORK_LOCK;
	buffer_free(&channel);
	return wait;
}

struct pool *pool_new(const struct options *options)
{
	static const struct scheduler_ops ops = { start, send_request, dismiss, kill_process,
						  wait_of };
	struct pool *pool = xcalloc(1, sizeof(*pool));
	unsigned int seed = (unsigned int)clock_wall() ^ (unsigned int)getpid();

	pool->options = options;
	pool->usage_fd = usage_open();
	pool->scheduler = scheduler_new(options, &ops, pool, seed, clock_now());
	return pool;
}

struct scheduler *pool_scheduler(const struct pool *pool)
{
	return pool->scheduler;
}

/* A listing that went well may remark on the host. Each collector's would say the same. */
static void log_remark(struct pool *pool, const struct reply *reply)
{
	const struct outcome *outcome = &reply->outcome;

	if (reply->step.kind != STEP_LIST || outcome->failed || outcome->unavailable[0])
		return;
	if (!outcome->message[0] || text_equal(outcome->message, pool->remark))
		return;
	TEXT_COPY(pool->remark, outcome->message);
	log_say(LOG_WARN, "%s", pool->remark);
}

/* Moves bytes into the arriving reply, and delivers it when it is whole. */
static int take_reply(struct pool *pool, struct process *process, const char *bytes, size_t length)
{
	struct result *result = process->arriving;
	size_t needed = result->reply.length - process->arrived;

	if (length > needed)
		length = needed;
	memcpy((char *)&result->reply + process->arrived, bytes, length);
	process->arrived += length;
	if (length < needed)
		return (int)length;
	if (result_decode(result))
		return -EBADMSG;
	process->in_round = result->reply.next.kind != STEP_DONE;
	if (!process->in_round)
		process->usage = result->reply.usage;
	process->arriving = NULL;
	log_remark(pool, &result->reply);
	scheduler_reply(pool->scheduler, process - pool->processes, result,
			latest(earliest(result->reply.finished_at, clock_now()), 1));
	return (int)length;
}

static int take_replies(struct pool *pool, struct process *process)
{
	struct buffer *received = &process->received;
	size_t used = 0;
	uint64_t length;

	while (used < received->length) {
		int taken;

		/* Each reply starts with its length. */
		if (!process->arriving) {
			if (received->length - used < sizeof(length))
				break;
			memcpy(&length, received->data + used, sizeof(length));
			process->arriving = result_new(length);
			process->arrived = 0;
		}
		if (!process->arriving)
			return -EBADMSG;
		taken = take_reply(pool, process, received->data + used, received->length - used);
		if (taken < 0)
			return taken;
		used += taken;
	}
	buffer_consume(received, used);
	return 0;
}

/* Returns whether there may be more. */
static bool receive_some(struct pool *pool, struct process *process)
{
	char bytes[RECEIVE_SIZE];
	ssize_t length = recv(process->child.socket, bytes, sizeof(bytes), MSG_DONTWAIT);
	bool open = length > 0 || (length < 0 && errno == EAGAIN);

	/*
	 * A worker fills its outbox before it uses the socket. Reading the outbox after the socket
	 * therefore finds every reply that belongs in front of the socket's bytes.
	 */
	outbox_take(process->outbox, &process->taken, &process->received);
	buffer_add(&process->received, bytes, latest(length, 0));
	if (!take_replies(pool, process) && open)
		return length == RECEIVE_SIZE;
	close_socket(process);
	scheduler_lost(pool->scheduler, process - pool->processes, clock_now());
	return false;
}

static void receive(struct pool *pool, struct process *process)
{
	while (process->child.socket >= 0 && receive_some(pool, process))
		;
}

/* While no worker is busy a long gap is only a rest, and there is no deadline for it to move. */
static void allow_for_pause(struct pool *pool, int64_t now)
{
	int64_t pause = pause_between(pool->last_tick, now);

	pool->last_tick = now;
	if (pause)
		scheduler_resume(pool->scheduler, pause, now);
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		if (p->in_round)
			worker_clock_update(p->clock, now, pause);
	}
}

/* No step may be judged late while its reply is waiting to be read. */
void pool_tick(struct pool *pool)
{
	int64_t now = clock_now();

	allow_for_pause(pool, now);
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		if (p->in_round)
			receive(pool, p);
	}
	pool->next_tick = scheduler_tick(pool->scheduler, now);

	/*
	 * A worker moves on to its next step without waking us, and that step may have an earlier
	 * deadline than the one that the scheduler knows. So look again soon.
	 */
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (!pool->processes[i].in_round)
			continue;
		pool->next_tick = earliest(pool->next_tick, now + LONGEST_UNREAD);
		worker_clock_give_way(pool->processes[i].clock,
				      scheduler_must_give_way(pool->scheduler, i));
	}
}

/*
 * The socket is watched for its closing but not for replies. A worker that wants its replies read
 * writes to its output: see ring_doorbell().
 */
void pool_prepare(struct pool *pool, struct poller *poller)
{
	poller_wake_at(poller, pool->next_tick);
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		p->polled = p->child.pid;
		if (!p->polled)
			continue;
		p->slot = poller_add(poller, p->child.socket,
				     p->unsent.length ? POLLOUT | POLLRDHUP : POLLRDHUP);
		poller_add(poller, p->output, POLLIN);
	}
}

/* libibmad and libibnetdisc print a line for each lost packet, so this is for debugging only. */
static void relay_output(struct process *process)
{
	char text[4096], *rest = NULL;
	ssize_t length = read(process->output, text, sizeof(text) - 1);

	if (length == 0) {
		close(process->output);
		process->output = -1;
	}
	if (length <= 0)
		return;
	text[length] = '\0';
	for (char *line = strtok_r(text, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
		log_say(LOG_DEBUG, "worker %d: %s", process->child.pid, line);
		TEXT_COPY(process->last_words, line);
	}
}

void pool_handle(struct pool *pool, const struct poller *poller)
{
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		int events;
		bool rang;

		if (!p->polled)
			continue;
		events = poller_events(poller, p->slot);
		rang = poller_events(poller, p->slot + 1);
		if (events & POLLOUT)
			flush(p);
		if (rang)
			relay_output(p);
		if (rang || events & ~POLLOUT)
			receive(pool, p);
	}
}

/* SIGKILL and SIGTERM are ours or an operator's; anything else is worth a line. */
static void explain_exit(const struct process *process, int status)
{
	const char *colon = process->last_words[0] ? ": " : "";

	if (WIFEXITED(status) && WEXITSTATUS(status))
		log_say(LOG_ERROR, "worker %d exited with status %d%s%s", process->child.pid,
			WEXITSTATUS(status), colon, process->last_words);
	else if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL && WTERMSIG(status) != SIGTERM)
		log_say(LOG_ERROR, "worker %d crashed (%s)%s%s", process->child.pid,
			strsignal(WTERMSIG(status)), colon, process->last_words);
}

static void forget(struct process *process)
{
	close_socket(process);
	if (process->output >= 0)
		close(process->output);
	outbox_unmap(process->outbox);
	worker_clock_unmap(process->clock);
	*process = (struct process){ 0 };
}

void pool_reap(struct pool *pool)
{
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		struct process *process = &pool->processes[i];
		int status;

		if (!process->child.pid || waitpid(process->child.pid, &status, WNOHANG) <= 0)
			continue;
		if (process->output >= 0)
			relay_output(process);
		explain_exit(process, status);
		process->child.pid = 0;

		/* Its last reply may still be on the way. */
		receive(pool, process);
		forget(process);
		scheduler_lost(pool->scheduler, i, clock_now());
		scheduler_reaped(pool->scheduler, i);
	}
}

struct usage pool_usage(struct pool *pool)
{
	struct usage sum = usage_read(pool->usage_fd);

	for (size_t i = 0; i < MAX_WORKERS; i++) {
		sum.cpu += pool->processes[i].usage.cpu;
		sum.resident_bytes += pool->processes[i].usage.resident_bytes;
	}
	return sum;
}

static bool any_left(struct pool *pool)
{
	bool left = false;

	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		if (p->child.pid && waitpid(p->child.pid, NULL, WNOHANG) > 0)
			forget(p);
		if (p->child.pid)
			left = true;
	}
	return left;
}

static void wait_for_all(struct pool *pool, int64_t time)
{
	int64_t deadline = clock_now() + time;
	sigset_t child;

	sigemptyset(&child);
	sigaddset(&child, SIGCHLD);
	while (any_left(pool)) {
		int64_t remaining = deadline - clock_now();

		if (remaining <= 0)
			return;
		sigtimedwait(&child, NULL, &(struct timespec){ .tv_nsec = remaining });
	}
}

void pool_free(struct pool *pool)
{
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		if (p->child.pid)
			close_socket(p);
	}
	wait_for_all(pool, LEAVING_TIME);
	for (size_t i = 0; i < MAX_WORKERS; i++)
		kill_process(pool, i);
	wait_for_all(pool, LEAVING_TIME / 4);
	for (struct process *p = pool->processes; p < pool->processes + MAX_WORKERS; p++) {
		if (p->child.pid)
			forget(p);
	}
	scheduler_free(pool->scheduler);
	if (pool->usage_fd >= 0)
		close(pool->usage_fd);
	free(pool);
}
