/*
 * What the physical collector adds to a finding about a cable, so that it can be a work order. No
 * verdict rests on it, so a check need not name these tables.
 */
#ifndef CHECKS_CABLE_EVIDENCE_H
#define CHECKS_CABLE_EVIDENCE_H

#include "checks/finding.h"
#include "fabric/physical_rows.h"

/* The part and serial of the cable, or of each end's module, and what is past their alarms. */
void cite_cable_parts(struct finding_row *finding, const struct graph *graph,
		      const struct cable *cable);

/* The lane of this end that has the most raw errors, and the one that receives the least light. */
void cite_weak_lane(struct finding_row *finding, const struct graph *graph,
		    const struct graph_port *port);

/* Why each end says that the link last went down. */
void cite_down_reasons(struct finding_row *finding, const struct graph *graph,
		       const struct cable *cable);

/* "cable unplugged, at this end". */
struct words down_reason_in_words(const struct down_reason_row *row);

/* The lane, from 0, with more than half of a port's raw errors, or -1. `share` is of 1. */
int worst_lane(const struct bit_error_row *row, double *share);

#endif
