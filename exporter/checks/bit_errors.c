#include "checks/bit_errors.h"

#include "checks/thresholds.h"
#include "fabric/physical_rows.h"
#include "snapshot/rise_rows.h"

/* HDR's lanes carry this many bits a second, and those of later generations more. */
#define FAST_LANE 50e9

/* One error says nothing of a rate. */
#define LEAST_RISE 2

static double bits_a_second(const struct graph_port *port)
{
	if (!port->row || !reading_positive(port->row->rate))
		return 0;
	return 8 * reading_quantity(port->row->rate);
}

static bool is_fast(const struct graph_port *port)
{
	return port->row && reading_positive(port->row->width) &&
	       bits_a_second(port) >= FAST_LANE * reading_quantity(port->row->width);
}

/* Errors in a part of the span pass the limit only if they would in the whole of it. */
static struct excess judge(const struct graph_port *port, struct rise rise, double limit,
			   int64_t span)
{
	double seconds = (double)span / SECOND, bits;

	if (rise.seconds > seconds)
		seconds = rise.seconds;
	bits = bits_a_second(port) * seconds;
	if (rise.amount < LEAST_RISE || bits <= 0 || (double)rise.amount <= limit * bits)
		return (struct excess){ 0 };
	return (struct excess){ rise, (double)rise.amount / bits, limit };
}

/* The counter that every sweep reads. The memory has left out errors from drops and training. */
static struct excess judge_swept(const struct graph *graph, const struct graph_port *port,
				 enum cable_counter span, double limit)
{
	if (!port->steps.count || !is_fast(port))
		return (struct excess){ 0 };
	return judge(port, port_rise(graph, port, span), limit, cable_counter_window(span));
}

static bool has_watched_for_long(const struct graph *graph)
{
	double milliseconds = reading_quantity(graph->outlook->swept_at) -
			      reading_quantity(graph->outlook->watched_since);

	return milliseconds * MILLISECOND >= BIT_ERROR_WINDOW;
}

/* With no past to go by, the average since the last clear must do, unless a drop can explain it. */
static struct excess judge_since_clear(const struct graph_port *port,
				       const struct bit_error_row *row, double limit)
{
	struct rise rise = { row->symbol_errors.value, reading_quantity(row->since_clear) / 1000 };
	double bits = reading_quantity(row->received_bits);
	double least_bits = bits_a_second(port) * BIT_ERROR_WINDOW / SECOND;

	if (port->counters && reading_positive(port->counters->counts[CABLE_DROPS]))
		return (struct excess){ 0 };
	if (!reading_positive(row->received_bits) || rise.amount < LEAST_ERRORS)
		return (struct excess){ 0 };
	if ((double)rise.amount <= limit * bits || (double)rise.amount <= limit * least_bits)
		return (struct excess){ 0 };
	return (struct excess){ rise, (double)rise.amount / bits, limit, true };
}

/* The physical collector's counter, which goes on where the swept one is full. */
static struct excess judge_register(const struct graph *graph, const struct graph_port *port)
{
	const struct bit_error_row *row = port_bit_errors(graph, port);
	double limit = is_fast(port) ? SYMBOL_RATIO_12_MINUTES : SYMBOL_RATIO_SLOW_LINK;
	struct excess excess;

	if (!row || !reading_positive(row->symbol_errors))
		return (struct excess){ 0 };

	/*
	 * Its readings are too far apart to tell the errors of a drop from any others. The memory
	 * has no drops that a dead switch caused, so the collector's own count is needed too.
	 */
	if (cable_drops(graph, port->cable).amount ||
	    rise_find(graph->snapshot, &bit_error_table, row, "interruptions").amount)
		return (struct excess){ 0 };
	excess = judge(port, rise_find(graph->snapshot, &bit_error_table, row, "symbol_errors"),
		       limit, BIT_ERROR_WINDOW);
	if (excess.rise.amount || has_watched_for_long(graph))
		return excess;
	return judge_since_clear(port, row, limit);
}

struct excess port_swept_excess(const struct graph *graph, const struct graph_port *port)
{
	struct excess excess =
		judge_swept(graph, port, CABLE_SYMBOLS_12_MINUTES, SYMBOL_RATIO_12_MINUTES);

	if (!excess.rise.amount)
		excess = judge_swept(graph, port, CABLE_SYMBOLS_125_MINUTES,
				     SYMBOL_RATIO_125_MINUTES);
	return excess;
}

struct excess port_symbol_excess(const struct graph *graph, const struct graph_port *port)
{
	struct excess excess = port_swept_excess(graph, port);

	if (!excess.rise.amount && port->cable)
		excess = judge_register(graph, port);
	return excess;
}
