#include "checks/port_count.h"

#include <stdlib.h>

#include "checks/ports.h"
#include "snapshot/own_tables.h"

struct subnet_count {
	char subnet[SUBNET_NAME_SIZE]; /* "" counts every port */
	struct port_count count;
};

/* The subnets that the expectations name, sorted, so that each port is looked at only once. */
struct tally {
	struct subnet_count *subnets;
	size_t n_subnets;
};

static bool can_count(const struct port_row *port)
{
	return port_row_carries_jobs(port) && !port_row_is_unassigned(port);
}

bool port_is_counted(const struct port_row *port, const struct expectation *expectation)
{
	return can_count(port) && expectation_applies(expectation, port->subnet);
}

static int compare_subnets(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* Of entries with the same name, the search always finds the same one. */
static struct subnet_count *find_subnet(const struct tally *tally, const char *subnet)
{
	return (struct subnet_count *)search(subnet, tally->subnets, tally->n_subnets,
					     sizeof(*tally->subnets), compare_subnets);
}

static void add_to_subnet(const struct tally *tally, const char *subnet, struct port_count more)
{
	struct subnet_count *entry = find_subnet(tally, subnet);

	if (!entry)
		return;
	entry->count.active += more.active;
	entry->count.unknown += more.unknown;
	entry->count.physical += more.physical;
	entry->count.active_virtual += more.active_virtual;
}

static void add(const struct tally *tally, const char *subnet, struct port_count more)
{
	add_to_subnet(tally, "", more);
	if (subnet[0])
		add_to_subnet(tally, subnet, more);
}

static void take_ports(const struct inspection *inspection, const struct tally *tally)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct port_count one = {
			.active = port_row_is_active(port),
			.unknown = !reading_known(port->link.state),
			.physical = port->function == FUNCTION_PHYSICAL,
		};

		if (port->function == FUNCTION_VIRTUAL)
			one.active_virtual = one.active;
		if (can_count(port) && !port_is_lent_function(inspection, port))
			add(tally, port->subnet, one);
	}
	FOR_EACH_ROW(job_row, job, jobs_of(inspection, &port_table)) {
		if (!job->answered)
			add(tally, subnet_of(inspection, job->device),
			    (struct port_count){ .unknown = 1 });
	}
}

struct port_count *count_expected_ports(const struct inspection *inspection)
{
	const struct buffer *flags = &inspection->config->expected_active_ports;
	const struct expectation *expected = BUFFER_ITEMS(flags, struct expectation);
	size_t n_expected = BUFFER_COUNT(flags, struct expectation);
	struct tally tally = { xcalloc(n_expected, sizeof(*tally.subnets)), n_expected };
	struct port_count *counts = xcalloc(n_expected, sizeof(*counts));

	for (size_t i = 0; i < n_expected; i++)
		TEXT_COPY(tally.subnets[i].subnet, expected[i].subnet);
	sort(tally.subnets, n_expected, sizeof(*tally.subnets), compare_subnets);
	if (n_expected)
		take_ports(inspection, &tally);
	for (size_t i = 0; i < n_expected; i++)
		counts[i] = find_subnet(&tally, expected[i].subnet)->count;
	free(tally.subnets);
	return counts;
}
