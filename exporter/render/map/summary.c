/* The top of the map's pages. The verdict is on the fabric alone, and not on this host. */
#include "checks/check.h"
#include "checks/topics.h"
#include "render/map/map_page.h"
#include "render/map/sections.h"
#include "render/page.h"
#include "rows/physical.h"
#include "rows/sm.h"
#include "snapshot/own_tables.h"

#define MOST_IN_VIEW_WITH_INFO 3
#define MOST_IN_VIEW 6
#define MOST_LISTED 200

static const char *fabric_collector(void)
{
	return collectors[collector_of_table(&graph_node_table)]->name;
}

uint32_t map_collectors(void)
{
	return collector_bit(collector_of_table(&graph_node_table)) |
	       collector_bit(collector_of_table(&census_table)) |
	       collector_bit(collector_of_table(&bit_error_table));
}

bool map_has_collector(const struct snapshot *snapshot)
{
	return snapshot_select(snapshot, &job_table, fabric_collector()).count ||
	       snapshot_select(snapshot, &unavailable_table, fabric_collector()).count ||
	       snapshot_view(snapshot, &graph_node_table).count;
}

/* Each of these appends why the fabric cannot be called healthy, or returns false. */

static bool explain_collector(const struct snapshot *snapshot, const char *name,
			      struct buffer *reason)
{
	const struct unavailable_row *missing =
		view_first(snapshot_select(snapshot, &unavailable_table, name));

	if (missing) {
		buffer_printf(reason, "the %s collector could not run: %s", name, missing->message);
		return true;
	}
	FOR_EACH_ROW(job_row, job, snapshot_select(snapshot, &job_table, name)) {
		if (reading_positive(job->success))
			continue;
		if (reading_known(job->success))
			buffer_printf(reason, "the %s collector failed%s%s: %s", name,
				      job->device[0] ? " on " : "", job->device, job->problem);
		else
			buffer_printf(reason, "the %s collector's first sweep has not finished",
				      name);
		return true;
	}
	if (!snapshot_select(snapshot, &truncation_table, name).count)
		return false;
	buffer_printf(reason, "the %s collector saw only a part of the fabric", name);
	return true;
}

static bool explain_collectors(const struct snapshot *snapshot, struct buffer *reason)
{
	if (!map_has_collector(snapshot)) {
		if (snapshot_view(snapshot, &origin_table).count)
			buffer_puts(reason,
				    "the report has no fabric: make one with --collector.fabric");
		else
			buffer_puts(reason,
				    "the fabric collector is off: --collector.fabric turns it "
				    "on, and one host of a fabric is enough");
		return true;
	}
	return explain_collector(snapshot, fabric_collector(), reason) ||
	       explain_collector(snapshot, collectors[collector_of_table(&census_table)]->name,
				 reason);
}

static bool explain_graph(const struct graph *graph, struct buffer *reason)
{
	if (snapshot_gap(graph->snapshot, &graph_node_table).whole ||
	    snapshot_gap(graph->snapshot, &graph_port_table).whole) {
		buffer_puts(reason, "the report lacks the tables of the fabric's graph");
		return true;
	}
	if (!graph->n_known || !graph->n_cables) {
		buffer_puts(reason,
			    "no sweep has found a cable: is an InfiniBand port of this host up?");
		return true;
	}
	FOR_EACH_NODE(node, graph) {
		if (node_is_out_of_sight(node)) {
			buffer_puts(reason,
				    "a subnet is out of sight, so its rows are the last known");
			return true;
		}
	}
	FOR_EACH_CABLE(cable, graph) {
		if (cable_is_active(cable))
			return false;
	}
	buffer_puts(reason, "no link is active: is a subnet manager running?");
	return true;
}

/* A flag about this host's own ports goes unanswered here, and that is no gap in the map. */
static bool explain_skips(const struct snapshot *snapshot, struct buffer *reason)
{
	FOR_EACH_ROW(skip_row, skip, snapshot_view(snapshot, &skip_table)) {
		if (!skip->was_asked_for)
			continue;
		if (check_is_of_fabric(skip->check) || check_is_of_managers(skip->check)) {
			buffer_puts(reason, skip->reason);
			return true;
		}
	}
	return false;
}

/* A shard draws the whole fabric, but has findings for only its own part. */
static enum tone worst_on_map(const struct map *map)
{
	enum tone worst = TONE_PLAIN;

	for (size_t i = 0; i < map->n_tiles; i++) {
		if (map->tiles[i].tone > worst && !node_is_out_of_sight(map->tiles[i].node))
			worst = map->tiles[i].tone;
	}
	return worst;
}

static size_t count_faults(struct view findings)
{
	size_t faults = 0;

	FOR_EACH_ROW(finding_row, finding, findings) {
		if (finding->severity > SEVERITY_INFO)
			faults++;
	}
	return faults;
}

static enum verdict judge(const struct map *map, struct buffer *reason)
{
	const struct snapshot *snapshot = map->graph->snapshot;
	const struct finding_row *worst = view_first(map->findings);
	size_t faults = count_faults(map->findings);
	enum tone drawn = worst_on_map(map);

	if (drawn >= TONE_WARNING && (!worst || drawn > severity_tone(worst->severity))) {
		buffer_puts(reason,
			    "the map shows a fault that is not among this exporter's findings");
		return drawn == TONE_CRITICAL ? VERDICT_CRITICAL : VERDICT_WARNING;
	}
	if (worst && worst->severity > SEVERITY_INFO) {
		/* A node's page lists only its own findings, so there the verdict names the worst.
		 */
		if (map->chosen)
			return verdict_of(snapshot, map->findings, reason);
		buffer_printf(reason, "%zu %s attention", faults,
			      faults == 1 ? "finding needs" : "findings need");
		return (enum verdict)worst->severity;
	}
	if (explain_collectors(snapshot, reason) || explain_graph(map->graph, reason) ||
	    explain_skips(snapshot, reason))
		return VERDICT_UNKNOWN;
	buffer_puts(reason, "no fault found in the fabric");
	if (map->graph->outlook->shards > 1)
		buffer_puts(reason, ", as far as this shard can tell");
	if (map->findings.count)
		buffer_printf(reason, "; %zu info finding%s", map->findings.count,
			      plural(map->findings.count));
	return VERDICT_OK;
}

static void add_limits(struct buffer *out, const struct graph *graph)
{
	const struct outlook_row *outlook = graph->outlook;
	size_t inactive = 0;

	FOR_EACH_CABLE(cable, graph) {
		if (cable->status == CABLE_UP && !cable_is_active(cable) &&
		    !cable_has_role(cable, ROLE_AGGREGATION))
			inactive++;
	}
	if (inactive)
		buffer_printf(out,
			      "<p class=\"note info\"><b>Not active</b> No subnet manager has "
			      "brought %zu cable%s into use.</p>\n",
			      inactive, plural(inactive));
	buffer_puts(out, "<p class=\"dim\">");
	if (reading_known(outlook->swept_at))
		buffer_printf(out, "Swept at %s. ", time_in_words(outlook->swept_at).text);
	if (outlook->shards > 1)
		buffer_printf(out,
			      "This is shard %d/%d. It sees every cable, but has no counters or "
			      "findings for those of other shards. ",
			      outlook->shard, outlook->shards);
	if (graph->n_known && !outlook->has_past && !graph->has_plan)
		buffer_puts(
			out,
			"With no plan and no earlier sweep, what was already gone is not shown.");
	buffer_puts(out, "</p>\n");
}

void add_summary(struct buffer *out, const struct map *map)
{
	struct buffer reason = { 0 }, gap = { 0 };
	enum verdict verdict = judge(map, &reason);

	page_verdict(out, verdict, buffer_string(&reason));

	/* A fault must not hide that the rest is stale. */
	if (verdict != VERDICT_UNKNOWN && explain_collectors(map->graph->snapshot, &gap))
		page_verdict(out, VERDICT_UNKNOWN, buffer_string(&gap));
	if (!map->chosen)
		add_findings(out, map->findings, FINDING_LINKED);
	add_limits(out, map->graph);
	buffer_free(&reason);
	buffer_free(&gap);
}

void add_findings(struct buffer *out, struct view findings, unsigned int manner)
{
	size_t faults = count_faults(findings), in_view = findings.count;

	/* Information must not push the map out of the window. */
	if (in_view > MOST_IN_VIEW_WITH_INFO)
		in_view = faults;
	if (in_view > MOST_IN_VIEW)
		in_view = MOST_IN_VIEW;
	for (size_t i = 0; i < in_view; i++)
		page_finding(out, findings.rows[i], i < faults ? manner : manner & FINDING_LINKED);
	if (in_view == findings.count)
		return;
	buffer_printf(out, "<details><summary>%zu %s finding%s</summary>\n",
		      findings.count - in_view, in_view < faults ? "more" : "info",
		      plural(findings.count - in_view));
	for (size_t i = in_view; i < findings.count && i < MOST_LISTED; i++)
		page_finding(out, findings.rows[i], manner & FINDING_LINKED);
	if (findings.count > MOST_LISTED)
		buffer_printf(out, "<p>These are the first %d of %zu.</p>", MOST_LISTED,
			      findings.count);
	buffer_puts(out, "</details>\n");
}
