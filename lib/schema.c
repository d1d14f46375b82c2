#include "schema.h"

#include <assert.h>

#include "text.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

/* The field may be listed already, as one that is both a label and a column is. */
static struct schema_field *field_at(struct schema *schema, const char *name, size_t offset)
{
	struct schema_field *field = &schema->fields[schema->count];

	for (size_t i = 0; i < schema->count; i++) {
		if (schema->fields[i].offset == offset)
			return &schema->fields[i];
	}
	assert(schema->count < MAX_FIELDS && strlen(name) < sizeof(field->name));
	schema->count++;
	*field = (struct schema_field){ .offset = offset };
	TEXT_COPY(field->name, name);

	/* The member traffic.received_bytes becomes the field traffic_received_bytes. */
	for (char *letter = field->name; *letter; letter++) {
		if (*letter == '.')
			*letter = '_';
	}
	return field;
}

static void add_label(struct schema *schema, const struct label *label, bool is_key)
{
	struct schema_field *field = field_at(schema, label->name, label->offset);

	if (field->label)
		return;
	field->help = label->help;
	field->kind = label->kind;
	field->size = label->size;
	field->is_key = is_key;
	field->label = label;
}

static void add_labels(struct schema *schema, const struct label *label, bool are_keys)
{
	for (; label && label->name; label++)
		add_label(schema, label, are_keys);
}

static bool share_family(const struct column *a, const struct column *b)
{
	return a->name && b->name && text_equal(a->name, b->name);
}

static void add_columns(struct schema *schema, const struct column_group *group)
{
	const struct column *first_of_family = group->columns;

	for (const struct column *column = group->columns; column_exists(column); column++) {
		struct schema_field *field =
			field_at(schema, column->member, group->offset + column->offset);

		if (!share_family(column, first_of_family))
			first_of_family = column;
		if (field->column)
			continue;
		field->column = column;
		if (field->label)
			continue;
		field->help = first_of_family->help;
		field->kind = LABEL_NUMBER;
		field->size = sizeof(struct reading);
	}
}

void schema_init(struct schema *schema, const struct table *table)
{
	schema->count = 0;
	if (table->metric_name)
		add_label(schema, table->metric_name, true);
	add_labels(schema, table->keys, true);
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		for (const struct column *c = table->groups[i].columns; column_exists(c); c++)
			add_labels(schema, c->labels, false);
	}
	add_labels(schema, table->details, false);
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++)
		add_columns(schema, &table->groups[i]);
}

static bool is_name(const char *name)
{
	return name && name[0] && !name[strspn(name, NAME_CHARACTERS)];
}

static bool label_fits_member(const struct label *label)
{
	switch (label->kind) {
	case LABEL_TEXT:
		return label->size > 1;
	case LABEL_ENUM:
	case LABEL_FLAG:
		return label->size == sizeof(uint8_t);
	case LABEL_INDEX:
		return label->size == sizeof(int32_t);
	default:
		return label->size == sizeof(struct reading);
	}
}

/* Each of the next three returns what is wrong, or NULL. */
static const char *label_fault(const struct label *label)
{
	if (!label_fits_member(label))
		return "its kind is not the type of its member";
	if (label->kind == LABEL_TEXT && label->privacy == PRIVACY_UNSTATED)
		return "a text needs .privacy, which says how to anonymize it";
	if (label->kind == LABEL_ENUM && !label->names)
		return "an enum needs .names";
	return NULL;
}

static const char *column_fault(const struct table *table, const struct column *column)
{
	if (column->name && !table->prefix)
		return "a table with metrics needs a .prefix";
	if (column->bits && !column_counter_name(column))
		return "a column with .bits needs a .file or a .kind, to name it in at_ceiling";
	if (column->exponent < -MAX_EXPONENT || column->exponent > MAX_EXPONENT)
		return "its .exponent is out of range";
	if (column->is_signed && column->type == METRIC_COUNTER)
		return "a counter cannot be signed";
	return NULL;
}

static const char *field_fault(const struct schema *schema, const struct schema_field *field)
{
	if (!is_name(field->name))
		return "its name may have only small letters, digits and _";
	if (!field->help)
		return "it needs .help";
	for (const struct schema_field *other = schema->fields; other < field; other++) {
		if (text_equal(other->name, field->name))
			return "another field has that name";
	}
	if (field->is_key && field->kind == LABEL_FLAG)
		return "a flag cannot be a key";
	if (field->label)
		return label_fault(field->label);
	return NULL;
}

/* Several columns can share a field, so this goes by the table and not by its schema. */
static bool columns_are_sound(const struct table *table, struct buffer *fault)
{
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		for (const struct column *c = table->groups[i].columns; column_exists(c); c++) {
			const char *problem = column_fault(table, c);

			if (problem) {
				buffer_printf(fault, "table %s, field %s: %s", table->name,
					      c->member, problem);
				return false;
			}
		}
	}
	return true;
}

/* The place of the first byte that no field describes, or else the size of the row. */
static size_t first_undescribed(const struct schema *schema)
{
	size_t offset = 0, before;

	do {
		before = offset;
		for (size_t i = 0; i < schema->count; i++) {
			if (schema->fields[i].offset == offset)
				offset += schema->fields[i].size;
		}
	} while (offset != before);
	return offset;
}

bool schema_is_sound(const struct table *table, struct buffer *fault)
{
	struct schema schema;

	schema_init(&schema, table);
	if (!is_name(table->name) || !table->help) {
		buffer_printf(fault, "the table with the field %s needs a .name and .help",
			      schema.count ? schema.fields[0].name : "(none)");
		return false;
	}
	for (size_t i = 0; i < schema.count; i++) {
		const char *problem = field_fault(&schema, &schema.fields[i]);

		if (problem) {
			buffer_printf(fault, "table %s, field %s: %s", table->name,
				      schema.fields[i].name, problem);
			return false;
		}
	}
	if (first_undescribed(&schema) != table->row_size) {
		buffer_printf(fault,
			      "table %s: nothing describes byte %zu of its row; give that member a "
			      "label or a column, and make the struct PACKED",
			      table->name, first_undescribed(&schema));
		return false;
	}
	return columns_are_sound(table, fault);
}
