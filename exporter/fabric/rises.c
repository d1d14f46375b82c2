#include "fabric/rises.h"

#include <inttypes.h>

#include "text.h"

int64_t cable_counter_window(enum cable_counter counter)
{
	if (counter == CABLE_DROPS || counter == CABLE_SEEN_DOWN)
		return FLAP_WINDOW;
	if (counter == CABLE_SYMBOLS_12_MINUTES)
		return 12 * MINUTE;
	if (counter == CABLE_SYMBOLS_125_MINUTES)
		return 125 * MINUTE;
	return ERROR_WINDOW;
}

/* The time is what has been watched of the window, or more if sweeps are further apart. */
static struct rise rise_since(const struct graph *graph, const struct graph_port *port,
			      enum cable_counter counter, uint64_t oldest)
{
	double now = reading_quantity(graph->outlook->swept_at) / 1000;
	double window = (double)cable_counter_window(counter) / SECOND;
	struct rise rise = { 0, now - reading_quantity(graph->outlook->watched_since) / 1000 };

	if (rise.seconds > window)
		rise.seconds = window;
	FOR_EACH_ROW(cable_step_row, step, port->steps) {
		double age = now - reading_quantity(step->from) / 1000;

		if (step->counter != counter || step->from.value < oldest)
			continue;
		if (__builtin_add_overflow(rise.amount, step->amount.value, &rise.amount))
			rise.amount = UINT64_MAX;
		if (age > rise.seconds)
			rise.seconds = age;
	}
	if (rise.seconds < 0)
		rise.seconds = 0;
	return rise;
}

struct rise port_rise(const struct graph *graph, const struct graph_port *port,
		      enum cable_counter counter)
{
	return rise_since(graph, port, counter, 0);
}

struct rise port_watched_rise(const struct graph *graph, const struct graph_port *port,
			      enum cable_counter counter)
{
	return rise_since(graph, port, counter, graph->outlook->watched_since.value);
}

struct rise cable_drops(const struct graph *graph, const struct cable *cable)
{
	struct rise most = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(cable->ends); i++) {
		struct rise counted = port_rise(graph, cable->ends[i], CABLE_DROPS);
		struct rise seen = port_rise(graph, cable->ends[i], CABLE_SEEN_DOWN);

		if (counted.amount > most.amount)
			most = counted;
		if (seen.amount > most.amount)
			most = seen;
	}
	return most;
}

struct words duration_in_words(double seconds)
{
	struct words words;

	if (seconds < 10)
		TEXT_FORMAT(words.text, "%.1f s", seconds);
	else if (seconds < 120)
		TEXT_FORMAT(words.text, "%.0f s", seconds);
	else
		TEXT_FORMAT(words.text, "%.0f min", seconds / 60);
	return words;
}

struct words rise_in_words(struct rise rise)
{
	struct words words;

	TEXT_FORMAT(words.text, "%" PRIu64 " in %s", rise.amount,
		    duration_in_words(rise.seconds).text);
	return words;
}
