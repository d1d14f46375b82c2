#include "access/proc/cgroup.h"

#include "access/proc/thread.h"
#include "access/sysfs/files.h"
#include "text.h"

#define POD_UID_CHARACTERS "0123456789abcdef-_"
#define SHORTEST_POD_UID 32
#define SLUID_CHARACTERS "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
#define SLUID_LENGTH 14
#define MAX_RDMA_FILE_SIZE (1 << 20)

const char *const cgroup_resource_names[N_CGROUP_RESOURCES] = { "hca_handle", "hca_object" };

void cgroup_read(const struct config *config, uint32_t thread, char text[CGROUP_TEXT_SIZE])
{
	file_text(text, CGROUP_TEXT_SIZE, "%s/%u/cgroup", config->procfs, thread);
}

static const char *next_line(const char *text)
{
	text += strcspn(text, "\n");
	return *text ? text + 1 : text;
}

/* A line is "ID:CONTROLLERS:PATH". */
static bool split_line(const char *line, char *controllers, size_t size,
		       char path[CGROUP_PATH_SIZE])
{
	const char *end = strchrnul(line, '\n');
	const char *first = memchr(line, ':', end - line);
	const char *second;

	if (!first)
		return false;
	second = memchr(first + 1, ':', end - first - 1);
	if (!second || end - second > CGROUP_PATH_SIZE)
		return false;
	text_format(controllers, size, ",%.*s,", (int)(second - first - 1), first + 1);
	text_copy(path, end - second, second + 1);
	return true;
}

bool cgroup_path(const char *text, const char *controller, char path[CGROUP_PATH_SIZE])
{
	char controllers[128], wanted[32];

	TEXT_FORMAT(wanted, ",%s,", controller);
	for (; *text; text = next_line(text)) {
		if (split_line(text, controllers, sizeof(controllers), path) &&
		    strstr(controllers, wanted))
			return true;
	}
	return false;
}

/*
 * ".../slurmstepd.scope/sEKNKTV3WPV500/...". From version 26.05, Slurm names a job's cgroup by its
 * SLUID, which is "s" and 13 digits of Crockford's base 32. Its commands take that for a job's id.
 */
static bool find_sluid(const char *path, struct workload *workload)
{
	const char *sluid = strstr(path, "slurmstepd.scope/");

	if (!sluid)
		return false;
	sluid += strlen("slurmstepd.scope/");
	if (sluid[0] != 's' || strcspn(sluid, "/") != SLUID_LENGTH ||
	    strspn(sluid + 1, SLUID_CHARACTERS) != SLUID_LENGTH - 1)
		return false;
	workload->kind = "slurm";
	TEXT_FORMAT(workload->name, "%.*s", SLUID_LENGTH, sluid);
	return true;
}

/* ".../slurm/uid_1000/job_17/..." or ".../slurmstepd.scope/job_17/..." */
static bool find_slurm_job(const char *path, struct workload *workload)
{
	const char *slurm = strstr(path, "slurm");
	const char *job;
	size_t length;

	if (!slurm)
		return false;
	job = strstr(slurm, "/job_");
	if (!job)
		return false;
	job += strlen("/job_");
	length = strspn(job, "0123456789");
	if (!length || (job[length] && job[length] != '/'))
		return false;
	workload->kind = "slurm";
	TEXT_FORMAT(workload->name, "%.*s", (int)length, job);
	return true;
}

/* ".../burstable/podUID/..." or ".../kubepods-burstable-podUID.slice/...", with _ for - */
static bool find_pod(const char *path, struct workload *workload)
{
	for (const char *pod = strstr(path, "pod"); pod; pod = strstr(pod + 1, "pod")) {
		const char *uid = pod + strlen("pod");
		size_t length = strspn(uid, POD_UID_CHARACTERS);

		if (pod == path || (pod[-1] != '/' && pod[-1] != '-') || length < SHORTEST_POD_UID)
			continue;
		workload->kind = "pod";
		TEXT_FORMAT(workload->name, "%.*s", (int)length, uid);
		for (char *c = workload->name; *c; c++) {
			if (*c == '_')
				*c = '-';
		}
		return true;
	}
	return false;
}

/* Units can nest, and the innermost is taken. */
static bool find_unit(const char *path, struct workload *workload)
{
	bool found = false;

	for (path += strspn(path, "/"); *path; path += strspn(path, "/")) {
		char name[CGROUP_PATH_SIZE];
		size_t length = strcspn(path, "/");

		text_copy(name, length + 1, path);
		path += length;
		if (!text_ends(name, ".service") && !text_ends(name, ".scope"))
			continue;
		workload->kind = "systemd";
		TEXT_COPY(workload->name, name);
		found = true;
	}
	return found;
}

typedef bool (*workload_finder)(const char *path, struct workload *workload);

static bool find_in_any_line(const char *text, workload_finder find, struct workload *workload)
{
	char controllers[128], path[CGROUP_PATH_SIZE];

	for (const char *line = text; *line; line = next_line(line)) {
		if (split_line(line, controllers, sizeof(controllers), path) &&
		    find(path, workload))
			return true;
	}
	return false;
}

/* Under cgroup version 1 a Slurm job is in slurmd.service too, so units are looked for last. */
struct workload cgroup_workload(const char *text)
{
	static const workload_finder finders[] = { find_sluid, find_slurm_job, find_pod,
						   find_unit };
	struct workload workload = { .kind = "unknown" };

	for (size_t i = 0; i < ARRAY_SIZE(finders); i++) {
		if (find_in_any_line(text, finders[i], &workload))
			break;
	}
	return workload;
}

struct workload cgroup_pod(const char *text)
{
	struct workload workload = { .kind = "unknown" };

	find_in_any_line(text, find_pod, &workload);
	return workload;
}

bool cgroup_is_frozen(const struct config *config, const char *text)
{
	char path[CGROUP_PATH_SIZE], state[16];

	return cgroup_path(text, "freezer", path) &&
	       !FILE_TEXT(state, "%s/fs/cgroup/freezer%s/freezer.state", config->sysfs, path) &&
	       text_equal(state, "FROZEN");
}

/* A line is "mlx5_0 hca_handle=2 hca_object=max ". */
struct reading cgroup_rdma_value(const char *text, const char *device, const char *resource)
{
	char line[256], key[32];
	const char *found;
	uint64_t value;

	TEXT_FORMAT(key, " %s=", resource);
	for (; *text; text = next_line(text)) {
		if (!text_starts(text, device) || text[strlen(device)] != ' ')
			continue;
		TEXT_FORMAT(line, "%.*s", (int)strcspn(text, "\n"), text);
		found = strstr(line, key);
		if (found && text_scan(found + strlen(key), 10, &value))
			return reading_of(value);
	}
	return (struct reading){ 0 };
}

static double fullness(const struct cgroup_limit *limit)
{
	if (!reading_known(limit->allowed) || !reading_known(limit->charged))
		return -1;
	if (!limit->allowed.value)
		return 0;
	return (double)limit->charged.value / (double)limit->allowed.value;
}

static void read_rdma_file(struct buffer *text, const char *root, const char *path,
			   const char *name)
{
	char file[2 * CGROUP_PATH_SIZE];

	TEXT_FORMAT(file, "%s%s/%s", root, path, name);
	text->length = 0;
	buffer_read_file(text, file, MAX_RDMA_FILE_SIZE);
}

/* A limit can be set at any level, and descendants are charged to it. */
void cgroup_find_limits(const struct config *config, const char *text, const char *device,
			struct cgroup_limit limits[N_CGROUP_RESOURCES])
{
	char path[CGROUP_PATH_SIZE], root[CGROUP_PATH_SIZE];
	bool version1 = cgroup_path(text, "rdma", path);
	struct buffer max = { 0 }, current = { 0 };

	/* Seen from a cgroup namespace a path starts with "/..", and its true start is unknown. */
	if ((!version1 && !cgroup_path(text, "", path)) || text_starts(path, "/.."))
		return;
	TEXT_FORMAT(root, "%s/fs/cgroup%s", config->sysfs, version1 ? "/rdma" : "");
	for (char *slash = strrchr(path, '/'); slash; slash = strrchr(path, '/')) {
		read_rdma_file(&max, root, path, "rdma.max");
		read_rdma_file(&current, root, path, "rdma.current");
		for (size_t i = 0; i < N_CGROUP_RESOURCES; i++) {
			const char *resource = cgroup_resource_names[i];
			struct cgroup_limit limit = {
				.charged = cgroup_rdma_value(buffer_string(&current), device,
							     resource),
				.allowed = cgroup_rdma_value(buffer_string(&max), device, resource),
			};

			TEXT_COPY(limit.path, path);
			if (fullness(&limit) > fullness(&limits[i]))
				limits[i] = limit;
		}
		*slash = '\0'; /* go up to the parent */
	}
	buffer_free(&max);
	buffer_free(&current);
}

struct thread_owner cgroup_owner(const struct config *config, uint32_t thread,
				 const struct thread_status *status)
{
	struct thread_owner owner = { .process = reading_of(status->process) };
	char cgroups[CGROUP_TEXT_SIZE];
	struct workload workload;

	cgroup_read(config, thread, cgroups);
	workload = cgroup_workload(cgroups);
	TEXT_COPY(owner.command, status->name);
	TEXT_COPY(owner.kind, workload.kind);
	TEXT_COPY(owner.workload, workload.name);
	return owner;
}

bool cgroups_are_hidden(const struct config *config)
{
	char first[CGROUP_TEXT_SIZE];

	cgroup_read(config, 1, first);
	return strstr(first, ":/..");
}
