#include "fabric/memory.h"

#include <stdlib.h>

static void release(void *state)
{
	struct fabric_memory *memory = state;

	free(memory->ports);
}

static int compare_ports(const struct port_memory *a, const struct port_memory *b)
{
	if (a->node_guid != b->node_guid)
		return compare_numbers(a->node_guid, b->node_guid);
	return a->number - b->number;
}

/*
 * A discovery renumbers the ports. A node that it found starts afresh, but for its lasting memory,
 * since it may have been restarted or upgraded. A node that has been missing since the last sweep
 * keeps all that is known.
 */
static void follow_topology(struct fabric_memory *memory, const struct topology *topology)
{
	struct port_memory *ports = xcalloc(topology->n_ports, sizeof(*ports));
	size_t old = 0;

	/* The old ports and the new are both in the order of node GUID, then port number. */
	for (size_t i = 0; i < topology->n_ports; i++) {
		const struct node *node = node_of(topology, &topology->ports[i]);

		ports[i].node_guid = node->guid;
		ports[i].number = topology->ports[i].number;
		while (old < memory->n_ports && compare_ports(&memory->ports[old], &ports[i]) < 0)
			old++;
		if (old == memory->n_ports || compare_ports(&memory->ports[old], &ports[i]))
			continue;
		if (node->found_in > memory->generation)
			ports[i].lasting = memory->ports[old].lasting;
		else
			ports[i] = memory->ports[old];
	}
	free(memory->ports);
	memory->ports = ports;
	memory->n_ports = topology->n_ports;
	memory->generation = topology->generation;
}

struct fabric_memory *fabric_memory_of(struct subnet *subnet)
{
	static const struct service service = { sizeof(struct fabric_memory), release };
	struct fabric_memory *memory = attachment_of(&subnet->attachments, &service);

	if (memory->generation != subnet->topology.generation)
		follow_topology(memory, &subnet->topology);
	return memory;
}
