#include "snapshot/snapshot.h"

#include <assert.h>
#include <stdlib.h>

#include "snapshot/row_order.h"

#define MAX_SECTIONS 128

struct section {
	const struct table *table;
	struct buffer rows; /* const void * */
	struct gap gap;
	bool sealed;
};

struct loan {
	void (*release)(void *memory);
	void *memory;
};

struct snapshot {
	const struct config *config;
	struct buffer loans; /* struct loan */
	struct rows own;
	struct section sections[MAX_SECTIONS]; /* the first unused one ends them */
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
	for (size_t i = 0; i < BUFFER_COUNT(&snapshot->loans, struct loan); i++) {
		const struct loan *loan = &BUFFER_ITEMS(&snapshot->loans, struct loan)[i];

		loan->release(loan->memory);
	}
	for (struct section *section = snapshot->sections; section->table; section++)
		buffer_free(&section->rows);
	buffer_free(&snapshot->loans);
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

/* The place of the table's section, or of the first unused one. */
static size_t section_index(const struct snapshot *snapshot, const struct table *table)
{
	size_t i = 0;

	while (snapshot->sections[i].table && snapshot->sections[i].table != table)
		i++;
	return i;
}

static struct section *open_section(struct snapshot *snapshot, const struct table *table)
{
	size_t i = section_index(snapshot, table);

	assert(i + 1 < MAX_SECTIONS);
	snapshot->sections[i].table = table;
	return &snapshot->sections[i];
}

void snapshot_borrow(struct snapshot *snapshot, const struct table *table, const void *rows,
		     size_t count)
{
	struct section *section = open_section(snapshot, table);

	assert(!section->sealed);
	for (size_t i = 0; i < count; i++) {
		const void *row = (const char *)rows + i * table->row_size;

		buffer_add(&section->rows, &row, sizeof(row));
	}
}

void snapshot_on_free(struct snapshot *snapshot, void (*release)(void *memory), void *memory)
{
	struct loan loan = { release, memory };

	buffer_add(&snapshot->loans, &loan, sizeof(loan));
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

		if (open_section(snapshot, table)->sealed)
			continue;
		table_clean_rows(table, rows->data, rows->length / table->row_size);
		snapshot_borrow(snapshot, table, rows->data, rows->length / table->row_size);
	}
	for (struct section *section = snapshot->sections; section->table; section++) {
		if (!section->sealed && section->rows.length)
			seal_section(section);
	}
}

void snapshot_set_gap(struct snapshot *snapshot, const struct table *table, struct gap gap)
{
	open_section(snapshot, table)->gap = gap;
}

struct gap snapshot_gap(const struct snapshot *snapshot, const struct table *table)
{
	return snapshot->sections[section_index(snapshot, table)].gap;
}

struct view snapshot_view(const struct snapshot *snapshot, const struct table *table)
{
	const struct buffer *rows = &snapshot->sections[section_index(snapshot, table)].rows;

	return (struct view){ BUFFER_ITEMS(rows, const void *), BUFFER_COUNT(rows, const void *) };
}

typedef int (*row_comparison)(const struct table *table, const void *row, const void *key);

/* How many of the rows compare with the key as less than `limit`. */
static size_t count_below(struct view view, const struct table *table, row_comparison compare,
			  const void *key, int limit)
{
	size_t low = 0, high = view.count;

	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (compare(table, view.rows[middle], key) < limit)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static struct view equal_range(struct view view, const struct table *table, row_comparison compare,
			       const void *key)
{
	size_t start = count_below(view, table, compare, key, 0);

	if (start >= view.count || compare(table, view.rows[start], key))
		return (struct view){ 0 };
	return (struct view){ view.rows + start,
			      count_below(view, table, compare, key, 1) - start };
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
	return equal_range(snapshot_view(snapshot, table), table, compare_first_key, text);
}

static int compare_second_key(const struct table *table, const void *row, const void *port)
{
	int32_t own = row_index(row, &table->keys[1]), wanted = *(const int32_t *)port;

	if (own == wanted)
		return 0;
	return own < wanted ? -1 : 1;
}

struct view snapshot_select_port(const struct snapshot *snapshot, const struct table *table,
				 const char *device, int32_t port)
{
	assert(!table->metric_name && table->keys[1].kind == LABEL_INDEX);
	return equal_range(snapshot_select(snapshot, table, device), table, compare_second_key,
			   &port);
}

const void *snapshot_find(const struct snapshot *snapshot, const struct table *table,
			  const void *like)
{
	struct view view = snapshot_view(snapshot, table);
	size_t place = count_below(view, table, table_compare_rows, like, 0);

	if (place == view.count || table_compare_rows(table, view.rows[place], like))
		return NULL;
	return view.rows[place];
}
