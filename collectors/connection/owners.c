#include "connection/owners.h"

#include "access/pods/names.h"
#include "access/proc/cgroup.h"
#include "text.h"

static bool is_kernel_module(const void *row)
{
	return text_equal(((const struct workload_row *)row)->kind, "kernel");
}

static bool are_workloads_exported(const struct config *config)
{
	return config->export_workloads;
}

static const struct label keys[] = {
	{ DEVICE_LABEL(workload_row) },
	{ LABEL("type", LABEL_TEXT, workload_row, type), .privacy = PUBLIC,
	  .help = "The type of object, such as qp." },
	{ LABEL("kind", LABEL_TEXT, workload_row, kind), .privacy = PUBLIC,
	  .help = "slurm, pod, systemd, kernel or unknown." },
	{ LABEL("workload", LABEL_TEXT, workload_row, workload), .privacy = PRIVATE_WORKLOAD,
	  .is_public = is_kernel_module,
	  .help = "The job's id, the pod's UID, or the name of the unit or module." },
	{ 0 },
};

static const struct label details[] = {
	{ LABEL("cgroup", LABEL_TEXT, workload_row, cgroup), .privacy = PRIVATE_OTHER,
	  .help = "The cgroup that sets the limit." },
	{ LABEL("charged", LABEL_NUMBER, workload_row, charged),
	  .help = "What that cgroup is charged." },
	{ LABEL("allowed", LABEL_NUMBER, workload_row, allowed),
	  .help = "What that cgroup is allowed." },
	{ 0 },
};

static const struct column columns[] = {
	{ GAUGE("resources", workload_row, count),
	  .help = "Objects by owner: a slurm job id, pod UID, systemd unit or kernel module, or "
		  "unknown. Types hca_handle and hca_object are what a limiting cgroup is "
		  "charged." },
	{ GAUGE("resource_limit", workload_row, limit),
	  .help = "The rdma cgroup limit that the owner is nearest to." },
	{ 0 },
};

const struct table workload_table = {
	.name = "workloads",
	.help = "The objects on each device, by owner and type.",
	.prefix = "rdma_workload_",
	.row_size = sizeof(struct workload_row),
	.most_rows = 200000,
	.keys = keys,
	.details = details,
	.groups = { { columns } },
	.is_exported = are_workloads_exported,
};

static const struct label pod_keys[] = {
	{ DEVICE_LABEL(workload_pod_row) },
	{ LABEL("workload", LABEL_TEXT, workload_pod_row, workload), .privacy = PRIVATE_WORKLOAD,
	  .help = "The pod's UID." },
	{ 0 },
};

static const struct label pod_labels[] = {
	POD_NAME_LABELS(workload_pod_row),
	{ 0 },
};

static const struct column pod_columns[] = {
	{ GAUGE("pod_info", workload_pod_row, info), .labels = pod_labels,
	  .help = "The names of a pod that owns objects on the device, if the node offers them; "
		  "always 1." },
	{ 0 },
};

const struct table workload_pod_table = {
	.name = "workload_pods",
	.help = "The names of the owners that are pods.",
	.prefix = "rdma_workload_",
	.row_size = sizeof(struct workload_pod_row),
	.most_rows = 100000,
	.keys = pod_keys,
	.groups = { { pod_columns } },
	.is_exported = are_workloads_exported,
};

struct owner {
	struct workload workload;
	uint64_t counts[N_OBJECT_TYPES];
	uint64_t total;
	struct cgroup_limit limits[N_CGROUP_RESOURCES];
};

static struct owner *find_owner(struct buffer *owners, const struct workload *workload)
{
	struct owner *all = BUFFER_ITEMS(owners, struct owner), *added;

	for (size_t i = 0; i < BUFFER_COUNT(owners, struct owner); i++) {
		if (text_equal(all[i].workload.kind, workload->kind) &&
		    text_equal(all[i].workload.name, workload->name))
			return &all[i];
	}
	added = buffer_push(owners, sizeof(*added));
	added->workload = *workload;
	return added;
}

static struct owner *identify(const struct config *config, const char *device,
			      const struct nldev_object *object, struct buffer *owners)
{
	struct workload workload = { .kind = "kernel" };
	char cgroups[CGROUP_TEXT_SIZE] = "";
	struct owner *owner;

	if (object->thread && !object->module[0])
		cgroup_read(config, object->thread, cgroups);
	if (object->module[0])
		TEXT_COPY(workload.name, object->module);
	else
		workload = cgroup_workload(cgroups);
	text_canonicalize(workload.name);
	owner = find_owner(owners, &workload);
	cgroup_find_limits(config, cgroups, device, owner->limits);
	return owner;
}

static int compare_creators(const void *a, const void *b)
{
	const struct nldev_object *left = a, *right = b;

	return left->thread != right->thread ? compare_numbers(left->thread, right->thread) :
					       strcmp(left->module, right->module);
}

/* The unknown owner first, since it takes in the rest; then the largest. */
static int compare_owners(const void *a, const void *b)
{
	const struct owner *left = a, *right = b;

	if (!left->workload.name[0] || !right->workload.name[0])
		return !!left->workload.name[0] - !!right->workload.name[0];
	return left->total != right->total ? compare_numbers(right->total, left->total) :
					     strcmp(left->workload.name, right->workload.name);
}

static struct workload_row *add_row(struct rows *rows, const char *device,
				    const struct owner *owner, const char *type)
{
	struct workload_row *row = rows_add(rows, &workload_table);

	TEXT_COPY(row->device, device);
	TEXT_COPY(row->type, type);
	TEXT_COPY(row->kind, owner->workload.kind);
	TEXT_COPY(row->workload, owner->workload.name);
	return row;
}

static void add_owner(const struct config *config, const char *device, const struct owner *owner,
		      struct rows *rows)
{
	for (size_t type = 0; config->workloads && type < N_OBJECT_TYPES; type++) {
		if (owner->counts[type])
			add_row(rows, device, owner, object_type_name(type))->count =
				reading_of(owner->counts[type]);
	}
	for (size_t i = 0; i < N_CGROUP_RESOURCES; i++) {
		struct workload_row *row;

		if (!reading_known(owner->limits[i].allowed))
			continue;
		row = add_row(rows, device, owner, cgroup_resource_names[i]);
		TEXT_COPY(row->cgroup, owner->limits[i].path);
		row->charged = owner->limits[i].charged;
		row->allowed = owner->limits[i].allowed;
		if (config->workloads) {
			row->count = row->charged;
			row->limit = row->allowed;
		}
	}
}

static void name_pods(const struct config *config, const char *device, const struct owner *owners,
		      size_t count, struct rows *rows)
{
	struct listing logs = { 0 };
	bool listed = false;

	for (size_t i = 0; i < count; i++) {
		struct workload_pod_row *row;
		struct pod_names names;

		if (!text_equal(owners[i].workload.kind, "pod"))
			continue;
		if (!listed)
			pod_names_list(config, &logs);
		listed = true;
		names = pod_names_find(&logs, owners[i].workload.name);
		if (!names.pod_name[0])
			continue;
		row = rows_add(rows, &workload_pod_table);
		TEXT_COPY(row->device, device);
		TEXT_COPY(row->workload, owners[i].workload.name);
		row->names = names;
		row->info = reading_of(1);
	}
	listing_free(&logs);
}

static int compare_queue_pair_numbers(const void *a, const void *b)
{
	return compare_numbers(((const struct nldev_object *)a)->number,
			       ((const struct nldev_object *)b)->number);
}

/*
 * rdma_cm makes the queue pairs of NFS, NVMe and the like, and the kernel names it as their owner.
 * The module that asked for one is the owner of the CM ID that has its number.
 */
static void credit_modules_behind_cm_ids(struct nldev_object *objects, size_t count)
{
	struct buffer ids = { 0 };
	size_t n_ids;

	for (size_t i = 0; i < count; i++) {
		if (objects[i].type == OBJECT_CM_ID && objects[i].module[0] && objects[i].number)
			buffer_add(&ids, &objects[i], sizeof(objects[i]));
	}
	n_ids = BUFFER_COUNT(&ids, struct nldev_object);
	sort(ids.data, n_ids, sizeof(*objects), compare_queue_pair_numbers);
	for (size_t i = 0; i < count; i++) {
		const struct nldev_object *id;

		if (objects[i].type != OBJECT_QP || !text_equal(objects[i].module, "rdma_cm"))
			continue;
		id = search(&objects[i], ids.data, n_ids, sizeof(*id), compare_queue_pair_numbers);
		if (id)
			TEXT_COPY(objects[i].module, id->module);
	}
	buffer_free(&ids);
}

static void count_objects(const struct config *config, const char *device, struct buffer *objects,
			  struct buffer *owners)
{
	struct nldev_object *all = BUFFER_ITEMS(objects, struct nldev_object);
	size_t count = BUFFER_COUNT(objects, struct nldev_object);
	struct owner *owner = NULL;

	credit_modules_behind_cm_ids(all, count);
	sort(all, count, sizeof(*all), compare_creators);
	for (size_t i = 0; i < count; i++) {
		if (!owner || compare_creators(&all[i - 1], &all[i]))
			owner = identify(config, device, &all[i], owners);
		owner->counts[all[i].type]++;
		owner->total++;
	}
}

bool owners_add_rows(const struct config *config, const char *device, struct buffer *objects,
		     struct rows *rows)
{
	struct buffer owners = { 0 };
	size_t count, named;
	struct owner *all;

	find_owner(&owners, &(struct workload){ .kind = "unknown" });
	count_objects(config, device, objects, &owners);
	all = BUFFER_ITEMS(&owners, struct owner);
	count = BUFFER_COUNT(&owners, struct owner);
	sort(all, count, sizeof(*all), compare_owners);

	named = count - 1 < config->max_owners ? count - 1 : config->max_owners;
	for (size_t i = named + 1; i < count; i++) {
		for (size_t type = 0; type < N_OBJECT_TYPES; type++)
			all[0].counts[type] += all[i].counts[type];
	}
	for (size_t i = 0; i <= named; i++)
		add_owner(config, device, &all[i], rows);
	if (config->workloads)
		name_pods(config, device, all, named + 1, rows);
	buffer_free(&owners);
	return named == count - 1 || !config->workloads;
}
