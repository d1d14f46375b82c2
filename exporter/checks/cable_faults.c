#include "checks/cable_faults.h"

#include <inttypes.h>

#include "checks/bit_errors.h"
#include "checks/module_words.h"
#include "checks/thresholds.h"
#include "fabric/physical_rows.h"

static bool leads_astray(const struct graph_port *port)
{
	if (!port->cable || port->cable->status != CABLE_UP)
		return false;
	return port->planned && port->planned != port_far_end(port);
}

bool port_is_miscabled(const struct graph_port *port)
{
	if (port->planned && leads_astray(port->planned))
		return true;
	return leads_astray(port) || (port->cable && leads_astray(port_far_end(port)));
}

struct rise port_error_rise(const struct graph *graph, const struct graph_port *port,
			    enum cable_counter counter)
{
	struct rise rise = port_watched_rise(graph, port, counter);

	if (counter < N_CABLE_ERRORS &&
	    threshold_is_passed(cable_counter_names[counter], rise.amount, rise.seconds))
		return rise;
	return port_rise(graph, port, counter);
}

bool port_error_is_rising(const struct graph *graph, const struct graph_port *port,
			  enum cable_counter counter)
{
	struct rise rise;

	if (!port->steps.count)
		return false;
	rise = port_error_rise(graph, port, counter);
	return threshold_is_passed(cable_counter_names[counter], rise.amount, rise.seconds);
}

bool sweep_shows_rising_errors(const struct graph *graph, const struct cable *cable)
{
	for (int counter = 0; counter < N_CABLE_ERRORS; counter++) {
		if (port_error_is_rising(graph, cable->ends[0], counter) ||
		    port_error_is_rising(graph, cable->ends[1], counter))
			return true;
	}
	return port_swept_excess(graph, cable->ends[0]).rise.amount ||
	       port_swept_excess(graph, cable->ends[1]).rise.amount;
}

static bool has_rising_errors(const struct graph *graph, const struct cable *cable)
{
	return sweep_shows_rising_errors(graph, cable) ||
	       port_symbol_excess(graph, cable->ends[0]).rise.amount ||
	       port_symbol_excess(graph, cable->ends[1]).rise.amount;
}

static bool has_module_alarm(const struct graph *graph, const struct graph_port *port)
{
	const struct fabric_module_row *row = port_module_row(graph, port);

	if (!row)
		return false;
	return module_is_too_hot(&row->module) ||
	       (row->link_is_up && module_has_light_alarm(&row->module));
}

static bool is_flapping(const struct graph *graph, const struct cable *cable)
{
	struct rise drops;

	if (!cable->ends[0]->steps.count && !cable->ends[1]->steps.count)
		return false;
	drops = cable_drops(graph, cable);
	return threshold_is_passed(cable_counter_names[CABLE_DROPS], drops.amount, drops.seconds);
}

enum cable_fault cable_fault(const struct graph *graph, const struct cable *cable)
{
	/* That link is inside a switch, and comes and goes with the switch's SHARP setting. */
	if (cable_has_role(cable, ROLE_AGGREGATION))
		return FAULT_NONE;
	if (cable->status == CABLE_LOST)
		return FAULT_LOST;
	if (port_is_miscabled(cable->ends[0]))
		return FAULT_MISCABLED;
	if (is_flapping(graph, cable))
		return FAULT_FLAPPING;
	if (cable->status != CABLE_UP)
		return FAULT_DOWN;
	if (has_rising_errors(graph, cable))
		return FAULT_ERRORS;
	if (cable->due_rate)
		return FAULT_DEGRADED;
	if (has_module_alarm(graph, cable->ends[0]) || has_module_alarm(graph, cable->ends[1]))
		return FAULT_MODULE;
	return FAULT_NONE;
}

enum severity cable_fault_severity(const struct cable *cable, enum cable_fault fault)
{
	if (fault == FAULT_LOST)
		return SEVERITY_CRITICAL;
	if (fault == FAULT_NONE)
		return SEVERITY_INFO;
	if (fault == FAULT_DOWN &&
	    (cable_has_role(cable, ROLE_ADAPTER) || cable_has_role(cable, ROLE_UNKNOWN)))
		return SEVERITY_INFO;
	return SEVERITY_WARNING;
}

const char *cable_fault_name(enum cable_fault fault)
{
	static const char *const names[] = {
		[FAULT_NONE] = "ok",
		[FAULT_LOST] = "lost",
		[FAULT_MISCABLED] = "miscabled",
		[FAULT_FLAPPING] = "flapping",
		[FAULT_DOWN] = "down",
		[FAULT_ERRORS] = "errors rising",
		[FAULT_DEGRADED] = "degraded",
		[FAULT_MODULE] = "module alarm",
	};

	return names[fault];
}

void port_describe_counts(struct buffer *out, const struct graph *graph,
			  const struct graph_port *port)
{
	const char *separator = "";

	for (int counter = 0; counter <= CABLE_DROPS; counter++) {
		struct reading count = port_count(graph, port, counter);

		if (!reading_positive(count))
			continue;
		buffer_printf(out, "%s%s %s%" PRIu64, separator, cable_counter_names[counter],
			      count.state == READING_AT_CEILING ? "at least " : "", count.value);
		separator = ", ";
	}
}
