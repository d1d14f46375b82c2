/* Checks of errors and drops on the fabric's cables. Each cable has one finding, for both ends. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/bit_errors.h"
#include "checks/cable_evidence.h"
#include "checks/fabric_findings.h"
#include "rows/port.h"
#include "snapshot/own_tables.h"

#define HOW_TO_CLEAR                                                                               \
	"Clearing its counters with `perfquery -R LID PORT`, at both ends, ends this finding."

/* A cable with counts that are not rising. If there are too many, those with the most are told. */
struct worn_cable {
	const struct cable *cable;
	double count;
};

static int compare_wear(const void *a, const void *b)
{
	const struct worn_cable *left = a, *right = b;

	if (left->count != right->count)
		return left->count > right->count ? -1 : 1;
	return compare_numbers((uintptr_t)left->cable, (uintptr_t)right->cable);
}

/* How one of the two checks of counters tells of a cable. */
struct counter_check {
	enum cable_fault fault;
	double (*count)(const struct graph *graph, const struct cable *cable);
	void (*report_rise)(struct inspection *inspection, const struct cable *cable);
	void (*report_count)(struct finding_row *finding, const struct graph *graph,
			     const struct cable *cable);
	const struct check *of_local_port; /* says the same of this host's own cable */
	const char *what;
};

static bool is_told_by_local_port(const struct inspection *inspection, const struct cable *cable,
				  const struct check *check, enum severity severity)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		const struct graph_port *end =
			graph_find_port(inspection->graph, port->node_guid, port->port);

		if (end && end->cable == cable &&
		    check_has_found_on(inspection, check, severity, port->device, port->port))
			return true;
	}
	return false;
}

/* Only the shard of the upper end has that end's bit errors, so it tells what they alone show. */
static bool is_this_shards_to_tell(const struct graph *graph, const struct cable *cable,
				   enum cable_fault fault)
{
	if (cable_is_in_shard(cable))
		return true;
	return fault == FAULT_ERRORS && !sweep_shows_rising_errors(graph, cable);
}

static void judge_counters(struct inspection *inspection, const struct counter_check *check)
{
	struct buffer worn = { 0 };
	struct ration ration = { 0 };

	if (inspection->graph->n_nodes && looked_only_once(inspection))
		check_skip(inspection, ONE_LOOK);
	FOR_EACH_CABLE(cable, inspection->graph) {
		enum cable_fault fault = cable_fault(inspection->graph, cable);
		struct worn_cable entry = { cable, check->count(inspection->graph, cable) };

		if (!is_this_shards_to_tell(inspection->graph, cable, fault) ||
		    cable_has_role(cable, ROLE_AGGREGATION))
			continue;
		if (fault == check->fault &&
		    !is_told_by_local_port(inspection, cable, check->of_local_port,
					   SEVERITY_WARNING) &&
		    ration_allows(&ration, SEVERITY_WARNING))
			check->report_rise(inspection, cable);
		else if (entry.count > 0 && (fault == FAULT_NONE || fault >= FAULT_DEGRADED))
			buffer_add(&worn, &entry, sizeof(entry));
	}
	sort(worn.data, BUFFER_COUNT(&worn, struct worn_cable), sizeof(struct worn_cable),
	     compare_wear);
	for (size_t i = 0; i < BUFFER_COUNT(&worn, struct worn_cable); i++) {
		const struct cable *cable = BUFFER_ITEMS(&worn, struct worn_cable)[i].cable;
		struct finding_row *finding;

		if (!ration_allows(&ration, SEVERITY_INFO))
			continue;
		finding = cable_finding(inspection, SEVERITY_INFO, cable);
		finding->symptom[0] = '\0';
		check->report_count(finding, inspection->graph, cable);
		cite_counts(finding, inspection->graph, cable);
	}
	ration_close(inspection, &ration, check->what);
	buffer_free(&worn);
}

/* Both ends count the same drop. */
static struct reading drops_of(const struct graph *graph, const struct cable *cable)
{
	struct reading first = port_count(graph, cable->ends[0], CABLE_DROPS);
	struct reading second = port_count(graph, cable->ends[1], CABLE_DROPS);

	return first.value > second.value ? first : second;
}

static double count_drops(const struct graph *graph, const struct cable *cable)
{
	return (double)drops_of(graph, cable).value;
}

static void report_flapping(struct inspection *inspection, const struct cable *cable)
{
	struct finding_row *finding = cable_finding(inspection, SEVERITY_WARNING, cable);
	struct rise drops = cable_drops(inspection->graph, cable);

	SUMMARY(finding, "The link from %s keeps dropping: %" PRIu64 " times in %s.",
		CABLE_WORDS(cable), drops.amount, duration_in_words(drops.seconds).text);
	finding_cite(finding, "it is %s now", cable->status == CABLE_UP ? "up" : "down");
	cite_down_reasons(finding, inspection->graph, cable);
	cite_cable_parts(finding, inspection->graph, cable);
	cite_counts(finding, inspection->graph, cable);
	ADVICE(finding,
	       "Unless either end keeps restarting, reseat the cable, then replace it, then "
	       "try another switch port. " HOW_TO_CLEAR);
}

static void report_drops(struct finding_row *finding, const struct graph *graph,
			 const struct cable *cable)
{
	struct reading drops = drops_of(graph, cable);

	SUMMARY(finding, "The link from %s has had %s%" PRIu64 " drop%s.", CABLE_WORDS(cable),
		drops.state == READING_AT_CEILING ? "at least " : "", drops.value,
		plural(drops.value));
	cite_down_reasons(finding, graph, cable);
	ADVICE(finding, "They may be old, and each restart of either end counts one.");
}

extern const struct check link_flapping_check, link_errors_check;

static void check_cable_flapping(struct inspection *inspection)
{
	static const struct counter_check check = {
		FAULT_FLAPPING, count_drops,	      report_flapping,
		report_drops,	&link_flapping_check, "links have dropped",
	};

	judge_counters(inspection, &check);
}

const struct check cable_flapping_check = {
	.name = "cable_flapping",
	.run = check_cable_flapping,
	.topic = ABOUT_FABRIC,
	.needs = { GRAPH_TABLES },
	.uses = { &port_table, &process_table },
	.symptom = RETRY_EXCEEDED ", each time that routes change",
	.is_everyday = true,
};

static double count_errors(const struct graph *graph, const struct cable *cable)
{
	double count = 0;

	for (int counter = 0; counter < N_CABLE_ERRORS; counter++)
		count += (double)port_count(graph, cable->ends[0], counter).value +
			 (double)port_count(graph, cable->ends[1], counter).value;
	return count;
}

/* Returns whether this end has any. */
static bool list_rising_errors(struct buffer *out, const struct graph *graph,
			       const struct graph_port *port)
{
	struct excess excess = port_symbol_excess(graph, port);
	bool any = false;

	for (int counter = 0; counter < N_CABLE_ERRORS; counter++) {
		struct rise rise;

		if (port_error_is_rising(graph, port, counter))
			rise = port_error_rise(graph, port, counter);
		else if (counter == CABLE_SYMBOL_ERRORS && excess.rise.amount)
			rise = excess.rise;
		else
			continue;
		buffer_printf(out, "%s%s by %s", out->length ? ", " : "",
			      cable_counter_names[counter], rise_in_words(rise).text);
		any = true;
	}
	if (any)
		buffer_printf(out, " at %s", NODE_WORDS(port->node));
	return any;
}

static void cite_error_ratio(struct finding_row *finding, const struct graph *graph,
			     const struct graph_port *port)
{
	struct excess excess = port_symbol_excess(graph, port);

	if (excess.rise.amount)
		finding_cite(finding,
			     "%s has had %s%.2g symbol errors a bit%s, and the limit is %g",
			     NODE_WORDS(port->node), excess.is_since_clear ? "" : "at least ",
			     excess.ratio, excess.is_since_clear ? " since its last reset" : "",
			     excess.limit);
}

static void report_rising_errors(struct inspection *inspection, const struct cable *cable)
{
	const struct graph_port *ends[] = { cable_bottom(cable), cable_top(cable) };
	struct finding_row *finding = cable_finding(inspection, SEVERITY_WARNING, cable);
	struct buffer rises = { 0 };
	bool was_watched = false;

	cite_cable_parts(finding, inspection->graph, cable);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!list_rising_errors(&rises, inspection->graph, ends[i]))
			continue;
		if (!port_symbol_excess(inspection->graph, ends[i]).is_since_clear)
			was_watched = true;
		cite_error_ratio(finding, inspection->graph, ends[i]);
		cite_weak_lane(finding, inspection->graph, ends[i]);
	}
	cite_counts(finding, inspection->graph, cable);
	ADVICE(finding,
	       "Reseat the cable, clean optical connectors, then replace it. An end counts "
	       "what it receives, so the fault may be at the other.");
	if (was_watched) {
		SUMMARY(finding, "Errors on the cable from %s are rising: %s.", CABLE_WORDS(cable),
			buffer_string(&rises));
		finding_advise_more(finding, HOW_TO_CLEAR);
	} else {
		SUMMARY(finding, "The cable from %s has had too many errors: %s.",
			CABLE_WORDS(cable), buffer_string(&rises));
		finding_advise_more(finding, "That is the average since the last reset. A server "
					     "shows within 12 minutes whether they go on.");
	}
	buffer_free(&rises);
}

static void cite_bit_errors(struct finding_row *finding, const struct graph *graph,
			    const struct graph_port *port)
{
	const struct bit_error_row *row = port_bit_errors(graph, port);

	if (row && reading_positive(row->symbol_errors) && reading_positive(row->received_bits))
		finding_cite(finding, "%s has had %.2g symbol errors a bit since its last reset",
			     NODE_WORDS(port->node),
			     reading_quantity(row->symbol_errors) /
				     reading_quantity(row->received_bits));
}

static void report_errors(struct finding_row *finding, const struct graph *graph,
			  const struct cable *cable)
{
	bool is_full = false;

	for (int counter = 0; counter < N_CABLE_ERRORS; counter++) {
		if (port_count(graph, cable->ends[0], counter).state == READING_AT_CEILING ||
		    port_count(graph, cable->ends[1], counter).state == READING_AT_CEILING)
			is_full = true;
	}
	SUMMARY(finding, "The cable from %s has counted %s%.0f error%s.", CABLE_WORDS(cable),
		is_full ? "at least " : "", count_errors(graph, cable),
		count_errors(graph, cable) > 1 ? "s" : "");
	cite_cable_parts(finding, graph, cable);
	cite_bit_errors(finding, graph, cable->ends[0]);
	cite_bit_errors(finding, graph, cable->ends[1]);
	if (is_full) {
		ADVICE(finding,
		       "A counter is full, and cannot show whether they rise. Clear it with "
		       "`perfquery -R LID PORT`, and look again.");
		return;
	}
	ADVICE(finding, "They may be old, and a link counts a few as it trains. `doctor "
			"--collector.fabric --window=1m` shows whether they rise.");
}

static void check_cable_errors(struct inspection *inspection)
{
	static const struct counter_check check = {
		FAULT_ERRORS,  count_errors,	   report_rising_errors,
		report_errors, &link_errors_check, "cables have counted errors",
	};
	size_t unread = 0;

	judge_counters(inspection, &check);
	FOR_EACH_CABLE(cable, inspection->graph) {
		if (cable_is_in_shard(cable) && cable->status == CABLE_UP &&
		    !cable_has_role(cable, ROLE_AGGREGATION) &&
		    (!cable->ends[0]->counters || !cable->ends[1]->counters))
			unread++;
	}
	if (unread)
		check_skip(inspection, "%zu cable%s did not give the counters of both ends", unread,
			   plural(unread));
}

const struct check cable_errors_check = {
	.name = "cable_errors",
	.run = check_cable_errors,
	.topic = ABOUT_FABRIC,
	.needs = { GRAPH_TABLES },
	.uses = { &port_table, &process_table },
	.symptom = "less bandwidth, then " RETRY_EXCEEDED,
	.is_everyday = true,
};
