/*
 * mad_physical: give ibsim's nodes a physical layer, from a text file.
 *
 * Use: MAD_PHYSICAL=FILE LD_PRELOAD=$PWD/mad_physical.so:/path/to/libumad2sim.so PROGRAM
 *
 * It comes before libumad2sim.so, and after mad_latency.so if that is used. Only one thread of
 * PROGRAM may send and receive MADs at a time. Do not give it to OpenSM.
 *
 * FILE is read again when it changes; replace it by renaming. A bad line aborts, which leaves
 * the program's slot in ibsim taken. A line is
 *
 *     NODE INDEX SUBJECT [ITEM ...]           # a comment
 *
 * NODE     A node GUID, "lid:N" or "*".
 * INDEX    A port (its InfiniBand number), sensor or fan; or "*".
 * SUBJECT  A name from layouts.c; "registers" for all of them; or "smp:N", "pma:N", "vendor:N"
 *          or "register:N" for any attribute or register.
 * ITEM     FIELD=N, FIELD=N,N,... or FIELD="text"
 *          @OFFSET=HEX   bytes, at an offset in the attribute or register
 *          unsupported, busy, invalid   answer with that status
 *          silent        time out (at once, as in ibsim; see MAD_TIMEOUTS of mad_latency)
 *          key=N         time out unless the request carries this key
 *          delay=MS      answer late
 *
 * All the lines that match a request apply, in order, so a later one overrides an earlier one.
 * Fields that no line sets are zero, or ibsim's own for the attributes that ibsim has. A request
 * that no line matches goes to ibsim untouched. For any other, a NodeInfo is first sent the same
 * way, so that cut links and dead nodes stay silent here too.
 *
 * Registers are served by vendor:0x51, which is a Get. So that code which confuses the
 * two port numberings fails, the chip's local port 2N-1 is InfiniBand port N.
 *
 * MAD_PHYSICAL_LOG=FILE appends a line for each request:
 *
 *     reads|CHANGES LID CLASS/ATTRIBUTE/METHOD HEX
 *
 * HEX is the MAD with its transaction id zeroed and trailing zeros cut. CHANGES marks a request
 * that would alter a real device, which some Gets do, or that goes to its configuration space.
 */
#include <dlfcn.h>
#include <endian.h>
#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <string.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

#include "rig.h"

/* The descriptors that libumad2sim hands out. */
#define FAKE_FD_FIRST 1024
#define FAKE_FD_LAST 2047

#define MOST_HELD 1024
#define SIMULATOR_WAIT_MS 5000

/* For this long a look at the file, or at who has a LID, is not repeated. */
#define FRESH_MS 5

/* ---- Talking to ibsim ---- */

static ssize_t (*next_write)(int, const void *, size_t);
static ssize_t (*next_read)(int, void *, size_t);
static int (*next_poll)(struct pollfd *, nfds_t, int);
static int (*next_ioctl)(int, unsigned long, ...);
static int (*next_close)(int);

/* libumad2sim hands a class's replies to the descriptor that registered it last. */
static int fd_of_class[256];

/* Replies that the program has yet to read. */
static struct held {
	int fd;
	int64_t due_ms;
	struct packet packet;
} held[MOST_HELD];
static size_t n_held;

/* Not a constructor: another library's constructor may do I/O first. */
static void set_up(void)
{
	if (next_close)
		return;
	next_write = dlsym(RTLD_NEXT, "write");
	next_read = dlsym(RTLD_NEXT, "read");
	next_poll = dlsym(RTLD_NEXT, "poll");
	next_ioctl = dlsym(RTLD_NEXT, "ioctl");
	next_close = dlsym(RTLD_NEXT, "close");
}

static bool is_fake(int fd)
{
	return fd >= FAKE_FD_FIRST && fd <= FAKE_FD_LAST;
}

static int64_t now_ms(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return time.tv_sec * 1000LL + time.tv_nsec / 1000000;
}

static void hold(int fd, const struct packet *reply, int delay_ms)
{
	if (n_held == MOST_HELD)
		fail("too many replies are unread", "MOST_HELD");
	held[n_held++] = (struct held){ fd, now_ms() + delay_ms, *reply };
}

static void unhold(struct held *reply)
{
	memmove(reply, reply + 1, (held + --n_held - reply) * sizeof(*reply));
}

static struct held *first_due(int fd)
{
	struct held *first = NULL;

	for (struct held *reply = held; reply < held + n_held; reply++)
		if (reply->fd == fd && (!first || reply->due_ms < first->due_ms))
			first = reply;
	return first;
}

/* Replaces a request with ibsim's reply. Returns false if it was dropped. */
static bool exchange(int fd, struct packet *packet)
{
	struct pollfd pollfd = { .fd = fd, .events = POLLIN };
	struct packet reply;

	if (next_write(fd, packet, sizeof(*packet)) < 0)
		return false;
	while (next_poll(&pollfd, 1, SIMULATOR_WAIT_MS) > 0 &&
	       next_read(fd, &reply, sizeof(reply)) > 0) {
		if (!memcmp(reply.mad + AT_TID_LOW, packet->mad + AT_TID_LOW, 4)) {
			*packet = reply;
			return !reply.header.status;
		}
		hold(fd, &reply, 0);
	}
	return false;
}

struct node {
	uint64_t guid, lid;
	uint8_t n_ports;
};

/* Asks whoever the request is for who it is. Returns false if nobody answers. */
static bool identify(int fd, const struct packet *request, struct node *node)
{
	struct packet probe = *request;
	uint8_t *mad = probe.mad;

	*node = (struct node){ .lid = be16toh(request->header.lid) };
	if (mad[AT_CLASS] != CLASS_DIRECTED) {
		memset(mad + AT_CLASS, 0, MAD_SIZE - AT_CLASS);
		mad[AT_CLASS] = CLASS_SMP;
		mad[AT_CLASS + 1] = 1; /* the class's version */
		probe.header.qpn = probe.header.qkey = 0;
	}
	/* A program that sends no SMPs of its own has nowhere for the reply to go. */
	if (!fd_of_class[mad[AT_CLASS]])
		ioctl(fd, IB_USER_MAD_REGISTER_AGENT,
		      &(struct ib_user_mad_reg_req){ .mgmt_class = mad[AT_CLASS] });
	mad[AT_METHOD] = GET;
	put(mad + AT_TID_LOW, 4, ~get(request->mad + AT_TID_LOW, 4));
	put(mad + AT_ATTRIBUTE, 2, NODE_INFO);
	put(mad + AT_MODIFIER, 4, 0);
	if (!exchange(fd_of_class[mad[AT_CLASS]], &probe))
		return false;
	node->n_ports = mad[AT_DATA + 3];
	node->guid = get(mad + AT_DATA + 12, 8);
	return true;
}

/*
 * identify() waits for ibsim, which a real request does not, and would dominate a benchmark. So an
 * answer holds for a moment, in which a program may ask that LID about its other ports.
 */
static bool identify_lately(int fd, const struct packet *request, struct node *node)
{
	static struct {
		struct node node;
		int64_t until_ms;
	} known[256];
	uint16_t lid = be16toh(request->header.lid);
	size_t slot = lid % COUNT(known);

	if (request->mad[AT_CLASS] == CLASS_DIRECTED)
		return identify(fd, request, node);
	if (known[slot].node.lid != lid || now_ms() >= known[slot].until_ms) {
		if (!identify(fd, request, node))
			return false;
		known[slot].node = *node;
		known[slot].until_ms = now_ms() + FRESH_MS;
	}
	*node = known[slot].node;
	return true;
}

/* ---- Answers ---- */

/* What the matching lines add up to. */
struct outcome {
	enum verdict verdict, register_verdict;
	int delay_ms;
	uint8_t bytes[MOST_BYTES], mask[MOST_BYTES];
};

static bool is_about(const struct line *line, const struct question *q)
{
	if (line->index != ANY && line->index != q->index)
		return false;
	if (line->space != REGISTER)
		return line->space == q->space && (line->id == ANY || line->id == q->attribute);
	return q->is_register && (line->id == ANY || line->id == q->register_id) &&
	       (q->head & line->page_mask) == line->page;
}

static void apply_lines(struct outcome *outcome, const struct question *q, const struct node *node,
			uint64_t key)
{
	bool locked_out = false;

	for (const struct line *line = lines; line < lines + n_lines; line++) {
		if (!is_about(line, q) || (line->guid != ANY && line->guid != node->guid) ||
		    (line->lid != ANY && line->lid != node->lid))
			continue;
		if (line->space == REGISTER)
			outcome->register_verdict = line->verdict;
		else
			outcome->verdict = line->verdict;
		if (line->key != ANY)
			locked_out = line->key != key;
		if (line->delay_ms)
			outcome->delay_ms = line->delay_ms;
		for (size_t i = 0; i < MOST_BYTES; i++) {
			outcome->bytes[i] = (outcome->bytes[i] & ~line->mask[i]) | line->bytes[i];
			outcome->mask[i] |= line->mask[i];
		}
	}
	if (locked_out || outcome->register_verdict == SILENT)
		outcome->verdict = SILENT;
	if (outcome->register_verdict == ANSWER &&
	    (q->block_start + q->size > MOST_BYTES ||
	     (q->by_port && (!q->index || q->index > node->n_ports))))
		outcome->register_verdict = INVALID;
}

static void set_status(uint8_t *mad, uint16_t status)
{
	mad[AT_METHOD] = GET | RESPONSE;
	put(mad + AT_STATUS, 2, status | (mad[AT_CLASS] == CLASS_DIRECTED ? RETURNING : 0));
}

/* Turns the request into its reply. Returns false if there is to be none. */
static bool answer(int fd, struct packet *packet, const struct question *q,
		   const struct outcome *outcome)
{
	enum verdict of_register =
		outcome->register_verdict ? outcome->register_verdict : UNSUPPORTED;
	uint8_t *mad = packet->mad, *data = mad + q->at;

	if (outcome->verdict == SILENT)
		return false;
	if (outcome->verdict > ANSWER) {
		set_status(mad, verdicts[outcome->verdict].status);
		return true;
	}
	if (is_simulated(q)) {
		if (!exchange(fd, packet))
			return false;
	} else {
		set_status(mad, q->is_register ? verdicts[of_register].register_status : 0);
	}
	if (q->is_register && of_register != ANSWER)
		return true;

	/* A reply repeats the request's index fields. Later blocks have none. */
	if (q->block_start)
		memset(data, 0, q->size);
	for (size_t i = 0, from = q->block_start; i < q->size; i++, from++)
		data[i] = (data[i] & ~outcome->mask[from]) | outcome->bytes[from];
	return true;
}

/* Returns false if the request is ibsim's business. */
static bool serve(int fd, const struct packet *request)
{
	static int64_t load_at_ms;
	struct packet reply = *request;
	struct outcome outcome = { 0 };
	struct question q;
	struct node node;
	size_t i = 0;

	if (request->mad[AT_METHOD] & RESPONSE || !read_question(&q, request->mad))
		return false;
	log_request(request, &q);
	if (now_ms() >= load_at_ms) {
		load_if_changed();
		load_at_ms = now_ms() + FRESH_MS;
	}
	while (i < n_lines && !is_about(&lines[i], &q))
		i++;
	if (i == n_lines)
		return false;

	if (identify_lately(fd, request, &node))
		apply_lines(&outcome, &q, &node, get(request->mad + AT_KEY, 8));
	else
		outcome.verdict = SILENT;
	if (!outcome.verdict && !outcome.register_verdict)
		return false;
	if (!answer(fd, &reply, &q, &outcome)) {
		/* The kernel hands back a request that has timed out. */
		reply = *request;
		reply.header.status = ETIMEDOUT;
	}
	reply.header.length = sizeof(reply);
	hold(fd, &reply, outcome.delay_ms);
	return true;
}

/* ---- The wrapped calls ---- */

ssize_t write(int fd, const void *buffer, size_t size)
{
	struct packet request;

	set_up();
	if (is_fake(fd) && size == sizeof(request) && serve(fd, memcpy(&request, buffer, size)))
		return size;
	return next_write(fd, buffer, size);
}

ssize_t read(int fd, void *buffer, size_t size)
{
	struct held *reply;

	set_up();
	reply = is_fake(fd) ? first_due(fd) : NULL;
	if (!reply || reply->due_ms > now_ms())
		return next_read(fd, buffer, size);
	if (size > sizeof(reply->packet))
		size = sizeof(reply->packet);
	memcpy(buffer, &reply->packet, size);
	unhold(reply);
	return size;
}

int poll(struct pollfd *fds, nfds_t n_fds, int timeout_ms)
{
	struct held *reply;
	int64_t wait_ms;

	set_up();
	/* glibc declares the array write-only, although poll reads it. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
	reply = n_fds == 1 && is_fake(fds->fd) ? first_due(fds->fd) : NULL;
#pragma GCC diagnostic pop
	if (!reply || (timeout_ms >= 0 && now_ms() + timeout_ms < reply->due_ms))
		return next_poll(fds, n_fds, timeout_ms);
	while ((wait_ms = reply->due_ms - now_ms()) > 0)
		if (next_poll(fds, n_fds, wait_ms) > 0)
			break;
	fds->revents = POLLIN;
	return 1;
}

int ioctl(int fd, unsigned long request, ...)
{
	va_list arguments;
	void *argument;

	set_up();
	va_start(arguments, request);
	argument = va_arg(arguments, void *);
	va_end(arguments);
	if (is_fake(fd) && request == IB_USER_MAD_REGISTER_AGENT)
		fd_of_class[((struct ib_user_mad_reg_req *)argument)->mgmt_class] = fd;
	return next_ioctl(fd, request, argument);
}

int close(int fd)
{
	struct held *reply;

	set_up();
	if (!is_fake(fd))
		return next_close(fd);
	while ((reply = first_due(fd)))
		unhold(reply);
	for (size_t i = 0; i < COUNT(fd_of_class); i++)
		if (fd_of_class[i] == fd)
			fd_of_class[i] = 0;
	return next_close(fd);
}
