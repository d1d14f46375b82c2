#include "fabric/physical_rows.h"

/* The place of the first row that is not before this node and port. The second key is an index. */
static size_t first_from(struct view rows, const struct table *table, uint64_t guid, int32_t port)
{
	size_t low = 0, high = rows.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;
		struct reading own = row_get(rows.rows[middle], table->keys[0].offset);
		bool is_before = !reading_known(own) || own.value < guid;

		if (reading_is(own, guid) && port != NO_PORT)
			is_before = row_index(rows.rows[middle], &table->keys[1]) < port;
		if (is_before)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool is_of_node(const void *row, const struct table *table, const struct graph_node *node)
{
	return reading_known(node->guid) &&
	       reading_is(row_get(row, table->keys[0].offset), node->guid.value);
}

struct view node_rows(const struct graph *graph, const struct table *table,
		      const struct graph_node *node)
{
	struct view all = snapshot_view(graph->snapshot, table);
	size_t first = first_from(all, table, node->guid.value, NO_PORT), end = first;

	while (end < all.count && is_of_node(all.rows[end], table, node))
		end++;
	if (end == first)
		return (struct view){ 0 };
	return (struct view){ all.rows + first, end - first };
}

static const void *port_row_in(const struct graph *graph, const struct table *table,
			       const struct graph_port *port)
{
	struct view all = snapshot_view(graph->snapshot, table);
	size_t place = first_from(all, table, port->node->guid.value, port->number);

	if (place == all.count || !is_of_node(all.rows[place], table, port->node) ||
	    row_index(all.rows[place], &table->keys[1]) != port->number)
		return NULL;
	return all.rows[place];
}

const struct bit_error_row *port_bit_errors(const struct graph *graph,
					    const struct graph_port *port)
{
	if (!graph->has_physical_rows)
		return NULL;
	return port_row_in(graph, &bit_error_table, port);
}

const struct down_reason_row *port_down_reason(const struct graph *graph,
					       const struct graph_port *port)
{
	const struct down_reason_row *row = port_row_in(graph, &down_reason_table, port);

	/* The link has dropped since the node was asked, so that reason is of an earlier drop. */
	if (row && row->link_is_up && port_status(port) != LINK_UP)
		return NULL;
	return row;
}

const struct fabric_module_row *port_module_row(const struct graph *graph,
						const struct graph_port *port)
{
	if (!graph->has_physical_rows)
		return NULL;
	return port_row_in(graph, &fabric_module_table, port);
}

const struct module *port_module(const struct graph *graph, const struct graph_port *port)
{
	const struct fabric_module_row *row = port_module_row(graph, port);

	return row ? &row->module : NULL;
}

struct reading port_count(const struct graph *graph, const struct graph_port *port,
			  enum cable_counter counter)
{
	const struct bit_error_row *bits = NULL;
	struct reading count = { 0 };

	if (port->counters && reading_known(port->counters->counts[counter]))
		count = port->counters->counts[counter];
	if (counter == CABLE_SYMBOL_ERRORS)
		bits = port_bit_errors(graph, port);
	if (bits && reading_known(bits->symbol_errors) && bits->symbol_errors.value > count.value)
		return bits->symbol_errors;
	return count;
}
