#include "adapter/virtual_functions.h"

#include "text.h"

/* A device or an interface in another network namespace leaves its directory behind, empty. */
static bool has_left(const char *function, const char *directory)
{
	struct listing listing = { 0 };
	bool is_empty = !listing_read(&listing, "%s/%s", function, directory) && !listing.count;

	listing_free(&listing);
	return is_empty;
}

static bool is_in_guest(const char *function)
{
	char driver[PATH_MAX];

	link_target(driver, sizeof(driver), "%s/driver", function);
	return driver_gives_away(basename(driver));
}

void virtual_functions_add(const struct adapter *adapter, const struct pci_place *place,
			   struct rows *rows)
{
	struct listing links = { .prefix = "virtfn" };
	uint64_t in_namespaces = 0, elsewhere = 0;
	char function[PATH_MAX];

	/* A container's own sysfs shows none of the host's interfaces, wherever they are. */
	bool shows_interfaces = !has_left(place->path, "net");

	listing_read(&links, "%s", place->path);
	for (size_t i = 0; i < links.count; i++) {
		TEXT_FORMAT(function, "%s/%s", place->path, links.entries[i].name);
		if (has_left(function, "infiniband")) {
			in_namespaces++;
			elsewhere++;
		} else if (is_in_guest(function) ||
			   (shows_interfaces && has_left(function, "net"))) {
			elsewhere++;
		}
	}
	if (links.count) {
		struct virtual_functions_row *row = rows_add(rows, &virtual_functions_table);

		TEXT_COPY(row->device, adapter->name);
		row->host = reading_of(links.count - elsewhere);
		row->elsewhere = reading_of(elsewhere);
		row->in_namespaces = reading_of(in_namespaces);
	}
	listing_free(&links);
}
