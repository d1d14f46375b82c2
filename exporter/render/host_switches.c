/* The switches between the listed hosts, each with those of its cables that lie on their paths. */
#include "fabric/places.h"
#include "render/host_sheets.h"

struct cable_count {
	unsigned int known, active;
};

struct switch_health {
	const struct graph_node *node;
	struct cable_count up, down; /* a cable to the same tier counts as up */
	unsigned int faults[N_CABLE_FAULTS];
	unsigned int n_troubled; /* cables that have a fault or are not active */
	unsigned int n_unread;	 /* cables with no fault, but an end that was not read */
	struct rise discards;
	struct waiting waiting;
};

static void include_port(struct switch_health *health, const struct host_scope *scope,
			 const struct graph_port *port)
{
	const struct cable *cable = port->cable;
	enum cable_fault fault = cable_fault(scope->graph, cable);
	struct rise discards = port_rise(scope->graph, port, CABLE_DISCARDS);
	struct cable_count *count = &health->up;

	if (port_neighbor(port)->tier < port->node->tier)
		count = &health->down;
	count->known++;
	if (cable_is_active(cable))
		count->active++;
	health->faults[fault]++;
	if (fault != FAULT_NONE || !cable_is_active(cable))
		health->n_troubled++;
	if (fault == FAULT_NONE &&
	    (!port_counters_were_read(port) || !port_counters_were_read(port_far_end(port))))
		health->n_unread++;
	if (discards.amount) {
		health->discards.amount += discards.amount;
		health->discards.seconds = discards.seconds;
	}
	waiting_include(&health->waiting, scope, port);
}

static int compare_health(const void *a, const void *b)
{
	const struct switch_health *left = a, *right = b;
	int order;

	if (left->node->is_missing != right->node->is_missing)
		return compare_numbers(right->node->is_missing, left->node->is_missing);
	if (left->n_troubled != right->n_troubled)
		return compare_numbers(right->n_troubled, left->n_troubled);
	if (left->discards.amount != right->discards.amount)
		return compare_numbers(right->discards.amount, left->discards.amount);
	if (left->waiting.per_second != right->waiting.per_second)
		return left->waiting.per_second > right->waiting.per_second ? -1 : 1;
	if (left->node->tier != right->node->tier)
		return compare_numbers(left->node->tier, right->node->tier);
	order = strverscmp(left->node->description, right->node->description);
	return order ? order : compare_numbers(left->node->guid.value, right->node->guid.value);
}

static void count_cell(struct sheet *sheet, struct cable_count count)
{
	if (count.known)
		sheet_cell(sheet, "%u of %u", count.active, count.known);
	else
		sheet_cell(sheet, EMPTY_CELL);
}

static const char *comma_after(const struct buffer *text)
{
	return text->length ? ", " : "";
}

static void faults_cell(struct sheet *sheet, const struct switch_health *health)
{
	struct buffer text = { 0 };

	if (health->node->is_missing) {
		sheet_cell(sheet, "does not answer");
		return;
	}
	for (size_t fault = FAULT_NONE + 1; fault < ARRAY_SIZE(health->faults); fault++) {
		if (health->faults[fault])
			buffer_printf(&text, "%s%u %s", comma_after(&text), health->faults[fault],
				      cable_fault_name(fault));
	}
	if (health->discards.amount)
		buffer_printf(&text, "%s%s +%s", comma_after(&text),
			      cable_counter_names[CABLE_DISCARDS],
			      rise_in_words(health->discards).text);
	if (health->n_unread)
		buffer_printf(&text, "%s%u " UNREAD, comma_after(&text), health->n_unread);
	sheet_cell(sheet, "%s", text.length ? buffer_string(&text) : "none seen");
	buffer_free(&text);
}

static void add_switch(struct sheet *sheet, const struct switch_health *health)
{
	const struct graph_port *busiest = health->waiting.port;

	sheet_cell(sheet, "%s", NODE_WORDS(health->node));
	sheet_cell(sheet, "%d", health->node->tier);
	count_cell(sheet, health->up);
	count_cell(sheet, health->down);
	faults_cell(sheet, health);
	waiting_cell(sheet, &health->waiting);
	if (busiest)
		sheet_cell(sheet, "%s to %s",
			   port_in_words(node_model(health->node), busiest->number).text,
			   NODE_WORDS(port_neighbor(busiest)));
	else
		sheet_cell(sheet, EMPTY_CELL);
}

void sheet_of_host_switches(struct sheet *sheet, const struct host_scope *scope)
{
	struct buffer all = { 0 };
	size_t count;

	sheet_begin(sheet, "Switches between the hosts, worst first",
		    "Switch|Tier|Active uplinks|Active downlinks|Faults|Most waiting|Waiting at");
	FOR_EACH_NODE(node, scope->graph) {
		struct switch_health health = { .node = node };

		FOR_EACH_PORT(port, node) {
			if (port->cable && scope_crosses(scope, port->cable))
				include_port(&health, scope, port);
		}
		if (health.up.known || health.down.known)
			buffer_add(&all, &health, sizeof(health));
	}
	count = BUFFER_COUNT(&all, struct switch_health);
	sort(all.data, count, sizeof(struct switch_health), compare_health);
	for (size_t i = 0; i < count; i++) {
		if (host_sheet_takes_row(sheet))
			add_switch(sheet, &BUFFER_ITEMS(&all, struct switch_health)[i]);
	}
	buffer_free(&all);
	sheet_drop_empty_columns(sheet);
}
