/* The connection collector: queue pairs and CM IDs by state, and resources by owner. */
#include "rows/connection.h"
#include "access/proc/cgroup.h"
#include "access/proc/surroundings.h"
#include "connection/memlock.h"
#include "connection/objects.h"
#include "connection/owners.h"
#include "connection/qp_errors.h"
#include "text.h"

struct qp_row {
	char device[DEVICE_NAME_SIZE];
	char qp_type[WORD_SIZE];
	char state[WORD_SIZE];
	struct reading count;
} PACKED;

struct cm_row {
	char device[DEVICE_NAME_SIZE];
	char state[WORD_SIZE];
	struct reading count;
} PACKED;

static const struct label qp_keys[] = {
	{ DEVICE_LABEL(qp_row) },
	{ LABEL("qp_type", LABEL_TEXT, qp_row, qp_type), .privacy = PUBLIC,
	  .help = "The type, such as rc." },
	{ LABEL("state", LABEL_TEXT, qp_row, state), .privacy = PUBLIC,
	  .help = "The state, such as rts." },
	{ 0 },
};

static const struct column qp_columns[] = {
	{ GAUGE("queue_pairs", qp_row, count),
	  .help = "Queue pairs by type and state, as of the last timed dump. One that stays in err "
		  "has lost its connection." },
	{ 0 },
};

static const struct table qp_table = {
	.name = "queue_pairs",
	.help = "Each device's queue pairs, by type and state.",
	.prefix = "rdma_",
	.row_size = sizeof(struct qp_row),
	.most_rows = 100000,
	.keys = qp_keys,
	.groups = { { qp_columns } },
};

static const struct label cm_keys[] = {
	{ DEVICE_LABEL(cm_row) },
	{ LABEL("state", LABEL_TEXT, cm_row, state), .privacy = PUBLIC,
	  .help = "The state, such as listen." },
	{ 0 },
};

static const struct column cm_columns[] = {
	{ GAUGE("cm_ids", cm_row, count),
	  .help = "Connection manager IDs by state, as of the last timed dump." },
	{ 0 },
};

static const struct table cm_table = {
	.name = "cm_ids",
	.help = "Each device's connection manager IDs, by state.",
	.prefix = "rdma_",
	.row_size = sizeof(struct cm_row),
	.most_rows = 100000,
	.keys = cm_keys,
	.groups = { { cm_columns } },
};

/* As `rdma res` spells them. */
static const char *const qp_types[UINT8_MAX + 1] = {
	"smi",		 "gsi", "rc",	      "uc",	 "ud",	    "raw_ipv6",
	"raw_ethertype", NULL,	"raw_packet", "xrc_ini", "xrc_tgt", [UINT8_MAX] = "driver",
};

static const char *const qp_states[] = { "reset", "init", "rtr", "rts", "sqd", "sqe", "err" };

static const char *const cm_states[] = {
	"idle",	      "addr_query", "addr_resolved", "route_query",    "route_resolved", "connect",
	"disconnect", "addr_bound", "listen",	     "device_removal", "destroying",
};

static const char *name_in(const char *const *names, size_t count, uint8_t number)
{
	return number < count && names[number] ? names[number] : "unknown";
}

static void count_queue_pair(struct rows *rows, const char *device, const struct nldev_object *qp)
{
	const char *type = name_in(qp_types, ARRAY_SIZE(qp_types), qp->qp_type);
	const char *state = name_in(qp_states, ARRAY_SIZE(qp_states), qp->state);
	const struct buffer *existing = rows_of(rows, &qp_table);
	struct qp_row *row = BUFFER_ITEMS(existing, struct qp_row);

	for (size_t i = 0; i < BUFFER_COUNT(existing, struct qp_row); i++) {
		if (text_equal(row[i].qp_type, type) && text_equal(row[i].state, state)) {
			row[i].count.value++;
			return;
		}
	}
	row = rows_add(rows, &qp_table);
	TEXT_COPY(row->device, device);
	TEXT_COPY(row->qp_type, type);
	TEXT_COPY(row->state, state);
	row->count = reading_of(1);
}

static void count_states(const char *device, const struct buffer *objects, struct rows *rows)
{
	/* The last place is for the states that have no name. */
	uint64_t cm_ids[ARRAY_SIZE(cm_states) + 1] = { 0 };

	for (size_t i = 0; i < BUFFER_COUNT(objects, struct nldev_object); i++) {
		const struct nldev_object *object = &BUFFER_ITEMS(objects, struct nldev_object)[i];

		if (object->type == OBJECT_QP)
			count_queue_pair(rows, device, object);
		else if (object->type == OBJECT_CM_ID)
			cm_ids[earliest(object->state, ARRAY_SIZE(cm_states))]++;
	}
	for (size_t state = 0; state < ARRAY_SIZE(cm_ids); state++) {
		struct cm_row *row;

		if (!cm_ids[state])
			continue;
		row = rows_add(rows, &cm_table);
		TEXT_COPY(row->device, device);
		TEXT_COPY(row->state, name_in(cm_states, ARRAY_SIZE(cm_states), state));
		row->count = reading_of(cm_ids[state]);
	}
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	const struct nldev_device device =
		nldev_count_fully(nldev_find(nldev_of(context), target->device));
	const struct config *config = context->config;
	struct buffer objects = { 0 };

	/* Contexts are listed in any case: they lead to the cgroups that may have limits. */
	if (objects_list(context, &device, config->workloads ? N_OBJECT_TYPES - 1 : OBJECT_CTX,
			 &objects, output)) {
		count_states(device.name, &objects, &output->rows);
		output->outcome.truncated |=
			!owners_add_rows(config, device.name, &objects, &output->rows);
		memlock_add_rows(config, &objects, &output->rows);
		output->outcome.look_again =
			qp_errors_note(context, &device, &objects, &output->rows);
	}
	buffer_free(&objects);
}

static void list(struct context *context, struct output *output)
{
	nldev_list_targets(context, output);
	qp_errors_prune(context);
	if (output->targets.length && cgroups_are_hidden(context->config))
		output_blind_spot(output, BLIND_CGROUP_NAMESPACE);
	if (output->targets.length && !sees_host_processes(context->config))
		output_blind_spot(output, BLIND_PID_NAMESPACE);
}

const struct collector connection_collector = {
	.name = "connection",
	.summary = "Queue pairs and CM IDs by state, and on request resources by owner, which "
		   "needs the host's PIDs",
	.worker = "slow",
	.by_default = true,
	.interval = 5 * MINUTE,
	.timeout = 30 * SECOND,
	.tables = { &qp_table, &cm_table, &workload_table, &qp_error_table, &memlock_table,
		    &workload_pod_table },
	.list = list,
	.collect = collect,
};
