/* A table as a flat list of its fields, and the rules that every table must keep. */
#ifndef SCHEMA_H
#define SCHEMA_H

#include "table.h"

#define FIELD_NAME_SIZE 48
#define MAX_FIELDS 128

struct schema_field {
	char name[FIELD_NAME_SIZE];
	const char *help;
	enum label_kind kind; /* LABEL_NUMBER for a column */
	size_t offset;
	size_t size;
	bool is_key;
	const struct label *label;   /* NULL unless it is a label */
	const struct column *column; /* NULL unless it is a column; a field can be both */
};

/* Each field once: the keys, the other labels, the details, and then the columns. */
struct schema {
	size_t count;
	struct schema_field fields[MAX_FIELDS];
};

static inline bool field_is_addition(const struct schema_field *field)
{
	return field->label ? field->label->is_addition : field->column->is_addition;
}

void schema_init(struct schema *schema, const struct table *table);

/* Returns whether the table keeps the rules. If not, `fault` says how to mend it. */
bool schema_is_sound(const struct table *table, struct buffer *fault);

#endif
