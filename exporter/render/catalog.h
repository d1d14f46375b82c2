/* Every metric family that the column tables describe, worked out once. */
#ifndef RENDER_CATALOG_H
#define RENDER_CATALOG_H

#include "table.h"

#define METRIC_NAME_SIZE 128

/* One series of a row. */
struct member {
	size_t offset; /* of its reading */
	int exponent;
	struct fixed_label labels[MAX_FIXED_LABELS + 1]; /* the column's own, and its `type` */
	size_t n_labels;
};

struct family {
	char name[METRIC_NAME_SIZE]; /* for a narrow table, a pattern */
	const char *help;
	enum metric_type type;
	const struct table *table;
	const char *collector;		/* NULL for the exporter's own */
	const struct label *labels;	/* besides the table's keys and the members' own */
	bool compat;			/* one of node_exporter's */
	bool ceilings;			/* its series say that the member is at its ceiling */
	const struct lean_family *lean; /* its entry among the table's, or NULL */
	const struct member *members;
	size_t n_members;
};

struct catalog {
	struct family *families;
	size_t count;
	struct member *members;
};

/* Of all the program's tables, or of a list that ends with NULL. */
void catalog_init(struct catalog *catalog, bool with_compat);
void catalog_of_tables(struct catalog *catalog, const struct table *const *tables,
		       bool with_compat);
void catalog_release(struct catalog *catalog);

/* Fills in the family for one name of a narrow table. Returns false if it has none. */
bool family_specialize(struct family *family, const struct family *pattern, const char *name);

#endif
