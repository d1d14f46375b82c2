#include "connection/qp_errors.h"

#include "access/proc/cgroup.h"
#include "text.h"

#define QP_STATE_ERROR 6
#define MOST_DESCRIBED 16

static const struct label keys[] = {
	{ DEVICE_LABEL(qp_error_row) },
	{ PORT_LABEL(qp_error_row) },
	{ LABEL("thread", LABEL_INDEX, qp_error_row, thread),
	  .help = "The thread that made them, or 0 if it has ended or cannot be seen." },
	{ 0 },
};

static const struct label details[] = {
	THREAD_OWNER_LABELS(qp_error_row),
	{ LABEL("count", LABEL_NUMBER, qp_error_row, count),
	  .help = "How many of its queue pairs are in error." },
	{ LABEL("first_number", LABEL_NUMBER, qp_error_row, first_number),
	  .help = "The lowest of their numbers." },
	{ 0 },
};

const struct table qp_error_table = {
	.name = "qp_errors",
	.help = "Queue pairs that were in the error state in two dumps running, by owner.",
	.row_size = sizeof(struct qp_error_row),
	.keys = keys,
	.details = details,
};

struct history {
	char name[DEVICE_NAME_SIZE];
	uint32_t index;
	struct buffer failed; /* struct nldev_object, in the order of compare_qps() */
};

static void release(void *histories)
{
	struct buffer *all = histories;

	for (size_t i = 0; i < BUFFER_COUNT(all, struct history); i++)
		buffer_free(&BUFFER_ITEMS(all, struct history)[i].failed);
	buffer_free(all);
}

static const struct service service = { sizeof(struct buffer), release };

static struct history *history_of(struct buffer *histories, const struct nldev_device *device)
{
	struct history *all = BUFFER_ITEMS(histories, struct history), *added;

	for (size_t i = 0; i < BUFFER_COUNT(histories, struct history); i++) {
		if (all[i].index == device->index)
			return &all[i];
	}
	added = buffer_push(histories, sizeof(*added));
	TEXT_COPY(added->name, device->name);
	added->index = device->index;
	return added;
}

void qp_errors_prune(struct context *context)
{
	struct buffer *histories = context_service(context, &service);
	struct history *all = BUFFER_ITEMS(histories, struct history);
	size_t kept = 0;

	for (size_t i = 0; i < BUFFER_COUNT(histories, struct history); i++) {
		const struct nldev_device *device = nldev_find(nldev_of(context), all[i].name);

		if (device && device->index == all[i].index)
			all[kept++] = all[i];
		else
			buffer_free(&all[i].failed);
	}
	histories->length = kept * sizeof(*all);
}

/* Numbers are reused, so the same queue pair is the same number of the same thread. */
static int compare_qps(const void *a, const void *b)
{
	const struct nldev_object *left = a, *right = b;

	if (left->thread != right->thread)
		return compare_numbers(left->thread, right->thread);
	return left->port != right->port ? compare_numbers(left->port, right->port) :
					   compare_numbers(left->number, right->number);
}

static struct qp_error_row *add_row(const struct config *config, const char *device,
				    const struct nldev_object *first, struct rows *rows)
{
	struct qp_error_row *row = rows_add(rows, &qp_error_table);
	struct thread_status status;

	TEXT_COPY(row->device, device);
	row->port = first->port;
	row->thread = (int32_t)first->thread;
	row->count = reading_of(0);
	row->first_number = reading_of(first->number);
	if (first->thread && thread_read_status(config, first->thread, &status))
		row->owner = cgroup_owner(config, first->thread, &status);
	return row;
}

static void add_rows(const struct config *config, const char *device, const struct buffer *failed,
		     const struct buffer *before, struct rows *rows)
{
	struct qp_error_row *row = NULL;
	size_t described = 0;

	for (size_t i = 0; i < BUFFER_COUNT(failed, struct nldev_object); i++) {
		const struct nldev_object *qp = &BUFFER_ITEMS(failed, struct nldev_object)[i];

		if (!search(qp, before->data, BUFFER_COUNT(before, struct nldev_object),
			    sizeof(*qp), compare_qps))
			continue;
		if (!row || row->thread != (int32_t)qp->thread || row->port != qp->port) {
			if (described++ == MOST_DESCRIBED)
				return;
			row = add_row(config, device, qp, rows);
		}
		row->count.value++;
	}
}

bool qp_errors_note(struct context *context, const struct nldev_device *device,
		    const struct buffer *objects, struct rows *rows)
{
	struct history *history = history_of(context_service(context, &service), device);
	struct buffer failed = { 0 };

	for (size_t i = 0; i < BUFFER_COUNT(objects, struct nldev_object); i++) {
		const struct nldev_object *object = &BUFFER_ITEMS(objects, struct nldev_object)[i];

		if (object->type == OBJECT_QP && object->state == QP_STATE_ERROR &&
		    !object->module[0])
			buffer_add(&failed, object, sizeof(*object));
	}
	sort(failed.data, BUFFER_COUNT(&failed, struct nldev_object), sizeof(struct nldev_object),
	     compare_qps);
	add_rows(context->config, device->name, &failed, &history->failed, rows);
	buffer_free(&history->failed);
	history->failed = failed;
	return failed.length;
}
