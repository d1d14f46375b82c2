#include "runtime/scheduler.h"

#include <stdlib.h>

#include "text.h"

/* A scrape job is slow after this, plus twice what it took last time. */
#define SLOW_AFTER (250 * MILLISECOND)

/* Until a slow job is this old, even scrapes that came after it wait. */
#define PATIENCE SECOND

/* Timer jobs keep their own deadline, and get this long to report. */
#define TIMER_GRACE SECOND

#define START_TIMEOUT (10 * SECOND)
/* A timer's listing asks no adapter, so it gets a tenth of the timeout, and at least this. */
#define LEAST_LISTING_TIMEOUT (3 * SECOND)

/* For this long after start-up, scrapes wait to hear whether the timer collectors can run. */
#define WARM_UP SECOND

enum worker_state {
	WORKER_NONE,
	WORKER_IDLE,
	WORKER_BUSY,
	WORKER_DETACHED, /* on a slow step; another has the rest of the round */
	WORKER_LEAVING,	 /* it has finished its slow step, and should exit */
	WORKER_KILLED,
};

struct worker {
	enum worker_state state;
	struct group *group;
	struct step step;
	uint64_t round;
	int64_t since; /* when the step began */
	int64_t slow_at, kill_at;
	bool on_probation; /* its job hung last time, so no scrape waits for it */
	bool was_idle; /* it has not replied since it was idle, so no job is blamed if it dies */
};

/* A group is the collectors that share a worker. Each uint32_t here is a set of collectors. */
struct group {
	uint32_t collectors;
	bool on_timer;
	bool takes_lock;       /* its calls hold the kernel's network lock */
	struct worker *worker; /* idle or busy, or NULL */
	uint64_t round;	       /* the current or latest one */
	uint64_t finished;     /* the last round that has no job left to start */
	uint32_t in_round;     /* those that the round runs */
	uint32_t to_request;   /* of those, the ones that a worker has yet to be asked for */
	uint32_t requested;    /* those in the latest request */
	uint32_t next_round;   /* those that scrapes want in the next round */
	bool backwards;	       /* the worker takes the targets from last to first */
	bool reopened;	       /* the round had finished when a slow job answered, and went on */
};

struct scheduler {
	const struct scheduler_ops *ops;
	void *data;
	bool once; /* this is not a server, so no timer runs */
	unsigned int seed;
	int64_t started_at;
	int64_t resumed_at; /* after the last pause */
	uint64_t rounds;
	uint32_t with_losses; /* collectors that have ever lost a job */
	struct job_list job_lists[MAX_COLLECTORS];
	struct group groups[MAX_COLLECTORS];
	size_t n_groups;
	struct worker workers[MAX_WORKERS];
	struct buffer request;
};

#define FOR_EACH_COLLECTOR(index, set)                                                             \
	for (size_t index = 0; (index) < n_collectors; (index)++)                                  \
		if ((set)&collector_bit(index))

/* The set of this collector and all that run after it. */
static uint32_t collectors_from(size_t collector)
{
	return ~(collector_bit(collector) - 1);
}

/* Adds the collector to the group that names the same worker, or else to a new group. */
static void join_group(struct scheduler *s, size_t collector)
{
	struct group *group = s->groups;

	while (group->collectors &&
	       !text_equal(collectors[__builtin_ctz(group->collectors)]->worker,
			   collectors[collector]->worker))
		group++;
	if (!group->collectors)
		s->n_groups++;
	group->collectors |= collector_bit(collector);
	group->on_timer = collectors[collector]->interval;
	group->takes_lock = collector_takes_network_lock(collectors[collector]);
}

struct scheduler *scheduler_new(const struct options *options, const struct scheduler_ops *ops,
				void *data, unsigned int seed, int64_t now)
{
	struct scheduler *s = xcalloc(1, sizeof(*s));

	s->ops = ops;
	s->data = data;
	s->once = options->command != COMMAND_SERVE;
	s->seed = seed;
	s->started_at = now;
	for (size_t i = 0; i < n_collectors; i++) {
		struct job_list *list = &s->job_lists[i];

		list->collector = collectors[i];
		list->settings = options->collectors[i];
		list->listing.target.port = NO_PORT;
		list->due_at = NEVER;

		/* A single run has no next result to wait for, however long it takes. */
		if (list->settings.interval && s->once)
			list->settings.interval = LONGEST_DURATION;
		if (list->settings.interval && !s->once)
			list->due_at = now;

		/* With --from nothing of this host is read, so no worker ever starts. */
		if (list->settings.enabled && !options->from)
			join_group(s, i);
	}
	return s;
}

void scheduler_free(struct scheduler *s)
{
	for (size_t i = 0; i < n_collectors; i++)
		job_list_release(&s->job_lists[i]);
	buffer_free(&s->request);
	free(s);
}

const struct job_list *scheduler_job_list(const struct scheduler *s, size_t collector)
{
	return &s->job_lists[collector];
}

static bool is_stuck(const struct worker *worker)
{
	return (worker->state == WORKER_DETACHED || worker->state == WORKER_KILLED) &&
	       (worker->step.kind == STEP_LIST || worker->step.kind == STEP_JOB);
}

/* The given collector's job on the whole of the target's device, if it has one. */
static const struct job *job_on_device(struct scheduler *s, size_t collector,
				       const struct target *target)
{
	struct step step = { .kind = STEP_JOB, .target = *target };

	if (!target->device[0])
		return NULL;
	step.target.port = NO_PORT;
	return job_list_job(&s->job_lists[collector], &step);
}

/* A call that holds the network lock can hang while the device answers everything else. */
static bool device_is_hung(struct scheduler *s, const struct target *target)
{
	FOR_EACH_COLLECTOR(i, s->with_losses) {
		const struct job *job = job_on_device(s, i, target);

		if (job && job->status == JOB_HUNG && !collector_takes_network_lock(collectors[i]))
			return true;
	}
	return false;
}

static bool device_has_answered(struct scheduler *s, const struct target *target,
				uint64_t since_round)
{
	for (size_t i = 0; i < n_collectors; i++) {
		const struct job *job = job_on_device(s, i, target);

		if (job && job->result_round >= since_round && !job->losses)
			return true;
	}
	return !target->device[0];
}

static void set_deadlines(struct scheduler *s, struct worker *worker, struct job *job, int64_t now)
{
	int64_t timeout = s->job_lists[worker->step.collector].settings.timeout;
	bool on_timer = worker->group->on_timer;

	if (worker->step.kind == STEP_START)
		timeout = START_TIMEOUT;
	else if (on_timer && worker->step.kind == STEP_LIST)
		timeout = latest(timeout / 10, LEAST_LISTING_TIMEOUT);
	else if (on_timer)
		timeout += TIMER_GRACE;
	worker->kill_at = now + timeout;
	worker->slow_at = NEVER;
	if (on_timer || worker->step.kind == STEP_START)
		return;
	worker->slow_at = now + SLOW_AFTER;
	if (job && !job->losses)
		worker->slow_at += 2 * job->duration;
}

static void begin_step(struct scheduler *s, struct worker *worker, const struct step *step,
		       int64_t now)
{
	struct job *job = job_list_job(&s->job_lists[step->collector], step);

	/* The reply that announces a step may be from before a pause, and read only after it. */
	now = latest(now, s->resumed_at);
	worker->state = WORKER_BUSY;
	worker->step = *step;
	worker->round = worker->group->round;
	worker->since = now;
	worker->on_probation =
		(job && job_timed_out(job->status)) || device_is_hung(s, &step->target);
	if (job && step->kind != STEP_START)
		job->round = worker->round;
	set_deadlines(s, worker, job, now);
}

static void add_skip(struct scheduler *s, const struct target *target, uint32_t set)
{
	struct skip *skip = buffer_push(&s->request, sizeof(*skip));

	skip->target = *target;
	skip->collectors = set;
}

/*
 * Makes the request skip whatever a worker is stuck on; a collector whose listing is stuck is taken
 * out of `set`. With MANY_STUCK or more, returns the round of the oldest of them, and otherwise 0.
 *
 * A worker that may hold the network lock stops its whole group, whose next call would only wait
 * behind it, and stops no other group.
 */
static uint64_t skip_stuck(struct scheduler *s, uint32_t *set)
{
	uint64_t oldest = UINT64_MAX;
	size_t count = 0;

	for (struct worker *worker = s->workers; worker < s->workers + MAX_WORKERS; worker++) {
		struct target device = worker->step.target;

		if (!is_stuck(worker))
			continue;
		count++;
		if (worker->round < oldest)
			oldest = worker->round;
		device.port = ALL_PORTS;
		if (worker->group->takes_lock)
			*set &= ~worker->group->collectors;
		else if (worker->step.kind == STEP_LIST)
			*set &= ~collector_bit(worker->step.collector);
		else if (!device.device[0])
			add_skip(s, &worker->step.target, collector_bit(worker->step.collector));
		else
			add_skip(s, &device, UINT32_MAX);
	}
	return count >= MANY_STUCK ? oldest : 0;
}

/* Whether a call to the device might hang, by what the other groups have seen of it. */
static bool device_is_suspect(struct scheduler *s, const struct target *target, int64_t now)
{
	for (struct worker *worker = s->workers; worker < s->workers + MAX_WORKERS; worker++) {
		if (worker->state == WORKER_BUSY && worker->step.kind == STEP_JOB &&
		    !target_compare(&worker->step.target, target) &&
		    now >= worker->since + PATIENCE)
			return true;
	}
	return device_is_hung(s, target);
}

/* Fills s->request. Returns the collectors that it asks for, which may be none. */
static uint32_t build_request(struct scheduler *s, const struct group *group, int64_t now)
{
	struct request request = { .collectors = group->to_request, .backwards = group->backwards };
	uint64_t proven_since;

	s->request.length = 0;
	buffer_push(&s->request, sizeof(request));
	proven_since = skip_stuck(s, &request.collectors);
	FOR_EACH_COLLECTOR(i, group->to_request) {
		const struct job_list *list = &s->job_lists[i];
		const struct job *listing = &list->listing;

		if (now < listing->retry_at || (listing->losses && listing->round == group->round))
			request.collectors &= ~collector_bit(i);
		for (const struct job *job = list->jobs; job != list->jobs + list->n_jobs; job++) {
			if (job->round == group->round || now < job->retry_at ||
			    (group->takes_lock && device_is_suspect(s, &job->target, now)) ||
			    (proven_since && !device_has_answered(s, &job->target, proven_since)))
				add_skip(s, &job->target, collector_bit(i));
		}
	}
	request.n_skips = (s->request.length - sizeof(request)) / sizeof(struct skip);
	memcpy(s->request.data, &request, sizeof(request));
	return request.collectors;
}

static void fail_listings(struct scheduler *s, struct group *group, enum job_status status,
			  int64_t duration, int64_t now)
{
	FOR_EACH_COLLECTOR(i, group->requested) {
		struct step listing = { .kind = STEP_LIST, .collector = i };

		s->job_lists[i].listing.round = group->round;
		job_list_record_loss(&s->job_lists[i], &listing, status, duration, now);
	}
}

static struct worker *start_worker(struct scheduler *s, struct group *group)
{
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (s->workers[i].state != WORKER_NONE)
			continue;
		if (s->ops->start(s->data, i))
			return NULL;
		s->workers[i] = (struct worker){ .group = group };
		return &s->workers[i];
	}
	return NULL;
}

static void send_request(struct scheduler *s, struct group *group, int64_t now)
{
	struct step first = { .kind = STEP_START, .target.port = NO_PORT };

	group->requested = build_request(s, group, now);
	group->to_request = 0;
	if (!group->requested)
		return;
	if (group->worker) {
		first.kind = STEP_LIST;
		first.collector = __builtin_ctz(group->requested);
	} else {
		group->worker = start_worker(s, group);
	}
	if (!group->worker) {
		fail_listings(s, group, JOB_CRASHED, 0, now);
		return;
	}
	group->worker->was_idle = first.kind == STEP_LIST;
	begin_step(s, group->worker, &first, now);
	s->ops->send(s->data, group->worker - s->workers, &s->request);
}

static bool is_busy(const struct group *group)
{
	return group->worker && group->worker->state == WORKER_BUSY;
}

static bool is_busy_by_name(const struct scheduler *s, const char *name)
{
	for (const struct group *group = s->groups; group < s->groups + s->n_groups; group++) {
		if (text_equal(collectors[__builtin_ctz(group->collectors)]->worker, name))
			return is_busy(group);
	}
	return false;
}

bool scheduler_must_give_way(const struct scheduler *s, size_t worker)
{
	if (s->workers[worker].state != WORKER_BUSY)
		return false;
	FOR_EACH_COLLECTOR(i, s->workers[worker].group->collectors) {
		if (collectors[i]->gives_way_to && is_busy_by_name(s, collectors[i]->gives_way_to))
			return true;
	}
	return false;
}

/* Each interval is up to a tenth longer or shorter, so that a fleet falls out of step. */
static uint32_t take_due(struct scheduler *s, const struct group *group, int64_t now)
{
	int64_t period, thousandths;
	uint32_t due = 0;

	FOR_EACH_COLLECTOR(i, group->collectors) {
		struct job_list *list = &s->job_lists[i];

		if (now < list->due_at)
			continue;
		due |= collector_bit(i);
		thousandths = 900 + rand_r(&s->seed) % 201;
		period = list->settings.interval /
			 collector_slices(list->collector, list->settings.interval);
		list->due_at = now + period / 1000 * thousandths;
	}
	return due;
}

/* Whether the worker is in a scrape's round, or in a timer's job on a whole device. */
static bool is_reading_devices(const struct worker *worker)
{
	const struct step *step = &worker->step;

	if (worker->state != WORKER_BUSY && worker->state != WORKER_DETACHED)
		return false;
	if (!worker->group->on_timer)
		return true;
	return step->kind == STEP_JOB && step->target.device[0] && step->target.port == NO_PORT;
}

/*
 * A single run takes the network lock only after the other collectors have shown which devices
 * answer. It has no later round in which to ask a device that was merely slow.
 */
static bool must_go_later(const struct scheduler *s, const struct group *group)
{
	if (!s->once || !group->takes_lock || !group->next_round)
		return false;
	for (const struct worker *other = s->workers; other < s->workers + MAX_WORKERS; other++) {
		if (other->group != group && is_reading_devices(other))
			return true;
	}
	return false;
}

static void let_leave(struct worker *worker, int64_t now)
{
	worker->state = WORKER_LEAVING;
	worker->kill_at = now + LEAVING_TIME;
}

/* A host with no Ethernet port should not pay for the memory of a process that has no work. */
static void dismiss_if_unneeded(struct scheduler *s, struct group *group, int64_t now)
{
	if (!group->takes_lock || !group->worker)
		return;
	FOR_EACH_COLLECTOR(i, group->collectors) {
		if (s->job_lists[i].n_jobs)
			return;
	}
	let_leave(group->worker, now);
	s->ops->dismiss(s->data, group->worker - s->workers);
	group->worker = NULL;
}

static void advance_group(struct scheduler *s, struct group *group, int64_t now)
{
	if (must_go_later(s, group))
		return;
	while (!is_busy(group)) {
		if (group->to_request) {
			send_request(s, group, now);
			continue;
		}
		if (group->finished != group->round) {
			FOR_EACH_COLLECTOR(i, group->in_round)
				job_list_end_round(&s->job_lists[i], group->round);
			group->finished = group->round;
			dismiss_if_unneeded(s, group, now);
		}
		group->to_request = group->next_round | take_due(s, group, now);
		if (!group->to_request)
			return;
		group->in_round = group->to_request;
		group->next_round = 0;
		group->round = ++s->rounds;
		group->backwards = group->reopened = false;
	}
}

/*
 * The rest of the round goes to a new worker, which starts from the other end: the functions of
 * one card are neighbours, and hang together.
 */
static void leave_group(struct worker *worker)
{
	struct group *group = worker->group;

	if (group->worker != worker)
		return;
	if (worker->state == WORKER_BUSY) {
		group->to_request |= group->requested & collectors_from(worker->step.collector);
		group->backwards = !group->backwards;
	}
	group->worker = NULL;
}

static void kill_worker(struct scheduler *s, struct worker *worker, enum job_status status,
			int64_t now)
{
	bool working = worker->state == WORKER_BUSY || worker->state == WORKER_DETACHED;

	if (working && worker->step.kind == STEP_START)
		fail_listings(s, worker->group, status, now - worker->since, now);
	else if (working && (job_timed_out(status) || !worker->was_idle))
		job_list_record_loss(&s->job_lists[worker->step.collector], &worker->step, status,
				     now - worker->since, now);
	else if (working || worker->state == WORKER_IDLE)
		job_list_record_idle_loss(&s->job_lists[__builtin_ctz(worker->group->collectors)]);
	if (working)
		s->with_losses |= collector_bit(worker->step.collector);
	leave_group(worker);

	/* Only a worker that hung keeps its step, and so counts as stuck until it is reaped. */
	if (!working || !job_timed_out(status))
		worker->step.kind = STEP_DONE;
	worker->state = WORKER_KILLED;
	s->ops->kill(s->data, worker - s->workers);
}

/* Whether a late worker only waits for the network lock, so that its device is not to blame. */
static bool is_behind_lock(struct scheduler *s, const struct worker *late, int64_t now)
{
	enum wait wait = s->ops->wait_of(s->data, late - s->workers);

	if (wait != WAIT_UNKNOWN)
		return wait == WAIT_NETWORK_LOCK;
	if (late->group->takes_lock)
		return true;

	/* With no word from the kernel, a locking call that is stuck elsewhere explains it. */
	for (struct worker *other = s->workers; other < s->workers + MAX_WORKERS; other++) {
		bool is_slow = other->state == WORKER_BUSY && now >= other->since + PATIENCE;

		if ((is_slow || is_stuck(other)) && other->group->takes_lock &&
		    !text_equal(other->step.target.device, late->step.target.device))
			return true;
	}
	return false;
}

/* Returns when the worker next needs looking at. */
static int64_t check_worker(struct scheduler *s, struct worker *worker, int64_t now)
{
	if (worker->state == WORKER_NONE || worker->state == WORKER_IDLE ||
	    worker->state == WORKER_KILLED)
		return NEVER;

	/* A user awaits this command, so a device that has hung once gets little more time. */
	if (s->once && worker->state == WORKER_BUSY && device_is_hung(s, &worker->step.target))
		worker->kill_at = earliest(worker->kill_at, worker->since + SLOW_AFTER);
	if (now >= worker->kill_at) {
		bool excused = worker->state != WORKER_LEAVING && worker->step.kind != STEP_START &&
			       is_behind_lock(s, worker, now);

		kill_worker(s, worker, excused ? JOB_LOCKED_OUT : JOB_HUNG, now);
		return now;
	}
	if (worker->state == WORKER_BUSY && now >= worker->slow_at) {
		leave_group(worker);
		worker->state = WORKER_DETACHED;
		s->ops->dismiss(s->data, worker - s->workers);
	}
	if (worker->state == WORKER_DETACHED && now < worker->since + PATIENCE)
		return earliest(worker->kill_at, worker->since + PATIENCE);
	if (worker->state == WORKER_BUSY)
		return earliest(worker->kill_at, worker->slow_at);
	return worker->kill_at;
}

static int64_t check_workers(struct scheduler *s, int64_t now)
{
	int64_t next = NEVER;

	for (size_t i = 0; i < MAX_WORKERS; i++)
		next = earliest(next, check_worker(s, &s->workers[i], now));
	return next;
}

int64_t scheduler_tick(struct scheduler *s, int64_t now)
{
	int64_t next = NEVER;

	if (now < s->started_at + WARM_UP)
		next = s->started_at + WARM_UP;
	check_workers(s, now);
	for (struct group *group = s->groups; group < s->groups + s->n_groups; group++) {
		advance_group(s, group, now);
		if (is_busy(group))
			continue;
		FOR_EACH_COLLECTOR(i, group->collectors)
			next = earliest(next, s->job_lists[i].due_at);
	}
	return earliest(next, check_workers(s, now));
}

void scheduler_resume(struct scheduler *s, int64_t pause, int64_t now)
{
	s->resumed_at = now;
	for (struct worker *worker = s->workers; worker < s->workers + MAX_WORKERS; worker++) {
		/* A step may have begun during the pause, if only the main process was held up. */
		int64_t delay = earliest(pause, latest(now - worker->since, 0));

		if (worker->state != WORKER_BUSY && worker->state != WORKER_DETACHED)
			continue;
		worker->since += delay;
		worker->kill_at += delay;
		if (worker->slow_at != NEVER)
			worker->slow_at += delay;
	}
}

static bool is_expected(const struct worker *worker, const struct reply *reply)
{
	const struct step *step = &reply->step, *next = &reply->next;

	if (step->kind != worker->step.kind || step->collector != worker->step.collector ||
	    (step->kind == STEP_JOB && target_compare(&step->target, &worker->step.target)))
		return false;
	return worker->state == WORKER_DETACHED || next->kind == STEP_DONE ||
	       (next->kind != STEP_START &&
		worker->group->requested & collector_bit(next->collector));
}

/* A detached worker has answered. Its device is free again, so the jobs it missed can still run. */
static void take_back(struct worker *worker, int64_t now)
{
	struct group *group = worker->group;

	let_leave(worker, now);
	group->to_request |= group->in_round & collectors_from(worker->step.collector);
	if (group->finished == group->round)
		group->reopened = true;
	if (group->finished >= worker->round)
		group->finished = worker->round - 1;
}

void scheduler_reply(struct scheduler *s, size_t number, struct result *result, int64_t now)
{
	struct worker *worker = &s->workers[number];
	struct step next = result->reply.next;

	if (worker->state == WORKER_LEAVING || worker->state == WORKER_KILLED) {
		result_drop(result);
		return;
	}
	worker->was_idle = false;
	if (worker->state == WORKER_IDLE || !is_expected(worker, &result->reply)) {
		result_drop(result);
		kill_worker(s, worker, JOB_CRASHED, now);
		return;
	}
	if (worker->step.kind == STEP_START)
		result_drop(result);
	else
		job_list_record(&s->job_lists[worker->step.collector], result, worker->group->round,
				now);

	if (worker->state == WORKER_DETACHED)
		take_back(worker, now);
	else if (next.kind == STEP_DONE)
		worker->state = WORKER_IDLE;
	else
		begin_step(s, worker, &next, now);
}

void scheduler_lost(struct scheduler *s, size_t number, int64_t now)
{
	struct worker *worker = &s->workers[number];

	if (worker->state != WORKER_KILLED && worker->state != WORKER_LEAVING)
		kill_worker(s, worker, JOB_CRASHED, now);
}

void scheduler_reaped(struct scheduler *s, size_t number)
{
	s->workers[number].state = WORKER_NONE;
}

/* Those of the wanted collectors that are in this group, and run when asked, not on a timer. */
static uint32_t on_demand(const struct scheduler *s, const struct group *group, uint32_t wanted)
{
	if (group->on_timer && !s->once)
		return 0;
	return wanted & group->collectors;
}

/*
 * Whether a new scrape can use the round that is under way. It cannot use one that was reopened for
 * a late device, since most of that round's results are old.
 */
static bool can_share_round(const struct group *group, uint32_t wanted)
{
	return is_busy(group) && !group->reopened && !(wanted & ~group->in_round);
}

uint64_t scheduler_want(struct scheduler *s, uint32_t wanted)
{
	uint64_t first_round = s->rounds + 1;

	for (struct group *group = s->groups; group < s->groups + s->n_groups; group++) {
		uint32_t mine = on_demand(s, group, wanted);

		if (!mine)
			continue;
		if (!can_share_round(group, mine))
			group->next_round |= mine;
		else if (group->round < first_round)
			first_round = group->round;
	}
	return first_round;
}

/* Whether a scrape should go on waiting for this worker's slow step. */
static bool is_awaited(const struct worker *worker, uint32_t wanted, uint64_t first_round,
		       int64_t now)
{
	return worker->state == WORKER_DETACHED && !worker->on_probation &&
	       wanted & worker->group->collectors &&
	       (worker->round >= first_round || now < worker->since + PATIENCE);
}

bool scheduler_settled(const struct scheduler *s, uint32_t wanted, uint64_t first_round,
		       int64_t now)
{
	for (const struct group *group = s->groups; group < s->groups + s->n_groups; group++) {
		if (on_demand(s, group, wanted) && group->finished < first_round)
			return false;
		if (now >= s->started_at + WARM_UP)
			continue;
		FOR_EACH_COLLECTOR(i, group->collectors & wanted) {
			if (s->job_lists[i].listing.status == JOB_NEW)
				return false;
		}
	}
	for (size_t i = 0; i < MAX_WORKERS; i++) {
		if (is_awaited(&s->workers[i], wanted, first_round, now))
			return false;
	}
	return true;
}
