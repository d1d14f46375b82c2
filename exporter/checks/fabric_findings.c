#include "checks/fabric_findings.h"

#include "rows/physical.h"
#include "snapshot/own_tables.h"

#define MOST_INFO 50
#define MOST_FAULTS 200

static void say_if_out_of_sight(struct finding_row *finding, const struct graph_node *node)
{
	if (node->row && node->row->presence == NODE_OUT_OF_SIGHT)
		finding_cite(finding, "this is as last known: no sweep has reached it since %s",
			     time_in_words(node->row->unseen_since).text);
}

struct finding_row *node_finding(struct inspection *inspection, enum severity severity,
				 const struct graph_node *node)
{
	struct finding_row *finding = finding_add(inspection, severity, "", NO_PORT);

	TEXT_COPY(finding->subnet, node->subnet);
	TEXT_COPY(finding->subject, node_subject(node).text);
	TEXT_COPY(finding->where, node_located(node).text);
	say_if_out_of_sight(finding, node);
	return finding;
}

struct finding_row *cable_finding(struct inspection *inspection, enum severity severity,
				  const struct cable *cable)
{
	struct finding_row *finding = finding_add(inspection, severity, "", NO_PORT);

	TEXT_COPY(finding->subnet, cable_subnet(cable));
	TEXT_COPY(finding->subject, port_subject(cable->ends[0]).text);
	TEXT_COPY(finding->where, CABLE_WORDS(cable));
	say_if_out_of_sight(finding, cable_top(cable)->node);
	return finding;
}

static size_t most_of(enum severity severity)
{
	return severity == SEVERITY_INFO ? MOST_INFO : MOST_FAULTS;
}

bool ration_allows(struct ration *ration, enum severity severity)
{
	return ++ration->used[severity] <= most_of(severity);
}

void ration_close(struct inspection *inspection, const struct ration *ration, const char *what)
{
	for (int severity = SEVERITY_INFO; severity <= SEVERITY_CRITICAL; severity++) {
		struct finding_row *finding;

		if (ration->used[severity] <= most_of(severity))
			continue;
		finding = finding_add(inspection, severity, "", NO_PORT);
		TEXT_COPY(finding->subject, "more");
		finding->left_out = (int32_t)(ration->used[severity] - most_of(severity));
		SUMMARY(finding, "%zu more %s.", ration->used[severity] - most_of(severity), what);
		finding_cite(finding, "there are %zu in all, and only %zu are listed",
			     ration->used[severity], most_of(severity));
		ADVICE(finding, "The map at /fabric shows them all, switch by switch.");
	}
}

void cite_counts(struct finding_row *finding, const struct graph *graph, const struct cable *cable)
{
	const struct graph_port *ends[] = { cable_bottom(cable), cable_top(cable) };
	struct buffer counts = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		counts.length = 0;
		port_describe_counts(&counts, graph, ends[i]);
		if (counts.length)
			finding_cite(finding, "%s has counted %s since its last reset",
				     END_WORDS(ends[i]), buffer_string(&counts));
		else if (!ends[i]->counters && cable->status == CABLE_UP)
			finding_cite(finding, "the counters of %s were not read",
				     END_WORDS(ends[i]));
	}
	buffer_free(&counts);
}

static bool has_physical_readings(const struct inspection *inspection)
{
	return inspection->graph->has_physical_rows ||
	       snapshot_view(inspection->snapshot, &switch_sensor_table).count ||
	       snapshot_view(inspection->snapshot, &switch_fan_table).count;
}

/* A server's next job makes up for what one has left out, but a single command has no next. */
static bool physical_ran_out_of_time(const struct inspection *inspection)
{
	const char *collector = collectors[collector_of_table(&physical_gap_table)]->name;

	return inspection->config->diagnosing &&
	       snapshot_select(inspection->snapshot, &truncation_table, collector).count;
}

void skip_unseen_physical_layer(struct inspection *inspection)
{
	size_t unread = snapshot_view(inspection->snapshot, &physical_gap_table).count;

	if (inspection->graph->n_nodes)
		check_skip_unseen(inspection, &physical_gap_table);
	else if (snapshot_view(inspection->snapshot, &switch_table).count ||
		 snapshot_view(inspection->snapshot, &fabric_module_table).count)
		check_cannot_answer(inspection, "the physical layer is judged only together with "
						"the fabric collector's sweep");
	if (physical_ran_out_of_time(inspection))
		check_cannot_answer(inspection,
				    "the physical collector had no time for some nodes; "
				    "raise --collector.physical.timeout");
	else if (unread && !has_physical_readings(inspection))
		check_cannot_answer(inspection, "no node gave its physical layer; "
						"rdma_fabric_node_physical_missing says why");
	else if (unread)
		check_skip(inspection, "the physical layer of %zu node%s was not read in full",
			   unread, plural(unread));
}
