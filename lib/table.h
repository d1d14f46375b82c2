/*
 * Column tables. A collector fills pointer-free row structs, and one static table for each row
 * type says where every field comes from and what it is called. Nothing else knows the names.
 */
#ifndef TABLE_H
#define TABLE_H

#include "buffer.h"

enum reading_state {
	READING_ABSENT,
	READING_OK,
	READING_AT_CEILING, /* true, but the counter is full and will not move */
	READING_FAILED,
};

/* Zeroed means absent. Packed, since a large fabric has millions. */
struct reading {
	uint64_t value;
	uint8_t state;
	/* The quantity is value << shift: a count of 4-byte words can pass 2^64 as bytes. */
	uint8_t shift;
} __attribute__((packed));

static inline struct reading reading_of(uint64_t value)
{
	return (struct reading){ .value = value, .state = READING_OK };
}

static inline bool reading_known(struct reading reading)
{
	return reading.state == READING_OK || reading.state == READING_AT_CEILING;
}

static inline bool reading_is(struct reading reading, uint64_t value)
{
	return reading_known(reading) && reading.value == value;
}

static inline bool reading_positive(struct reading reading)
{
	return reading_known(reading) && reading.value > 0;
}

/* A reading of a counter that stops when its `bits` are all set. */
struct reading reading_of_counter(uint64_t value, unsigned int bits, unsigned int shift);

enum label_kind {
	LABEL_TEXT,   /* char[] */
	LABEL_INDEX,  /* int32_t; negative means none */
	LABEL_NUMBER, /* struct reading */
	LABEL_GUID,   /* struct reading */
};

/* Lists of labels end with a NULL name. */
struct label {
	const char *name;
	enum label_kind kind;
	size_t offset;
	size_t size;
	bool optional; /* left out, rather than empty, when it has no value */
	/* For a node's description: --node-name-map replaces it, by the GUID at this offset. */
	bool names_node;
	size_t guid_offset;
};

#define LABEL(label, type, row, field)                                                             \
	.name = (label), .kind = (type), .offset = offsetof(struct row, field),                    \
	.size = FIELD_SIZE(struct row, field)
#define NODE_NAME_LABEL(label, row, field, guid)                                                   \
	LABEL(label, LABEL_TEXT, row, field), .names_node = true,                                  \
					      .guid_offset = offsetof(struct row, guid)
#define SUBNET_LABEL(row) LABEL("subnet", LABEL_TEXT, row, subnet), .optional = true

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

/* One struct reading in a row. Lists of columns end with one that is all zero. */
struct column {
	/* Follows the table's prefix. Neighbours with one name are one family. */
	const char *name;
	enum metric_type type;
	size_t offset;
	const char *help;	    /* of the family, so only its first column has one */
	const struct label *labels; /* besides the table's keys */
	const char *kind;	    /* the `type` label that tells a family's columns apart */
	unsigned int decimals;	    /* the reading counts 10^-decimals of the metric's unit */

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

#define GAUGE(metric, row, field)                                                                  \
	.name = (metric), .type = METRIC_GAUGE, .offset = offsetof(struct row, field)
#define COUNTER(metric, row, field)                                                                \
	.name = (metric), .type = METRIC_COUNTER, .offset = offsetof(struct row, field)

static inline bool column_exists(const struct column *column)
{
	return column && (column->name || column->file || column->compat);
}

/* What rdma_port_at_ceiling calls a counter: its file's name in lower case. */
const char *column_counter_name(const struct column *column);

/* Columns that describe a struct embedded in the row at `offset`. */
struct column_group {
	const struct column *columns;
	size_t offset;
	bool with_compat;
	bool infiniband_only; /* elsewhere the files exist, cost a query and mean nothing */
};

#define MAX_COLUMN_GROUPS 3

struct table {
	const char *prefix;
	size_t row_size;
	const struct label *keys;    /* they identify a row, and label all of its series */
	const struct label *details; /* text that only checks and people see */
	struct column_group groups[MAX_COLUMN_GROUPS];

	/*
	 * In a narrow table each row carries the name of its metric, and the one column stands for
	 * them all. `describe` gives a name's type, help and node_exporter name.
	 */
	const struct label *metric_name;
	const struct column *(*describe)(const char *name);
};

static inline struct reading *row_reading(void *row, size_t offset)
{
	return (struct reading *)((char *)row + offset);
}

static inline struct reading row_get(const void *row, size_t offset)
{
	return *(const struct reading *)((const char *)row + offset);
}

static inline const char *row_text(const void *row, const struct label *label)
{
	return (const char *)row + label->offset;
}

int32_t row_index(const void *row, const struct label *label);

/* Makes rows from anywhere safe to use: text is terminated, and keys print as they compare. */
void table_clean_rows(const struct table *table, void *rows, size_t count);

/* Orders clean rows by metric name, if they carry one, then by their keys. */
int table_compare_rows(const struct table *table, const void *a, const void *b);

#define MAX_TABLES 8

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
