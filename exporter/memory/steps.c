#include "memory/steps.h"

#include <stdlib.h>

#include "fabric/rises.h"

/* Rises that are closer together than this part of a window are kept as one step. */
#define STEPS_IN_WINDOW 20

struct baseline {
	struct graph_counter_row row;
	uint64_t read_at;
	bool is_unsettled; /* the link had just dropped when the row was read, or has since */
};

/* One port, as the last graph and the new one have it. */
struct comparison {
	const struct graph_port *old; /* may be NULL */
	const struct graph_port *new;
	const struct graph_counter_row *counters; /* NULL if this sweep has not read them */
	const struct baseline *baseline;	  /* may be NULL */
	uint64_t now, last_sweep, watched_since;
	bool is_interrupted; /* its link is not up, or either end has counted a drop */
};

static uint64_t window_of(enum cable_counter counter)
{
	return cable_counter_window(counter) / MILLISECOND;
}

/* Returns the latest step that is kept, or NULL. It is good until the next row is added. */
static struct cable_step_row *keep_steps(struct rows *rows, const struct comparison *port,
					 enum cable_counter counter)
{
	struct cable_step_row *kept = NULL;

	if (!port->old)
		return NULL;
	FOR_EACH_ROW(cable_step_row, step, port->old->steps) {
		if (step->counter != counter || step->to.value > port->now ||
		    port->now - step->to.value >= window_of(counter))
			continue;
		kept = rows_add(rows, &cable_step_table);
		*kept = *step;
	}
	return kept;
}

/* Whether a rise that began at `since` is kept as part of this step. */
static bool can_join(const struct comparison *port, const struct cable_step_row *step,
		     uint64_t since)
{
	if (since <= step->from.value)
		return true;

	/* That step is from the state file, and nobody watched the time after it. */
	if (step->from.value < port->watched_since)
		return false;
	return port->now - step->from.value <= window_of(step->counter) / STEPS_IN_WINDOW;
}

static void add_rise(struct rows *rows, const struct comparison *port, enum cable_counter counter,
		     uint64_t amount, uint64_t since)
{
	struct cable_step_row *step = keep_steps(rows, port, counter);

	if (!amount)
		return;
	if (!step || !can_join(port, step, since)) {
		step = rows_add(rows, &cable_step_table);
		step->node_guid = port->new->node->guid;
		step->port = port->new->number;
		step->counter = counter;
		step->from = reading_of(since);
	}
	step->to = reading_of(port->now);
	step->amount = reading_of(step->amount.value + amount);
}

/* Whether the steps that are kept as `kind` add up to more than `count`. */
static bool steps_exceed(const struct graph_port *port, enum cable_counter kind, uint64_t count)
{
	FOR_EACH_ROW(cable_step_row, step, port->steps) {
		if (step->counter != kind)
			continue;
		if (step->amount.value > count)
			return true;
		count -= step->amount.value;
	}
	return false;
}

static bool was_cleared(const struct comparison *port, enum cable_counter counter)
{
	uint64_t count;

	if (!port->counters || !reading_known(port->counters->counts[counter]))
		return false;
	count = port->counters->counts[counter].value;
	if (port->baseline && reading_known(port->baseline->row.counts[counter]))
		return count < port->baseline->row.counts[counter].value;
	if (!port->old)
		return false;

	/* The state file has no baselines, but no counter has risen by more than it reads. */
	if (counter == CABLE_SYMBOL_ERRORS &&
	    steps_exceed(port->old, CABLE_SYMBOLS_125_MINUTES, count))
		return true;
	return steps_exceed(port->old, counter, count);
}

static uint64_t rise_of(const struct comparison *port, enum cable_counter counter)
{
	struct reading was, is;

	if (!port->baseline || !port->counters)
		return 0;
	was = port->baseline->row.counts[counter];
	is = port->counters->counts[counter];
	if (!reading_known(was) || !reading_known(is))
		return 0;

	/* A link counts errors as it goes down and as it trains, whenever a host restarts. */
	if (counter < N_CABLE_ERRORS &&
	    (port_status(port->new) != LINK_UP || !port->old || port_status(port->old) != LINK_UP))
		return 0;
	return is.value - was.value;
}

/* A port whose drop counter is full still shows that it flaps, if sweeps catch it down. */
static bool was_seen_to_drop(const struct comparison *port)
{
	return port->old && port_status(port->old) == LINK_UP &&
	       port_status(port->new) == LINK_DOWN;
}

/* An end whose drop counter has been cleared may have restarted. */
static bool has_counted_drop(const struct graph_port *port, const struct baseline *baseline)
{
	if (!baseline || !port->counters)
		return false;
	return port->counters->counts[CABLE_DROPS].value != baseline->row.counts[CABLE_DROPS].value;
}

/* For counters of which a handful matter, so that a host's restart must not add any. */
static uint64_t settled_rise_of(const struct comparison *port, enum cable_counter counter)
{
	if (port->is_interrupted || !port->baseline || port->baseline->is_unsettled)
		return 0;
	return rise_of(port, counter);
}

static void advance_port(struct rows *rows, const struct comparison *port, int n_counters)
{
	uint64_t read_at = port->baseline ? port->baseline->read_at : port->now;

	for (int counter = 0; counter < n_counters; counter++) {
		if (was_cleared(port, counter))
			continue;
		if (counter == CABLE_UNCORRECTABLE_BLOCKS)
			add_rise(rows, port, counter, settled_rise_of(port, counter), read_at);
		else
			add_rise(rows, port, counter, rise_of(port, counter), read_at);
	}
	if (!was_cleared(port, CABLE_DROPS))
		add_rise(rows, port, CABLE_SEEN_DOWN, was_seen_to_drop(port), port->last_sweep);
	if (!was_cleared(port, CABLE_SYMBOL_ERRORS)) {
		uint64_t amount = settled_rise_of(port, CABLE_SYMBOL_ERRORS);

		add_rise(rows, port, CABLE_SYMBOLS_12_MINUTES, amount, read_at);
		add_rise(rows, port, CABLE_SYMBOLS_125_MINUTES, amount, read_at);
	}
}

/* What a dead switch does to its cables' counters is not the cables' fault. */
static bool is_followed(const struct graph_port *port)
{
	return port->row && (!port->cable || port->cable->status != CABLE_LOST);
}

/* What was counted on the cable that the port had before says nothing of this one. */
static bool has_other_cable(const struct graph_port *old, const struct graph_port *new)
{
	if (!old || !old->row || !reading_known(old->row->remote_node_guid))
		return false;
	return old->row->remote_port != new->row->remote_port ||
	       old->row->remote_node_guid.value != new->row->remote_node_guid.value;
}

static int compare_with_baseline(const struct graph_port *port, const struct baseline *baseline)
{
	if (port->node->guid.value != baseline->row.node_guid.value)
		return compare_numbers(port->node->guid.value, baseline->row.node_guid.value);
	return port->number - baseline->row.port;
}

/* Returns the baseline, or NULL, of each of the graph's ports. Both are in the same order. */
static const struct baseline **match_baselines(const struct graph *graph,
					       const struct buffer *baselines)
{
	const struct baseline **matched = xcalloc(graph->n_ports, sizeof(struct baseline *));
	const struct baseline *all = BUFFER_ITEMS(baselines, struct baseline);
	size_t count = BUFFER_COUNT(baselines, struct baseline), next = 0;

	for (size_t i = 0; i < graph->n_ports; i++) {
		while (next < count && compare_with_baseline(&graph->ports[i], &all[next]) > 0)
			next++;
		if (next < count && !compare_with_baseline(&graph->ports[i], &all[next]))
			matched[i] = &all[next];
	}
	return matched;
}

static bool is_interrupted(const struct graph *graph, const struct graph_port *port,
			   const struct baseline *const *matched)
{
	const struct graph_port *far = port_far_end(port);

	if (port_status(port) != LINK_UP || has_counted_drop(port, matched[port - graph->ports]))
		return true;
	return far && has_counted_drop(far, matched[far - graph->ports]);
}

static void keep_baseline(struct buffer *kept, const struct comparison *port)
{
	struct baseline baseline;

	if (port->counters)
		baseline = (struct baseline){ .row = *port->counters, .read_at = port->now };
	else if (port->baseline)
		baseline = *port->baseline;
	else
		return;
	if (port->is_interrupted)
		baseline.is_unsettled = true;
	buffer_add(kept, &baseline, sizeof(baseline));
}

void steps_advance(struct snapshot *after, const struct snapshot *before,
		   const struct snapshot *sweeps, struct buffer *baselines, uint64_t now)
{
	struct graph *old = graph_new(before), *new = graph_new(after);
	int n_counters = snapshot_config(after)->diagnosing ? N_CABLE_COUNTERS : CABLE_DROPS + 1;
	const struct baseline **matched = match_baselines(new, baselines);
	struct buffer kept = { 0 };

	FOR_EACH_ROW(graph_counter_row, row, snapshot_view(sweeps, &graph_counter_table)) {
		struct graph_port *port = graph_find_port(new, row->node_guid, row->port);

		if (port)
			port->counters = row;
	}
	for (struct graph_port *each = new->ports; each < new->ports + new->n_ports; each++) {
		struct comparison port = {
			.new = each,
			.counters = each->counters,
			.now = now,
			.last_sweep = old->outlook->swept_at.value,
			.watched_since = new->outlook->watched_since.value,
		};

		if (!is_followed(each))
			continue;
		port.old = graph_find_port(old, each->node->guid, each->number);
		if (has_other_cable(port.old, each))
			port.old = NULL;
		else
			port.baseline = matched[each - new->ports];
		port.is_interrupted = is_interrupted(new, each, matched);
		advance_port(snapshot_own_rows(after), &port, n_counters);
		keep_baseline(&kept, &port);
	}
	free(matched);
	buffer_free(baselines);
	*baselines = kept;
	graph_free(old);
	graph_free(new);
}
