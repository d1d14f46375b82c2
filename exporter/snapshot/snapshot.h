/*
 * All that is known of a machine at one moment: each table's rows, in key order and without
 * duplicates. Workers or a report fill it; checks and renderers read nothing else.
 */
#ifndef SNAPSHOT_SNAPSHOT_H
#define SNAPSHOT_SNAPSHOT_H

#include "config.h"
#include "table.h"

struct view {
	const void *const *rows;
	size_t count;
};

/* Declares `row`, a pointer to const struct `type`, and runs the body for each row of a view. */
// NOLINTBEGIN(bugprone-macro-parentheses): a declarator cannot take them
#define FOR_EACH_ROW(type, row, list)                                                              \
	for (struct view row##_rest = (list); row##_rest.count; row##_rest.count = 0)              \
		for (const struct type *row; row##_rest.count-- && (row = *row##_rest.rows++);)
// NOLINTEND(bugprone-macro-parentheses)

static inline const void *view_first(struct view view)
{
	return view.count ? view.rows[0] : NULL;
}

/* What a report lacks of one table. Zeroed means nothing, as in every live snapshot. */
struct gap {
	bool whole;	   /* it lacks the table, or a key without which the rows are no use */
	const char *field; /* the first field that some row lacks, or NULL */
};

struct snapshot;

struct snapshot *snapshot_new(const struct config *config);
void snapshot_free(struct snapshot *snapshot);
const struct config *snapshot_config(const struct snapshot *snapshot);

/* Adds clean rows without copying them, so they must last as long as the snapshot. */
void snapshot_borrow(struct snapshot *snapshot, const struct table *table, const void *rows,
		     size_t count);

/* Has `release` called with `memory` when the snapshot is freed. */
void snapshot_on_free(struct snapshot *snapshot, void (*release)(void *memory), void *memory);

/* For rows that the main process makes. A table that has been sealed must get no more. */
struct rows *snapshot_own_rows(struct snapshot *snapshot);

/* Makes what was added since the last call visible. Of rows with equal keys the first stays. */
void snapshot_seal(struct snapshot *snapshot);

void snapshot_set_gap(struct snapshot *snapshot, const struct table *table, struct gap gap);
struct gap snapshot_gap(const struct snapshot *snapshot, const struct table *table);

struct view snapshot_view(const struct snapshot *snapshot, const struct table *table);

/* The rows whose first key is this text: a device, or in a narrow table a metric's name. */
struct view snapshot_select(const struct snapshot *snapshot, const struct table *table,
			    const char *text);

/* The rows of one port, in a table whose first two keys are a device and a port. */
struct view snapshot_select_port(const struct snapshot *snapshot, const struct table *table,
				 const char *device, int32_t port);

/* The row whose keys equal those of `like`, or NULL. */
const void *snapshot_find(const struct snapshot *snapshot, const struct table *table,
			  const void *like);

#endif
