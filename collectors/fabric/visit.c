#include "fabric/visit.h"

struct fabric_port_row *sweep_row(const struct sweep *sweep, const struct port *port)
{
	uint32_t row = visit_of(sweep, port)->row;

	if (!row)
		return NULL;
	return &BUFFER_ITEMS(rows_of(sweep->rows, &fabric_port_table),
			     struct fabric_port_row)[row - 1];
}

enum presence sweep_presence(const struct sweep *sweep, const struct node *node)
{
	enum presence presence = UNASKED;

	for (unsigned int number = 0; number <= node->last_port && presence != PRESENT; number++) {
		enum presence own = sweep->visits[node->first_port + number].presence;

		if (own == PRESENT || own == SILENT)
			presence = own;
	}
	return presence;
}

struct link *sweep_link(const struct sweep *sweep, const struct port *port)
{
	const struct visit *visit = visit_of(sweep, port);

	if (visit->row)
		return &sweep_row(sweep, port)->link;
	if (visit->far_link)
		return &BUFFER_ITEMS(&sweep->far_links, struct link)[visit->far_link - 1];
	return NULL;
}

/* Before a subnet manager has given out LIDs, only directed routes reach anything. */
bool sweep_ask(struct sweep *sweep, const struct port *port, struct mad_request request)
{
	const struct topology *topology = topology_of(sweep);

	request.subject = port - topology->ports;
	request.lid = end_port_of(topology, port)->info.lid;
	if (request.class == MAD_PERFORMANCE || request.attribute == IB_ATTR_PORT_INFO ||
	    request.attribute == IB_ATTR_PORT_INFO_EXT)
		request.port = port->number;
	if (request.class == MAD_PERFORMANCE) {
		if (!has_address(sweep, port) || end_visit_of(sweep, port)->lid_is_in_doubt)
			return false;
	} else if (!has_address(sweep, port) || end_visit_of(sweep, port)->is_directed) {
		if (!route_to(topology, port, &request.route))
			return false;
		request.class = MAD_DIRECTED;
	}
	mad_queue(&sweep->local->engine, &request);
	return true;
}
