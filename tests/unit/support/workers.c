#include "support/workers.h"

#include <stdlib.h>

#include "test.h"

#define STEP_TIME MILLISECOND

/* More events than any test needs: the scheduler is going round in circles. */
#define MOST_EVENTS 10000000

struct process {
	bool exists, has_started, dismissed, killed;
	struct buffer request;
	struct step step; /* STEP_DONE while it is idle */
	size_t taken;	  /* of the step's collector's devices */
	int64_t since;
};

struct world world;

static struct process processes[MAX_WORKERS];

static struct target target_of(size_t device)
{
	struct target target = { .port = NO_PORT };

	TEXT_FORMAT(target.device, "hca%zu", device);
	return target;
}

/* NULL for a step that asks nothing of anything. */
static struct fake_device *device_of(const struct step *step)
{
	if (step->kind == STEP_JOB)
		return &world.devices[strtoul(step->target.device + strlen("hca"), NULL, 10)];
	return step->kind == STEP_LIST ? &world.listing : NULL;
}

static const struct request *request_of(const struct process *process)
{
	return BUFFER_ITEMS(&process->request, struct request);
}

static bool is_skipped(const struct process *process, const struct step *step)
{
	const struct skip *skips = (const void *)(request_of(process) + 1);

	for (size_t i = 0; i < request_of(process)->n_skips; i++) {
		if (text_equal(skips[i].target.device, step->target.device) &&
		    skips[i].collectors & collector_bit(step->collector))
			return true;
	}
	return false;
}

static struct step listing_from(const struct process *process, uint32_t collector)
{
	uint32_t left = request_of(process)->collectors >> collector << collector;

	if (!left)
		return (struct step){ .kind = STEP_DONE };
	return (struct step){ STEP_LIST, __builtin_ctz(left), { "", NO_PORT } };
}

static struct step next_step(struct process *process)
{
	struct step step = { .kind = STEP_JOB, .collector = process->step.collector };

	if (process->step.kind == STEP_START)
		return listing_from(process, 0);
	if (process->step.kind == STEP_LIST)
		process->taken = 0;
	while (process->taken < world.n_devices) {
		size_t turn = process->taken++;

		step.target = target_of(
			request_of(process)->backwards ? world.n_devices - 1 - turn : turn);
		if (!is_skipped(process, &step))
			return step;
	}
	return listing_from(process, step.collector + 1);
}

static enum behaviour behaviour_in(const struct step *step)
{
	const struct fake_device *device = device_of(step);

	if (!device ||
	    (device->only_in && !text_equal(device->only_in, collectors[step->collector]->name)))
		return WORKS;
	return device->behaviour;
}

static bool is_blocked(const struct process *process)
{
	enum behaviour behaviour = behaviour_in(&process->step);

	return behaviour == BLOCKS || (behaviour == SLEEPS && !process->killed);
}

static void begin(struct process *process, struct step step)
{
	struct fake_device *device = device_of(&step);

	for (size_t i = 0; step.kind == STEP_JOB && i < MAX_WORKERS; i++) {
		const struct process *other = &processes[i];

		if (other != process && other->exists && is_blocked(other) &&
		    device_of(&other->step) == device &&
		    text_equal(collectors[other->step.collector]->worker,
			       collectors[step.collector]->worker))
			ck_abort_msg("%s is stuck, and got another job", step.target.device);
	}
	process->step = step;
	process->since = world.now;
	if (device) {
		device->jobs++;
		device->locking_jobs += collector_takes_network_lock(collectors[step.collector]);
		device->last_job_at = world.now;
	}
}

static int start(void *data, size_t worker)
{
	ck_assert(data == &world && worker < MAX_WORKERS && !processes[worker].exists);
	if (world.cannot_fork)
		return -EAGAIN;
	processes[worker] = (struct process){ .exists = true, .step.kind = STEP_DONE };
	world.starts++;
	return 0;
}

static void send_request(void *data, size_t worker, const struct buffer *request)
{
	struct process *process = &processes[worker];

	ck_assert(data == &world && process->exists && !process->dismissed);
	if (process->killed)
		return;
	ck_assert_int_eq(process->step.kind, STEP_DONE);
	process->request.length = 0;
	buffer_add(&process->request, request->data, request->length);
	ck_assert_uint_eq(request->length, sizeof(struct request) + request_of(process)->n_skips *
									    sizeof(struct skip));
	begin(process, process->has_started ? listing_from(process, 0) :
					      (struct step){ .kind = STEP_START });
	process->has_started = true;
}

static void dismiss(void *data, size_t worker)
{
	ck_assert(data == &world && processes[worker].exists);
	processes[worker].dismissed = true;
}

static void kill_process(void *data, size_t worker)
{
	ck_assert(data == &world && processes[worker].exists);
	world.kills += !processes[worker].killed;
	processes[worker].killed = true;
}

static enum wait wait_of(void *data, size_t worker)
{
	const struct fake_device *device = device_of(&processes[worker].step);

	ck_assert(data == &world && processes[worker].exists && device);
	return device->wait;
}

void world_kill(size_t worker)
{
	if (!is_blocked(&processes[worker]))
		processes[worker].killed = true;
}

static void reply(struct process *process, enum behaviour behaviour)
{
	size_t n_targets = process->step.kind == STEP_LIST ? world.n_devices : 0;
	size_t length = (sizeof(struct reply) + n_targets * sizeof(struct target) + 7) / 8 * 8;
	struct result *result = result_new(length);
	struct target *targets = (struct target *)(&result->reply + 1);
	struct step next = next_step(process);

	result->reply = (struct reply){
		.length = length,
		.step = process->step,
		.next = next,
		.outcome.failed = behaviour == FAILS,
		.duration = world.now - process->since,
		.n_targets = n_targets,
	};
	if (behaviour == BABBLES)
		result->reply.step.kind = STEP_START;
	for (size_t i = 0; i < n_targets; i++)
		targets[i] = target_of(i);
	if (result_decode(result))
		ck_abort_msg("a simulated reply is malformed");

	process->step.kind = STEP_DONE;
	scheduler_reply(world.scheduler, process - processes, result, world.now);
	if (!process->dismissed && !process->killed)
		begin(process, next);
}

static void end(struct process *process)
{
	scheduler_lost(world.scheduler, process - processes, world.now);
	scheduler_reaped(world.scheduler, process - processes);
	buffer_free(&process->request);
	*process = (struct process){ 0 };
}

static int64_t next_event_of(const struct process *process)
{
	const struct fake_device *device = device_of(&process->step);

	if (!process->exists || is_blocked(process))
		return NEVER;
	if (process->killed)
		return world.now;
	if (process->step.kind == STEP_DONE)
		return process->dismissed ? world.now : NEVER;
	return latest(world.now, process->since + STEP_TIME + (device ? device->takes : 0));
}

static void act(struct process *process)
{
	enum behaviour behaviour = behaviour_in(&process->step);

	process->killed |= behaviour == CRASHES;
	if (process->killed || process->step.kind == STEP_DONE)
		end(process);
	else
		reply(process, behaviour);
}

/* Moves on to the next event, or to `limit`. Like the real loop, it ticks only when woken. */
static void turn(int64_t limit)
{
	int64_t wake_at = earliest(limit, scheduler_tick(world.scheduler, world.now));
	struct process *first = processes;
	static unsigned long events;

	if (++events > MOST_EVENTS)
		ck_abort_msg("the scheduler never rests");
	for (size_t i = 1; i < MAX_WORKERS; i++) {
		if (processes[i].exists && next_event_of(&processes[i]) < next_event_of(first))
			first = &processes[i];
	}
	world.now = latest(world.now, earliest(wake_at, next_event_of(first)));
	if (next_event_of(first) <= world.now)
		act(first);
	scheduler_tick(world.scheduler, world.now);
}

void world_start(size_t n_devices, unsigned int seed, char *const *flags)
{
	static const struct scheduler_ops ops = { start, send_request, dismiss, kill_process,
						  wait_of };
	static char *arguments[16] = { "--collector.disable-defaults" };
	LOCAL_BUFFER(error);

	for (size_t i = 0; flags[i]; i++)
		arguments[i + 1] = flags[i];
	ck_assert(options_parse(&world.options, arguments, &error));
	world.now = HOUR;
	world.n_devices = n_devices;
	world.scheduler = scheduler_new(&world.options, &ops, &world, seed, world.now);
}

void world_pass(int64_t duration)
{
	int64_t until = world.now + duration;

	while (world.now < until)
		turn(until);
}

size_t world_processes(void)
{
	size_t count = 0;

	for (size_t i = 0; i < MAX_WORKERS; i++)
		count += processes[i].exists;
	return count;
}

uint64_t scrape_start(void)
{
	uint64_t first_round = scheduler_want(world.scheduler, options_enabled(&world.options));

	scheduler_tick(world.scheduler, world.now);
	return first_round;
}

int64_t scrape_wait(uint64_t first_round, int64_t patience)
{
	uint32_t wanted = options_enabled(&world.options);
	int64_t started = world.now;

	while (world.now < started + patience &&
	       !scheduler_settled(world.scheduler, wanted, first_round, world.now))
		turn(started + patience);
	return world.now - started;
}

static const char *describe_jobs(uint64_t first_round, const char *collector,
				 char (*describe)(const struct job_row *job))
{
	const struct job_list *list =
		scheduler_job_list(world.scheduler, collector_find(collector));
	const struct moment moment = { .first_round = first_round,
				       .now = world.now,
				       .wall = world.now };
	static char results[MAX_DEVICES + 1];
	struct rows rows = { 0 };
	const struct buffer *jobs;
	size_t count = 0;

	health_add_collector(&rows, list, &moment);
	jobs = rows_of(&rows, &job_table);
	for (size_t i = 0; i < BUFFER_COUNT(jobs, struct job_row); i++) {
		const struct job_row *job = &BUFFER_ITEMS(jobs, struct job_row)[i];

		if (job->device[0])
			results[count++] = describe(job);
	}
	results[count] = '\0';
	rows_free(&rows);
	return results;
}

static char describe_success(const struct job_row *job)
{
	return reading_is(job->success, 1) ? '+' : '-';
}

const char *scrape_results(uint64_t first_round, const char *collector)
{
	return describe_jobs(first_round, collector, describe_success);
}

static char describe_hang(const struct job_row *job)
{
	return job->hung ? '!' : '.';
}

const char *hung_jobs(const char *collector)
{
	return describe_jobs(0, collector, describe_hang);
}
