/* The check of the fabric's cables that are down. Each has one finding, for both ends. */
#include "checks/cable_evidence.h"
#include "checks/fabric_findings.h"
#include "checks/ports.h"

static void cite_silent_end(struct finding_row *finding, const struct graph_port *port)
{
	if (port_status(port) == LINK_UNANSWERED)
		finding_cite(finding, "%s has a link, and nothing answers beyond it",
			     END_WORDS(port));
	else if (port_status(port) == LINK_DOWN)
		finding_cite(finding, "%s is %s", END_WORDS(port),
			     physical_state_name(port->row->physical_state));
}

static bool is_disabled(const struct graph_port *port)
{
	return port->row && reading_is(port->row->physical_state, PHYSICAL_DISABLED);
}

static void advise_for_down_cable(struct finding_row *finding, const struct cable *cable)
{
	if (is_disabled(cable->ends[0]) || is_disabled(cable->ends[1]))
		ADVICE(finding,
		       "Somebody, or a fabric manager, has disabled the port. Find out why "
		       "before `ibportstate LID PORT enable`.");
	else if (finding->severity == SEVERITY_INFO)
		ADVICE(finding, "The host may be off or restarting. If it is running, use `" PROGRAM
				" doctor` there, then reseat the cable.");
	else
		ADVICE(finding, "Reseat the cable at both ends, then replace it. If it was removed "
				"on purpose, take it out of the plan; without a plan it is "
				"forgotten after a week.");
}

static void report_down_cable(struct inspection *inspection, const struct cable *cable,
			      enum severity severity)
{
	struct finding_row *finding = cable_finding(inspection, severity, cable);
	const struct graph_port *bottom = cable_bottom(cable);

	if (cable->status == CABLE_UNANSWERED)
		SUMMARY(finding, "The cable from %s has a link, but one end does not answer.",
			CABLE_WORDS(cable));
	else if (cable->was_seen)
		SUMMARY(finding, "The cable from %s is down.", CABLE_WORDS(cable));
	else
		SUMMARY(finding, "The planned cable from %s is down or missing.",
			CABLE_WORDS(cable));
	if (cable->was_seen)
		finding_cite(finding, "since %s", time_in_words(bottom->row->down_since).text);
	else
		finding_cite(finding, "line %d of the plan has it", bottom->plan_row->line);
	cite_silent_end(finding, bottom);
	cite_silent_end(finding, port_far_end(bottom));
	if (node_is_switch(bottom->node) && port_neighbor(bottom)->tier > bottom->node->tier)
		finding_cite(finding, "%s has %u of %u uplinks active", NODE_WORDS(bottom->node),
			     bottom->node->active_uplinks, bottom->node->uplinks);
	cite_down_reasons(finding, inspection->graph, cable);
	cite_cable_parts(finding, inspection->graph, cable);
	cite_counts(finding, inspection->graph, cable);
	advise_for_down_cable(finding, cable);
}

/* With nothing known of the far end, it may as well be a host that is starting as a hung switch. */
static void report_silent_far_end(struct inspection *inspection, const struct graph_port *port)
{
	struct finding_row *finding = node_finding(inspection, SEVERITY_INFO, port->node);

	TEXT_COPY(finding->subject, port_subject(port).text);
	TEXT_COPY(finding->where, END_WORDS(port));
	SUMMARY(finding, "%s has a link, but nothing answers at its far end.", END_WORDS(port));
	finding_cite(finding, "neither a plan nor an earlier sweep says what is there");
	ADVICE(finding, "Follow the cable: it leads to a host that is starting or hung, or to a "
			"switch that is hung.");
}

static void check_cable_down(struct inspection *inspection)
{
	const struct graph *graph = inspection->graph;
	struct ration ration = { 0 };

	FOR_EACH_CABLE(cable, graph) {
		enum severity severity = cable_fault_severity(cable, FAULT_DOWN);

		if (cable_is_in_shard(cable) && cable_fault(graph, cable) == FAULT_DOWN &&
		    ration_allows(&ration, severity))
			report_down_cable(inspection, cable, severity);
	}
	for (const struct graph_port *port = graph->ports; port < graph->ports + graph->n_ports;
	     port++) {
		if (!port->cable && port_status(port) == LINK_UNANSWERED && port->node->in_shard &&
		    ration_allows(&ration, SEVERITY_INFO))
			report_silent_far_end(inspection, port);
	}
	ration_close(inspection, &ration, "cables are down");
}

const struct check cable_down_check = {
	.name = "cable_down",
	.run = check_cable_down,
	.topic = ABOUT_FABRIC,
	.needs = { GRAPH_TABLES },
	.symptom = RETRY_EXCEEDED " as it went down, then less bandwidth",
};
