#include "fabric/counter_reads.h"

#include "fabric/counters.h"
#include "fabric/visit.h"
#include "shard.h"

/*
 * Partitions or keys can hide most nodes' counters, and waiting for them all would leave no time
 * for the rest. So a node that gives none for a few sweeps counts as shut, and is asked only now
 * and then.
 */
#define SHUT_AFTER_SILENCES 3
#define ASK_SHUT_EVERY 8

static void on_counters(void *data, const struct mad_request *request,
			const struct mad_answer *answer);

static bool wants_counters(const struct sweep *sweep, const struct port *port, enum topic topic)
{
	uint8_t sets = end_memory_of(sweep, port)->counter_sets;

	if (*losses_of(sweep, port, topic) >= MOST_LOSSES || !sweep_link(sweep, port) ||
	    (!port->has_far_end && !port_info_is_up(&port->info)))
		return false;
	if (topic == TOPIC_COUNTERS)
		return !(sets & COUNTERS_WIDE_ERRORS);

	/* Of another shard's port only the errors are wanted. */
	if (!visit_of(sweep, port)->row)
		return sets & COUNTERS_WIDE_ERRORS;
	return sets & COUNTERS_WIDE;
}

/* Asks the first question from this port and topic on that is worth asking. */
static void ask_counters(struct sweep *sweep, struct port *port, enum topic topic)
{
	struct mad_request request = { MAD_PERFORMANCE, .done = on_counters };

	for (; port; port = next_port(sweep, port)) {
		for (; topic <= TOPIC_WIDE_COUNTERS; topic++) {
			if (!wants_counters(sweep, port, topic))
				continue;
			if (topic == TOPIC_COUNTERS)
				request.attribute = IB_GSI_PORT_COUNTERS;
			else
				request.attribute = IB_GSI_PORT_COUNTERS_EXT;
			sweep_ask(sweep, port, request);
			return;
		}
		topic = TOPIC_COUNTERS;
	}
}

/* A link that was down between two sweeps may have been plugged in elsewhere. */
static void take_counters(struct sweep *sweep, struct port *port, const struct link *link)
{
	struct reading *link_downed = &memory_of(sweep, port)->link_downed;

	end_memory_of(sweep, port)->counter_silences = 0;
	if (!reading_known(link->link_downed))
		return;
	if (reading_known(*link_downed) && link->link_downed.value > link_downed->value &&
	    port->cabled)
		sweep->subnet->changed = true;
	*link_downed = link->link_downed;
}

static void on_counters(void *data, const struct mad_request *request,
			const struct mad_answer *answer)
{
	struct sweep *sweep = data;
	struct port *port = subject_of(sweep, request);
	uint8_t *sets = &end_memory_of(sweep, port)->counter_sets;
	bool wide = request->attribute == IB_GSI_PORT_COUNTERS_EXT;
	enum topic topic = wide ? TOPIC_WIDE_COUNTERS : TOPIC_COUNTERS;

	/* The node offered PortCountersExtended but refuses it, so fall back on PortCounters. */
	if (wide && answer->error == -EOPNOTSUPP) {
		*sets &= ~COUNTERS_WIDE;
		ask_counters(sweep, port, TOPIC_COUNTERS);
		return;
	}

	/* Counters go only by LID. If that has shown no sign of working, one timeout is enough. */
	if (answer->error == -ETIMEDOUT && end_visit_of(sweep, port)->is_directed &&
	    end_memory_of(sweep, port)->counter_silences)
		return;
	count_loss(sweep, port, topic, answer->error);
	if (!answer->error) {
		struct link *link = sweep_link(sweep, port);

		if (wide)
			counters_decode_wide(link, answer->data, *sets);
		else
			counters_decode(link, answer->data, *sets);
		take_counters(sweep, port, link);
	}
	ask_counters(sweep, port, topic + 1);
}

/* Takes the ClassPortInfo, which says what counters the node offers. */
static void on_offer(void *data, const struct mad_request *request, const struct mad_answer *answer)
{
	struct sweep *sweep = data;
	struct port *end = subject_of(sweep, request);

	if (answer->error && answer->error != -EOPNOTSUPP)
		return;
	if (answer->error)
		memory_of(sweep, end)->counter_sets = COUNTERS_BASIC;
	else
		memory_of(sweep, end)->counter_sets = counter_sets_decode(answer->data);
	ask_counters(sweep, first_port(sweep, end), TOPIC_COUNTERS);
}

/* The shard of a cable's lower end judges the cable, and so needs the errors of both ends. */
static bool is_far_end_of_own_cable(const struct sweep *sweep, const struct port *port)
{
	return port->has_far_end && port->far_guid < node_of(topology_of(sweep), port)->guid &&
	       shard_has(sweep->shard, port->far_guid);
}

/* Makes room for the counters that this shard reads of the node. Returns false if there are none.
 */
static bool prepare_counters(struct sweep *sweep, struct port *end)
{
	bool is_own = shard_has(sweep->shard, node_of(topology_of(sweep), end)->guid);
	bool any = is_own;

	for (struct port *port = first_port(sweep, end); port; port = next_port(sweep, port)) {
		struct visit *visit = visit_of(sweep, port);

		if (is_own) {
			rows_add(sweep->rows, &fabric_port_table);
			visit->row = BUFFER_COUNT(rows_of(sweep->rows, &fabric_port_table),
						  struct fabric_port_row);
		} else if (is_far_end_of_own_cable(sweep, port)) {
			buffer_push(&sweep->far_links, sizeof(struct link));
			visit->far_link = BUFFER_COUNT(&sweep->far_links, struct link);
			any = true;
		}
	}
	return any;
}

void counter_reads_start(struct sweep *sweep, struct port *end)
{
	struct port_memory *memory = memory_of(sweep, end);

	if (!prepare_counters(sweep, end) || !has_address(sweep, end))
		return;

	/*
	 * Count the node as silent now; take_counters() clears the count if it answers. Adding the
	 * node's index spreads the shut nodes' turns over the sweeps.
	 */
	if (memory->counter_silences < SHUT_AFTER_SILENCES)
		memory->counter_silences++;
	else if ((sweep->memory->sweeps + end->node) % ASK_SHUT_EVERY)
		return;
	if (memory->counter_sets)
		ask_counters(sweep, first_port(sweep, end), TOPIC_COUNTERS);
	else
		sweep_ask(
			sweep, end,
			(struct mad_request){ MAD_PERFORMANCE, CLASS_PORT_INFO, .done = on_offer });
}
