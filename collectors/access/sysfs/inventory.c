#include "access/sysfs/inventory.h"

#include <dirent.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>

#include "access/sysfs/confined.h"
#include "access/sysfs/identity.h"
#include "access/sysfs/parse.h"
#include "text.h"

/*
 * A device is listed before the kernel has made all its files, and nothing says when it has
 * finished. So each device is loaded a second time, after this long.
 */
#define SECOND_LOOK_AFTER MINUTE

#define FIRST_RELOAD (30 * SECOND)

void adapter_forget(struct reader *reader, struct adapter *adapter)
{
	attachments_release(&adapter->attachments);
	for (size_t i = 0; i < adapter->n_ports; i++) {
		attribute_release(reader, &adapter->ports[i].watch.directory);
		attribute_release(reader, &adapter->ports[i].netdev_slot);
		free(adapter->ports[i].path);
	}
	free(adapter->ports);
	adapter->ports = NULL;
	adapter->n_ports = 0;
	attribute_release(reader, &adapter->watch.directory);
	attribute_release(reader, &adapter->ports_watch.directory);
	adapter->loaded = false;
	adapter->has_bus_name = false;
}

void adapter_free(struct reader *reader, struct adapter *adapter)
{
	adapter_forget(reader, adapter);
	free(adapter->path);
	free(adapter);
}

static void release_inventory(void *state)
{
	struct inventory *inventory = state;

	for (size_t i = 0; i < inventory->count; i++)
		adapter_free(&inventory->reader, inventory->adapters[i]);
	free(inventory->adapters);
	listing_free(&inventory->listing);
}

static const struct service inventory_service = { sizeof(struct inventory), release_inventory };

struct reader *inventory_reader(struct context *context)
{
	struct inventory *inventory = context_service(context, &inventory_service);

	return &inventory->reader;
}

struct adapter *adapter_new(const char *sysfs, const char *name, uint64_t inode)
{
	struct adapter *adapter = xcalloc(1, sizeof(*adapter));

	TEXT_COPY(adapter->name, name);
	adapter->path = xprintf("%s/class/infiniband/%s", sysfs, name);
	adapter->inode = inode;
	adapter->in_pod = path_is_confined(adapter->path);
	return adapter;
}

static bool is_device(const struct entry *entry)
{
	return entry->type != DT_REG && strlen(entry->name) < DEVICE_NAME_SIZE;
}

static bool is_wanted(const struct config *config, const struct entry *entry)
{
	return is_device(entry) && config_wants_device(config, entry->name);
}

/* This is no failure, since one command line may serve hosts of many kinds. */
static void note_if_none_is_wanted(const struct inventory *inventory, struct output *output)
{
	for (size_t i = 0; !inventory->count && i < inventory->listing.count; i++) {
		const struct entry *entry = &inventory->listing.entries[i];

		if (is_device(entry)) {
			TEXT_FORMAT(output->outcome.message,
				    "--device.include and --device.exclude leave none of this "
				    "host's RDMA devices, such as %s",
				    entry->name);
			return;
		}
	}
}

/*
 * Makes the adapters match the listing; both are in natural order. An adapter is kept only if its
 * inode is the same, since a device that was made again, or renamed into place, has a new one.
 */
static void merge_listing(const struct config *config, struct inventory *inventory)
{
	struct adapter **merged = xcalloc(inventory->listing.count, sizeof(struct adapter *));
	struct adapter **old = inventory->adapters;
	size_t count = 0, next = 0;

	for (size_t i = 0; i < inventory->listing.count; i++) {
		const struct entry *entry = &inventory->listing.entries[i];

		while (next < inventory->count && strverscmp(old[next]->name, entry->name) < 0)
			adapter_free(&inventory->reader, old[next++]);
		if (next < inventory->count && text_equal(old[next]->name, entry->name) &&
		    old[next]->inode == entry->inode)
			merged[count++] = old[next++];
		else if (is_wanted(config, entry))
			merged[count++] = adapter_new(config->sysfs, entry->name, entry->inode);
	}
	while (next < inventory->count)
		adapter_free(&inventory->reader, old[next++]);
	free(old);
	inventory->adapters = merged;
	inventory->count = count;
}

struct inventory *inventory_list(struct context *context, struct output *output)
{
	struct inventory *inventory = context_service(context, &inventory_service);
	const char *sysfs = context->config->sysfs;

	if (!inventory->adapters)
		reader_init(&inventory->reader);
	if (!inventory->adapters || inventory->listed_round != context->round) {
		inventory->listed_round = context->round;
		inventory->error = listing_read(&inventory->listing, "%s/class/infiniband", sysfs);
		merge_listing(context->config, inventory);
	}
	note_if_none_is_wanted(inventory, output);
	if (!inventory->error || inventory->error == -ENOENT)
		return inventory;
	output_failure(output, "cannot list %s/class/infiniband: %s", sysfs,
		       strerror(-inventory->error));
	return NULL;
}

bool inventory_leaves_out_any(struct context *context)
{
	const struct inventory *inventory = context_service(context, &inventory_service);

	for (size_t i = 0; i < inventory->listing.count; i++) {
		if (!config_wants_device(context->config, inventory->listing.entries[i].name))
			return true;
	}
	return false;
}

size_t inventory_list_targets(struct context *context, struct output *output)
{
	const struct inventory *inventory = inventory_list(context, output);

	if (!inventory)
		return 0;
	for (size_t i = 0; i < inventory->count; i++)
		output_target(output, inventory->adapters[i]->name, NO_PORT);
	return inventory->count;
}

static uint32_t load_ports(struct reader *reader, struct adapter *adapter)
{
	struct listing listing = { 0 };
	uint32_t errors = 0;

	listing_read(&listing, "%s/ports", adapter->path);
	adapter->ports = xcalloc(listing.count, sizeof(*adapter->ports));
	for (size_t i = 0; i < listing.count; i++) {
		struct adapter_port *port = &adapter->ports[adapter->n_ports];
		const char *name = listing.entries[i].name;
		uint64_t number;

		if (parse_decimal(name, &number) || number > INT32_MAX)
			continue;
		port->number = (int32_t)number;
		port->path = xprintf("%s/ports/%s", adapter->path, name);
		watch_start(reader, &port->watch, port->path, ".");
		errors += !identity_link_layer(&port->link_layer, adapter->path, port->number);
		adapter->n_ports++;
	}
	listing_free(&listing);
	return errors;
}

/* Each watch starts before its directory is read, so that no change falls between the two. */
static void load(struct reader *reader, struct adapter *adapter)
{
	uint32_t errors;

	adapter->loaded = watch_start(reader, &adapter->watch, adapter->path, ".");
	if (!adapter->loaded)
		return;
	watch_start(reader, &adapter->ports_watch, adapter->path, "ports");
	errors = identity_read(&adapter->identity, adapter->path, adapter->name);
	errors += load_ports(reader, adapter);

	reader->errors += errors;
	if (errors) {
		adapter->failed_loads++;
		adapter->reload_at =
			reader->now + back_off(adapter->failed_loads + 1, FIRST_RELOAD, HOUR);
	} else {
		adapter->failed_loads = 0;
		adapter->reload_at = adapter->settled ? NEVER : reader->now + SECOND_LOOK_AFTER;
	}
}

static bool has_changed(struct reader *reader, struct adapter *adapter)
{
	if (watch_changed(reader, &adapter->watch) || watch_changed(reader, &adapter->ports_watch))
		return true;
	for (size_t i = 0; i < adapter->n_ports; i++) {
		if (watch_changed(reader, &adapter->ports[i].watch))
			return true;
	}
	return false;
}

void adapter_refresh(struct context *context, struct adapter *adapter)
{
	struct reader *reader = inventory_reader(context);

	reader->now = clock_now();
	if (adapter->loaded && adapter->refreshed_round == context->round)
		return;
	adapter->refreshed_round = context->round;
	if (adapter->loaded && reader->now < adapter->reload_at && !has_changed(reader, adapter))
		return;
	adapter->settled = adapter->loaded && reader->now >= adapter->reload_at;
	adapter_forget(reader, adapter);
	load(reader, adapter);
}

bool adapter_is_management(const struct config *config, struct adapter *adapter)
{
	if (!reading_known(adapter->management) && adapter->n_ports)
		adapter->management =
			reading_of(pattern_matches(&config->device_management, adapter->name) ||
				   (port_is_infiniband(&adapter->ports[0]) &&
				    identity_is_management(&adapter->identity, adapter->path)));
	return reading_positive(adapter->management);
}

static int compare_with_adapter(const void *name, const void *adapter)
{
	return strverscmp(name, (*(struct adapter *const *)adapter)->name);
}

struct adapter *inventory_find(struct context *context, const char *name)
{
	struct inventory *inventory = context_service(context, &inventory_service);
	struct adapter **found = search(name, inventory->adapters, inventory->count,
					sizeof(struct adapter *), compare_with_adapter);

	if (!found)
		return NULL;
	adapter_refresh(context, *found);
	return (*found)->loaded ? *found : NULL;
}

struct adapter *inventory_open(struct context *context, const struct target *target,
			       struct output *output)
{
	struct adapter *adapter = inventory_find(context, target->device);

	if (!adapter)
		output_failure(output,
			       "the device is listed but has no directory; it may be resetting");
	return adapter;
}

static const char *bus_name_of(struct adapter *adapter)
{
	char target[PATH_MAX];

	if (!adapter->has_bus_name) {
		link_target(target, sizeof(target), "%s/device", adapter->path);
		TEXT_COPY(adapter->bus_name, basename(target));
		adapter->has_bus_name = true;
	}
	return adapter->bus_name;
}

const struct adapter *inventory_at(struct inventory *inventory, const char *pci_address)
{
	for (size_t i = 0; i < inventory->count; i++) {
		struct adapter *adapter = inventory->adapters[i];

		if (text_equal(bus_name_of(adapter), pci_address) &&
		    !identity_is_smi(adapter->name))
			return adapter;
	}
	return NULL;
}

const struct adapter *inventory_parent(struct context *context, const struct adapter *adapter)
{
	if (!adapter->identity.parent_pci_address[0])
		return NULL;
	return inventory_at(context_service(context, &inventory_service),
			    adapter->identity.parent_pci_address);
}
