#include "connection/memlock.h"

#include <limits.h>

#include "access/proc/cgroup.h"
#include "access/proc/surroundings.h"
#include "rows/connection.h"
#include "text.h"

/* On each device. All the ranks of a job have the same limit. */
#define MOST_DESCRIBED 16

static const struct label keys[] = {
	{ LABEL("thread", LABEL_INDEX, memlock_row, thread),
	  .help = "The thread that opened the context." },
	{ 0 },
};

static const struct label details[] = {
	THREAD_OWNER_LABELS(memlock_row),
	{ LABEL("limit", LABEL_NUMBER, memlock_row, limit), .help = "The bytes that it may lock." },
	{ 0 },
};

const struct table memlock_table = {
	.name = "memlock_limits",
	.help = "Processes that hold a verbs context, lack CAP_IPC_LOCK and may lock under 1 MiB.",
	.row_size = sizeof(struct memlock_row),
	.keys = keys,
	.details = details,
};

/* A worker of ours holds a context for a moment, to ask for the device's limits. */
static bool is_exporter(const struct thread_status *status)
{
	return strncmp(status->name, PROGRAM, sizeof(status->name) - 1) == 0;
}

static bool add_if_low(const struct config *config, uint32_t thread, struct rows *rows)
{
	struct thread_status status;
	char directory[PATH_MAX];
	struct memlock_row *row;
	struct reading limit;

	TEXT_FORMAT(directory, "%s/%u", config->procfs, thread);
	limit = locked_memory_limit(directory);
	if (!memlock_is_low(limit) || !thread_read_status(config, thread, &status) ||
	    is_exporter(&status))
		return false;
	row = rows_add(rows, &memlock_table);
	row->thread = (int32_t)thread;
	row->owner = cgroup_owner(config, thread, &status);
	row->limit = limit;
	return true;
}

void memlock_add_rows(const struct config *config, const struct buffer *objects, struct rows *rows)
{
	uint32_t previous = 0;
	size_t described = 0;

	for (size_t i = 0;
	     i < BUFFER_COUNT(objects, struct nldev_object) && described < MOST_DESCRIBED; i++) {
		const struct nldev_object *object = &BUFFER_ITEMS(objects, struct nldev_object)[i];

		if (object->type != OBJECT_CTX || !object->thread || object->thread == previous)
			continue;
		previous = object->thread;
		if (add_if_low(config, object->thread, rows))
			described++;
	}
}
