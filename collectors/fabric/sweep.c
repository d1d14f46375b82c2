/* The course of a sweep, and the states of the links. */
#include "fabric/sweep.h"

#include <stdlib.h>

#include "fabric/counter_reads.h"
#include "fabric/presence.h"
#include "fabric/visit.h"

static void on_state(void *data, const struct mad_request *request,
		     const struct mad_answer *answer);

/* A host is probed only through a link that may be up, so hosts that are off cost no timeouts. */
static void follow_cable(struct sweep *sweep, const struct port *port)
{
	struct port *far = far_end(topology_of(sweep), port);

	if (far && !is_switch(node_of(topology_of(sweep), far)) &&
	    (port_info_is_up(&port->info) || !visit_of(sweep, port)->has_state))
		presence_probe(sweep, far);
}

/* Whether the switch at the far end is being asked about this link, which may answer for both. */
static bool far_end_is_being_asked(const struct sweep *sweep, const struct port *port)
{
	const struct port *far = port->cabled ? far_end(topology_of(sweep), port) : NULL;

	return far && is_switch(node_of(topology_of(sweep), far)) &&
	       visit_of(sweep, far)->awaits_state;
}

/* Asks about the first port, from this one on, that needs it. */
static void ask_state(struct sweep *sweep, struct port *port)
{
	struct mad_request request = { MAD_SUBNET, IB_ATTR_PORT_INFO, .done = on_state };

	for (; port; port = next_port(sweep, port)) {
		struct visit *visit = visit_of(sweep, port);

		if (visit->has_had_turn || far_end_is_being_asked(sweep, port))
			continue;
		visit->has_had_turn = true;
		if (!visit->has_state && *losses_of(sweep, port, TOPIC_STATE) < MOST_LOSSES &&
		    sweep_ask(sweep, port, request)) {
			visit->awaits_state = true;
			return;
		}
		follow_cable(sweep, port);
	}
}

/* An active link has the same state at both ends, so the far end need not be asked. */
static void share_state(struct sweep *sweep, const struct port *port, struct port *far)
{
	far->info.state = port->info.state;
	far->info.physical_state = port->info.physical_state;
	far->info.active_width = port->info.active_width;
	far->info.active_speed = port->info.active_speed;
	visit_of(sweep, far)->has_state = true;
}

/* Something may be new beyond this port, and what was there before is worth asking again. */
static void expect_arrival(struct sweep *sweep, const struct port *port)
{
	const struct port *far = far_end(topology_of(sweep), port);

	sweep->subnet->changed = true;
	if (far)
		end_memory_of(sweep, far)->absences = 0;
}

static void take_state(struct sweep *sweep, struct port *port, struct port_info info)
{
	struct port *far = port->cabled ? far_end(topology_of(sweep), port) : NULL;

	/* A link that has come up may lead somewhere new, and an activated one to a new LID. */
	if ((port_info_is_up(&info) && !port_info_is_up(&port->info)) ||
	    (info.state == PORT_ACTIVE && port->info.state != PORT_ACTIVE))
		expect_arrival(sweep, port);
	if (port_info_is_up(&info) && !port_info_is_up(&port->info))
		port->has_come_up = true;
	port->info = info;
	visit_of(sweep, port)->has_state = true;
	if (far && info.state == PORT_DOWN) {
		port->cabled = far->cabled = false;
		port->was_lost = far->was_lost = true;
		end_visit_of(sweep, port)->links_lost++;
		end_visit_of(sweep, far)->links_lost++;
	}
	if (far && info.state == PORT_ACTIVE)
		share_state(sweep, port, far);
}

static void on_state(void *data, const struct mad_request *request, const struct mad_answer *answer)
{
	struct sweep *sweep = data;
	struct port *port = subject_of(sweep, request);

	visit_of(sweep, port)->awaits_state = false;
	count_loss(sweep, port, TOPIC_STATE, answer->error);
	if (!answer->error)
		take_state(sweep, port, port_info_of(topology_of(sweep), port, answer->data));
	follow_cable(sweep, port);
	ask_state(sweep, next_port(sweep, port));
}

static void on_present(struct sweep *sweep, struct port *end)
{
	ask_state(sweep, first_port(sweep, end));
	counter_reads_start(sweep, end);
}

/* A port that was left to its far end is still unread if that was silent, or not active. */
static int ask_remaining_states(struct sweep *sweep, int64_t deadline)
{
	const struct topology *topology = topology_of(sweep);

	for (struct port *end = topology->ports; end < topology->ports + topology->n_ports; end++) {
		if (visit_of(sweep, end)->presence == PRESENT)
			ask_state(sweep, first_port(sweep, end));
	}
	return mad_run(&sweep->local->engine, sweep, deadline);
}

static void on_dangling(void *data, const struct mad_request *request,
			const struct mad_answer *answer)
{
	if (!answer->error)
		expect_arrival(data, subject_of(data, request));
}

static void on_second_probe(void *data, const struct mad_request *request,
			    const struct mad_answer *answer)
{
	struct sweep *sweep = data;

	(void)request;
	if (answer->error)
		sweep->is_torn = true;
}

/* A switch that has answered, and has then lost links, may have died in between. */
static int ask_again_after_losses(struct sweep *sweep, int64_t deadline)
{
	struct mad_request request = { MAD_SUBNET, IB_ATTR_NODE_INFO, .done = on_second_probe };
	const struct topology *topology = topology_of(sweep);
	const struct port *worst[2] = { NULL, NULL };

	/* The two that have lost most are asked, since a single link has two ends. */
	for (const struct node *node = topology->nodes; node < topology->nodes + topology->n_nodes;
	     node++) {
		const struct port *end = &topology->ports[node->first_port];
		unsigned int lost = visit_of(sweep, end)->links_lost;

		if (!is_switch(node) || !lost || visit_of(sweep, end)->presence != PRESENT)
			continue;
		if (!worst[0] || lost > visit_of(sweep, worst[0])->links_lost) {
			worst[1] = worst[0];
			worst[0] = end;
		} else if (!worst[1] || lost > visit_of(sweep, worst[1])->links_lost) {
			worst[1] = end;
		}
	}
	for (size_t i = 0; i < ARRAY_SIZE(worst) && worst[i]; i++)
		sweep_ask(sweep, worst[i], request);
	return mad_run(&sweep->local->engine, sweep, deadline);
}

int sweep_run(struct sweep *sweep, int64_t deadline)
{
	struct mad_engine *engine = &sweep->local->engine;
	struct topology *topology = topology_of(sweep);
	int error;

	sweep->on_present = on_present;
	sweep->memory = fabric_memory_of(sweep->subnet);
	sweep->visits = xcalloc(topology->n_ports, sizeof(*sweep->visits));
	subnet_probe_dangling(sweep->subnet, engine, on_dangling);
	presence_probe(sweep, &topology->ports[topology->origin]);
	for (size_t i = 0; i < topology->n_nodes; i++) {
		if (is_switch(&topology->nodes[i]))
			presence_probe(sweep, &topology->ports[topology->nodes[i].first_port]);
	}
	error = presence_run(sweep, deadline);
	if (!error)
		error = ask_remaining_states(sweep, deadline);
	if (!error)
		error = ask_again_after_losses(sweep, deadline);
	sweep->memory->sweeps++;
	return error;
}

void sweep_release(struct sweep *sweep)
{
	free(sweep->visits);
	buffer_free(&sweep->far_links);
	buffer_free(&sweep->waiting);
	buffer_free(&sweep->suspects);
}
