/* Prints docs/tables.md from the tables' descriptions. */
#include <stdio.h>

#include "schema.h"
#include "snapshot/own_tables.h"
#include "snapshot/tables.h"

static const char introduction[] =
	"# Tables\n\n"
	"Generated from the tables: `build/tests/tools/tables_reference > docs/tables.md`.\n\n"
	"These are the tables of a [report](reports.md). The keys, in bold, identify a row.\n\n"
	"| Type | In JSON |\n|---|---|\n"
	"| text | A string, of at most that many bytes. |\n"
	"| a list of words | One of those strings. Any other is read as the first. |\n"
	"| flag | `true` or `false`. |\n"
	"| index | A whole number below 2^31, or `null` for none. |\n"
	"| GUID | `\"0x\"` and 16 hexadecimal digits, `null` or `\"failed\"`. |\n"
	"| number | One of the [forms of a number](reports.md#format). With an exponent of -3 it "
	"counts thousandths of its metric's unit. |\n\n"
	"The last column says what [`--anonymize`](reports.md#anonymous-reports) replaces a field "
	"as.\nWhere it is empty the "
	"field is kept, but for a GUID or MAC address within a name.\n";

static void print_type(const struct schema_field *field)
{
	switch (field->kind) {
	case LABEL_TEXT:
		printf("text, %zu", field->size - 1);
		break;
	case LABEL_ENUM:
		for (size_t i = 0; field->label->names[i]; i++)
			printf("%s`\"%s\"`", i ? ", " : "", field->label->names[i]);
		break;
	case LABEL_FLAG:
		printf("flag");
		break;
	case LABEL_INDEX:
		printf("index");
		break;
	case LABEL_GUID:
		printf("GUID");
		break;
	case LABEL_NUMBER:
		printf("%snumber", field->column && field->column->is_signed ? "signed " : "");
		if (field->column && field->column->exponent)
			printf(", exponent %d", field->column->exponent);
		break;
	}
}

/* The columns of a family share their help, and their labels tell them apart. */
static void print_meaning(const struct schema_field *field)
{
	const struct column *column = field->column;

	printf("%s", field->help);
	if (!column)
		return;
	for (size_t i = 0; i < MAX_FIXED_LABELS && column->fixed_labels[i].name; i++)
		printf(" Its `%s` is `%s`.", column->fixed_labels[i].name,
		       column->fixed_labels[i].value);
	if (column->kind)
		printf(" Its `type` is `%s`.", column->kind);
}

static const char *privacy_name(enum privacy privacy)
{
	switch (privacy) {
	case PRIVATE_HOST:
		return "a host or an address";
	case PRIVATE_COMMAND:
		return "a command";
	case PRIVATE_WORKLOAD:
		return "a job";
	case PRIVATE_OTHER:
		return "a text";
	case PRIVATE_MESSAGE:
		return "a message";
	case PRIVACY_UNSTATED:
	case PUBLIC:
		break;
	}
	return "";
}

static void print_privacy(const struct schema_field *field)
{
	if (field->kind == LABEL_GUID)
		printf("a GUID");
	if (field->kind != LABEL_TEXT)
		return;
	printf("%s", privacy_name(field->label->privacy));
	if (field->label->is_public)
		printf(", with exceptions");
}

static void print_fields(const struct table *table)
{
	struct schema schema;

	schema_init(&schema, table);
	printf("| Field | Type | Meaning | Anonymized as |\n|---|---|---|---|\n");
	for (size_t i = 0; i < schema.count; i++) {
		const struct schema_field *field = &schema.fields[i];
		const char *bold = field->is_key ? "**" : "";

		printf("| %s`%s`%s | ", bold, field->name, bold);
		print_type(field);
		printf(" | ");
		print_meaning(field);
		printf(" | ");
		print_privacy(field);
		printf(" |\n");
	}
}

int main(void)
{
	fputs(introduction, stdout);
	printf("\n## The top level\n\n%s\n\n", origin_table.help);
	print_fields(&origin_table);
	for (const struct table *const *table = saved_tables(); *table; table++) {
		printf("\n## `%s`\n\n%s A report may have up to %zu rows.\n\n", (*table)->name,
		       (*table)->help, table_most_rows(*table));
		print_fields(*table);
	}
	return fflush(stdout) != 0;
}
