/* The listed hosts and their links. */
#include "render/host_sheets.h"

#include <stdlib.h>

#include "checks/ports.h"
#include "fabric/physical_rows.h"
#include "fabric/places.h"
#include "number.h"

/* Two hosts of eight rails fit. */
#define MOST_ROWS 16

bool host_sheet_takes_row(struct sheet *sheet)
{
	if (!sheet->is_brief || sheet->n_cells <= MOST_ROWS * sheet->n_columns)
		return true;
	sheet->n_left_out++;
	return false;
}

void waiting_include(struct waiting *waiting, const struct host_scope *scope,
		     const struct graph_port *port)
{
	struct reading count = { 0 };
	struct rise rise;

	if (port->cable->status != CABLE_UP)
		return;
	if (port_counters_were_read(port))
		count = port->counters->counts[CABLE_WAITING];
	if (count.state == READING_AT_CEILING) {
		waiting->n_full++;
		return;
	}

	rise = port_rise(scope->graph, port, CABLE_WAITING);
	if (!reading_known(count) || scope->looked_once) {
		waiting->n_unread++;
		return;
	}
	waiting->n_read++;
	if (rise.seconds > 0 && (double)rise.amount / rise.seconds > waiting->per_second) {
		waiting->per_second = (double)rise.amount / rise.seconds;
		waiting->port = port;
	}
}

void waiting_cell(struct sheet *sheet, const struct waiting *waiting)
{
	if (waiting->n_read && (waiting->n_unread || waiting->n_full))
		sheet_cell(sheet, "%.0f (%zu " UNREAD ")", waiting->per_second,
			   waiting->n_unread + waiting->n_full);
	else if (waiting->n_read)
		sheet_cell(sheet, "%.0f", waiting->per_second);
	else if (waiting->n_unread)
		sheet_cell(sheet, UNREAD);
	else if (waiting->n_full)
		sheet_cell(sheet, "counter full");
	else
		sheet_cell(sheet, EMPTY_CELL);
}

/* Without a fabric, no host has been looked for. */
void sheet_of_hosts_not_found(struct sheet *sheet, const struct host_scope *scope)
{
	sheet_begin(sheet, "Not found", "Host");
	for (size_t i = 0; scope->graph->n_known && i < scope->hosts.n_not_found; i++) {
		if (host_sheet_takes_row(sheet))
			sheet_cell(sheet, "%s", scope->hosts.not_found[i]);
	}
}

/* How much a link has to say, from the least. */
enum concern {
	CONCERN_NONE,
	CONCERN_OLD_ERRORS,
	CONCERN_UNREAD,
	CONCERN_WAITING,
	CONCERN_NEW_ERRORS,
	CONCERN_FAULT,
};

struct ranked_link {
	const struct host_link *link;
	enum concern concern;
	double waiting;
};

static enum concern concern_of_end(const struct host_scope *scope, const struct graph_port *port)
{
	enum concern concern = CONCERN_NONE;

	if (!port_counters_were_read(port))
		return CONCERN_UNREAD;
	for (int counter = 0; counter <= CABLE_DISCARDS; counter++) {
		if (!reading_positive(port_count(scope->graph, port, counter)))
			continue;
		if (port_rise(scope->graph, port, counter).amount)
			return CONCERN_NEW_ERRORS;
		concern = CONCERN_OLD_ERRORS;
	}
	return concern;
}

static struct ranked_link rank_link(const struct host_scope *scope, const struct host_link *link)
{
	const struct cable *cable = link->port ? link->port->cable : NULL;
	struct ranked_link ranked = { link, CONCERN_FAULT, 0 };
	struct waiting waiting = { 0 };

	if (!cable || !cable_is_active(cable) || cable_fault(scope->graph, cable) != FAULT_NONE)
		return ranked;
	ranked.concern = CONCERN_NONE;
	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		enum concern concern = concern_of_end(scope, cable->ends[i]);

		if (concern > ranked.concern)
			ranked.concern = concern;
		waiting_include(&waiting, scope, cable->ends[i]);
	}
	if (waiting.port && ranked.concern < CONCERN_WAITING)
		ranked.concern = CONCERN_WAITING;
	ranked.waiting = waiting.per_second;
	return ranked;
}

static int compare_links(const void *a, const void *b)
{
	const struct ranked_link *left = a, *right = b;

	if (left->concern != right->concern)
		return compare_numbers(right->concern, left->concern);
	if (left->waiting != right->waiting)
		return left->waiting > right->waiting ? -1 : 1;
	return (left->link > right->link) - (left->link < right->link);
}

/* "symbol_error 42 (+12 in 1.0 s), port_xmit_discards 3" */
static void errors_cell(struct sheet *sheet, const struct host_scope *scope,
			const struct graph_port *port)
{
	struct buffer text = { 0 };

	if (!port_counters_were_read(port)) {
		sheet_cell(sheet, UNREAD);
		return;
	}
	for (int counter = 0; counter <= CABLE_DISCARDS; counter++) {
		struct reading count = port_count(scope->graph, port, counter);
		struct rise rise = port_error_rise(scope->graph, port, counter);

		if (reading_is(count, 0))
			continue;

		/* Many ports do not offer this counter, so its absence is no news. */
		if (counter == CABLE_UNCORRECTABLE_BLOCKS && !reading_known(count))
			continue;
		buffer_printf(&text, "%s%s ", text.length ? ", " : "",
			      cable_counter_names[counter]);
		if (count.state == READING_AT_CEILING)
			buffer_puts(&text, "at least ");
		if (reading_known(count))
			number_append(&text, count, 0);
		else
			buffer_puts(&text, UNREAD);
		if (rise.amount)
			buffer_printf(&text, " (+%s)", rise_in_words(rise).text);
	}
	sheet_cell(sheet, "%s", text.length ? buffer_string(&text) : "none");
	buffer_free(&text);
}

static void add_end(struct sheet *sheet, const struct host_scope *scope,
		    const struct graph_port *port)
{
	struct waiting waiting = { 0 };

	errors_cell(sheet, scope, port);
	waiting_include(&waiting, scope, port);
	waiting_cell(sheet, &waiting);
}

/* "node01" and "mlx5_0/1". An adapter whose description has no second word gives its GUID. */
static void add_names(struct sheet *sheet, const struct host_link *link)
{
	const char *description = link->adapter->description;
	size_t length = description_host_length(description);
	struct words adapter;

	TEXT_COPY(adapter.text, description + length + strspn(description + length, " "));
	text_trim(adapter.text);
	if (link->adapter->has_name)
		sheet_cell(sheet, "%.*s", (int)length, description);
	else
		sheet_cell(sheet, EMPTY_CELL);
	if (!link->adapter->has_name || !adapter.text[0])
		adapter = node_subject(link->adapter);
	if (link->port)
		sheet_cell(sheet, "%s/%d", adapter.text, link->port->number);
	else
		sheet_cell(sheet, "%s", adapter.text);
}

static void add_state(struct sheet *sheet, const struct host_scope *scope,
		      const struct graph_port *port)
{
	const struct cable *cable = port->cable;
	enum cable_fault fault = cable_fault(scope->graph, cable);
	const char *state = "Down";

	if (port_is_out_of_sight(port))
		state = UNREAD;
	else if (cable->status == CABLE_UP)
		state = port_state_name(port->row->state);
	else if (cable->status == CABLE_UNANSWERED)
		state = "no answer";
	else if (cable->status == CABLE_LOST)
		state = "switch down";
	if (fault == FAULT_NONE || fault == FAULT_DOWN || fault == FAULT_LOST)
		sheet_cell(sheet, "%s", state);
	else
		sheet_cell(sheet, "%s, %s", state, cable_fault_name(fault));

	if (cable->status != CABLE_UP || !reading_known(port->row->rate))
		sheet_cell(sheet, EMPTY_CELL);
	else if (cable->due_rate)
		sheet_cell(sheet, "%g of %g Gb/s", gigabits(port->row->rate),
			   gigabits(reading_of(cable->due_rate)));
	else
		sheet_cell(sheet, "%g Gb/s", gigabits(port->row->rate));
}

static void add_link(struct sheet *sheet, const struct host_scope *scope,
		     const struct host_link *link)
{
	add_names(sheet, link);
	if (!link->port) {
		sheet_cell(sheet, EMPTY_CELL);
		sheet_cell(sheet, "no link");
		while (sheet->n_cells % sheet->n_columns)
			sheet_cell(sheet, EMPTY_CELL);
		return;
	}
	sheet_cell(sheet, "%s", END_WORDS(port_far_end(link->port)));
	add_state(sheet, scope, link->port);
	add_end(sheet, scope, link->port);
	add_end(sheet, scope, port_far_end(link->port));
}

void sheet_of_host_links(struct sheet *sheet, const struct host_scope *scope)
{
	size_t count = scope->hosts.n_links;
	struct ranked_link *ranked = xcalloc(count, sizeof(*ranked));

	sheet_begin(sheet, "Links of the hosts, worst first (waiting is in ticks a second)",
		    "Host|Adapter|Switch port|State|Rate|Errors|Waiting|Switch errors|"
		    "Switch waiting");
	for (size_t i = 0; i < count; i++)
		ranked[i] = rank_link(scope, &scope->hosts.links[i]);
	sort(ranked, count, sizeof(*ranked), compare_links);
	for (size_t i = 0; i < count; i++) {
		if (host_sheet_takes_row(sheet))
			add_link(sheet, scope, ranked[i].link);
	}
	free(ranked);
}
