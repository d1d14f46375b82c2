/* The check of transceivers, on this host and in the fabric, against their own alarms. */
#include "checks/fabric_findings.h"
#include "checks/module_words.h"
#include "fabric/physical_rows.h"

extern const struct check link_errors_check, link_flapping_check;

/* Which of a module's alarms are this check's to tell. */
struct alarms {
	bool light, heat;
};

static void tell_alarms(struct finding_row *finding, const struct module *module,
			struct alarms alarms, const char *place)
{
	struct buffer text = { 0 };

	if (alarms.light)
		describe_light_alarms(&text, module);
	if (alarms.heat)
		describe_heat_alarm(&text, module);
	SUMMARY(finding, "The module in %s is past its own limits: %s.", place,
		buffer_string(&text));
	finding_cite(finding, "it is %s", module_in_words(module).text);
	ADVICE(finding, "%s", advice_for_module(module, alarms.light));
	buffer_free(&text);
}

/* Bad light is only evidence where its link has a finding for errors or drops. */
static bool link_has_finding(const struct inspection *inspection, const struct module_row *row)
{
	return check_has_found_on(inspection, &link_errors_check, SEVERITY_WARNING, row->device,
				  row->port) ||
	       check_has_found_on(inspection, &link_flapping_check, SEVERITY_WARNING, row->device,
				  row->port);
}

static void judge_host_modules(struct inspection *inspection)
{
	const struct module *last_told = NULL;

	FOR_EACH_ROW(module_row, row, rows_in(inspection, &module_table)) {
		const struct module *module = &row->module;
		struct alarms alarms = { .heat = module_is_too_hot(module) };
		struct finding_row *finding;
		struct words place;

		if (row->link_is_up && module_has_light_alarm(module))
			alarms.light = !link_has_finding(inspection, row);
		if (!alarms.light && !alarms.heat)
			continue;

		/* The ports of a split cage are neighbours, and each reads the whole module. */
		if (last_told && modules_are_one(module, last_told))
			continue;
		last_told = module;
		finding = finding_add(inspection, SEVERITY_WARNING, row->device, row->port);
		if (rows_of_port(inspection, &module_table, row->device, row->port).count > 1)
			TEXT_COPY(finding->subject, row->netdev);
		TEXT_FORMAT(place.text, "%s port %d (%s)", row->device, row->port, row->netdev);
		tell_alarms(finding, module, alarms, place.text);
	}
}

/* Weak light from a failing laser is the sender's finding, and not the receiver's. */
static bool has_own_light_alarm(const struct graph *graph, const struct graph_port *port,
				const struct module *module)
{
	const struct module *far;
	enum cable_fault fault;

	if (!port->cable || port->cable->status != CABLE_UP || !module_has_light_alarm(module))
		return false;
	fault = cable_fault(graph, port->cable);
	if (fault == FAULT_ERRORS || fault == FAULT_FLAPPING)
		return false;
	far = port_module(graph, port_far_end(port));
	return light_is_past_alarm(module, &module->transmitted) || !far ||
	       !light_is_past_alarm(far, &far->transmitted);
}

static void report_fabric_module(struct inspection *inspection, const struct graph_port *port,
				 const struct module *module, struct alarms alarms)
{
	struct finding_row *finding = node_finding(inspection, SEVERITY_WARNING, port->node);

	TEXT_COPY(finding->subject, port_subject(port).text);
	TEXT_COPY(finding->where, END_WORDS(port));
	tell_alarms(finding, module, alarms, END_WORDS(port));
	if (port->cable)
		finding_cite(finding, "its cable leads to %s", END_WORDS(port_far_end(port)));
}

/* The shard of the module's own node judges it, since only that one reads it. */
static void judge_fabric_modules(struct inspection *inspection)
{
	const struct fabric_module_row *last_hot = NULL;
	struct ration ration = { 0 };

	FOR_EACH_ROW(fabric_module_row, row, rows_in(inspection, &fabric_module_table)) {
		const struct graph_port *port =
			graph_find_port(inspection->graph, row->node_guid, row->port);
		struct alarms alarms = { .heat = module_is_too_hot(&row->module) };

		if (!port || port->node->is_missing)
			continue;

		/* The ports of a split cage have lanes of their own, but one temperature. */
		if (last_hot && last_hot->node_guid.value == row->node_guid.value &&
		    modules_are_one(&row->module, &last_hot->module))
			alarms.heat = false;
		if (alarms.heat)
			last_hot = row;
		alarms.light = row->link_is_up &&
			       has_own_light_alarm(inspection->graph, port, &row->module);
		if ((alarms.light || alarms.heat) && ration_allows(&ration, SEVERITY_WARNING))
			report_fabric_module(inspection, port, &row->module, alarms);
	}
	ration_close(inspection, &ration, "modules are past their own limits");
}

static void check_module_alarm(struct inspection *inspection)
{
	check_skip_unseen(inspection, &module_table);
	skip_unseen_physical_layer(inspection);
	judge_host_modules(inspection);
	judge_fabric_modules(inspection);
}

const struct check module_alarm_check = {
	.name = "module_alarm",
	.run = check_module_alarm,
	.uses = { &module_table, &fabric_module_table },
	.symptom = "nothing at first; later less bandwidth, and a link that drops",
};
