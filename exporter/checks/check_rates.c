/* Checks of how fast the links run. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/fabric_findings.h"
#include "checks/like_ports.h"
#include "checks/neighbors.h"
#include "checks/port_count.h"
#include "checks/ports.h"

#define LESS_BANDWIDTH "no error, only less bandwidth"

/* The --expect.rate that applies, or NULL. One for the port's own subnet beats one for all. */
static const struct expectation *expected_rate(const struct config *config,
					       const struct port_row *port)
{
	const struct expectation *rates = BUFFER_ITEMS(&config->expected_rates, struct expectation);
	const struct expectation *best = NULL;

	for (size_t i = 0; i < BUFFER_COUNT(&config->expected_rates, struct expectation); i++) {
		if (!port_is_counted(port, &rates[i]))
			continue;
		if (!best || rates[i].subnet[0] || !best->subnet[0])
			best = &rates[i];
	}
	return best;
}

static bool has_rate(const struct port_row *port)
{
	return port_row_is_active(port) && reading_known(port->link.rate);
}

static void cite_lanes_and_advise(const struct inspection *inspection, struct finding_row *finding,
				  const struct port_row *port)
{
	if (reading_known(port->link.width) && !port_row_is_ethernet(port))
		finding_cite(finding, "the link has %" PRIu64 " lanes", port->link.width.value);
	cite_neighbor(inspection, finding);
	if (port_row_is_ethernet(port))
		ADVICE(finding,
		       "Reseat or replace the cable, and compare the speeds enabled at both ends; "
		       "`ethtool %s` shows the result.",
		       SHELL_WORD_OR(port->netdev, "INTERFACE"));
	else
		ADVICE(finding,
		       "Reseat or replace the cable, and compare the speeds enabled at both ends; "
		       "`ibstatus %s` shows the result.",
		       SHELL_WORD(port->device));
}

static void report_slow_cable(struct inspection *inspection, const struct cable *cable)
{
	struct finding_row *finding = cable_finding(inspection, SEVERITY_WARNING, cable);
	const struct graph_port *end = cable->ends[0];

	/* Its series was released without this label, and users' joins depend on that. */
	finding->where[0] = '\0';
	if (end->planned == cable->ends[1] && reading_positive(end->plan_row->rate)) {
		SUMMARY(finding, "The cable from %s runs below its planned rate.",
			CABLE_WORDS(cable));
		finding_cite(finding,
			     "%g Gb/s on %" PRIu64 " lanes, where line %d of the plan has %g",
			     gigabits(end->row->rate), end->row->width.value, end->plan_row->line,
			     gigabits(end->plan_row->rate));
	} else {
		SUMMARY(finding, "The cable from %s runs below what both ends have enabled.",
			CABLE_WORDS(cable));
		finding_cite(finding,
			     "%g Gb/s on %" PRIu64 " lanes, where %g Gb/s on %" PRIu64
			     " is possible",
			     gigabits(end->row->rate), end->row->width.value,
			     gigabits(end->row->expected_rate), end->row->expected_width.value);
	}
	ADVICE(finding, "Reseat or replace the cable, which may also be one made for less; "
			"`iblinkinfo` shows the result.");
}

static void check_cables(struct inspection *inspection)
{
	struct ration ration = { 0 };

	FOR_EACH_CABLE(cable, inspection->graph) {
		if (cable->due_rate && cable_is_in_shard(cable) &&
		    ration_allows(&ration, SEVERITY_WARNING))
			report_slow_cable(inspection, cable);
	}
	ration_close(inspection, &ration, "cables run too slowly");
}

/* A virtual function has its parent's cable, unless the site has put it on a subnet of its own. */
static bool parent_speaks_for(const struct inspection *inspection, const struct port_row *port,
			      const struct expectation *expected)
{
	if (!port->parent[0])
		return port_is_lent_function(inspection, port);
	return expectation_applies(expected, subnet_of(inspection, port->parent));
}

static void judge_expected_rates(struct inspection *inspection, struct view group, void *data)
{
	bool has_other_kinds = group.count < *(const size_t *)data;
	bool any_reaches_it = false;

	FOR_EACH_ROW(port_row, port, group) {
		const struct expectation *expected = expected_rate(inspection->config, port);

		if (expected && has_rate(port) && port->link.rate.value >= expected->value)
			any_reaches_it = true;
	}
	FOR_EACH_ROW(port_row, port, group) {
		const struct expectation *expected = expected_rate(inspection->config, port);
		struct finding_row *finding;
		double wanted;

		if (!expected || !has_rate(port) || port->link.rate.value >= expected->value ||
		    parent_speaks_for(inspection, port, expected))
			continue;
		wanted = gigabits(reading_of(expected->value));
		finding = finding_add(inspection, SEVERITY_WARNING, port->device, port->port);
		SUMMARY(finding, "%s port %d runs at %g Gb/s instead of %g.", port->device,
			port->port, gigabits(port->link.rate), wanted);
		finding_cite(finding, "--expect.rate is %g", wanted);
		cite_lanes_and_advise(inspection, finding, port);
		if (has_other_kinds && !any_reaches_it && !expected->subnet[0])
			finding_advise_more(
				finding,
				"If this kind of port is not meant, name those that are: "
				"`--subnet=fast=DEVICE_REGEX --expect.rate=fast=%g`.",
				wanted);
	}
}

/* A subnet may be one that only other hosts have, so that is no reason for UNKNOWN. */
static void skip_unchecked_rates(struct inspection *inspection)
{
	struct view ports = rows_in(inspection, &port_table);
	bool applies_to_any = false;

	if (!jobs_of(inspection, &port_table).count)
		check_cannot_answer(inspection,
				    "no port was read, so --expect.rate cannot be checked");
	FOR_EACH_ROW(port_row, port, ports) {
		const struct expectation *expected = expected_rate(inspection->config, port);

		if (!expected || parent_speaks_for(inspection, port, expected))
			continue;
		applies_to_any = true;
		if (port_row_is_active(port) && port->link.rate.state == READING_FAILED)
			check_cannot_answer(inspection,
					    "the rate of %s port %d cannot be read, so "
					    "--expect.rate cannot be checked",
					    port->device, port->port);
	}
	if (ports.count && !applies_to_any)
		check_skip(inspection, "--expect.rate applies to no port of this host");
}

static void check_link_degraded(struct inspection *inspection)
{
	bool is_expected = inspection->config->expected_rates.length;
	size_t n_counted = 0;

	if (!is_expected && !inspection->graph->n_nodes)
		check_skip(inspection, NO_EXPECTATION);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (!port_row_is_auxiliary(port))
			n_counted++;
	}
	if (is_expected) {
		skip_unchecked_rates(inspection);
		for_each_like_group(inspection, judge_expected_rates, &n_counted);
	}
	check_cables(inspection);
}

const struct check link_degraded_check = {
	.name = "link_degraded",
	.run = check_link_degraded,
	.needs = { &port_table },
	.uses = { &device_table, GRAPH_TABLES },
	.symptom = LESS_BANDWIDTH,
};

static int compare_rates(const void *a, const void *b)
{
	return compare_numbers(*(const uint64_t *)a, *(const uint64_t *)b);
}

/* How many of the sorted rates are above this one. */
static size_t count_faster(const uint64_t *rates, size_t count, uint64_t rate)
{
	size_t faster = 0;

	while (faster < count && rates[count - 1 - faster] > rate)
		faster++;
	return faster;
}

static void judge_like_rates(struct inspection *inspection, struct view group, void *data)
{
	uint64_t *rates = xcalloc(group.count, sizeof(*rates));
	size_t count = 0;

	(void)data;
	FOR_EACH_ROW(port_row, port, group) {
		if (has_rate(port))
			rates[count++] = port->link.rate.value;
	}
	sort(rates, count, sizeof(*rates), compare_rates);
	FOR_EACH_ROW(port_row, port, group) {
		size_t faster =
			has_rate(port) ? count_faster(rates, count, port->link.rate.value) : 0;
		struct finding_row *finding;

		if (!faster || port_row_is_auxiliary(port) ||
		    expected_rate(inspection->config, port))
			continue;
		finding = finding_add(inspection,
				      is_most(faster, group) ? SEVERITY_WARNING : SEVERITY_INFO,
				      port->device, port->port);
		SUMMARY(finding, "%s port %d runs at %g Gb/s, and %zu like %s faster.",
			port->device, port->port, gigabits(port->link.rate), faster,
			faster == 1 ? "port is" : "ports are");
		finding_cite(finding, "the fastest runs at %g Gb/s",
			     gigabits(reading_of(rates[count - 1])));
		cite_lanes_and_advise(inspection, finding, port);
		finding_advise_more(finding, "If it is on another fabric, say so with `--subnet`.");
	}
	free(rates);
}

static void check_rail_slow(struct inspection *inspection)
{
	for_each_like_group(inspection, judge_like_rates, NULL);
}

const struct check rail_slow_check = {
	.name = "rail_slow",
	.run = check_rail_slow,
	.needs = { &port_table, &device_table },
	.symptom = LESS_BANDWIDTH,
};
