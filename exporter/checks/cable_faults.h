/* What is wrong with a cable. The checks, the map and `doctor --hosts` all ask this one judge. */
#ifndef CHECKS_CABLE_FAULTS_H
#define CHECKS_CABLE_FAULTS_H

#include "checks/finding.h"
#include "fabric/rises.h"

/* A cable has the first of these that holds, so that one fault is one finding. */
enum cable_fault {
	FAULT_NONE,
	FAULT_LOST, /* a dead switch explains it */
	FAULT_MISCABLED,
	FAULT_FLAPPING,
	FAULT_DOWN,
	FAULT_ERRORS,
	FAULT_DEGRADED,
	FAULT_MODULE, /* at either end, a reading is past the module's own alarm */
	N_CABLE_FAULTS,
};

enum cable_fault cable_fault(const struct graph *graph, const struct cable *cable);

/* That of the finding. A host's cable that is down is only information: the host may be off. */
enum severity cable_fault_severity(const struct cable *cable, enum cable_fault fault);

/* In a word or two, such as "flapping". */
const char *cable_fault_name(enum cable_fault fault);

/* Whether the port has a link that the plan does not give it, or lacks one that went elsewhere. */
bool port_is_miscabled(const struct graph_port *port);

/*
 * The rise by which a counter is judged. The state file lacks what was counted after it was saved,
 * so its steps are left out where this program has itself seen an error pass its threshold.
 */
struct rise port_error_rise(const struct graph *graph, const struct graph_port *port,
			    enum cable_counter counter);

/* Whether this error has risen past its threshold at this end. */
bool port_error_is_rising(const struct graph *graph, const struct graph_port *port,
			  enum cable_counter counter);

/* Whether the counters that sweeps read are enough to show that the cable's errors rise. */
bool sweep_shows_rising_errors(const struct graph *graph, const struct cable *cable);

/* Appends the errors and drops that the end has counted, as "symbol_error 12, link_downed 2". */
void port_describe_counts(struct buffer *out, const struct graph *graph,
			  const struct graph_port *port);

#endif
