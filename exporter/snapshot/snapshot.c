#include "snapshot/snapshot.h"

#include <assert.h>
#include <stdlib.h>

#include "snapshot/row_order.h"

#define MAX_SECTIONS 48

struct section {
	const struct table *table;
	struct buffer rows; /* const void * */
	bool sealed;
};

struct snapshot {
	const struct config *config;
	struct buffer results; /* struct result * */
	struct rows own;
	struct section sections[MAX_SECTIONS];
};

struct snapshot *snapshot_new(const struct config *config)
{
	struct snapshot *snapshot = xcalloc(1, sizeof(*snapshot));

	snapshot->config = config;
	return snapshot;
}

void snapshot_free(struct snapshot *snapshot)
{
	if (!snapshot)
		return;
	for (size_t i = 0; i < BUFFER_COUNT(&snapshot->results, struct result *); i++)
		result_drop(BUFFER_ITEMS(&snapshot->results, struct result *)[i]);
	for (size_t i = 0; i < MAX_SECTIONS; i++)
		buffer_free(&snapshot->sections[i].rows);
	buffer_free(&snapshot->results);
	rows_free(&snapshot->own);
	free(snapshot);
}

const struct config *snapshot_config(const struct snapshot *snapshot)
{
	return snapshot->config;
}

struct rows *snapshot_own_rows(struct snapshot *snapshot)
{
	return &snapshot->own;
}

/* The table's section, or the first unused one. */
static size_t section_index(const struct snapshot *snapshot, const struct table *table)
{
	size_t i = 0;

	while (snapshot->sections[i].table && snapshot->sections[i].table != table) {
		i++;
		assert(i < MAX_SECTIONS);
	}
	return i;
}

static void add_rows(struct snapshot *snapshot, const struct table *table, const char *rows,
		     size_t count)
{
	struct section *section = &snapshot->sections[section_index(snapshot, table)];

	section->table = table;
	for (size_t i = 0; i < count; i++) {
		const void *row = rows + i * table->row_size;

		buffer_add(&section->rows, &row, sizeof(row));
	}
}

void snapshot_add_result(struct snapshot *snapshot, struct result *result)
{
	const struct reply *reply = &result->reply;

	*(struct result **)buffer_push(&snapshot->results, sizeof(struct result *)) =
		result_hold(result);
	for (size_t i = 0; i < MAX_TABLES; i++) {
		if (reply->n_rows[i])
			add_rows(snapshot, collectors[reply->step.collector]->tables[i],
				 result->rows[i], reply->n_rows[i]);
	}
}

static void seal_section(struct section *section)
{
	size_t count = BUFFER_COUNT(&section->rows, const void *);

	count = rows_order(section->table, BUFFER_ITEMS(&section->rows, const void *), count);
	section->rows.length = count * sizeof(const void *);
	section->sealed = true;
}

void snapshot_seal(struct snapshot *snapshot)
{
	for (size_t i = 0; i < MAX_TABLES && snapshot->own.tables[i]; i++) {
		const struct table *table = snapshot->own.tables[i];
		struct buffer *rows = &snapshot->own.data[i];

		if (snapshot->sections[section_index(snapshot, table)].sealed)
			continue;
		table_clean_rows(table, rows->data, rows->length / table->row_size);
		add_rows(snapshot, table, rows->data, rows->length / table->row_size);
	}
	for (struct section *section = snapshot->sections; section->table; section++) {
		if (!section->sealed)
			seal_section(section);
	}
}

struct view snapshot_view(const struct snapshot *snapshot, const struct table *table)
{
	const struct buffer *rows = &snapshot->sections[section_index(snapshot, table)].rows;

	return (struct view){ BUFFER_ITEMS(rows, const void *), BUFFER_COUNT(rows, const void *) };
}

typedef int (*row_comparison)(const struct table *table, const void *row, const void *key);

static struct view equal_range(const struct snapshot *snapshot, const struct table *table,
			       row_comparison compare, const void *key)
{
	struct view view = snapshot_view(snapshot, table);
	size_t low = 0, high = view.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(table, view.rows[middle], key) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	while (high < view.count && !compare(table, view.rows[high], key))
		high++;
	return (struct view){ high > low ? view.rows + low : NULL, high - low };
}

static int compare_first_key(const struct table *table, const void *row, const void *text)
{
	if (table->metric_name)
		return strcmp(row_text(row, table->metric_name), text);
	return strverscmp(row_text(row, table->keys), text);
}

struct view snapshot_select(const struct snapshot *snapshot, const struct table *table,
			    const char *text)
{
	return equal_range(snapshot, table, compare_first_key, text);
}

const void *snapshot_find(const struct snapshot *snapshot, const struct table *table,
			  const void *like)
{
	struct view view = equal_range(snapshot, table, table_compare_rows, like);

	return view.rows ? view.rows[0] : NULL;
}
