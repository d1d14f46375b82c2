#include "checks/like_ports.h"

#include <stdlib.h>

struct candidate {
	const struct port_row *port;
	const struct device_row *device;
	size_t place;
	bool is_auxiliary;
};

const struct device_row *device_of(const struct inspection *inspection, const struct port_row *port)
{
	static const struct device_row unknown;
	const struct device_row *device =
		view_first(rows_with(inspection, &device_table, port->device));

	return device ? device : &unknown;
}

static int compare_kinds(const struct candidate *a, const struct candidate *b)
{
	int difference = compare_numbers(a->is_auxiliary, b->is_auxiliary);

	if (!difference)
		difference = compare_numbers(a->port->link_layer, b->port->link_layer);
	if (!difference)
		difference = compare_numbers(a->port->function, b->port->function);
	if (!difference)
		difference = strcmp(a->port->subnet, b->port->subnet);
	if (!difference)
		difference = strcmp(a->device->board_id, b->device->board_id);
	if (!difference)
		difference = strcmp(a->device->pci_device_id, b->device->pci_device_id);
	if (!difference)
		difference = strcmp(a->device->driver, b->device->driver);
	return difference;
}

static int compare_candidates(const void *a, const void *b)
{
	const struct candidate *left = a, *right = b;
	int difference = compare_kinds(left, right);

	return difference ? difference : compare_numbers(left->place, right->place);
}

void for_each_like_group(struct inspection *inspection, group_judge judge, void *data)
{
	struct view ports = rows_in(inspection, &port_table);
	struct candidate *candidates = xcalloc(ports.count, sizeof(*candidates));
	const void **sorted = xcalloc(ports.count, sizeof(*sorted));
	size_t start = 0;

	for (size_t i = 0; i < ports.count; i++) {
		const struct port_row *port = ports.rows[i];

		candidates[i] = (struct candidate){ port, device_of(inspection, port), i,
						    port_row_is_auxiliary(port) };
	}
	sort(candidates, ports.count, sizeof(*candidates), compare_candidates);
	for (size_t i = 0; i < ports.count; i++) {
		sorted[i] = candidates[i].port;
		if (i + 1 < ports.count && !compare_kinds(&candidates[i], &candidates[i + 1]))
			continue;
		judge(inspection, (struct view){ sorted + start, i + 1 - start }, data);
		start = i + 1;
	}
	free(sorted);
	free(candidates);
}
