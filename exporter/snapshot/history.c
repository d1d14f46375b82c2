#include "snapshot/history.h"

#include <assert.h>
#include <stdlib.h>

#include "rows/port.h"
#include "snapshot/own_tables.h"
#include "text.h"

#define MAX_COUNTERS 32

/* Rises that are closer together than this part of a window are kept as one step. */
#define STEPS_IN_WINDOW 20

struct counter {
	const struct column *column;
	size_t offset;
};

/* A counter rose by `amount` between two readings. */
struct step {
	int64_t from, to;
	uint64_t amount;
};

struct track {
	uint64_t value;
	int64_t first_read_at, read_at; /* 0 until it has been read */
	struct buffer steps;		/* struct step, oldest first */
};

struct port_history {
	struct target target;
	struct reading node_guid;
	bool seen; /* in the latest snapshot */
	struct track tracks[MAX_COUNTERS];
};

struct history {
	struct counter counters[MAX_COUNTERS];
	size_t n_counters;
	struct buffer ports; /* struct port_history, in the order of target_compare() */
};

struct history *history_new(void)
{
	struct history *history = xcalloc(1, sizeof(*history));

	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		const struct column_group *group = &port_table.groups[i];

		for (const struct column *column = group->columns; column_exists(column);
		     column++) {
			if (!column->window)
				continue;
			assert(history->n_counters < MAX_COUNTERS);
			history->counters[history->n_counters++] =
				(struct counter){ column, group->offset + column->offset };
		}
	}
	return history;
}

static void forget_tracks(struct port_history *port)
{
	for (size_t i = 0; i < MAX_COUNTERS; i++)
		buffer_free(&port->tracks[i].steps);
	memset(port->tracks, 0, sizeof(port->tracks));
}

void history_free(struct history *history)
{
	for (size_t i = 0; i < BUFFER_COUNT(&history->ports, struct port_history); i++)
		forget_tracks(&BUFFER_ITEMS(&history->ports, struct port_history)[i]);
	buffer_free(&history->ports);
	free(history);
}

static void add_step(struct track *track, uint64_t amount, int64_t window, int64_t now)
{
	size_t count = BUFFER_COUNT(&track->steps, struct step);
	struct step *step = NULL;

	if (count)
		step = &BUFFER_ITEMS(&track->steps, struct step)[count - 1];
	if (!step || now - step->from > window / STEPS_IN_WINDOW) {
		step = buffer_push(&track->steps, sizeof(*step));
		step->from = track->read_at;
	}
	step->to = now;
	step->amount += amount;
}

static void drop_old_steps(struct track *track, int64_t oldest)
{
	while (track->steps.length && BUFFER_ITEMS(&track->steps, struct step)->to <= oldest)
		buffer_consume(&track->steps, sizeof(struct step));
	if (!track->steps.length && track->steps.data)
		buffer_free(&track->steps);
}

static void take_reading(struct track *track, uint64_t value, int64_t window, int64_t now)
{
	if (!track->read_at || value < track->value) {
		track->steps.length = 0;
		track->first_read_at = now;
	} else if (value > track->value) {
		add_step(track, value - track->value, window, now);
	}
	track->value = value;
	track->read_at = now;
	drop_old_steps(track, now - window);
}

/* The time is what has been watched of the window, or more if readings are further apart. */
static void add_rise(struct rows *rows, const struct port_row *port, const struct column *column,
		     const struct track *track, int64_t now)
{
	const struct step *steps = BUFFER_ITEMS(&track->steps, struct step);
	int64_t start = earliest(latest(track->first_read_at, now - column->window), steps->from);
	struct rise_row *row = rows_add(rows, &rise_table);

	TEXT_COPY(row->device, port->device);
	row->port = port->port;
	TEXT_COPY(row->counter, column->member);
	row->amount = reading_of(0);
	for (size_t i = 0; i < BUFFER_COUNT(&track->steps, struct step); i++)
		row->amount.value += steps[i].amount;
	row->milliseconds = reading_of(latest((now - start) / MILLISECOND, 1));
}

static void take_port(const struct history *history, struct port_history *kept,
		      const struct port_row *port, struct rows *rows, int64_t now)
{
	/* Another adapter has taken the name, and its counts are no rise over the last one's. */
	if (kept->node_guid.value != port->node_guid.value)
		forget_tracks(kept);
	kept->node_guid = port->node_guid;
	kept->seen = true;
	for (size_t i = 0; i < history->n_counters; i++) {
		const struct counter *counter = &history->counters[i];
		struct reading reading = row_get(port, counter->offset);

		if (!reading_known(reading))
			continue;
		take_reading(&kept->tracks[i], reading.value, counter->column->window, now);
		if (kept->tracks[i].steps.length)
			add_rise(rows, port, counter->column, &kept->tracks[i], now);
	}
}

/* Ports come in order, so the search goes on from `place`. A new port is put in there. */
static struct port_history *find_or_insert(struct buffer *ports, const struct port_row *port,
					   size_t *place)
{
	size_t count = BUFFER_COUNT(ports, struct port_history);
	struct port_history *all = BUFFER_ITEMS(ports, struct port_history);
	struct target target = { .port = port->port };

	TEXT_COPY(target.device, port->device);
	for (; *place < count; ++*place) {
		int difference = target_compare(&all[*place].target, &target);

		if (difference == 0)
			return &all[(*place)++];
		if (difference > 0)
			break;
	}
	buffer_push(ports, sizeof(*all));
	all = BUFFER_ITEMS(ports, struct port_history);
	memmove(all + *place + 1, all + *place, (count - *place) * sizeof(*all));
	all[*place] = (struct port_history){ .target = target };
	return &all[(*place)++];
}

/* A port that has no row, though its device is still listed, is only slow or failing. */
static bool is_still_there(const struct snapshot *snapshot, const struct port_history *port)
{
	const char *collector = collectors[collector_of_table(&port_table)]->name;
	struct job_row like = { .port = NO_PORT };

	if (port->seen || !snapshot_view(snapshot, &host_table).count)
		return true;
	TEXT_COPY(like.collector, collector);
	TEXT_COPY(like.device, port->target.device);
	return snapshot_find(snapshot, &job_table, &like);
}

static void forget_vanished_ports(struct buffer *ports, const struct snapshot *snapshot)
{
	struct port_history *all = BUFFER_ITEMS(ports, struct port_history);
	size_t kept = 0;

	for (size_t i = 0; i < BUFFER_COUNT(ports, struct port_history); i++) {
		if (!is_still_there(snapshot, &all[i])) {
			forget_tracks(&all[i]);
			continue;
		}
		all[i].seen = false;
		if (kept != i)
			all[kept] = all[i];
		kept++;
	}
	ports->length = kept * sizeof(*all);
}

void history_update(struct history *history, struct snapshot *snapshot, int64_t now)
{
	size_t place = 0;

	FOR_EACH_ROW(port_row, port, snapshot_view(snapshot, &port_table))
		take_port(history, find_or_insert(&history->ports, port, &place), port,
			  snapshot_own_rows(snapshot), now);
	forget_vanished_ports(&history->ports, snapshot);
	snapshot_seal(snapshot);
}
