#include "physical/records.h"

#include <stdlib.h>

#include "node_description.h"
#include "shard.h"

static void free_nodes(struct records *records)
{
	for (size_t i = 0; i < records->n_nodes; i++) {
		free(records->nodes[i].ports);
		free(records->nodes[i].health);
		buffer_free(&records->nodes[i].rests);
	}
	free(records->nodes);
}

static void release(void *state)
{
	free_nodes(state);
}

/* The aggregation node inside a switch has no cable. */
static bool is_to_be_asked(const struct node *node, struct shard shard)
{
	return node->found && shard_has(shard, node->guid) &&
	       node_role_of(node->type, node->device_id, node->description) != ROLE_AGGREGATION;
}

static bool still_fits(const struct node_record *record, const struct node *node)
{
	return record->ports && record->guid == node->guid &&
	       record->n_ports == node->last_port + 1U && !record->health == !is_switch(node);
}

static void start_record(struct records *records, struct node_record *record,
			 const struct node *node)
{
	record->n_ports = node->last_port + 1U;
	record->ports = xcalloc(record->n_ports, sizeof(*record->ports));
	if (is_switch(node))
		record->health = xcalloc(1, sizeof(*record->health));
	record->slot = records->slots++;
	record->due_since = records->jobs + 1;
}

/* A discovery renumbers the nodes. The old and the new are both in the order of their GUIDs. */
static void follow_topology(struct records *records, const struct topology *topology,
			    struct shard shard)
{
	struct node_record *nodes = xcalloc(topology->n_nodes, sizeof(*nodes));
	size_t old = 0;

	for (size_t i = 0; i < topology->n_nodes; i++) {
		const struct node *node = &topology->nodes[i];

		nodes[i].guid = node->guid;
		if (!is_to_be_asked(node, shard))
			continue;
		while (old < records->n_nodes && records->nodes[old].guid < node->guid)
			old++;
		if (old < records->n_nodes && still_fits(&records->nodes[old], node)) {
			nodes[i] = records->nodes[old];
			records->nodes[old++] = (struct node_record){ 0 };
		} else {
			start_record(records, &nodes[i], node);
		}
	}
	free_nodes(records);
	records->nodes = nodes;
	records->n_nodes = topology->n_nodes;
	records->generation = topology->generation;
}

struct records *records_of_subnet(struct subnet *subnet, struct shard shard)
{
	static const struct service service = { sizeof(struct records), release };
	struct records *records = attachment_of(&subnet->attachments, &service);

	if (records->generation != subnet->topology.generation)
		follow_topology(records, &subnet->topology, shard);
	return records;
}

void record_begin_turn(struct node_record *record)
{
	record->visited_at = clock_now();
	record->gap = GAP_NONE;
	record->offers_registers = false;
	record->identity.info = (struct reading){ 0 };
	for (unsigned int number = 0; number < record->n_ports; number++) {
		struct port_record *port = &record->ports[number];

		port->is_confirmed = port->has_state = port->has_come_up = port->has_drops = false;
		port->agreement = UNCOMPARED;
		port->errors_read_at = 0;
		if (port->has_module && module_page_has_readings(port->module))
			port->has_module = false;
	}
	if (record->health) {
		record->health->fan_map = 0;
		memset(record->health->sensors, 0, sizeof(record->health->sensors));
		memset(record->health->fans, 0, sizeof(record->health->fans));
	}
}

void record_forget_boot(struct node_record *record)
{
	record->numbering_is_trusted = false;
	record->light_unit = UNIT_UNKNOWN;
	memset(record->rests.data, 0, record->rests.length);
	for (unsigned int number = 0; number < record->n_ports; number++) {
		struct port_record *port = &record->ports[number];

		port->has_module = port->wants_reason = false;
		port->drops = port->reason.info = (struct reading){ 0 };
		port->interruptions++;
	}
	if (record->health)
		record->health->has_system = record->health->has_sensors = false;
}
