/* The list of all tables that hold facts about a machine. */
#ifndef SNAPSHOT_TABLES_H
#define SNAPSHOT_TABLES_H

#include "table.h"

#define MAX_SAVED_TABLES 112

/* The tables of a report, ended by NULL: each collector's, and then the main process's. */
const struct table *const *saved_tables(void);

/* Returns whether they all keep the rules. If not, `fault` says how to mend the first. */
bool saved_tables_are_sound(struct buffer *fault);

#endif
