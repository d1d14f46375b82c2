#include "table.h"

#include <assert.h>

#include "text.h"

const char *column_counter_name(const struct column *column)
{
	if (column->kind)
		return column->kind;
	if (column->file)
		return basename(column->file);
	return NULL;
}

int32_t row_index(const void *row, const struct label *label)
{
	int32_t index;

	memcpy(&index, (const char *)row + label->offset, sizeof(index));
	return index < 0 ? -1 : index;
}

static void clean_texts(const struct label *label, char *rows, size_t size, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		char *text = rows + i * size + label->offset;

		text[label->size - 1] = '\0';
		text_canonicalize(text);
	}
}

static void clean_enums(const struct label *label, char *rows, size_t size, size_t count)
{
	size_t n_names = 0;

	while (label->names[n_names])
		n_names++;
	for (size_t i = 0; i < count; i++) {
		uint8_t *value = (uint8_t *)rows + i * size + label->offset;

		if (*value >= n_names)
			*value = 0;
	}
}

static void clean_labels(const struct label *labels, char *rows, size_t size, size_t count)
{
	for (; labels && labels->name; labels++) {
		if (labels->kind == LABEL_TEXT)
			clean_texts(labels, rows, size, count);
		else if (labels->kind == LABEL_ENUM)
			clean_enums(labels, rows, size, count);
	}
}

static void clean_metric_name(char *name, size_t size)
{
	name[size - 1] = '\0';
	for (; *name; name++) {
		if ((*name < 'a' || *name > 'z') && (*name < '0' || *name > '9'))
			*name = '_';
	}
}

void table_clean_rows(const struct table *table, void *rows, size_t count)
{
	const struct label *name = table->metric_name;
	size_t size = table->row_size;

	clean_labels(table->keys, rows, size, count);
	clean_labels(table->details, rows, size, count);
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		for (const struct column *c = table->groups[i].columns; column_exists(c); c++)
			clean_labels(c->labels, rows, size, count);
	}
	for (size_t i = 0; name && i < count; i++)
		clean_metric_name((char *)rows + i * size + name->offset, name->size);
}

static int compare_readings(struct reading a, struct reading b)
{
	if (!reading_known(a) || !reading_known(b))
		return reading_known(a) - reading_known(b);
	return compare_numbers(a.value, b.value);
}

static int compare_label(const struct label *label, const void *a, const void *b)
{
	if (label_is_text(label))
		return strverscmp(row_text(a, label), row_text(b, label));
	if (label->kind == LABEL_INDEX)
		return compare_numbers(row_index(a, label) + INT64_C(1),
				       row_index(b, label) + INT64_C(1));
	return compare_readings(row_get(a, label->offset), row_get(b, label->offset));
}

int table_compare_rows(const struct table *table, const void *a, const void *b)
{
	const struct label *name = table->metric_name;
	int difference = 0;

	if (name)
		difference = strcmp(row_text(a, name), row_text(b, name));
	for (const struct label *key = table->keys; !difference && key && key->name; key++)
		difference = compare_label(key, a, b);
	return difference;
}

static struct buffer *buffer_of(struct rows *rows, const struct table *table)
{
	size_t i = 0;

	while (rows->tables[i] && rows->tables[i] != table) {
		i++;
		assert(i < MAX_TABLES);
	}
	rows->tables[i] = table;
	return &rows->data[i];
}

void *rows_add(struct rows *rows, const struct table *table)
{
	return buffer_push(buffer_of(rows, table), table->row_size);
}

const struct buffer *rows_of(struct rows *rows, const struct table *table)
{
	return buffer_of(rows, table);
}

void rows_clear(struct rows *rows)
{
	for (size_t i = 0; i < MAX_TABLES && rows->tables[i]; i++) {
		rows->tables[i] = NULL;
		rows->data[i].length = 0;
	}
}

void rows_free(struct rows *rows)
{
	for (size_t i = 0; i < MAX_TABLES; i++) {
		rows->tables[i] = NULL;
		buffer_free(&rows->data[i]);
	}
}
