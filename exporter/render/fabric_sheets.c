/* The sheets that tell of the fabric. */
#include <inttypes.h>

#include "checks/cable_faults.h"
#include "checks/ports.h"
#include "fabric/events.h"
#include "fabric/physical_rows.h"
#include "fabric/places.h"
#include "render/sheets.h"

#define MOST_CABLES 10
#define MOST_EVENTS 10

struct ranked_cable {
	const struct cable *cable;
	enum cable_fault fault;
	enum severity severity;
	double count;
};

/* Both ends count the same drop, but each counts its own errors. */
static double count_on_cable(const struct graph *graph, const struct cable *cable,
			     enum cable_counter counter, bool *is_full)
{
	double sum = 0, most = 0;

	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		struct reading count = port_count(graph, cable->ends[i], counter);

		if (count.state == READING_AT_CEILING)
			*is_full = true;
		sum += (double)count.value;
		if ((double)count.value > most)
			most = (double)count.value;
	}
	return counter == CABLE_DROPS ? most : sum;
}

/* A cable with a warning outranks any count of errors, and one error outranks a host being off. */
static int compare_ranks(const void *a, const void *b)
{
	const struct ranked_cable *left = a, *right = b;

	if (left->severity != right->severity)
		return compare_numbers(right->severity, left->severity);
	if (left->count != right->count)
		return left->count > right->count ? -1 : 1;
	return compare_numbers((uintptr_t)left->cable, (uintptr_t)right->cable);
}

/* A dead switch's cables are left out: its own finding counts them. */
static void rank_cables(const struct graph *graph, struct buffer *ranks)
{
	FOR_EACH_CABLE(cable, graph) {
		struct ranked_cable rank = { cable, cable_fault(graph, cable) };
		bool is_full;

		if (rank.fault == FAULT_LOST || !cable->ends[0]->node->in_shard ||
		    cable_has_role(cable, ROLE_AGGREGATION))
			continue;
		rank.severity = cable_fault_severity(cable, rank.fault);
		for (int counter = 0; counter <= CABLE_DROPS; counter++)
			rank.count += count_on_cable(graph, cable, counter, &is_full);
		if (rank.fault != FAULT_NONE || rank.count > 0)
			buffer_add(ranks, &rank, sizeof(rank));
	}
	sort(ranks->data, BUFFER_COUNT(ranks, struct ranked_cable), sizeof(struct ranked_cable),
	     compare_ranks);
}

static void link_cell(struct sheet *sheet, const struct ranked_cable *rank)
{
	const struct cable *cable = rank->cable;

	if (cable->due_rate)
		sheet_cell(sheet, "%g of %g Gb/s", gigabits(cable->ends[0]->row->rate),
			   gigabits(reading_of(cable->due_rate)));
	else if (cable->status == CABLE_UNANSWERED)
		sheet_cell(sheet, "No answer");
	else if (cable->status != CABLE_UP)
		sheet_cell(sheet, "Down");
	else if (rank->fault == FAULT_NONE)
		sheet_cell(sheet, "%s", port_state_name(cable->ends[0]->row->state));
	else
		sheet_cell(sheet, "%s, %s", port_state_name(cable->ends[0]->row->state),
			   cable_fault_name(rank->fault));
}

static void errors_cell(struct sheet *sheet, const struct graph *graph, const struct cable *cable)
{
	struct buffer text = { 0 };

	for (int counter = 0; counter <= CABLE_DROPS; counter++) {
		bool is_full = false;
		double count = count_on_cable(graph, cable, counter, &is_full);

		if (count > 0)
			buffer_printf(&text, "%s%s %.0f%s", text.length ? ", " : "",
				      cable_counter_names[counter], count, is_full ? "+" : "");
	}
	sheet_cell(sheet, "%s", buffer_string(&text));
	buffer_free(&text);
}

void sheet_of_cables(struct sheet *sheet, const struct snapshot *snapshot)
{
	struct graph *graph = graph_new(snapshot);
	struct buffer ranks = { 0 };

	sheet_begin(sheet, "Worst cables",
		    "From|To|Link|Errors at both ends, since the last reset");
	rank_cables(graph, &ranks);
	for (size_t i = 0; i < BUFFER_COUNT(&ranks, struct ranked_cable); i++) {
		const struct ranked_cable *rank = &BUFFER_ITEMS(&ranks, struct ranked_cable)[i];

		if (sheet->is_brief && i >= MOST_CABLES) {
			sheet->n_left_out++;
			continue;
		}
		sheet_cell(sheet, "%s", END_WORDS(cable_bottom(rank->cable)));
		sheet_cell(sheet, "%s", END_WORDS(port_far_end(cable_bottom(rank->cable))));
		link_cell(sheet, rank);
		errors_cell(sheet, graph, rank->cable);
	}
	buffer_free(&ranks);
	graph_free(graph);
}

void sheet_of_events(struct sheet *sheet, const struct snapshot *snapshot)
{
	struct view events = snapshot_view(snapshot, &event_table);
	struct buffer words = { 0 };
	struct graph *graph;

	sheet_begin(sheet, "Latest events", "Time|Event");
	if (!events.count)
		return;
	graph = graph_new(snapshot);
	for (size_t age = 0; age < events.count; age++) {
		const struct event_row *event = events.rows[events.count - 1 - age];

		if (sheet->is_brief && age >= MOST_EVENTS) {
			sheet->n_left_out++;
			continue;
		}
		words.length = 0;
		event_describe(&words, graph, event);
		sheet_cell(sheet, "%s", time_in_words(event->time).text);
		sheet_cell(sheet, "%s", buffer_string(&words));
	}
	buffer_free(&words);
	graph_free(graph);
}
