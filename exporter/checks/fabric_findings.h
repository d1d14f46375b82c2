/* What the checks of the fabric share. */
#ifndef CHECKS_FABRIC_FINDINGS_H
#define CHECKS_FABRIC_FINDINGS_H

#include "checks/cable_faults.h"
#include "checks/check.h"
#include "fabric/places.h"

#define GRAPH_TABLES &graph_node_table, &graph_port_table

#define RETRY_EXCEEDED "\"retry exceeded\" (completion status 12)"

/* Adds a finding about a node, or about a cable, with its subject, subnet and place. */
struct finding_row *node_finding(struct inspection *inspection, enum severity severity,
				 const struct graph_node *node);
struct finding_row *cable_finding(struct inspection *inspection, enum severity severity,
				  const struct cable *cable);

/* The shard of a cable's lower end judges it. */
static inline bool cable_is_in_shard(const struct cable *cable)
{
	return cable->ends[0]->node->in_shard;
}

/* A fabric with a fault on every cable must not flood Prometheus. Zeroed means that none is used.
 */
struct ration {
	size_t used[SEVERITY_CRITICAL + 1];
};

/* Counts a finding, and returns whether it may be made. */
bool ration_allows(struct ration *ration, enum severity severity);

/* Says how many were not made, as "12 more " and `what`, in a finding with the subject "more". */
void ration_close(struct inspection *inspection, const struct ration *ration, const char *what);

/* Adds the errors and drops that each end has counted to the evidence. */
void cite_counts(struct finding_row *finding, const struct graph *graph, const struct cable *cable);

/* Records what the physical collector did not see, on a host that looks at a fabric. */
void skip_unseen_physical_layer(struct inspection *inspection);

/* "s" unless the count is 1. */
static inline const char *plural(size_t count)
{
	return count == 1 ? "" : "s";
}

#endif
