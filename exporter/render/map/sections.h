/* The parts of the map's pages, other than the picture. */
#ifndef RENDER_MAP_SECTIONS_H
#define RENDER_MAP_SECTIONS_H

#include "render/map/map.h"

/* summary.c: the fabric's verdict, and what the map cannot know. */
void add_summary(struct buffer *out, const struct map *map);

/* Appends the first few, and the rest behind a click. */
void add_findings(struct buffer *out, struct view findings, unsigned int manner);

/* node_view.c: what is known of one node and each of its ports. */
void add_node_view(struct buffer *out, const struct map *map, const struct graph_node *node);

/* physical_view.c: fields for a node's <dl>, and a table of its cables. Either may be nothing. */
void add_physical_facts(struct buffer *out, const struct graph *graph,
			const struct graph_node *node);
void add_physical_ports(struct buffer *out, const struct graph *graph,
			const struct graph_node *node);

/* panel.c: a switch's ports, in rows as on its front. */
void add_panel(struct buffer *out, const struct map *map, const struct graph_node *node);

/* search.c: the node that a link or a finding's subject names, or NULL. */
const struct graph_node *node_called(const struct graph *graph, const char *text);

/* Lists the nodes that match, and marks them on the map. */
void add_search_results(struct buffer *out, struct map *map, const char *text);

/* Lists the cables that have a switch at neither end, which the picture cannot show. */
void add_direct_cables(struct buffer *out, const struct map *map);

#endif
