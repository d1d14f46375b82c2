#include "access/pods/pods.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "access/pods/names.h"
#include "access/pods/process_sysfs.h"
#include "access/proc/cgroup.h"
#include "access/proc/surroundings.h"
#include "access/sysfs/confined.h"
#include "text.h"

/* A pod can make any number of mount namespaces. */
#define MOST_CONTAINERS_TRIED 32

struct process {
	uint32_t id;
	uint64_t network, mounts; /* its namespaces */
};

/* The link reads "net:[4026531840]". Returns 0 or a negative errno. */
static int read_namespace(const struct config *config, uint32_t process, const char *kind,
			  uint64_t *number)
{
	char target[32];
	int error =
		link_target(target, sizeof(target), "%s/%u/ns/%s", config->procfs, process, kind);
	const char *bracket = strchr(target, '[');

	if (error)
		return error;
	return bracket && text_scan(bracket + 1, 10, number) ? 0 : -EINVAL;
}

bool pods_can_be_read(const struct config *config, struct output *output)
{
	uint64_t network;
	int fd;

	if (!sees_host_processes(config)) {
		output_unavailable(output, "no_host_pids",
				   "--collector.port.pods cannot see the host's processes; give it "
				   "the host's PIDs (hostPID, or --pid=host) and CAP_SYS_PTRACE");
		return false;
	}
	if (read_namespace(config, 1, "net", &network)) {
		output_unavailable(
			output, "no_ptrace",
			"--collector.port.pods may not look into other processes; give it "
			"CAP_SYS_PTRACE, and no AppArmor profile that forbids its use");
		return false;
	}
	fd = open_restricted(AT_FDCWD, "/", O_PATH, 0);
	if (fd < 0) {
		output_unavailable(
			output, "no_openat2",
			"--collector.port.pods cannot call openat2 (%s); it needs Linux 5.6, "
			"and under systemd DynamicUser=no and RestrictSUIDSGID=no",
			strerror(-fd));
		return false;
	}
	close(fd);
	return true;
}

static int compare_processes(const void *a, const void *b)
{
	const struct process *left = a, *right = b;

	if (left->network != right->network)
		return compare_numbers(left->network, right->network);
	if (left->mounts != right->mounts)
		return compare_numbers(left->mounts, right->mounts);
	return compare_numbers(left->id, right->id);
}

/* Lists those outside the host's network namespace, in order. Returns how many were refused. */
static size_t list_processes(const struct config *config, struct buffer *processes)
{
	struct listing entries = { 0 };
	uint64_t host_network = 0, id;
	size_t refused = 0;

	read_namespace(config, 1, "net", &host_network);
	listing_read(&entries, "%s", config->procfs);
	for (size_t i = 0; i < entries.count; i++) {
		struct process process = { 0 };
		int error;

		if (!text_number(entries.entries[i].name, &id))
			continue;
		process.id = (uint32_t)id;
		error = read_namespace(config, process.id, "net", &process.network);

		/* The kernel says the same of a process that has just ended. */
		if (error == -EACCES && file_exists("%s/%u", config->procfs, process.id))
			refused++;
		if (!error && process.network != host_network &&
		    !read_namespace(config, process.id, "mnt", &process.mounts))
			buffer_add(processes, &process, sizeof(process));
	}
	listing_free(&entries);
	sort(processes->data, BUFFER_COUNT(processes, struct process), sizeof(struct process),
	     compare_processes);
	return refused;
}

bool pod_list_devices(struct listing *devices)
{
	listing_read(devices, CONFINED_SYSFS "/class/infiniband");
	return devices->count;
}

/* Tries one process of each container in a namespace. Returns the pod that it adds, or NULL. */
static struct pod *add_if_it_has_devices(struct context *context, const struct process *processes,
					 size_t count, struct buffer *pods)
{
	struct listing devices = { 0 };
	struct pod *pod = NULL;
	size_t tried = 0;

	for (size_t i = 0; i < count && !pod && tried < MOST_CONTAINERS_TRIED; i++) {
		dev_t sysfs;

		if (i && processes[i].mounts == processes[i - 1].mounts)
			continue;
		tried++;
		sysfs = process_sysfs_enter(context, processes[i].id);
		if (!sysfs)
			continue;
		if (pod_list_devices(&devices) &&
		    process_sysfs_is_own(context->config, processes[i].id)) {
			pod = buffer_push(pods, sizeof(*pod));
			pod->network = processes[i].network;
			pod->process = processes[i].id;
			pod->sysfs = sysfs;
		}
		confined_leave();
	}
	listing_free(&devices);
	return pod;
}

static struct workload pod_of_process(const struct config *config, uint32_t process)
{
	char cgroups[CGROUP_TEXT_SIZE];

	cgroup_read(config, process, cgroups);
	return cgroup_pod(cgroups);
}

/*
 * A process of the host that has entered the namespace does not count. One of another pod, as of a
 * network plugin, makes the owner unknown, unless that was known before it came.
 */
static void find_owner(const struct config *config, const struct process *processes, size_t count,
		       struct pod *pod)
{
	for (size_t i = 0; i < count; i++) {
		struct workload owner = pod_of_process(config, processes[i].id);

		if (!owner.name[0] || text_equal(owner.name, pod->uid))
			continue;
		if (pod->uid[0]) {
			pod->uid[0] = '\0';
			return;
		}
		TEXT_COPY(pod->uid, owner.name);
		pod->member = processes[i].id;
	}
}

static struct pod *find_pod(const struct buffer *pods, uint64_t network)
{
	for (size_t i = 0; i < BUFFER_COUNT(pods, struct pod); i++) {
		if (BUFFER_ITEMS(pods, struct pod)[i].network == network)
			return &BUFFER_ITEMS(pods, struct pod)[i];
	}
	return NULL;
}

static void find_names(const struct config *config, struct buffer *pods)
{
	struct listing logs = { 0 };

	if (pods->length)
		pod_names_list(config, &logs);
	for (size_t i = 0; i < BUFFER_COUNT(pods, struct pod); i++) {
		struct pod *pod = &BUFFER_ITEMS(pods, struct pod)[i];

		if (!pod->names.pod_name[0])
			pod->names = pod_names_find(&logs, pod->uid);
	}
	listing_free(&logs);
}

/* Looks at the namespace of the first of these processes. Returns how many of them are in it. */
static size_t visit_namespace(struct context *context, const struct process *processes, size_t most,
			      struct buffer *pods)
{
	struct pod *pod = find_pod(pods, processes[0].network);
	size_t count = 1;

	while (count < most && processes[count].network == processes[0].network)
		count++;
	if (!pod)
		pod = add_if_it_has_devices(context, processes, count, pods);
	if (pod && !pod->uid[0])
		find_owner(context->config, processes, count, pod);
	return count;
}

bool pods_search(struct context *context, struct pod_search *search, int64_t duration,
		 struct buffer *pods)
{
	struct buffer processes = { 0 };
	const struct process *all;
	size_t count, at = 0;
	int64_t stop_at;

	search->refused = list_processes(context->config, &processes);
	all = BUFFER_ITEMS(&processes, struct process);
	count = BUFFER_COUNT(&processes, struct process);
	while (at < count && all[at].network < search->next)
		at++;

	stop_at = clock_now() + duration;
	while (search->visited < count && clock_now() < stop_at) {
		size_t members;

		at %= count;
		members = visit_namespace(context, all + at, count - at, pods);
		search->next = all[at].network + 1;
		search->visited += members;
		at += members;
	}
	buffer_free(&processes);
	find_names(context->config, pods);
	return search->visited >= count;
}

static bool is_in_namespace(const struct config *config, uint32_t process, uint64_t wanted)
{
	uint64_t network;

	return !read_namespace(config, process, "net", &network) && network == wanted;
}

/* The numbers of processes, namespaces and mounts are all reused, so each is checked. */
bool pod_enter(struct context *context, const struct pod *pod)
{
	const struct config *config = context->config;
	dev_t sysfs;

	if (!is_in_namespace(config, pod->process, pod->network))
		return false;
	if (pod->uid[0]) {
		struct workload owner = pod_of_process(config, pod->member);

		if (!text_equal(owner.name, pod->uid) ||
		    !is_in_namespace(config, pod->member, pod->network))
			return false;
	}
	sysfs = process_sysfs_enter(context, pod->process);
	if (sysfs && sysfs != pod->sysfs)
		confined_leave();
	return sysfs == pod->sysfs;
}
