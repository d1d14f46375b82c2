/*
 * Judges a port's symbol errors against the bits that its link carries. Error correction hides all
 * but a few of a fast link's errors, so a count that would be harmless on an old link is not.
 */
#ifndef CHECKS_BIT_ERRORS_H
#define CHECKS_BIT_ERRORS_H

#include "fabric/rises.h"

/* Symbol errors that are more than a limit allows. Zeroed means that none is passed. */
struct excess {
	struct rise rise;
	double ratio, limit; /* errors for each bit */
	bool is_since_clear; /* nobody watched them rise, and the counter's own age is the time */
};

/* The first goes by the sweep's counter alone, and the second by the physical collector's too. */
struct excess port_swept_excess(const struct graph *graph, const struct graph_port *port);
struct excess port_symbol_excess(const struct graph *graph, const struct graph_port *port);

#endif
