/*
 * The physical collector: bit errors, cables and the health of switches, by NVIDIA's vendor Gets.
 * A node has its first turn at once, and then one in each interval. Each job gives a slice of the
 * nodes their turn, and hands back the latest readings of them all.
 */
#include <errno.h>

#include "physical/node_rows.h"
#include "physical/steps.h"
#include "physical/visits.h"

/* At the deadline the engine still waits for the answers that are due, which can take this long. */
#define LONGEST_WAIT SECOND

extern const struct collector physical_collector;

static bool node_has_errors(const struct node_record *record)
{
	for (unsigned int number = 0; number < record->n_ports; number++) {
		if (port_has_errors(&record->ports[number]))
			return true;
	}
	return false;
}

static void choose_nodes(const struct context *context, const struct visit_plan *plan)
{
	unsigned int slices = collector_slices(&physical_collector, context->interval);
	struct records *records = plan->records;

	records->jobs++;
	for (size_t i = 0; i < records->n_nodes; i++) {
		struct node_record *record = &records->nodes[i];
		bool is_due = record->slot % slices == records->jobs % slices;

		if (plan->is_second_look)
			record->due_since = node_has_errors(record) ? records->jobs : 0;
		else if (record->ports && is_due && !record->due_since)
			record->due_since = records->jobs;
	}
}

static void add_rows(const struct records *records, int64_t oldest, const char *subnet,
		     struct output *output)
{
	for (size_t i = 0; i < records->n_nodes; i++) {
		const struct node_record *record = &records->nodes[i];

		if (!record->visited_at || record->visited_at < oldest)
			continue;
		node_rows_add(&output->rows, record, subnet);
		if (node_has_errors(record))
			output->outcome.look_again = true;
	}
}

static void read_subnet(struct context *context, struct local_port *local, struct subnet *subnet,
			int64_t started_at, struct output *output)
{
	const struct config *config = context->config;
	int64_t timeout = context->deadline - started_at;
	struct records *records = records_of_subnet(subnet, config->shard);
	struct visit_plan plan = {
		.context = context,
		.subnet = subnet,
		.records = records,
		.engine = &local->engine,
		.deadline = context->deadline - earliest(LONGEST_WAIT, timeout / 2),
		.longest_turn = timeout / 2,
		.topology_is_fresh = subnet->discovered_at >= started_at && !subnet->changed,
		.is_second_look = config->diagnosing && records->jobs > 0,
	};

	/* A node's turn is only this late if jobs keep running out of time. */
	int64_t oldest = started_at - INTERVALS_SERVED * (context->interval + timeout);
	int error;

	choose_nodes(context, &plan);
	error = visits_run(&plan);
	if (error && error != -ETIME) {
		output_failure(output, "the port failed during a round: %s", strerror(-error));
		return;
	}

	/* A second look does not make up for what the first had no time for. */
	records->is_behind = error == -ETIME || (plan.is_second_look && records->is_behind);
	output->outcome.truncated = records->is_behind;
	add_rows(records, oldest, config_subnet(config, local->target.device), output);
}

/* Whether the port can send this collector's questions, which all go by LID. */
static bool can_ask(struct local_port *local, struct output *output)
{
	int error;

	if (local->is_planarized) {
		output->outcome.failed = true;
		output_unavailable(output, "planarized",
				   "%s is planarized, and the physical layer of such a fabric "
				   "cannot be read; turn this collector off",
				   local->target.device);
		return false;
	}

	/* No subnet manager has given out LIDs. That is the subnet's fault, and not this job's. */
	if (local->info.state != PORT_ACTIVE)
		return false;
	error = mad_allow_vendor(&local->engine);
	if (error)
		output_failure(output, "the port refuses vendor packets: %s", strerror(-error));
	return !error;
}

/* A job may begin with a discovery, which cannot be slowed down. So it waits a while for a sweep.
 */
static void wait_for_sweep(const struct context *context, int64_t started_at)
{
	int64_t give_up_at = started_at + (context->deadline - started_at) / 4;

	while (context_must_give_way(context) && clock_now() < give_up_at)
		clock_sleep_until(clock_now() + 10 * MILLISECOND);
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	int64_t started_at = clock_now();
	struct subnet *subnet = NULL;
	struct local_port *local;

	wait_for_sweep(context, started_at);
	local = local_port_open(context, target, output);
	if (!local)
		return;
	if (can_ask(local, output))
		subnet = subnet_enter(context, local, output);
	if (subnet && !target_compare(&subnet->via, target))
		read_subnet(context, local, subnet, started_at, output);
	local_port_close(local);
}

const struct collector physical_collector = {
	.name = "physical",
	.summary = "Bit errors, cables and the health of switches, by NVIDIA's vendor Gets; needs "
		   "umad, and turns on fabric",
	.worker = "physical",
	.gives_way_to = "mad",
	.interval = 10 * MINUTE,
	.timeout = MINUTE,
	.slices = 20,
	.tables = { &physical_gap_table, &bit_error_table, &down_reason_table, &fabric_module_table,
		    &switch_table, &switch_sensor_table, &switch_fan_table },
	.list = local_ports_list,
	.collect = collect,
};
