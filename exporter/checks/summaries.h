/* Metrics that follow from the graph. Like findings they are made anew, and no report has them. */
#ifndef CHECKS_SUMMARIES_H
#define CHECKS_SUMMARIES_H

#include "fabric/graph.h"

extern const struct table uplink_table, outage_table;

void summaries_add(struct rows *rows, const struct graph *graph);

#endif
