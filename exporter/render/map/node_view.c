/* One node: what it is, its findings, and a row for each port. */
#include <inttypes.h>

#include "render/map/markup.h"
#include "render/map/sections.h"
#include "render/page.h"

static void add_presence(struct buffer *out, const struct graph_node *node)
{
	const char *tone = node_is_dead_switch(node) ? "critical" : "info";

	if (node_is_out_of_sight(node))
		buffer_puts(out, "<p class=\"note info\"><b>Out of sight</b> No sweep reaches its "
				 "subnet now. This is how it was last seen.</p>\n");
	if (!node->is_missing)
		return;
	buffer_printf(out, "<p class=\"note %s\"><b>No answer</b> ", tone);
	if (node->row)
		buffer_printf(out, "It has not been seen since %s.",
			      time_in_words(node->row->unseen_since).text);
	else
		buffer_puts(out, "The plan has it, but no sweep has seen it.");
	if (node->cause && node->cause != node) {
		buffer_puts(out, " It is behind ");
		link_to_node(out, node->cause);
		buffer_puts(out, ", which does not answer.");
	}
	buffer_puts(out, "</p>\n");
}

static void add_facts(struct buffer *out, const struct map *map, const struct graph_node *node)
{
	const struct tile *tile = map_tile(map, node);
	char text[160];

	buffer_puts(out, "<dl>");
	if (!text_equal(node->description, NODE_WORDS(node)))
		page_field(out, "Description", node->description);
	if (reading_known(node->guid))
		page_field(out, "GUID", node_subject(node).text);
	if (node->row && reading_positive(node->row->lid))
		buffer_printf(out, "<dt>LID</dt><dd>%" PRIu64 "</dd>", node->row->lid.value);
	page_field(out, "Subnet", node->subnet);
	if (node->stands_in_for)
		page_field(out, "In place of", node->stands_in_for->name);
	if (tile && tile->due_uplinks) {
		TEXT_FORMAT(text, "%u of %u active", node->active_uplinks, tile->due_uplinks);
		page_field(out, "Uplinks", text);
	}
	if (tile && tile->hosts.cables) {
		TEXT_FORMAT(text, "%u of %u adapters active", tile->hosts.active,
			    tile->hosts.cables);
		page_field(out, "Hosts", text);
	}
	add_physical_facts(out, map->graph, node);
	buffer_puts(out, "</dl>\n");
}

/* A finding bears on a node if it names the node, either end of its cables, or what took them. */
static bool bears_on(const struct graph *graph, const struct finding_row *finding,
		     const struct graph_node *node)
{
	struct reading guid;
	int number = page_subject_guid(finding->subject, &guid);
	const struct graph_node *subject = graph_find_node(graph, guid);
	const struct graph_port *port = graph_find_port(graph, guid, number);

	if (text_equal(finding->subject, node_subject(node).text) || subject == node)
		return true;
	if (port)
		return port_neighbor(port) == node ||
		       (port->planned && port->planned->node == node);
	if (!subject || !node_is_dead_switch(subject))
		return false;
	FOR_EACH_PORT(own, node) {
		if (port_neighbor(own) == subject)
			return true;
	}
	return node->cause == subject;
}

static void add_own_findings(struct buffer *out, const struct map *map,
			     const struct graph_node *node)
{
	struct buffer own = { 0 };

	FOR_EACH_ROW(finding_row, finding, map->findings) {
		if (bears_on(map->graph, finding, node))
			buffer_add(&own, &finding, sizeof(const void *));
	}
	add_findings(
		out,
		(struct view){ BUFFER_ITEMS(&own, const void *), BUFFER_COUNT(&own, const void *) },
		FINDING_OPEN);
	buffer_free(&own);
}

static void add_far_end(struct buffer *out, const struct graph_port *port)
{
	const struct graph_port *far = port_far_end(port);

	buffer_puts(out, "<td>");
	if (far && !port->cable->was_seen)
		buffer_puts(out, "planned: ");
	else if (far && port->cable->status != CABLE_UP)
		buffer_puts(out, "was ");
	if (far)
		link_to_port(out, far);
	if (port->planned && port->planned != far) {
		buffer_puts(out, far ? "<br>planned: " : "planned: ");
		link_to_port(out, port->planned);
	}
	buffer_puts(out, "</td>");
}

static void add_rises(struct buffer *out, const struct graph *graph, const struct graph_port *port)
{
	for (int counter = 0; counter <= CABLE_DROPS; counter++) {
		struct rise rise = port_error_rise(graph, port, counter);

		if (rise.amount)
			buffer_printf(out, "<br><b>%s rose by %s</b>", cable_counter_names[counter],
				      rise_in_words(rise).text);
	}
}

static bool has_counts(const struct graph_port *port)
{
	if (port->node->is_missing || node_is_out_of_sight(port->node))
		return false;
	for (int counter = 0; port->counters && counter <= CABLE_DROPS; counter++) {
		if (reading_known(port->counters->counts[counter]))
			return true;
	}
	return false;
}

/* "none" is said only of counters that were read. */
static void add_errors(struct buffer *out, const struct graph *graph, const struct graph_port *port)
{
	struct buffer counts = { 0 };

	if (!port || (!port->cable && port_status(port) <= LINK_DOWN && !has_counts(port))) {
		buffer_puts(out, "<td></td>");
		return;
	}
	port_describe_counts(&counts, graph, port);
	if (counts.length)
		buffer_printf(out, "<td class=\"prose\">%s", buffer_string(&counts));
	else if (has_counts(port))
		buffer_puts(out, "<td class=\"dim\">none");
	else if (graph->outlook->shards > 1 && !port->node->in_shard)
		buffer_puts(out, "<td class=\"dim\">another shard's");
	else
		buffer_puts(out, "<td class=\"dim\">not read");
	add_rises(out, graph, port);
	buffer_puts(out, "</td>");
	buffer_free(&counts);
}

static void add_port(struct buffer *out, const struct graph *graph, const struct graph_port *port)
{
	struct words cage = panel_label(node_model(port->node), port->number);

	buffer_printf(out, "\n<tr id=\"port%d\"><td>%d", port->number, port->number);
	if (cage.text[0])
		buffer_printf(out, " <span class=\"dim\">(cage %s)</span>", cage.text);
	if (!node_is_switch(port->node) && port->row && reading_positive(port->row->lid))
		buffer_printf(out, " <span class=\"dim\">(LID %" PRIu64 ")</span>",
			      port->row->lid.value);
	buffer_puts(out, "</td>");
	fault_cell(out, graph, port);
	add_far_end(out, port);
	page_element(out, "td", port_state_in_words(port).text);
	page_element(out, "td", port_rate_in_words(port).text);
	add_errors(out, graph, port);
	add_errors(out, graph, port_far_end(port));
}

void add_node_view(struct buffer *out, const struct map *map, const struct graph_node *node)
{
	buffer_puts(out, "<h2>");
	page_element(out, "bdi", node_located(node).text);
	buffer_printf(out, " <small class=\"dim\">%s", node_role_names[node->role]);
	if (node_is_switch(node))
		buffer_printf(out, " in tier %d", node->tier);
	buffer_puts(out, " &middot; <a href=\"#map\">on the map</a></small></h2>\n");
	add_presence(out, node);
	add_facts(out, map, node);
	if (node_is_switch(node))
		add_panel(out, map, node);
	add_own_findings(out, map, node);
	buffer_puts(out,
		    "<div class=\"sheet\"><table><tr><th>Port</th><th>Fault</th><th>Far end</th>"
		    "<th>State</th><th>Rate</th><th>Errors here</th>"
		    "<th>Errors at the far end</th>");
	FOR_EACH_PORT(port, node) {
		/* A sweep has no row for an adapter's port that is on no subnet of ours. */
		if (port->row || port->planned || node_is_switch(node))
			add_port(out, map->graph, port);
	}
	buffer_puts(out, "\n</table></div>\n");
	add_physical_ports(out, map->graph, node);
}
