/* Everything that one response shows: each table's rows, in key order and without duplicates. */
#ifndef SNAPSHOT_SNAPSHOT_H
#define SNAPSHOT_SNAPSHOT_H

#include "runtime/message.h"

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

struct snapshot;

struct snapshot *snapshot_new(const struct config *config);
void snapshot_free(struct snapshot *snapshot);
const struct config *snapshot_config(const struct snapshot *snapshot);

/* The snapshot keeps the result alive. */
void snapshot_add_result(struct snapshot *snapshot, struct result *result);

/* For rows that the main process makes. A table that has been sealed must get no more. */
struct rows *snapshot_own_rows(struct snapshot *snapshot);

/* Makes what was added since the last call visible. Of rows with equal keys the first stays. */
void snapshot_seal(struct snapshot *snapshot);

struct view snapshot_view(const struct snapshot *snapshot, const struct table *table);

/* The rows whose first key is this text: a device, or in a narrow table a metric's name. */
struct view snapshot_select(const struct snapshot *snapshot, const struct table *table,
			    const char *text);

/* The row whose keys equal those of `like`, or NULL. */
const void *snapshot_find(const struct snapshot *snapshot, const struct table *table,
			  const void *like);

#endif
