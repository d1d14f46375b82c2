/* What the physical collector has read of one node: its identity, cooling, cables and bit errors.
 */
#include <inttypes.h>

#include "checks/cable_evidence.h"
#include "checks/cooling.h"
#include "render/map/markup.h"
#include "render/map/sections.h"
#include "render/page.h"

static const char *const gap_words[] = {
	[GAP_NONE] = "for no known reason",
	[GAP_NO_LID] = "it has no LID",
	[GAP_WRONG_LID] = "another node answers to its LID",
	[GAP_OTHER_MAKER] = "it is not NVIDIA's, so it is not asked",
	[GAP_NOT_OFFERED] = "its firmware does not offer these registers",
	[GAP_PORT_NUMBERING] = "its registers number its ports in another way",
	[GAP_SILENT] = "it does not answer, and may want a key",
	[GAP_REFUSED] = "it refuses some requests",
	[GAP_NONSENSE] = "some of its answers make no sense",
	[GAP_TOO_SLOW] = "it answers too slowly",
};

/* A reading that is past its own limit is bold, and says so in words too. */
static void add_reading(struct buffer *out, const char *text, const char *fault)
{
	if (!fault) {
		text_escape(out, TEXT_HTML, text);
		return;
	}
	buffer_puts(out, "<b>");
	text_escape(out, TEXT_HTML, text);
	buffer_printf(out, " (%s)</b>", fault);
}

static void add_sensors(struct buffer *out, struct view sensors)
{
	if (!sensors.count)
		return;
	buffer_puts(out, "<dt>Sensors</dt><dd>");
	FOR_EACH_ROW(switch_sensor_row, row, sensors) {
		struct words text;

		if (!reading_known(row->temperature))
			continue;
		TEXT_FORMAT(text.text, "%d%s%s: %s", row->sensor, row->name[0] ? " " : "",
			    row->name, millidegrees_in_words(row->temperature).text);
		add_reading(out, text.text,
			    sensor_is_too_hot(row->temperature, row->limit) ? "too hot" : NULL);
		if (reading_known(row->limit))
			buffer_printf(out, " <span class=\"dim\">limit %s</span>",
				      millidegrees_in_words(row->limit).text);
		buffer_puts(out, "<br>");
	}
	buffer_puts(out, "</dd>");
}

static void add_fans(struct buffer *out, struct view fans)
{
	const char *separator = "";

	if (!fans.count)
		return;
	buffer_puts(out, "<dt>Fans, rpm</dt><dd>");
	FOR_EACH_ROW(switch_fan_row, row, fans) {
		struct words text;

		if (reading_known(row->rpm))
			TEXT_FORMAT(text.text, "%d: %" PRIu64, row->fan, row->rpm.value);
		else
			TEXT_FORMAT(text.text, "%d: not read", row->fan);
		buffer_puts(out, separator);
		add_reading(out, text.text, fan_fault(row));
		separator = ", ";
	}
	buffer_puts(out, "</dd>");
}

static struct words uptime_in_words(uint64_t seconds)
{
	struct words words;

	TEXT_FORMAT(words.text, "%" PRIu64 " d %" PRIu64 " h %" PRIu64 " min", seconds / 86400,
		    seconds / 3600 % 24, seconds / 60 % 60);
	return words;
}

void add_physical_facts(struct buffer *out, const struct graph *graph,
			const struct graph_node *node)
{
	const struct switch_row *row = view_first(node_rows(graph, &switch_table, node));
	const struct physical_gap_row *gap =
		view_first(node_rows(graph, &physical_gap_table, node));

	if (row) {
		page_field(out, "Part", row->part);
		page_field(out, "Serial", row->serial);
		page_field(out, "Board id", row->board_id);
		page_field(out, "Firmware", row->firmware_version);
	}
	if (row && reading_known(row->uptime))
		page_field(out, "Uptime", uptime_in_words(row->uptime.value).text);
	add_sensors(out, node_rows(graph, &switch_sensor_table, node));
	add_fans(out, node_rows(graph, &switch_fan_table, node));
	if (gap)
		page_field(out, "Not all read", gap_words[gap->reason]);
}

static void add_temperature(struct buffer *out, const struct module *module)
{
	buffer_puts(out, "<td>");
	if (module && reading_known(module->temperature))
		add_reading(out,
			    degrees_in_words(module->temperature, MODULE_TEMPERATURE_EXPONENT).text,
			    module_is_too_hot(module) ? "too hot" : NULL);
	buffer_puts(out, "</td>");
}

static void add_light(struct buffer *out, const struct module *module, const struct light *light)
{
	buffer_puts(out, "<td>");
	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		enum light_level level = module_light_level(module, light, lane);
		const char *fault = NULL;

		if (!reading_known(light->lanes[lane]))
			continue;
		if (level == LIGHT_WEAK)
			fault = "weak";
		else if (level == LIGHT_STRONG)
			fault = "strong";
		buffer_printf(out, "<span class=\"dim\">%u</span> ", lane + 1);
		add_reading(out, light_in_words(light->lanes[lane]).text, fault);
		buffer_puts(out, "<br>");
	}
	buffer_puts(out, "</td>");
}

static void add_ratio(struct buffer *out, const char *stage, struct reading errors,
		      struct reading bits)
{
	if (!reading_known(errors) || !reading_positive(bits))
		return;
	buffer_printf(out, "<span class=\"dim\">%s</span> %.2g<br>", stage,
		      reading_quantity(errors) / reading_quantity(bits));
}

static void add_bit_errors(struct buffer *out, const struct bit_error_row *row)
{
	buffer_puts(out, "<td>");
	if (row) {
		add_ratio(out, "raw", row->raw_errors, row->received_bits);
		add_ratio(out, "effective", row->effective_errors, row->received_bits);
		add_ratio(out, "symbol", row->symbol_errors, row->received_bits);
	}
	buffer_puts(out, "</td>");
}

static void add_physical_port(struct buffer *out, const struct graph *graph,
			      const struct graph_port *port)
{
	const struct down_reason_row *reason = port_down_reason(graph, port);
	const struct bit_error_row *errors = port_bit_errors(graph, port);
	const struct module *module = port_module(graph, port);

	if (!reason && !errors && !module)
		return;
	buffer_printf(out, "\n<tr><td><a href=\"#port%d\">%d</a></td><td class=\"prose\">",
		      port->number, port->number);
	if (module)
		text_escape(out, TEXT_HTML, module_in_words(module).text);
	buffer_puts(out, "</td>");
	add_temperature(out, module);
	if (module) {
		add_light(out, module, &module->received);
		add_light(out, module, &module->transmitted);
	} else {
		buffer_puts(out, "<td></td><td></td>");
	}
	add_bit_errors(out, errors);
	page_element(out, "td", reason ? down_reason_in_words(reason).text : "");
}

void add_physical_ports(struct buffer *out, const struct graph *graph,
			const struct graph_node *node)
{
	struct buffer rows = { 0 };

	FOR_EACH_PORT(port, node)
		add_physical_port(&rows, graph, port);
	if (rows.length)
		buffer_printf(out,
			      "<h2>Cables</h2>\n<p class=\"dim\">Errors are for each bit received "
			      "since the counters were cleared. Raw errors are normal: error "
			      "correction removes them.</p>\n"
			      "<div class=\"sheet\"><table><tr><th>Port</th><th>Cable</th>"
			      "<th>Temperature</th><th>Light received</th><th>Light sent</th>"
			      "<th>Bit errors</th><th>Last went down</th>%s\n</table></div>\n",
			      buffer_string(&rows));
	buffer_free(&rows);
}
