/*
 * What the collectors' counters have done lately. The main process keeps it, since workers die, and
 * it reaches the checks as rows. It follows each column that has a `window`, and beyond the last
 * value holds only what has moved, in a bounded number of steps.
 */
#ifndef SNAPSHOT_HISTORY_H
#define SNAPSHOT_HISTORY_H

#include "collector.h"
#include "snapshot/snapshot.h"

struct history;

/* When the collector last read this target. The rows of the fabric have no device. */
typedef int64_t (*read_time)(void *data, size_t collector, const struct target *target);

/* It follows these collectors, as a bit mask. */
struct history *history_new(uint32_t followed);
void history_free(struct history *history);

/*
 * Takes in the rows of a sealed snapshot, and adds a rise (see rise_rows.h) for each counter that
 * has risen within its window. A counter that was cleared or reset has not risen.
 */
void history_update(struct history *history, struct snapshot *snapshot, read_time read_at,
		    void *data);

#endif
