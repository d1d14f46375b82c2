/*
 * How the history tells the checks that a counter has risen. The ports table's counters have the
 * table of rises to themselves, and those of every other table share one.
 */
#ifndef SNAPSHOT_RISE_ROWS_H
#define SNAPSHOT_RISE_ROWS_H

#include "rows/common.h"
#include "snapshot/snapshot.h"
#include "snapshot/track.h"

#define COUNTER_NAME_SIZE 40

/* One of a port's counters that has risen lately, by the name of its member. */
struct rise_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char counter[COUNTER_NAME_SIZE];
	struct reading amount, milliseconds;
} PACKED;

/* A counter of any other table, with the keys of its row. */
struct other_rise_row {
	char table[32];
	char device[DEVICE_NAME_SIZE];
	struct reading node_guid;
	int32_t port;
	char other_keys[96];
	char counter[COUNTER_NAME_SIZE];
	struct reading amount, milliseconds;
} PACKED;

extern const struct table rise_table, other_rise_table;

/* The one of those two that has the rises of this table's counters. */
const struct table *rise_table_for(const struct table *table);

/* The keys that the rise of this row's counter has. */
struct other_rise_row rise_keys_of(const struct table *table, const void *row, const char *counter);

/* Records that a counter of this row has risen. `counter` is the name of its member. */
void rise_add(struct rows *rows, const struct table *table, const void *row, const char *counter,
	      struct rise rise);

/* What was recorded, or zeroes. */
struct rise rise_find(const struct snapshot *snapshot, const struct table *table, const void *row,
		      const char *counter);

#endif
