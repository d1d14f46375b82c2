/*
 * Tables. A collector fills pointer-free row structs, and one static table for each row type says
 * where every field comes from, what it is called and what it means. Nothing else knows the names.
 * schema.h has the rules that a table must keep.
 */
#ifndef TABLE_H
#define TABLE_H

#include "buffer.h"
#include "reading.h"

enum label_kind {
	LABEL_TEXT,   /* char[] */
	LABEL_ENUM,   /* uint8_t, which stands for one of the label's names */
	LABEL_INDEX,  /* int32_t; negative means none */
	LABEL_NUMBER, /* struct reading */
	LABEL_GUID,   /* struct reading */
	LABEL_FLAG,   /* uint8_t; only among a table's details */
};

/* What `report --anonymize` does with a text. Every text says; GUIDs are always replaced. */
enum privacy {
	PRIVACY_UNSTATED,
	PUBLIC,		  /* it is kept, but for a GUID or MAC address in a device's name */
	PRIVATE_HOST,	  /* a host name, a node description, an IP address or a GID */
	PRIVATE_COMMAND,  /* the name of a program */
	PRIVATE_WORKLOAD, /* a job, pod or unit */
	PRIVATE_OTHER,	  /* anything else that identifies, such as a serial number or a path */
	PRIVATE_MESSAGE,  /* our own sentence, in which paths and any of the above are replaced */
};

/* A field that is not a metric's value. Lists of labels end with a NULL name. */
struct label {
	const char *name;
	enum label_kind kind;
	size_t offset;
	size_t size;
	const char *help;
	enum privacy privacy;
	bool (*is_public)(const void *row); /* for exceptions to `privacy`; may be NULL */
	const char *const *names;	    /* of an enum's values, ended by NULL */
	bool optional;			    /* left out, rather than empty, when it has no value */
	bool is_addition; /* to a released table: a report that lacks it still counts as whole */
	/* For a node's description: --node-name-map replaces it, by the GUID at this offset. */
	bool names_node;
	size_t guid_offset;
};

#define LABEL(label, type, row, field)                                                             \
	.name = (label), .kind = (type), .offset = offsetof(struct row, field),                    \
	.size = FIELD_SIZE(struct row, field)
#define NODE_NAME_LABEL(label, row, field, guid)                                                   \
	LABEL(label, LABEL_TEXT, row, field), .privacy = PRIVATE_HOST, .names_node = true,         \
					      .guid_offset = offsetof(struct row, guid)

enum metric_type {
	METRIC_GAUGE,
	METRIC_COUNTER,
};

static inline const char *metric_type_name(enum metric_type type)
{
	return type == METRIC_COUNTER ? "counter" : "gauge";
}

/* Turns a file's text into a number. Returns 0, -ENODATA for "unknown", or -EINVAL. */
typedef int (*value_parser)(const char *text, uint64_t *value);

/* A label whose value is the same in every row, such as direction="received". */
struct fixed_label {
	const char *name;
	const char *value;
};

#define MAX_FIXED_LABELS 3
#define MAX_EXPONENT 18

/* One struct reading in a row. Lists of columns end with one that is all zero. */
struct column {
	/* It follows the table's prefix. Neighbours with one name are one family. */
	const char *name;
	enum metric_type type;
	const char *member; /* of the row's struct; reports call the field after it */
	size_t offset;
	const char *help;	    /* only the first column of a family has one */
	const struct label *labels; /* of the family, besides the table's keys */

	/* These tell a family's columns apart. `kind` is the value of a label called `type`. */
	const char *kind;
	struct fixed_label fixed_labels[MAX_FIXED_LABELS];

	int exponent; /* the metric is the reading times 10^exponent: -3 for milliseconds */
	bool is_signed;
	bool is_addition; /* as for a label */
	int64_t window; /* if not 0, the history tells the checks how much it rose within this time
			 */

	const char *file;   /* relative to the row's sysfs directory */
	value_parser parse; /* NULL for a decimal number */
	bool constant;	    /* for the life of the device, so that it is read once */
	int mad_field;	    /* in PortCounters, as libibmad numbers them */
	int mad_wide_field; /* in PortCountersExtended */
	unsigned int bits;  /* the counter's width in sysfs and PortCounters, if under 64 */
	unsigned int shift;

	const char *compat; /* node_exporter's name, after "node_infiniband_" */
	const struct label *compat_labels;
};

#define COLUMN(metric, metric_type, row, field)                                                    \
	.name = (metric), .type = (metric_type), .member = #field,                                 \
	.offset = offsetof(struct row, field)
#define GAUGE(metric, row, field) COLUMN(metric, METRIC_GAUGE, row, field)
#define COUNTER(metric, row, field) COLUMN(metric, METRIC_COUNTER, row, field)

static inline bool column_exists(const struct column *column)
{
	return column && column->member;
}

/* What rdma_port_at_ceiling calls a counter: its kind, or else its file's name. NULL if neither. */
const char *column_counter_name(const struct column *column);

/* Columns that describe a struct embedded in the row at `offset`. */
struct column_group {
	const struct column *columns;
	size_t offset;
	bool with_compat;
	bool infiniband_only; /* elsewhere the files exist, cost a query and mean nothing */
};

#define MAX_COLUMN_GROUPS 8

struct config;

/* A family that lean mode keeps. Lists of these end with a NULL name. */
struct lean_family {
	const char *name;					/* without the table's prefix */
	bool (*keeps)(const void *row, struct reading reading); /* NULL to keep every series */
};

struct table {
	const char *name; /* in reports; like a field's name, it never changes once released */
	const char *help;
	const char *prefix; /* of its metrics' names */
	size_t row_size;
	size_t most_rows;	     /* in a report; 0 for USUAL_MOST_ROWS */
	const struct label *keys;    /* they identify a row, and label all of its series */
	const struct label *details; /* fields that only checks, reports and people see */
	struct column_group groups[MAX_COLUMN_GROUPS];

	/* The main process merges these rows with those that it remembers, and shows the result. */
	bool is_remembered;

	/* For series that take a flag, though doctor and report always collect their rows. */
	bool (*is_exported)(const struct config *config);

	/* If not NULL, --collector.fabric.series=lean leaves out all of the table's other series.
	 */
	const struct lean_family *lean_families;

	/*
	 * In a narrow table each row carries the name of its metric, and the one column stands for
	 * them all. `describe` gives a name's type, help and node_exporter name.
	 */
	const struct label *metric_name;
	const struct column *(*describe)(const char *name);
};

#define USUAL_MOST_ROWS 10000

static inline size_t table_most_rows(const struct table *table)
{
	return table->most_rows ? table->most_rows : USUAL_MOST_ROWS;
}

static inline struct reading *row_reading(void *row, size_t offset)
{
	return (struct reading *)((char *)row + offset);
}

static inline struct reading row_get(const void *row, size_t offset)
{
	return *(const struct reading *)((const char *)row + offset);
}

static inline bool label_is_text(const struct label *label)
{
	return label->kind == LABEL_TEXT || label->kind == LABEL_ENUM;
}

/* The text of a label for which label_is_text() holds. */
static inline const char *row_text(const void *row, const struct label *label)
{
	const char *field = (const char *)row + label->offset;

	if (label->kind == LABEL_ENUM)
		return label->names[*(const uint8_t *)field];
	return field;
}

/* The value of an index, or -1 for none. */
int32_t row_index(const void *row, const struct label *label);

/*
 * Makes rows from anywhere safe to use: text is terminated, enums are in range, and keys print as
 * they compare.
 */
void table_clean_rows(const struct table *table, void *rows, size_t count);

/* Orders clean rows by metric name, if they carry one, then by their keys. */
int table_compare_rows(const struct table *table, const void *a, const void *b);

#define MAX_TABLES 24

/* Rows of several tables, as a collector produces them. Zeroed means empty. */
struct rows {
	const struct table *tables[MAX_TABLES];
	struct buffer data[MAX_TABLES];
};

/* Appends a zeroed row. The pointer is good until the next row of that table. */
void *rows_add(struct rows *rows, const struct table *table);
const struct buffer *rows_of(struct rows *rows, const struct table *table);
void rows_clear(struct rows *rows);
void rows_free(struct rows *rows);

#endif
