/*
 * Gives nodes their turns. Each is asked one question at a time, a few nodes are asked at once, and
 * a question that fails is put less and less often.
 */
#ifndef PHYSICAL_VISITS_H
#define PHYSICAL_VISITS_H

#include "physical/records.h"

struct visit_plan {
	const struct context *context;
	struct subnet *subnet;
	struct records *records;
	struct mad_engine *engine;
	int64_t deadline;
	int64_t longest_turn;
	bool topology_is_fresh;
	bool is_second_look;
};

/*
 * Visits the nodes that are due, those that have waited longest first. Returns 0; -ETIME if some
 * are still due; or another negative errno if the port has failed.
 */
int visits_run(const struct visit_plan *plan);

#endif
