#include "checks/host_faults.h"

#include <ctype.h>
#include <stdlib.h>

#include "checks/ports.h"
#include "fabric/places.h"

#define SLOW_JOBS "jobs that use every rail fail to start, or run slower"

static const struct {
	const char *check, *predicate, *advice;
} kinds[] = {
	[FAULT_LOST] = { "switch_down", "ends at a switch that does not answer",
			 "Check the switch's power." },
	[FAULT_MISCABLED] = { "miscabled", "is not as the plan has it",
			      "Move the cable, or correct the plan." },
	[FAULT_FLAPPING] = { "cable_flapping", "keeps dropping", "Reseat or replace the cable." },
	[FAULT_DOWN] = { "cable_down", "is down",
			 "Check that both ends are powered and enabled, then reseat the cable." },
	[FAULT_ERRORS] = { "cable_errors", "has rising errors",
			   "Clean and reseat the cable, or replace it." },
	[FAULT_DEGRADED] = { "link_degraded", "runs slower than it should",
			     "Reseat or replace the cable." },
	[FAULT_MODULE] = { "module_alarm", "has a module that is past its own limits",
			   "The switch's page on the map has the module's readings." },
};

const char *check_of_fault(enum cable_fault fault)
{
	return kinds[fault].check;
}

/* A finding that no check of the registry makes ranks after them all. */
static struct finding_row *add(struct host_scope *scope, const char *check, const char *subnet)
{
	struct finding_row *finding = rows_add(snapshot_own_rows(scope->kept), &finding_table);
	size_t rank = 0;

	while (rank < n_checks && !text_equal(checks[rank]->name, check))
		rank++;
	TEXT_COPY(finding->check, check);
	finding->severity = SEVERITY_WARNING;
	finding->port = NO_PORT;
	TEXT_COPY(finding->subnet, subnet);
	finding->holds = reading_of(1);
	finding->rank = (int32_t)rank;
	if (rank < n_checks && checks[rank]->symptom)
		TEXT_COPY(finding->symptom, checks[rank]->symptom);
	return finding;
}

static struct finding_row *add_for_cable(struct host_scope *scope, const char *check,
					 const struct cable *cable)
{
	struct finding_row *finding = add(scope, check, cable_subnet(cable));

	TEXT_COPY(finding->subject, port_subject(cable->ends[0]).text);
	TEXT_COPY(finding->where, CABLE_WORDS(cable));
	return finding;
}

static struct finding_row *add_for_node(struct host_scope *scope, const char *check,
					const struct graph_node *node)
{
	struct finding_row *finding = add(scope, check, node->subnet);

	TEXT_COPY(finding->subject, node_subject(node).text);
	TEXT_COPY(finding->where, NODE_WORDS(node));
	return finding;
}

static void cite_end(struct finding_row *finding, const struct graph *graph,
		     const struct graph_port *port)
{
	struct buffer counts = { 0 };

	if (port_status(port) == LINK_UNKNOWN) {
		finding_cite(finding, "%s does not answer", NODE_WORDS(port->node));
		return;
	}
	port_describe_counts(&counts, graph, port);
	finding_cite(finding, "%s is %s%s%s", END_WORDS(port), port_state_name(port->row->state),
		     counts.length ? ", and has counted " : "", buffer_string(&counts));
	if (port->planned && port->planned != port_far_end(port))
		finding_cite(finding, "the plan leads it to %s", END_WORDS(port->planned));
	buffer_free(&counts);
}

void report_faulty_cable(struct host_scope *scope, const struct cable *cable,
			 enum cable_fault fault)
{
	struct finding_row *finding = add_for_cable(scope, kinds[fault].check, cable);

	SUMMARY(finding, "The cable from %s %s.", CABLE_WORDS(cable), kinds[fault].predicate);
	cite_end(finding, scope->graph, cable_bottom(cable));
	cite_end(finding, scope->graph, cable_top(cable));
	ADVICE(finding, "%s", kinds[fault].advice);
}

void report_dead_switch(struct host_scope *scope, const struct graph_node *node)
{
	struct finding_row *finding = add_for_node(scope, kinds[FAULT_LOST].check, node);

	finding->severity = SEVERITY_CRITICAL;
	SUMMARY(finding, "%s does not answer.", NODE_WORDS(node));
	if (node->row)
		finding_cite(finding, "it has not been seen since %s",
			     time_in_words(node->row->unseen_since).text);
	else
		finding_cite(finding, "only the plan has it");
	ADVICE(finding, "%s", kinds[FAULT_LOST].advice);
}

void report_inactive_cable(struct host_scope *scope, const struct cable *cable)
{
	struct finding_row *finding = add_for_cable(scope, "port_not_active", cable);

	SUMMARY(finding, "The cable from %s has a link, but is not active.", CABLE_WORDS(cable));
	cite_end(finding, scope->graph, cable_bottom(cable));
	cite_end(finding, scope->graph, cable_top(cable));
	TEXT_COPY(finding->symptom, SLOW_JOBS);
	ADVICE(finding, "If it stays so, see what the subnet manager's log (opensm.log) says of "
			"these ports.");
}

void report_uncabled_adapter(struct host_scope *scope, const struct graph_node *adapter)
{
	struct finding_row *finding = add_for_node(scope, kinds[FAULT_DOWN].check, adapter);

	SUMMARY(finding, "%s has no link to the fabric.", NODE_WORDS(adapter));
	finding_cite(finding, "the adapter is known, but no switch port leads to it");
	ADVICE(finding, "Run `" PROGRAM " doctor` on that host.");
}

struct kin {
	char *family; /* the host's name without its digits and domain */
	const struct listed_host *host;
};

static char *family_of(const char *name)
{
	struct buffer family = { 0 };

	for (; *name && *name != '.'; name++) {
		if (!isdigit((unsigned char)*name))
			buffer_putc(&family, (char)tolower((unsigned char)*name));
	}
	return buffer_string(&family);
}

static int compare_kin(const void *a, const void *b)
{
	const struct kin *left = a, *right = b;
	int order = strcmp(left->family, right->family);

	return order ? order : compare_numbers(left->host->n_links, right->host->n_links);
}

/* The family is in the order of its numbers of links, so at least half have as many as the middle.
 */
static void judge_family(struct host_scope *scope, const struct kin *family, size_t count)
{
	size_t usual = family[count / 2].host->n_links;

	for (const struct kin *kin = family; kin->host->n_links < usual; kin++) {
		struct finding_row *finding = add(scope, "too_few_links", "");

		TEXT_COPY(finding->subject, kin->host->name);
		TEXT_COPY(finding->where, kin->host->name);
		SUMMARY(finding, "%s has %zu %s to the fabric, where hosts like it have %zu.",
			kin->host->name, kin->host->n_links,
			kin->host->n_links == 1 ? "link" : "links", usual);
		finding_cite(finding,
			     "at least half of the %zu listed hosts whose names differ from it "
			     "only in digits have that many",
			     count);
		if (scope->hosts.n_nameless)
			finding_cite(finding, "the fabric has adapters with a factory description, "
					      "which may be this host's");
		TEXT_COPY(finding->symptom, SLOW_JOBS);
		ADVICE(finding, "Run `" PROGRAM " doctor` on that host, which shows a port that is "
				"down or an adapter that is missing.");
	}
}

/* Without a memory or a plan, a link that is down leaves no trace but this. */
void report_hosts_short_of_links(struct host_scope *scope)
{
	struct kin *all = xcalloc(scope->hosts.n_found, sizeof(*all));
	size_t count = 0, start = 0;

	for (size_t i = 0; i < scope->hosts.n_found; i++) {
		const struct listed_host *host = &scope->hosts.found[i];

		if (!host->is_guid)
			all[count++] = (struct kin){ family_of(host->name), host };
	}
	sort(all, count, sizeof(*all), compare_kin);
	for (size_t end = 1; end <= count; end++) {
		if (end < count && text_equal(all[end].family, all[start].family))
			continue;
		judge_family(scope, all + start, end - start);
		start = end;
	}
	for (size_t i = 0; i < count; i++)
		free(all[i].family);
	free(all);
}
