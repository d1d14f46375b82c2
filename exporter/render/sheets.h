/* Tables for people, as plain cells. doctor and the status page each lay them out their own way. */
#ifndef RENDER_SHEETS_H
#define RENDER_SHEETS_H

#include "snapshot/snapshot.h"

#define MAX_SHEET_COLUMNS 12

struct sheet {
	bool is_brief; /* the caller sets it, to have rows that say little left out */
	size_t n_left_out;
	const char *title;
	size_t n_columns;
	size_t n_cells;	     /* the headings are the first row */
	struct buffer cells; /* terminated strings, row by row; not yet escaped */
};

static inline bool sheet_is_empty(const struct sheet *sheet)
{
	return sheet->n_cells <= sheet->n_columns;
}

/* Each fills an empty sheet. The caller frees its cells. */
typedef void (*sheet_builder)(struct sheet *sheet, const struct snapshot *snapshot);

void sheet_of_ports(struct sheet *sheet, const struct snapshot *snapshot);
void sheet_of_managers(struct sheet *sheet, const struct snapshot *snapshot);
void sheet_of_cables(struct sheet *sheet, const struct snapshot *snapshot);
void sheet_of_resources(struct sheet *sheet, const struct snapshot *snapshot);
void sheet_of_owners(struct sheet *sheet, const struct snapshot *snapshot);
void sheet_of_collectors(struct sheet *sheet, const struct snapshot *snapshot);

/* Appends a sentence on where the snapshot's report was made, or nothing if it is live. */
void describe_origin(struct buffer *out, const struct snapshot *snapshot);

#endif
