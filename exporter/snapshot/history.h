/*
 * What the ports' counters have done lately. The main process keeps it, since workers die, and it
 * reaches the checks as rows. It follows each column that has a `window`, and beyond the last value
 * holds only what has moved, in a bounded number of steps.
 */
#ifndef SNAPSHOT_HISTORY_H
#define SNAPSHOT_HISTORY_H

#include "snapshot/snapshot.h"

struct history;

struct history *history_new(void);
void history_free(struct history *history);

/*
 * Takes in the ports of a sealed snapshot, as read at `now`, and adds a row of rise_table for each
 * counter that has risen within its window. A counter that was cleared or reset has not risen.
 */
void history_update(struct history *history, struct snapshot *snapshot, int64_t now);

#endif
