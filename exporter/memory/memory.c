#include "memory/memory.h"

#include <stdlib.h>
#include <zlib.h>

#include "memory/changes.h"
#include "memory/managers.h"
#include "memory/merge.h"
#include "memory/sight.h"
#include "memory/state_file.h"
#include "memory/steps.h"
#include "memory/unreachable.h"

/* The graph as of one sweep. It never changes, and responses that are being sent share it. */
struct edition {
	unsigned int references;
	struct snapshot *rows;
};

struct memory {
	const struct config *config;
	bool is_server;
	bool has_past;
	uint64_t watched_since;
	struct edition *edition;
	struct buffer baselines; /* see steps.h */
	struct buffer managers;	 /* struct known_manager_row */
	struct buffer events;	 /* struct event_row, oldest first */

	struct state_file file;
	unsigned long graph_digest; /* a checksum of what is worth saving of the edition */
};

static const struct table *const edition_tables[] = {
	&graph_node_table, &graph_port_table,	&cable_step_table,
	&outlook_table,	   &fabric_count_table,
};

static void edition_drop(void *data)
{
	struct edition *edition = data;

	if (--edition->references)
		return;
	snapshot_free(edition->rows);
	free(edition);
}

static struct edition *edition_of(struct snapshot *rows)
{
	struct edition *edition = xcalloc(1, sizeof(*edition));

	edition->references = 1;
	edition->rows = rows;
	return edition;
}

/* Whether a node is in sight says nothing of the fabric, so that is not saved. */
static struct graph_node_row node_as_saved(const struct graph_node_row *row)
{
	struct graph_node_row node = *row;

	if (node.presence == NODE_OUT_OF_SIGHT) {
		node.presence = NODE_ANSWERS;
		node.unseen_since = (struct reading){ 0 };
	}
	return node;
}

/* For errors, see memory_free(). */
static unsigned long digest_of_graph(const struct snapshot *rows)
{
	unsigned long digest = 0;

	FOR_EACH_ROW(graph_node_row, row, snapshot_view(rows, &graph_node_table)) {
		struct graph_node_row node = node_as_saved(row);

		digest = crc32(digest, (const void *)&node, sizeof(node));
	}
	FOR_EACH_ROW(graph_port_row, port, snapshot_view(rows, &graph_port_table))
		digest = crc32(digest, (const void *)port, sizeof(*port));
	FOR_EACH_ROW(cable_step_row, step, snapshot_view(rows, &cable_step_table)) {
		if (step->counter == CABLE_DROPS)
			digest = crc32(digest, (const void *)step, sizeof(*step));
	}
	return digest;
}

static unsigned long digest_of(const struct memory *memory)
{
	const struct buffer *lists[] = { &memory->managers, &memory->events };
	unsigned long digest = memory->graph_digest;

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++) {
		if (lists[i]->length)
			digest = crc32(digest, (const void *)lists[i]->data, lists[i]->length);
	}
	return digest;
}

static void add_outlook(struct memory *memory, struct snapshot *rows, uint64_t now)
{
	struct outlook_row *outlook = rows_add(snapshot_own_rows(rows), &outlook_table);

	outlook->shard = (int32_t)memory->config->shard.index;
	outlook->shards = (int32_t)memory->config->shard.count;
	if (memory->watched_since)
		outlook->watched_since = reading_of(memory->watched_since);
	outlook->swept_at = reading_of(now);
	outlook->has_past = memory->has_past;
}

void memory_take_sweeps(struct memory *memory, const struct snapshot *sweeps, bool some_are_late,
			uint64_t now)
{
	struct snapshot *before = memory->edition->rows, *after = snapshot_new(memory->config);
	struct buffer successions = { 0 };
	unsigned long digest;

	if (!memory->watched_since && snapshot_view(sweeps, &graph_node_table).count)
		memory->watched_since = now;
	merge_graphs(after, before, sweeps, now, &successions);
	add_outlook(memory, after, now);
	snapshot_seal(after);
	steps_advance(after, before, sweeps, &memory->baselines, now);
	unreachable_add_counts(after, sweeps, now);
	snapshot_seal(after);

	digest = digest_of_graph(after);
	if (memory->is_server && !some_are_late)
		sight_tell(&memory->events, before, after, now);
	if (memory->is_server && digest != memory->graph_digest)
		changes_tell(&memory->events, before, after, &successions, now);
	memory->graph_digest = digest;
	edition_drop(memory->edition);
	memory->edition = edition_of(after);
	buffer_free(&successions);
}

void memory_take_censuses(struct memory *memory, const struct snapshot *censuses, uint64_t now)
{
	struct buffer news = { 0 };
	struct graph *graph;

	managers_update(&memory->managers, censuses, now, &news);
	if (memory->is_server && news.length) {
		graph = graph_new(memory->edition->rows);
		for (size_t i = 0; i < BUFFER_COUNT(&news, struct event_row); i++)
			journal_add(&memory->events, graph,
				    &BUFFER_ITEMS(&news, struct event_row)[i], now);
		graph_free(graph);
	}
	buffer_free(&news);
}

static void copy_rows(struct buffer *to, const struct snapshot *from, const struct table *table)
{
	struct view rows = snapshot_view(from, table);

	for (size_t i = 0; i < rows.count; i++)
		buffer_add(to, rows.rows[i], table->row_size);
}

struct memory *memory_new(const struct config *config, bool is_server, uint64_t now)
{
	struct memory *memory = xcalloc(1, sizeof(*memory));
	struct snapshot *nothing = snapshot_new(config);
	struct snapshot *saved = state_file_open(&memory->file, config, is_server);

	memory->config = config;
	memory->has_past = is_server || saved;
	if (!saved)
		saved = snapshot_new(config);
	copy_rows(&memory->managers, saved, &known_manager_table);
	copy_rows(&memory->events, saved, &event_table);
	memory->edition = edition_of(saved);
	memory->graph_digest = digest_of_graph(saved);
	memory->file.digest = digest_of(memory);

	/* Until the first sweep, all that is remembered is out of sight. */
	memory_take_sweeps(memory, nothing, false, now);
	memory->is_server = is_server;
	snapshot_free(nothing);
	return memory;
}

void memory_add_graph(const struct memory *memory, struct snapshot *snapshot)
{
	memory->edition->references++;
	snapshot_on_free(snapshot, edition_drop, memory->edition);
	for (size_t t = 0; t < ARRAY_SIZE(edition_tables); t++) {
		struct view rows = snapshot_view(memory->edition->rows, edition_tables[t]);

		for (size_t i = 0; i < rows.count; i++)
			snapshot_borrow(snapshot, edition_tables[t], rows.rows[i], 1);
	}
}

static void add_copies(struct snapshot *snapshot, const struct table *table,
		       const struct buffer *rows)
{
	for (size_t at = 0; at < rows->length; at += table->row_size)
		memcpy(rows_add(snapshot_own_rows(snapshot), table), rows->data + at,
		       table->row_size);
}

void memory_add_managers(const struct memory *memory, struct snapshot *snapshot)
{
	add_copies(snapshot, &known_manager_table, &memory->managers);
}

void memory_add_events(const struct memory *memory, struct snapshot *snapshot)
{
	add_copies(snapshot, &event_table, &memory->events);
}

static struct snapshot *all_rows(const void *data)
{
	const struct memory *memory = data;
	struct snapshot *snapshot = snapshot_new(memory->config);
	struct buffer nodes = { 0 };

	/* Of rows with equal keys the first stays, so these take the place of the edition's. */
	FOR_EACH_ROW(graph_node_row, row, snapshot_view(memory->edition->rows, &graph_node_table)) {
		struct graph_node_row node = node_as_saved(row);

		buffer_add(&nodes, &node, sizeof(node));
	}
	snapshot_borrow(snapshot, &graph_node_table, nodes.data,
			BUFFER_COUNT(&nodes, struct graph_node_row));
	snapshot_on_free(snapshot, free, nodes.data);
	memory_add_graph(memory, snapshot);
	memory_add_managers(memory, snapshot);
	memory_add_events(memory, snapshot);
	snapshot_seal(snapshot);
	return snapshot;
}

void memory_save(struct memory *memory)
{
	if (memory->file.is_writable)
		state_file_keep_up(&memory->file, digest_of(memory), all_rows, memory);
}

static bool has_error_steps(const struct memory *memory)
{
	FOR_EACH_ROW(cable_step_row, step,
		     snapshot_view(memory->edition->rows, &cable_step_table)) {
		if (step->counter < N_CABLE_ERRORS || step->counter == CABLE_SYMBOLS_12_MINUTES ||
		    step->counter == CABLE_SYMBOLS_125_MINUTES)
			return true;
	}
	return false;
}

void memory_free(struct memory *memory)
{
	/* Errors would cost a write at each sweep, so they are saved only now. */
	if (has_error_steps(memory))
		memory->graph_digest++;
	state_file_close(&memory->file, digest_of(memory), all_rows, memory);
	edition_drop(memory->edition);
	buffer_free(&memory->baselines);
	buffer_free(&memory->managers);
	buffer_free(&memory->events);
	free(memory);
}
