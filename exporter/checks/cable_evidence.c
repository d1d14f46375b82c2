#include "checks/cable_evidence.h"

#include "checks/interface_evidence.h"
#include "checks/module_words.h"
#include "fabric/places.h"

static void cite_module_faults(struct finding_row *finding, const struct graph_port *port,
			       const struct module *module)
{
	struct buffer faults = { 0 };

	describe_module_faults(&faults, module, port->cable->status == CABLE_UP);
	if (faults.length)
		finding_cite(finding, "at %s, %s", NODE_WORDS(port->node), buffer_string(&faults));
	buffer_free(&faults);
}

void cite_cable_parts(struct finding_row *finding, const struct graph *graph,
		      const struct cable *cable)
{
	const struct graph_port *ends[] = { cable_bottom(cable), cable_top(cable) };
	const struct module *modules[] = { port_module(graph, ends[0]),
					   port_module(graph, ends[1]) };
	bool is_one_piece = modules[0] && modules[1] && modules_are_one(modules[0], modules[1]);

	if (is_one_piece)
		finding_cite(finding, "the cable is %s", module_in_words(modules[0]).text);
	for (size_t i = 0; i < ARRAY_SIZE(ends); i++) {
		if (!modules[i])
			continue;
		if (!is_one_piece)
			finding_cite(finding, "the plug at %s is %s", NODE_WORDS(ends[i]->node),
				     module_in_words(modules[i]).text);
		cite_module_faults(finding, ends[i], modules[i]);
	}
}

int worst_lane(const struct bit_error_row *row, double *share)
{
	double total = 0;
	int worst = 0, count = 0;

	for (int lane = 0; lane < MODULE_LANES; lane++) {
		if (!reading_known(row->lane_errors[lane]))
			continue;
		total += reading_quantity(row->lane_errors[lane]);
		if (!count++ || row->lane_errors[lane].value > row->lane_errors[worst].value)
			worst = lane;
	}
	if (count < 2 || total <= 0)
		return -1;
	*share = reading_quantity(row->lane_errors[worst]) / total;
	return *share > 0.5 ? worst : -1;
}

void cite_weak_lane(struct finding_row *finding, const struct graph *graph,
		    const struct graph_port *port)
{
	const struct bit_error_row *errors = port_bit_errors(graph, port);
	const struct module *module = port_module(graph, port);
	double share = 0;
	int lane = errors ? worst_lane(errors, &share) : -1;

	if (lane >= 0)
		finding_cite(finding, "lane %d has %.0f%% of the raw errors at %s", lane + 1,
			     100 * share, NODE_WORDS(port->node));

	/* A lane that is past an alarm has been named with the part. */
	if (!module || light_is_past_alarm(module, &module->received))
		return;
	lane = module_faintest_lane(module);
	if (lane >= 0)
		finding_cite(finding, "lane %d receives the least light at %s, %s", lane + 1,
			     NODE_WORDS(port->node),
			     light_in_words(module->received.lanes[lane]).text);
}

struct words down_reason_in_words(const struct down_reason_row *row)
{
	struct words words;
	const char *blame = "";

	if (row->blame == BLAME_LOCAL)
		blame = ", at this end";
	else if (row->blame == BLAME_REMOTE)
		blame = ", from the far end";
	TEXT_FORMAT(words.text, "%s%s", reason_in_words(row->reason).text, blame);
	return words;
}

void cite_down_reasons(struct finding_row *finding, const struct graph *graph,
		       const struct cable *cable)
{
	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		const struct down_reason_row *row = port_down_reason(graph, cable->ends[i]);

		if (row && row->reason[0])
			finding_cite(finding, "%s gives the reason for the last drop as \"%s\"",
				     NODE_WORDS(cable->ends[i]->node),
				     down_reason_in_words(row).text);
	}
}
