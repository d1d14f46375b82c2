#include "checks/cables.h"

#include <inttypes.h>

#include "snapshot/node_names.h"
#include "text.h"

#define PHYSICAL(counter) .name = #counter, .offset = offsetof(struct link, counter)

/* Discards and relay errors follow from routing and load, and say nothing of the cable. */
static const struct {
	const char *name;
	size_t offset;
} physical_errors[] = {
	{ PHYSICAL(symbol_error) },
	{ PHYSICAL(port_rcv_errors) },
	{ PHYSICAL(link_error_recovery) },
	{ PHYSICAL(local_link_integrity_errors) },
	{ PHYSICAL(excessive_buffer_overrun_errors) },
	{ PHYSICAL(link_downed) },
};

const struct fabric_port_row *cable_far_end(const struct snapshot *snapshot,
					    const struct fabric_port_row *port)
{
	struct fabric_port_row like = { .node_guid = port->remote_node_guid,
					.port = port->remote_port };
	const struct fabric_port_row *far;

	TEXT_COPY(like.subnet, port->subnet);
	far = snapshot_find(snapshot, &fabric_port_table, &like);
	if (!far || far == port)
		return NULL;
	if (far->remote_port != port->port ||
	    !reading_is(far->remote_node_guid, port->node_guid.value))
		return NULL;
	return far;
}

bool cable_starts_at(const struct snapshot *snapshot, const struct fabric_port_row *port)
{
	const struct fabric_port_row *far = cable_far_end(snapshot, port);

	return reading_known(port->info) &&
	       (!far || table_compare_rows(&fabric_port_table, port, far) < 0);
}

bool cable_is_degraded(const struct fabric_port_row *port)
{
	return reading_is(port->link.state, PORT_ACTIVE) && reading_known(port->link.rate) &&
	       port->link.rate.value < port->expected_rate.value;
}

static void name_end(char text[CABLE_END_SIZE], const char *name, struct reading guid, int32_t port)
{
	if (name[0])
		text_format(text, CABLE_END_SIZE, "%.100s port %d", name, port);
	else if (reading_known(guid))
		text_format(text, CABLE_END_SIZE, "0x%016" PRIx64 " port %d", guid.value, port);
	else
		text_copy(text, CABLE_END_SIZE, "a node that does not answer");
}

void cable_name_ends(const struct snapshot *snapshot, const struct fabric_port_row *port,
		     char near[CABLE_END_SIZE], char far[CABLE_END_SIZE])
{
	name_end(near, node_name(snapshot, port->node_guid, port->node_desc), port->node_guid,
		 port->port);
	name_end(far, node_name(snapshot, port->remote_node_guid, port->remote_node_desc),
		 port->remote_node_guid, port->remote_port);
}

static double count_at_both_ends(const struct fabric_port_row *port,
				 const struct fabric_port_row *far, size_t offset)
{
	double count = (double)row_get(&port->link, offset).value;

	if (far)
		count += (double)row_get(&far->link, offset).value;
	return count;
}

/* A degraded cable outranks any count of errors, and one error outranks being down. */
static double badness(const struct snapshot *snapshot, const struct fabric_port_row *port)
{
	const struct fabric_port_row *far = cable_far_end(snapshot, port);
	double score = 0;

	if (cable_is_degraded(port))
		score = 1e12;
	else if (reading_is(port->link.state, PORT_DOWN))
		score = 0.5;
	for (size_t i = 0; i < ARRAY_SIZE(physical_errors); i++)
		score += count_at_both_ends(port, far, physical_errors[i].offset);
	return score;
}

size_t cables_worst(const struct snapshot *snapshot, const struct fabric_port_row **worst,
		    size_t most)
{
	size_t count = 0;

	FOR_EACH_ROW(fabric_port_row, port, snapshot_view(snapshot, &fabric_port_table)) {
		double score = cable_starts_at(snapshot, port) ? badness(snapshot, port) : 0;
		size_t place = count;

		if (score <= 0)
			continue;
		for (; place && badness(snapshot, worst[place - 1]) < score; place--) {
			if (place < most)
				worst[place] = worst[place - 1];
		}
		if (place < most)
			worst[place] = port;
		if (count < most)
			count++;
	}
	return count;
}

void cable_describe_errors(struct buffer *out, const struct snapshot *snapshot,
			   const struct fabric_port_row *port)
{
	const struct fabric_port_row *far = cable_far_end(snapshot, port);
	const char *separator = "";

	for (size_t i = 0; i < ARRAY_SIZE(physical_errors); i++) {
		size_t offset = physical_errors[i].offset;
		double count = count_at_both_ends(port, far, offset);
		bool full = row_get(&port->link, offset).state == READING_AT_CEILING ||
			    (far && row_get(&far->link, offset).state == READING_AT_CEILING);

		if (count <= 0)
			continue;
		buffer_printf(out, "%s%s %.0f%s", separator, physical_errors[i].name, count,
			      full ? "+" : "");
		separator = ", ";
	}
}
