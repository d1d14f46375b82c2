#include "fabric/memory.h"

#include <stdlib.h>

static void release(void *state)
{
	struct fabric_memory *memory = state;

	free(memory->ports);
}

/*
 * A discovery renumbers the ports. A node that it found starts afresh, since it may have been
 * restarted or upgraded. A node that has been missing since the last sweep keeps what is known.
 */
static void follow_topology(struct fabric_memory *memory, const struct topology *topology)
{
	struct port_memory *ports = xcalloc(topology->n_ports, sizeof(*ports));
	size_t old = 0;

	/* The old ports and the new are both in the order of node GUID, then port number. */
	for (size_t i = 0; i < topology->n_ports; i++) {
		const struct node *node = node_of(topology, &topology->ports[i]);

		ports[i].node_guid = node->guid;
		if (node->found_in > memory->generation)
			continue;
		while (old < memory->n_ports && memory->ports[old].node_guid < node->guid)
			old++;
		if (old < memory->n_ports && memory->ports[old].node_guid == node->guid)
			ports[i] = memory->ports[old++];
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
