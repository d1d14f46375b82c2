/* The task collector: threads that are stuck in the kernel, in processes that use RDMA. */
#include <errno.h>
#include <limits.h>

#include "access/netlink/nldev.h"
#include "access/proc/cgroup.h"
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
		  "sleep for longer than --collector.task.threshold." },
	{ 0 },
};

static const struct label tasks_details[] = {
	{ LABEL("denied", LABEL_FLAG, tasks_row, denied),
	  .help = "Whether the open files of some processes cannot be seen." },
	{ LABEL("confined", LABEL_FLAG, tasks_row, confined),
	  .help = "Whether this is another PID namespace than the host's." },
	{ 0 },
};

const struct table tasks_table = {
	.name = "tasks",
	.help = "One row, if the threads could be listed.",
	.prefix = "rdma_",
	.row_size = sizeof(struct tasks_row),
	.details = tasks_details,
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

/* Fills in the wait channel, and says whether the sleeper is any concern of ours. */
static bool is_suspect(struct context *context, struct owners *owners,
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
		return false;
	row->in_rdma_code = is_rdma_function(row->wait_channel);
	holds = row->in_rdma_code ? 1 : holds_rdma_file(directory);
	return holds > 0 ||
	       (holds < 0 && owns_rdma_object(context, owners, sleeper->status.process));
}

/* Counts the suspects that have slept for `threshold`, and describes them if there are `rows`. */
static uint64_t count_suspects(struct context *context, const struct state *state,
			       int64_t threshold, struct rows *rows)
{
	const struct sleeper *sleepers = BUFFER_ITEMS(&state->sleepers, struct sleeper);
	struct owners owners = { 0 };
	int64_t now = clock_now();
	uint64_t count = 0;

	for (size_t i = 0; i < BUFFER_COUNT(&state->sleepers, struct sleeper); i++) {
		struct stuck_task_row row = { .thread = (int32_t)sleepers[i].thread };

		if (now - sleepers[i].since < threshold ||
		    !is_suspect(context, &owners, &sleepers[i], &row))
			continue;
		if (++count > MOST_DESCRIBED || !rows)
			continue;
		row.owner = cgroup_owner(context->config, sleepers[i].thread, &sleepers[i].status);
		row.seconds = reading_of((now - sleepers[i].since) / SECOND);
		*(struct stuck_task_row *)rows_add(rows, &stuck_task_table) = row;
	}
	buffer_free(&owners.objects);
	return count;
}

/* On the host, process 1 is another user's unless we are root, and process 2 is the kernel's. */
static void describe_sight(const struct config *config, struct tasks_row *row)
{
	struct thread_status second;
	char first[PATH_MAX];
	int error;

	TEXT_FORMAT(first, "%s/1", config->procfs);
	error = holds_rdma_file(first);
	row->denied = error == -EACCES || error == -EPERM;
	row->confined =
		!thread_read_status(config, 2, &second) || !text_equal(second.name, "kthreadd");
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct state *state = context_service(context, &service);
	const struct config *config = context->config;
	struct tasks_row *row;
	int error = scan(config, state);
	bool undecided;

	/* One look cannot tell how long a sleep has lasted. */
	(void)target;
	undecided = !state->has_looked && count_suspects(context, state, 0, NULL);
	state->has_looked = true;
	if (undecided && config->diagnosing) {
		clock_sleep_until(clock_now() + config->task_threshold);
		error = scan(config, state);
		undecided = false;
	}
	if (error) {
		output_failure(output, "cannot list %s: %s", config->procfs, strerror(-error));
		return;
	}
	row = rows_add(&output->rows, &tasks_table);
	if (!undecided)
		row->stuck = reading_of(
			count_suspects(context, state, config->task_threshold, &output->rows));
	if (config->diagnosing)
		describe_sight(config, row);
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
