#include "access/pods/census.h"

#include <limits.h>
#include <sys/stat.h>

#include "access/sysfs/files.h"
#include "access/sysfs/parse.h"
#include "text.h"

/* Every directory has these: its name, and its own ".". */
#define LINKS_WHEN_EMPTY 2

bool namespaces_are_exclusive(const struct config *config)
{
	char shared[8];

	FILE_TEXT(shared, "%s/module/ib_core/parameters/netns_mode", config->sysfs);
	return text_equal(shared, "N");
}

uint64_t device_events(const struct config *config)
{
	return file_value(parse_decimal, "%s/kernel/uevent_seqnum", config->sysfs).value;
}

/* A directory hides the devices of other namespaces, but its link count includes them. */
static size_t count_below(const char *directory, const char *parent)
{
	char path[PATH_MAX];
	struct stat status;

	TEXT_FORMAT(path, "%s/%s/infiniband", directory, parent);
	if (stat(path, &status) || status.st_nlink < LINKS_WHEN_EMPTY)
		return 0;
	return status.st_nlink - LINKS_WHEN_EMPTY;
}

static size_t count_on_bus(const struct config *config, const char *bus)
{
	struct listing parents = { 0 };
	char directory[PATH_MAX];
	size_t count = 0;

	TEXT_FORMAT(directory, "%s/bus/%s/devices", config->sysfs, bus);
	listing_read(&parents, "%s", directory);
	for (size_t i = 0; i < parents.count; i++)
		count += count_below(directory, parents.entries[i].name);
	listing_free(&parents);
	return count;
}

/* Scalable functions are on the auxiliary bus, and software devices on none. */
size_t count_all_devices(const struct config *config)
{
	return count_on_bus(config, "pci") + count_on_bus(config, "auxiliary") +
	       count_below(config->sysfs, "devices/virtual");
}
