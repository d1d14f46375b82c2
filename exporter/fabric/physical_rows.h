/* The physical collector's rows for a node or a port of the graph. Most fabrics have none. */
#ifndef FABRIC_PHYSICAL_ROWS_H
#define FABRIC_PHYSICAL_ROWS_H

#include "fabric/graph.h"
#include "rows/physical.h"

/* The node's rows in a table whose first key is a node's GUID. */
struct view node_rows(const struct graph *graph, const struct table *table,
		      const struct graph_node *node);

/* Each returns NULL if it was not read. */
const struct bit_error_row *port_bit_errors(const struct graph *graph,
					    const struct graph_port *port);
const struct down_reason_row *port_down_reason(const struct graph *graph,
					       const struct graph_port *port);
const struct fabric_module_row *port_module_row(const struct graph *graph,
						const struct graph_port *port);
const struct module *port_module(const struct graph *graph, const struct graph_port *port);

/*
 * What an end has counted, or an absent reading. Symbol errors are the larger of the sweep's count
 * and this collector's, which is of the same errors and never fills up.
 */
struct reading port_count(const struct graph *graph, const struct graph_port *port,
			  enum cable_counter counter);

#endif
