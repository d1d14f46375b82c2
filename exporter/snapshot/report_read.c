/*
 * Reads a report into rows. A token's depth tells what it is:
 *
 *   {"format":1, "flags":["--a=b"], "tables":{"ports":[{"lid":{"value":7}}]}}
 *   0    1          1       2          1         2     3  4       5
 */
#include <inttypes.h>
#include <stdlib.h>

#include "snapshot/report.h"
#include "snapshot/report_value.h"
#include "text.h"

enum depth {
	DEPTH_FILE,
	DEPTH_TOP_LEVEL,
	DEPTH_LIST, /* of flags, or of tables */
	DEPTH_ROW,
	DEPTH_FIELD,
	DEPTH_READING,
};

#define NOT_SKIPPING UINT32_MAX

struct reader {
	struct report *report;
	struct buffer fault;
	bool has_format, has_tables, in_tables;
	char key[64];		 /* the latest, cut short; no name of ours is that long */
	unsigned int skip_depth; /* of an unknown object or array, until it ends */

	struct saved_table *saved;
	struct schema schema, origin_schema;
	size_t n_rows;
	void *row;
	const struct schema_field *field;
	bool seen[MAX_FIELDS];
	struct reading_object object;
};

static void refuse(struct reader *reader, const char *format, ...) PRINTF(2);
static void refuse(struct reader *reader, const char *format, ...)
{
	va_list arguments;

	reader->fault.length = 0;
	va_start(arguments, format);
	buffer_vprintf(&reader->fault, format, arguments);
	va_end(arguments);
}

static void skip(struct reader *reader, const struct json_token *token)
{
	if (token->type == JSON_OBJECT || token->type == JSON_ARRAY)
		reader->skip_depth = token->depth;
}

/* Fields usually come in the order in which they were written, so the search starts at `guess`. */
static const struct schema_field *find_field(const struct schema *schema, const char *name,
					     size_t guess)
{
	for (size_t i = 0; i < schema->count; i++) {
		const struct schema_field *field = &schema->fields[(guess + i) % schema->count];

		if (text_equal(field->name, name))
			return field;
	}
	return NULL;
}

/* `expected` is NULL if the value was good. */
static void check_value(struct reader *reader, const char *expected)
{
	if (expected)
		refuse(reader, "table %s, row %zu, field %s: expected %s",
		       reader->saved->table->name, reader->n_rows, reader->field->name, expected);
}

static void take_reading_member(struct reader *reader, const struct json_token *token)
{
	check_value(reader, value_take_member(&reader->object, reader->field, reader->key, token));
	skip(reader, token);
}

static void take_field(struct reader *reader, struct json_token *token)
{
	const struct schema_field *fields = reader->schema.fields, *field;

	if (token->type == JSON_END) {
		check_value(reader,
			    value_store_object(reader->field, reader->row, &reader->object));
		return;
	}
	field = find_field(&reader->schema, reader->key, reader->field - fields + 1);
	if (!field) {
		skip(reader, token);
		return;
	}
	reader->field = field;
	reader->seen[field - fields] = true;
	reader->object = (struct reading_object){ 0 };
	check_value(reader, value_store(field, reader->row, token));
}

static void end_row(struct reader *reader)
{
	struct saved_table *saved = reader->saved;

	for (size_t i = 0; i < reader->schema.count; i++) {
		const struct schema_field *field = &reader->schema.fields[i];

		if (reader->seen[i])
			continue;
		if (field->kind == LABEL_INDEX)
			value_store(field, reader->row, &(struct json_token){ .type = JSON_NULL });
		if (field_is_addition(field) && !field->is_key)
			continue;
		if (!saved->lacking[0] || (field->is_key && !saved->lacks_key))
			TEXT_COPY(saved->lacking, field->name);
		if (field->is_key)
			saved->lacks_key = true;
	}
	table_clean_rows(saved->table, reader->row, 1);

	/* Without a key the rows are of no use. One stays, to show that their collector ran. */
	if (saved->lacks_key)
		saved->rows.length = saved->table->row_size;
}

static void take_row(struct reader *reader, const struct json_token *token)
{
	const struct table *table = reader->saved->table;

	if (token->type == JSON_END) {
		end_row(reader);
		return;
	}
	reader->n_rows++;
	if (token->type != JSON_OBJECT) {
		refuse(reader, "table %s, row %zu: expected an object", table->name,
		       reader->n_rows);
	} else if (reader->n_rows > table_most_rows(table)) {
		refuse(reader, "table %s has more rows than the limit of %zu", table->name,
		       table_most_rows(table));
	} else {
		reader->row = buffer_push(&reader->saved->rows, table->row_size);
		reader->field = reader->schema.fields;
		memset(reader->seen, 0, sizeof(reader->seen));
	}
}

static void take_table(struct reader *reader, const struct json_token *token)
{
	struct saved_table *saved = reader->report->tables;

	if (token->type == JSON_END)
		return;
	while (saved->table && !text_equal(saved->table->name, reader->key))
		saved++;
	if (!saved->table) {
		skip(reader, token);
	} else if (token->type != JSON_ARRAY) {
		refuse(reader, "table %s: expected an array of rows", saved->table->name);
	} else if (saved->listed) {
		refuse(reader, "it has the table %s twice", saved->table->name);
	} else {
		saved->listed = true;
		reader->saved = saved;
		reader->n_rows = 0;
		schema_init(&reader->schema, saved->table);
	}
}

static void take_flag(struct reader *reader, struct json_token *token)
{
	struct buffer *flags = &reader->report->flags;

	/* As in a row, each U+FFFD shrinks to one byte again, so that a name fits where it did. */
	text_canonicalize(token->text);
	if (token->type != JSON_STRING) {
		refuse(reader, "flags: expected strings");
	} else if (text_list_count(flags) == REPORT_MOST_FLAGS) {
		refuse(reader, "it has more flags than the limit of %d", REPORT_MOST_FLAGS);
	} else if (strlen(token->text) > REPORT_LONGEST_FLAG) {
		refuse(reader, "it has a flag longer than the limit of %d bytes",
		       REPORT_LONGEST_FLAG);
	} else {
		text_list_add(flags, token->text);
	}
}

/* A newer format outranks any other fault, since it explains them all. */
static void take_format(struct reader *reader, const struct json_token *token)
{
	uint64_t format;

	reader->has_format = true;
	if (token->type != JSON_NUMBER || !text_number(token->text, &format) || !format)
		refuse(reader, "it is not a report: its \"format\" is not a version number");
	else if (format > REPORT_FORMAT)
		refuse(reader,
		       "it has format %" PRIu64
		       ", and this version reads only up to format %d; use "
		       "a newer " PROGRAM,
		       format, REPORT_FORMAT);
}

static void take_origin(struct reader *reader, struct json_token *token)
{
	const struct schema_field *field = find_field(&reader->origin_schema, reader->key, 0);
	const char *expected;

	if (!field) {
		skip(reader, token);
		return;
	}
	expected = value_store(field, &reader->report->origin, token);
	if (expected)
		refuse(reader, "%s: expected %s", field->name, expected);
}

static void take_top_level(struct reader *reader, struct json_token *token)
{
	if (token->type == JSON_END)
		return;
	reader->in_tables = text_equal(reader->key, "tables");
	if (reader->in_tables) {
		reader->has_tables = true;
		if (token->type != JSON_OBJECT)
			refuse(reader, "tables: expected an object");
	} else if (text_equal(reader->key, "flags")) {
		if (token->type != JSON_ARRAY)
			refuse(reader, "flags: expected an array");
	} else {
		take_origin(reader, token);
	}
}

static void take_value(struct reader *reader, struct json_token *token)
{
	if (reader->skip_depth != NOT_SKIPPING) {
		if (token->depth == reader->skip_depth)
			reader->skip_depth = NOT_SKIPPING;
	} else if (token->depth == DEPTH_TOP_LEVEL) {
		take_top_level(reader, token);
	} else if (token->depth == DEPTH_LIST && reader->in_tables) {
		take_table(reader, token);
	} else if (token->depth == DEPTH_LIST) {
		take_flag(reader, token);
	} else if (token->depth == DEPTH_ROW) {
		take_row(reader, token);
	} else if (token->depth == DEPTH_FIELD) {
		take_field(reader, token);
	} else if (token->depth == DEPTH_READING) {
		take_reading_member(reader, token);
	}
}

static bool take_token(void *data, struct json_token *token)
{
	struct reader *reader = data;

	if (token->depth == DEPTH_FILE) {
		if (token->type == JSON_OBJECT || token->type == JSON_END)
			return true;
		refuse(reader, "it is not a report, which is a JSON object");
		return false;
	}
	if (token->type == JSON_KEY)
		TEXT_COPY(reader->key, token->text);
	else if (token->depth == DEPTH_TOP_LEVEL && token->type != JSON_END &&
		 text_equal(reader->key, "format"))
		take_format(reader, token);
	else if (!reader->fault.length)
		take_value(reader, token);

	/* After a fault the reading goes on only to find the format, which may come last. */
	return !reader->fault.length || !reader->has_format;
}

struct report *report_read(int fd, struct buffer *error)
{
	static const struct json_limits limits = {
		.bytes = REPORT_MOST_BYTES,
		.token_bytes = REPORT_LONGEST_VALUE,
		.depth = REPORT_MOST_DEPTH,
	};
	struct report *report = xcalloc(1, sizeof(*report));
	struct reader reader = { .report = report, .skip_depth = NOT_SKIPPING };
	size_t explained = error->length;
	bool whole;

	for (size_t i = 0; saved_tables()[i]; i++)
		report->tables[i].table = saved_tables()[i];
	schema_init(&reader.origin_schema, &origin_table);
	whole = json_read(fd, &limits, take_token, &reader, error);

	if (whole && !reader.has_format)
		refuse(&reader,
		       "it is not a report: it has no \"format\". `" PROGRAM " report` makes one");
	else if (whole && !reader.has_tables && !reader.fault.length)
		refuse(&reader, "it has no \"tables\"");
	if (error->length == explained)
		buffer_add(error, reader.fault.data, reader.fault.length);
	buffer_free(&reader.fault);
	if (error->length > explained) {
		report_free(report);
		return NULL;
	}
	table_clean_rows(&origin_table, &report->origin, 1);
	return report;
}
