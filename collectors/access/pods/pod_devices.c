#include "access/pods/pod_devices.h"

#include <inttypes.h>

#include "access/pods/census.h"
#include "access/sysfs/confined.h"
#include "text.h"

/* A pod gets its device a moment before its first process, so a search can come too early. */
#define FIRST_RETRY SECOND
#define SLOWEST_RETRY MINUTE

/* With nothing amiss, a search can still find a device that the census does not count. */
#define SEARCH_INTERVAL (5 * MINUTE)

/* What a search may add to one scrape. The scheduler replaces a worker that takes 250 ms. */
#define SEARCH_SLICE (100 * MILLISECOND)

/* What is left of a label when "@" and a namespace's ten digits have been added. */
#define LONGEST_STEM (DEVICE_NAME_SIZE - 12)

struct state {
	struct buffer pods;    /* struct pod */
	struct buffer devices; /* struct pod_device */

	uint64_t events;
	size_t n_all;	  /* devices of every namespace, as of those events */
	size_t n_missing; /* of those, the ones that the last round did not find */
	struct pod_search search;
	unsigned int searches; /* in a row that left something unknown */
	int64_t search_at;
};

static void free_devices(struct reader *reader, struct buffer *devices)
{
	for (size_t i = 0; i < BUFFER_COUNT(devices, struct pod_device); i++) {
		struct adapter *adapter = BUFFER_ITEMS(devices, struct pod_device)[i].adapter;

		if (adapter)
			adapter_free(reader, adapter);
	}
	buffer_free(devices);
}

static void release(void *memory)
{
	struct state *state = memory;

	/* They hold no descriptors, so they need not outlive the inventory's reader. */
	free_devices(&(struct reader){ 0 }, &state->devices);
	buffer_free(&state->pods);
}

static const struct service service = { sizeof(struct state), release };

static bool host_has_inode(const struct listing *host, uint64_t inode)
{
	for (size_t i = 0; i < host->count; i++) {
		if (host->entries[i].inode == inode)
			return true;
	}
	return false;
}

/* A device keeps its inode as it moves, so one that moved while we listed is not taken twice. */
static void add_device(struct buffer *devices, const struct pod *pod, const struct entry *entry)
{
	struct pod_device *device;

	for (size_t i = 0; i < BUFFER_COUNT(devices, struct pod_device); i++) {
		device = &BUFFER_ITEMS(devices, struct pod_device)[i];
		if (device->inode == entry->inode) {
			device->is_disputed = true;
			return;
		}
	}
	device = buffer_push(devices, sizeof(*device));
	TEXT_COPY(device->name, entry->name);
	device->inode = entry->inode;
	device->pod = *pod;
}

/*
 * Lists the known pods' devices. Returns whether it forgot a pod that has changed or has none. The
 * next search starts with that one, which may only have lost the process that we knew it by.
 */
static bool list_devices(struct context *context, struct state *state, const struct listing *host,
			 struct buffer *devices)
{
	struct pod *pods = BUFFER_ITEMS(&state->pods, struct pod);
	size_t count = BUFFER_COUNT(&state->pods, struct pod), kept = 0;
	struct listing entries = { 0 };

	devices->length = 0;
	for (size_t i = 0; i < count; i++) {
		if (!pod_enter(context, &pods[i])) {
			state->search.next = pods[i].network;
			continue;
		}
		if (pod_list_devices(&entries))
			pods[kept++] = pods[i];
		confined_leave();
		for (size_t e = 0; e < entries.count; e++) {
			if (!host_has_inode(host, entries.entries[e].inode))
				add_device(devices, &pods[i], &entries.entries[e]);
		}
	}
	listing_free(&entries);
	state->pods.length = kept * sizeof(*pods);
	return kept < count;
}

static size_t count_missing(const struct state *state, const struct listing *host,
			    const struct buffer *devices)
{
	size_t found = host->count + BUFFER_COUNT(devices, struct pod_device);

	return state->n_all > found ? state->n_all - found : 0;
}

static bool knows_every_owner(const struct state *state)
{
	for (size_t i = 0; i < BUFFER_COUNT(&state->pods, struct pod); i++) {
		if (!BUFFER_ITEMS(&state->pods, struct pod)[i].uid[0])
			return false;
	}
	return true;
}

/* A worker's first search may be its only one, as in doctor, so that one is not cut into slices. */
static bool go_on_searching(struct context *context, struct state *state)
{
	int64_t duration = SEARCH_SLICE;

	if (!state->search_at)
		duration = (context->deadline - clock_now()) / 2;
	state->search_at = clock_now();
	return pods_search(context, &state->search, duration, &state->pods);
}

static void plan_next_search(struct state *state)
{
	int64_t pause = SEARCH_INTERVAL;

	if (state->n_missing || !knows_every_owner(state))
		pause = back_off(++state->searches, FIRST_RETRY, SLOWEST_RETRY);
	state->search_at = clock_now() + pause;
	state->search.visited = 0;
}

/* A search looks at every process, so it is made only when the known pods do not add up. */
static void find_devices(struct context *context, struct state *state, const struct listing *host,
			 struct buffer *devices)
{
	uint64_t events = device_events(context->config);
	bool lost_a_pod = list_devices(context, state, host, devices);
	bool is_due = clock_now() >= state->search_at;
	bool is_finished;
	size_t missing;

	if (events != state->events || is_due)
		state->n_all = count_all_devices(context->config);
	state->events = events;

	missing = count_missing(state, host, devices);
	if (missing > state->n_missing || (missing && lost_a_pod)) {
		state->searches = 0;
		state->search.visited = 0;
		is_due = true;
	}
	state->n_missing = missing;
	if (!is_due)
		return;

	is_finished = go_on_searching(context, state);
	list_devices(context, state, host, devices);
	state->n_missing = count_missing(state, host, devices);
	if (is_finished)
		plan_next_search(state);
}

static bool print_alike(const char *one, const char *other)
{
	char left[DEVICE_NAME_SIZE], right[DEVICE_NAME_SIZE];

	TEXT_COPY(left, one);
	TEXT_COPY(right, other);
	text_canonicalize(left);
	text_canonicalize(right);
	return text_equal(left, right);
}

/* A name with "@" in it could be chosen to equal another device's label. */
static bool is_ambiguous(const struct pod_device *device, const struct pod_device *devices,
			 size_t count, const struct listing *host)
{
	for (size_t i = 0; i < host->count; i++) {
		if (print_alike(device->name, host->entries[i].name))
			return true;
	}
	for (size_t i = 0; i < count; i++) {
		if (&devices[i] != device && print_alike(device->name, devices[i].name))
			return true;
	}
	return strchr(device->name, '@');
}

void pod_devices_label(struct pod_device *devices, size_t count, const struct listing *host)
{
	for (size_t i = 0; i < count; i++) {
		struct pod_device *device = &devices[i];

		if (is_ambiguous(device, devices, count, host))
			TEXT_FORMAT(device->label, "%.*s@%" PRIu64, LONGEST_STEM, device->name,
				    device->pod.network);
		else
			TEXT_COPY(device->label, device->name);
		text_canonicalize(device->label);
	}
}

static struct pod_device *find_label(const struct buffer *devices, const char *label)
{
	for (size_t i = 0; i < BUFFER_COUNT(devices, struct pod_device); i++) {
		struct pod_device *device = &BUFFER_ITEMS(devices, struct pod_device)[i];

		if (device->adapter && text_equal(device->label, label))
			return device;
	}
	return NULL;
}

/* What was learnt of a device is kept only while it stays in one pod, under one name. */
static struct adapter *adapter_for(const struct pod_device *device, struct buffer *previous)
{
	struct pod_device *old = find_label(previous, device->label);
	struct adapter *adapter;

	if (old && old->inode == device->inode && old->pod.sysfs == device->pod.sysfs &&
	    text_equal(old->name, device->name)) {
		adapter = old->adapter;
		old->adapter = NULL;
		return adapter;
	}
	adapter = adapter_new(CONFINED_SYSFS, device->name, device->inode);
	TEXT_COPY(adapter->name, device->label);
	return adapter;
}

static void note_missing(const struct state *state, struct output *output)
{
	const char *devices = state->n_missing == 1 ? "device is" : "devices are";

	if (state->search.refused)
		output_unavailable(
			output, "no_ptrace",
			"%zu RDMA %s in other network namespaces, and --collector.port.pods "
			"may not look into some processes; give it CAP_SYS_PTRACE, and no "
			"AppArmor or SELinux rule that forbids its use",
			state->n_missing, devices);
	else
		output_unavailable(
			output, "pod_unreadable",
			"%zu RDMA %s in other network namespaces, where no process has its "
			"own sysfs at /sys; `lsns -t net` and `ip netns` list them",
			state->n_missing, devices);
}

void pod_devices_list_targets(struct context *context, const struct inventory *host,
			      struct output *output)
{
	struct state *state = context_service(context, &service);
	struct buffer devices = { 0 };
	struct pod_device *all;
	size_t count;

	if (pods_can_be_read(context->config, output) &&
	    namespaces_are_exclusive(context->config)) {
		find_devices(context, state, &host->listing, &devices);
		if (state->n_missing)
			note_missing(state, output);
	}
	all = BUFFER_ITEMS(&devices, struct pod_device);
	count = BUFFER_COUNT(&devices, struct pod_device);
	pod_devices_label(all, count, &host->listing);
	for (size_t i = 0; i < count; i++) {
		if (!config_wants_device(context->config, all[i].name) ||
		    find_label(&devices, all[i].label))
			continue;
		all[i].adapter = adapter_for(&all[i], &state->devices);
		output_target(output, all[i].label, NO_PORT);
	}
	free_devices(inventory_reader(context), &state->devices);
	state->devices = devices;
}

const struct pod_device *pod_devices_find(struct context *context, const char *label)
{
	const struct state *state = context_service(context, &service);

	return find_label(&state->devices, label);
}
