/*
 * The last part of a sweep, which asks about error correction. A link's mode is read once, and
 * again when the link has been down. Uncorrectable blocks are read in one sweep of a few, and the
 * last count stands until the next. This part has a time limit of its own, so that nodes that
 * offer these attributes and then stay silent cost no other series.
 */
#ifndef FABRIC_FEC_READS_H
#define FABRIC_FEC_READS_H

#include "fabric/sweep.h"

/*
 * Call it after sweep_run(). `read_all` makes it every port's turn. Returns 0, even if the time has
 * run out, or a negative errno if the local port has failed.
 */
int fec_reads_run(struct sweep *sweep, bool read_all, int64_t deadline);

/* The port's count, which is absent unless this sweep has read the port's other errors. */
struct reading fec_reads_blocks(const struct sweep *sweep, const struct port *port);

void fec_reads_fill_row(const struct sweep *sweep, const struct port *port,
			struct fabric_port_row *row);

#endif
