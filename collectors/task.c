/* The task collector: threads that are stuck in the kernel, in processes that use RDMA. */
#include <errno.h>
#include <limits.h>

#include "access/netlink/nldev.h"
#include "access/proc/cgroup.h"
#include "access/proc/surroundings.h"
#include "access/proc/thread.h"
#include "access/sysfs/inventory.h"
#include "access/sysfs/parse.h"
#include "rows/task.h"
#include "text.h"

/* All are counted, but only so many described. */
#define MOST_DESCRIBED 32

static const struct column tasks_columns[] = {
	{ GAUGE("stuck_tasks", tasks_row, stuck),
	  .help = "Threads of processes that use RDMA, and that have been in one uninterruptible "
		  "sleep for longer than --collector.task.threshold. Rather than 0 it is absent "
		  "while there are unidentified ones." },
	{ GAUGE("unidentified_stuck_tasks", tasks_row, unidentified),
	  .help = "Threads that have slept as long, of which it cannot be told without "
		  "CAP_SYS_PTRACE whether they use RDMA." },
	{ 0 },
};

const struct table tasks_table = {
	.name = "tasks",
	.help = "One row, if the threads could be listed.",
	.prefix = "rdma_",
	.row_size = sizeof(struct tasks_row),
	.groups = { { tasks_columns } },
};

static const struct label stuck_keys[] = {
	{ LABEL("thread", LABEL_INDEX, stuck_task_row, thread), .help = "The thread's id." },
	{ 0 },
};

static const struct label stuck_details[] = {
	THREAD_OWNER_LABELS(stuck_task_row),
	{ LABEL("wait_channel", LABEL_TEXT, stuck_task_row, wait_channel), .privacy = PUBLIC,
	  .help = "The kernel function that it waits in, if that can be seen." },
	{ LABEL("in_rdma_code", LABEL_FLAG, stuck_task_row, in_rdma_code),
	  .help = "Whether that function is of the RDMA core or of an RDMA driver." },
	{ LABEL("seconds", LABEL_NUMBER, stuck_task_row, seconds),
	  .help = "For how long it has been watched in this sleep." },
	{ 0 },
};

const struct table stuck_task_table = {
	.name = "stuck_tasks",
	.help = "The first of the threads that are stuck.",
	.row_size = sizeof(struct stuck_task_row),
	.keys = stuck_keys,
	.details = stuck_details,
};

struct sleeper {
	uint32_t thread;
	uint64_t started;
	bool is_kernel_thread;
	struct thread_status status;
	int64_t since; /* when it was first seen in this sleep */
};

struct state {
	struct buffer sleepers; /* struct sleeper, by thread */
	bool has_looked;
};

static void release(void *state)
{
	buffer_free(&((struct state *)state)->sleepers);
}

static const struct service service = { sizeof(struct state), release };

static int compare_sleepers(const void *a, const void *b)
{
	return compare_numbers(((const struct sleeper *)a)->thread,
			       ((const struct sleeper *)b)->thread);
}

static void look_at_thread(const char *directory, const char *name, const struct buffer *before,
			   struct buffer *sleepers)
{
	struct sleeper sleeper = { .since = clock_now() };
	const struct sleeper *known;
	struct thread_stat stat;
	char text[16384];
	uint64_t thread;

	if (parse_decimal(name, &thread) || FILE_TEXT(text, "%s/%s/stat", directory, name) ||
	    !thread_parse_stat(text, &stat) || stat.state != 'D' ||
	    FILE_TEXT(text, "%s/%s/status", directory, name) ||
	    !thread_parse_status(text, &sleeper.status))
		return;
	sleeper.thread = (uint32_t)thread;
	sleeper.started = stat.started;
	sleeper.is_kernel_thread = stat.is_kernel_thread;
	known = search(&sleeper, before->data, BUFFER_COUNT(before, struct sleeper),
		       sizeof(sleeper), compare_sleepers);
	if (known && known->started == sleeper.started &&
	    known->status.switches == sleeper.status.switches)
		sleeper.since = known->since;
	buffer_add(sleepers, &sleeper, sizeof(sleeper));
}

/* A process shows the state of its first thread only, so each thread is looked at. */
static int scan(const struct config *config, struct state *state)
{
	struct listing processes = { 0 }, threads = { 0 };
	struct buffer sleepers = { 0 };
	int error = listing_read(&processes, "%s", config->procfs);
	char directory[PATH_MAX];
	uint64_t process;

	for (size_t p = 0; p < processes.count; p++) {
		if (parse_decimal(processes.entries[p].name, &process))
			continue;
		TEXT_FORMAT(directory, "%s/%s/task", config->procfs, processes.entries[p].name);
		listing_read(&threads, "%s", directory);
		for (size_t t = 0; t < threads.count; t++)
			look_at_thread(directory, threads.entries[t].name, &state->sleepers,
				       &sleepers);
	}
	listing_free(&processes);
	listing_free(&threads);
	sort(sleepers.data, BUFFER_COUNT(&sleepers, struct sleeper), sizeof(struct sleeper),
	     compare_sleepers);
	buffer_free(&state->sleepers);
	state->sleepers = sleepers;
	return error;
}

/* Returns 1 or 0, or a negative errno if the files cannot be seen. */
static int holds_rdma_file(const char *directory)
{
	struct listing files = { 0 };
	int found = listing_read(&files, "%s/fd", directory);
	char target[64];

	for (size_t i = 0; i < files.count && !found; i++) {
		found = link_target(target, sizeof(target), "%s/fd/%s", directory,
				    files.entries[i].name);
		if (!found || found == -ENOENT)
			found = text_starts(target, "/dev/infiniband/");
	}
	listing_free(&files);
	return found;
}

/* The contexts and CM IDs of every device, fetched on first use. Listing them asks no adapter. */
struct owners {
	bool fetched;
	struct buffer objects; /* struct nldev_object */
};

static void fetch_owners(struct context *context, struct owners *owners)
{
	struct nldev_dump dump = { 0, &owners->objects, context->config->max_objects,
				   context->deadline };
	struct nldev *nldev = nldev_of(context);
	struct output unused = { 0 };
	const struct inventory *inventory = inventory_list(context, &unused);

	owners->fetched = true;
	if (!inventory || !inventory->count || nldev_summarize(nldev))
		return;
	for (size_t i = 0; i < inventory->count; i++) {
		const struct nldev_device *device = nldev_find(nldev, inventory->adapters[i]->name);

		for (dump.type = OBJECT_CM_ID; device && dump.type <= OBJECT_CTX; dump.type++)
			nldev_dump(device, dump);
	}
}

static bool owns_rdma_object(struct context *context, struct owners *owners, uint32_t process)
{
	uint32_t previous = 0;

	if (!owners->fetched)
		fetch_owners(context, owners);
	for (size_t i = 0; i < BUFFER_COUNT(&owners->objects, struct nldev_object); i++) {
		uint32_t thread = BUFFER_ITEMS(&owners->objects, struct nldev_object)[i].thread;

		if (thread != previous &&
		    file_exists("%s/%u/task/%u", context->config->procfs, process, thread))
			return true;
		previous = thread;
	}
	return false;
}

enum concern {
	NO_CONCERN,
	USES_RDMA,
	UNIDENTIFIED,
};

/* Fills in the wait channel, and says whether the sleeper is any concern of ours. */
static enum concern concern_of(struct context *context, struct owners *owners,
			       const struct sleeper *sleeper, struct stuck_task_row *row)
{
	const struct config *config = context->config;
	char directory[PATH_MAX], cgroups[CGROUP_TEXT_SIZE];
	int holds;

	TEXT_FORMAT(directory, "%s/%u/task/%u", config->procfs, sleeper->status.process,
		    sleeper->thread);
	FILE_TEXT(row->wait_channel, "%s/wchan", directory);
	if (text_equal(row->wait_channel, "0"))
		row->wait_channel[0] = '\0';
	FILE_TEXT(cgroups, "%s/cgroup", directory);
	if (strstr(row->wait_channel, "refrigerator") || cgroup_is_frozen(config, cgroups))
		return NO_CONCERN;
	row->in_rdma_code = is_rdma_function(row->wait_channel);
	if (row->in_rdma_code)
		return USES_RDMA;
	holds = holds_rdma_file(directory);
	if (holds >= 0)
		return holds ? USES_RDMA : NO_CONCERN;
	if (owns_rdma_object(context, owners, sleeper->status.process))
		return USES_RDMA;

	/* Netlink lists no CM ID that is not bound to a device, so owning nothing proves nothing.
	 */
	if (holds == -ENOENT || row->wait_channel[0] || sleeper->is_kernel_thread)
		return NO_CONCERN;
	return UNIDENTIFIED;
}

struct tally {
	uint64_t stuck, unidentified;
};

/* Counts those that have slept for `threshold`, and describes the stuck if there are `rows`. */
static struct tally count_sleepers(struct context *context, const struct state *state,
				   int64_t threshold, struct rows *rows)
{
	const struct sleeper *sleepers = BUFFER_ITEMS(&state->sleepers, struct sleeper);
	struct owners owners = { 0 };
	struct tally tally = { 0 };
	int64_t now = clock_now();

	for (size_t i = 0; i < BUFFER_COUNT(&state->sleepers, struct sleeper); i++) {
		struct stuck_task_row row = { .thread = (int32_t)sleepers[i].thread };
		enum concern concern = NO_CONCERN;

		if (now - sleepers[i].since >= threshold)
			concern = concern_of(context, &owners, &sleepers[i], &row);
		if (concern == UNIDENTIFIED)
			tally.unidentified++;
		if (concern != USES_RDMA)
			continue;
		tally.stuck++;
		if (tally.stuck > MOST_DESCRIBED || !rows)
			continue;
		row.owner = cgroup_owner(context->config, sleepers[i].thread, &sleepers[i].status);
		row.seconds = reading_of((now - sleepers[i].since) / SECOND);
		*(struct stuck_task_row *)rows_add(rows, &stuck_task_table) = row;
	}
	buffer_free(&owners.objects);
	return tally;
}

/* On the host, process 1 is another user's unless we are root. */
static void note_blind_spots(const struct config *config, struct output *output)
{
	char first[PATH_MAX];
	int error;

	TEXT_FORMAT(first, "%s/1", config->procfs);
	error = holds_rdma_file(first);
	if (error == -EACCES || error == -EPERM)
		output_blind_spot(output, BLIND_NO_PRIVILEGE);
	if (!sees_host_processes(config))
		output_blind_spot(output, BLIND_PID_NAMESPACE);
}

/* One look cannot tell how long a sleep has lasted. */
static bool needs_second_look(struct context *context, struct state *state)
{
	struct tally tally;

	if (state->has_looked)
		return false;
	state->has_looked = true;
	tally = count_sleepers(context, state, 0, NULL);
	return tally.stuck || tally.unidentified;
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct state *state = context_service(context, &service);
	const struct config *config = context->config;
	int error = scan(config, state);
	bool undecided = needs_second_look(context, state);
	struct tasks_row *row;
	struct tally tally;

	(void)target;
	if (undecided && config->diagnosing) {
		clock_sleep_until(clock_now() + config->task_threshold);
		error = scan(config, state);
		undecided = false;
	}
	if (error) {
		output_failure(output, "cannot list %s: %s", config->procfs, strerror(-error));
		return;
	}
	note_blind_spots(config, output);
	row = rows_add(&output->rows, &tasks_table);
	if (undecided)
		return;
	tally = count_sleepers(context, state, config->task_threshold, &output->rows);
	row->unidentified = reading_of(tally.unidentified);
	if (tally.stuck || !tally.unidentified)
		row->stuck = reading_of(tally.stuck);
}

static void list(struct context *context, struct output *output)
{
	(void)context;
	output_target(output, "", NO_PORT);
}

const struct collector task_collector = {
	.name = "task",
	.summary = "Threads stuck in the kernel while using RDMA; needs the host's PIDs",
	.worker = "slow",
	.by_default = true,
	.interval = 30 * SECOND,
	.timeout = 10 * SECOND,
	.tables = { &tasks_table, &stuck_task_table },
	.list = list,
	.collect = collect,
};
