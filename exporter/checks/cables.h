/* The fabric's port rows, seen as cables. */
#ifndef CHECKS_CABLES_H
#define CHECKS_CABLES_H

#include "rows/fabric.h"
#include "snapshot/snapshot.h"

#define CABLE_END_SIZE 128

/* The other end's row, or NULL if it is unknown, silent, in another shard or cabled elsewhere. */
const struct fabric_port_row *cable_far_end(const struct snapshot *snapshot,
					    const struct fabric_port_row *port);

/* True for exactly one row of each cable. */
bool cable_starts_at(const struct snapshot *snapshot, const struct fabric_port_row *port);

bool cable_is_degraded(const struct fabric_port_row *port);

/* "host0412 port 1" and "leaf0023 port 16". */
void cable_name_ends(const struct snapshot *snapshot, const struct fabric_port_row *port,
		     char near[CABLE_END_SIZE], char far[CABLE_END_SIZE]);

/* Fills `worst` and returns how many: degraded cables, then by errors, then those that are down. */
size_t cables_worst(const struct snapshot *snapshot, const struct fabric_port_row **worst,
		    size_t most);

/* Appends the counters that put the blame on a cable, as "symbol_error 12, link_downed 2". */
void cable_describe_errors(struct buffer *out, const struct snapshot *snapshot,
			   const struct fabric_port_row *port);

#endif
