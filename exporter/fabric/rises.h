/* What the counters of a cable's ends have done lately. */
#ifndef FABRIC_RISES_H
#define FABRIC_RISES_H

#include "fabric/graph.h"
#include "snapshot/track.h"

/* How long steps of this counter are kept. */
int64_t cable_counter_window(enum cable_counter counter);

/* Only doctor and report follow CABLE_DISCARDS and CABLE_WAITING, since every port has those. */
struct rise port_rise(const struct graph *graph, const struct graph_port *port,
		      enum cable_counter counter);

/* The same without the steps that came from the state file. */
struct rise port_watched_rise(const struct graph *graph, const struct graph_port *port,
			      enum cable_counter counter);

/* Both ends count a drop, and a sweep may see it too, so this is the largest of those counts. */
struct rise cable_drops(const struct graph *graph, const struct cable *cable);

/* "1.0 s" or "42 min", and "12 in 1.0 s". */
struct words duration_in_words(double seconds);
struct words rise_in_words(struct rise rise);

#endif
