/* A snapshot as text, a piece at a time, so that memory does not follow the size of the output. */
#ifndef RENDER_RENDER_H
#define RENDER_RENDER_H

#include "render/catalog.h"
#include "snapshot/snapshot.h"
#include "text.h"

/* Punctuation, padded to one size so that copying it takes neither a call nor a loop. */
struct punctuation {
	char text[24];
	size_t length;
};

/* An output format. The punctuation around a label's value holds its quotes. */
struct syntax {
	enum text_style style;
	const char *open, *close;
	void (*open_family)(struct buffer *out, const struct family *family, bool first);
	const char *close_family;
	bool repeats_name; /* each series starts with its family's name */
	struct punctuation between_series, after_value;
	struct punctuation before_labels, after_label_name, between_labels, after_labels, no_labels;
};

/* Prometheus's text format 0.0.4, and the same series as JSON. */
extern const struct syntax prometheus_syntax, json_syntax;

/* The keys of one row as text. Each family goes through the same ports in the same order. */
struct key_text {
	const struct table *table;
	const void *row;
	size_t n_labels, length;
	char text[96];
};

#define KEY_TEXTS 32

/* Where a rendering has got to. */
struct renderer {
	const struct syntax *syntax;
	const struct catalog *catalog;
	const struct snapshot *snapshot;
	size_t next_family;
	struct view rest; /* of the table */
	const struct family *pattern;
	struct family family;
	bool (*keeps)(const void *row, struct reading reading); /* in lean mode; may be NULL */
	const char *name; /* in a narrow table, the one that `family` stands for */
	bool skipping, family_is_open, any_family, started;
	struct buffer series_start;	      /* the current row's series, up to their own labels */
	size_t place;			      /* of the current row in its family */
	struct key_text key_texts[KEY_TEXTS]; /* by place */
};

void renderer_init(struct renderer *renderer, const struct syntax *syntax,
		   const struct catalog *catalog, const struct snapshot *snapshot);
void renderer_release(struct renderer *renderer);

/* Appends until `out` holds at least `enough` bytes. Returns false once there is no more. */
bool renderer_fill(struct renderer *renderer, struct buffer *out, size_t enough);

#endif
