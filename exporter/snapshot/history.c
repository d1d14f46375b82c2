#include "snapshot/history.h"

#include <stdlib.h>

#include "rows/port.h"
#include "snapshot/own_tables.h"
#include "snapshot/rise_rows.h"
#include "text.h"

struct counter {
	const struct column *column;
	size_t offset;
};

/* What is kept of one row. A copy of the row follows the tracks, for its keys. */
struct row_history {
	struct reading adapter_guid;
	struct track tracks[]; /* one for each of the table's counters */
};

struct table_history {
	const struct table *table;
	size_t collector;
	const struct label *device_key, *port_key; /* NULL if the table has none */
	const struct label
		*age; /* likewise; the milliseconds from a row's reading to its job's end */
	struct buffer counters; /* struct counter */
	struct buffer rows;	/* struct row_history *, in the table's order */
};

struct history {
	struct buffer tables; /* struct table_history */
	struct buffer spare;  /* takes turns with a table's `rows`, so that no update allocates */
};

static const struct label *label_named(const struct label *labels, const char *name)
{
	for (const struct label *label = labels; label && label->name; label++) {
		if (text_equal(label->name, name))
			return label;
	}
	return NULL;
}

static void follow_table(struct history *history, size_t collector, const struct table *table)
{
	struct table_history followed = {
		.table = table,
		.collector = collector,
		.device_key = label_named(table->keys, "device"),
		.port_key = label_named(table->keys, "port"),
		.age = label_named(table->details, "age"),
	};

	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		const struct column_group *group = &table->groups[i];

		for (const struct column *column = group->columns; column_exists(column);
		     column++) {
			struct counter counter = { column, group->offset + column->offset };

			if (column->window)
				buffer_add(&followed.counters, &counter, sizeof(counter));
		}
	}
	if (followed.counters.length)
		buffer_add(&history->tables, &followed, sizeof(followed));
}

struct history *history_new(uint32_t followed)
{
	struct history *history = xcalloc(1, sizeof(*history));

	for (size_t i = 0; i < n_collectors; i++) {
		if (!(followed & collector_bit(i)))
			continue;
		for (size_t t = 0; t < MAX_TABLES && collectors[i]->tables[t]; t++)
			follow_table(history, i, collectors[i]->tables[t]);
	}
	return history;
}

static size_t count_counters(const struct table_history *followed)
{
	return BUFFER_COUNT(&followed->counters, struct counter);
}

static void *copy_of_row(const struct table_history *followed, struct row_history *kept)
{
	return &kept->tracks[count_counters(followed)];
}

static struct row_history *new_row(const struct table_history *followed, const void *row)
{
	size_t row_size = followed->table->row_size;
	struct row_history *kept = xcalloc(
		1, sizeof(*kept) + count_counters(followed) * sizeof(struct track) + row_size);

	memcpy(copy_of_row(followed, kept), row, row_size);
	return kept;
}

static void forget_tracks(const struct table_history *followed, struct row_history *kept)
{
	for (size_t i = 0; i < count_counters(followed); i++)
		track_forget(&kept->tracks[i]);
}

static void free_row(const struct table_history *followed, struct row_history *kept)
{
	forget_tracks(followed, kept);
	free(kept);
}

void history_free(struct history *history)
{
	for (size_t t = 0; t < BUFFER_COUNT(&history->tables, struct table_history); t++) {
		struct table_history *followed =
			&BUFFER_ITEMS(&history->tables, struct table_history)[t];

		for (size_t i = 0; i < BUFFER_COUNT(&followed->rows, struct row_history *); i++)
			free_row(followed, BUFFER_ITEMS(&followed->rows, struct row_history *)[i]);
		buffer_free(&followed->rows);
		buffer_free(&followed->counters);
	}
	buffer_free(&history->tables);
	buffer_free(&history->spare);
	free(history);
}

static struct target target_of(const struct table_history *followed, const void *row)
{
	struct target target = { .port = NO_PORT };

	if (!followed->device_key)
		return target;
	TEXT_COPY(target.device, row_text(row, followed->device_key));
	if (followed->port_key)
		target.port = row_index(row, followed->port_key);
	return target;
}

/* If another adapter has taken the name, its counts are no rise over the last one's. */
static void notice_other_adapter(const struct table_history *followed, struct row_history *kept,
				 const struct port_row *port)
{
	if (!port)
		return;
	if (reading_known(kept->adapter_guid) && kept->adapter_guid.value != port->node_guid.value)
		forget_tracks(followed, kept);
	kept->adapter_guid = reading_of(port->node_guid.value);
}

static void take_row(const struct table_history *followed, struct row_history *kept,
		     const void *row, struct snapshot *snapshot, int64_t now)
{
	if (followed->age)
		now -= (int64_t)row_get(row, followed->age->offset).value * MILLISECOND;
	for (size_t i = 0; i < count_counters(followed); i++) {
		const struct counter *counter =
			&BUFFER_ITEMS(&followed->counters, struct counter)[i];
		const struct column *column = counter->column;
		struct reading reading = row_get(row, counter->offset);
		struct track *track = &kept->tracks[i];

		if (!reading_known(reading))
			continue;
		track_take(track, reading.value, column->window, now);
		if (track->steps.length)
			rise_add(snapshot_own_rows(snapshot), followed->table, row, column->member,
				 track_rise(track, column->window));
	}
}

/* A row that is lacking has gone for good only if the jobs that could have given it went well. */
static bool has_gone(const struct table_history *followed, struct row_history *kept,
		     const struct snapshot *snapshot)
{
	struct view jobs =
		snapshot_select(snapshot, &job_table, collectors[followed->collector]->name);
	struct target target = target_of(followed, copy_of_row(followed, kept));

	FOR_EACH_ROW(job_row, job, jobs) {
		if (reading_positive(job->success))
			continue;
		if (!job->device[0] || !target.device[0] || text_equal(job->device, target.device))
			return false;
	}
	return jobs.count > 0;
}

/* The kept rows and the snapshot's are in one order, so one pass pairs them. */
static void update_table(struct table_history *followed, struct buffer *updated,
			 struct snapshot *snapshot, read_time read_at, void *data)
{
	struct row_history **old = BUFFER_ITEMS(&followed->rows, struct row_history *);
	size_t n_old = BUFFER_COUNT(&followed->rows, struct row_history *);
	struct view rows = snapshot_view(snapshot, followed->table);
	size_t next_old = 0, next_row = 0;

	while (next_old < n_old || next_row < rows.count) {
		struct row_history *kept;
		struct target target;
		const void *row;
		int order = next_old < n_old ? -1 : 1;

		if (next_old < n_old && next_row < rows.count)
			order = table_compare_rows(followed->table,
						   copy_of_row(followed, old[next_old]),
						   rows.rows[next_row]);
		if (order < 0) {
			kept = old[next_old++];
			if (has_gone(followed, kept, snapshot))
				free_row(followed, kept);
			else
				buffer_add(updated, &kept, sizeof(struct row_history *));
			continue;
		}
		row = rows.rows[next_row++];
		kept = order == 0 ? old[next_old++] : new_row(followed, row);
		buffer_add(updated, &kept, sizeof(struct row_history *));
		target = target_of(followed, row);
		notice_other_adapter(
			followed, kept,
			view_first(snapshot_select(snapshot, &port_table, target.device)));
		take_row(followed, kept, row, snapshot,
			 read_at(data, followed->collector, &target));
	}
}

void history_update(struct history *history, struct snapshot *snapshot, read_time read_at,
		    void *data)
{
	for (size_t t = 0; t < BUFFER_COUNT(&history->tables, struct table_history); t++) {
		struct table_history *followed =
			&BUFFER_ITEMS(&history->tables, struct table_history)[t];
		struct buffer updated = history->spare;

		updated.length = 0;
		update_table(followed, &updated, snapshot, read_at, data);
		history->spare = followed->rows;
		followed->rows = updated;
	}
	snapshot_seal(snapshot);
}
