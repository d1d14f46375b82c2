/* Prints docs/metrics.md from the column tables. */
#include <stdio.h>

#include "collector.h"
#include "port/hw_counters.h"
#include "render/catalog.h"
#include "rows/port.h"
#include "text.h"

static const char introduction[] =
	"# Metrics\n\n"
	"Generated from the column tables: `build/tests/tools/metrics_reference > "
	"docs/metrics.md`.\n\n"
	"- A value that could not be read has no series. It is never 0.\n"
	"- Integers print exactly. GUIDs are `0x` and 16 lower-case hex digits.\n"
	"- An empty label value means unknown. A label in brackets is left out when it has no "
	"value;\n"
	"  `subnet` has one when `--subnet` names it.\n"
	"- In `hw_NAME`, NAME is the file's name in lower case, with `_` before a capital that "
	"follows\n"
	"  a small letter or a digit, and for each run of other characters: `ip4InOctets` gives\n"
	"  `ip4_in_octets`. If two files give one name, the second gets `_2`.\n";

static void print_labels(const struct label *label)
{
	for (; label && label->name; label++)
		printf(label->optional ? "[`%s`] " : "`%s` ", label->name);
}

/* The values that the family's members give one of their own labels, each once. */
static void print_values(const struct family *family, size_t label)
{
	const char *name = family->members[0].labels[label].name;

	if (text_equal(name, "type"))
		printf(" Types: ");
	else
		printf(" Values of `%s`: ", name);
	for (size_t i = 0; i < family->n_members; i++) {
		const char *value = family->members[i].labels[label].value;
		size_t first = 0;

		while (!text_equal(family->members[first].labels[label].value, value))
			first++;
		if (first == i)
			printf("%s`%s`", i ? ", " : "", value);
	}
	printf(".");
}

static void print_family(const struct family *family)
{
	const struct member *member = family->members;

	printf("| `%s` | %s | ", family->name, metric_type_name(family->type));
	print_labels(family->table->keys);
	print_labels(family->labels);
	for (size_t i = 0; i < member->n_labels; i++)
		printf("`%s` ", member->labels[i].name);
	printf("| %s", family->help);
	for (size_t i = 0; i < member->n_labels; i++)
		print_values(family, i);
	printf(" |\n");
}

static void print_collectors(const struct catalog *catalog)
{
	const char *section = "";

	for (size_t i = 0; i < catalog->count; i++) {
		const struct family *family = &catalog->families[i];

		if (family->compat)
			continue;
		if (family->collector != section) {
			section = family->collector;
			if (section)
				printf("\n## The %s collector\n\n%s.\n", section,
				       collectors[collector_find(section)]->summary);
			else
				printf("\n## Findings and the exporter's health\n");
			printf("\n| Metric | Type | Labels | Meaning |\n|---|---|---|---|\n");
		}
		print_family(family);
	}
}

/* The counters of one column, with each driver named once, before its own. */
static void print_sources(const struct column *column)
{
	const char *driver = NULL;

	for (const struct transport_source *source = transport_sources; source->name; source++) {
		if (source->offset != column->offset)
			continue;
		if (driver && text_equal(driver, source->driver))
			printf(", ");
		else
			printf("%s%s: ", driver ? "; " : "", source->driver);
		printf("`%s`", source->name);
		driver = source->driver;
	}
}

static void print_transport(void)
{
	printf("\n## Driver counters of loss and congestion\n\n"
	       "Each series is the sum of those of its counters that the port has, whatever its "
	       "driver.\nThey are given as NAME in `hw_NAME`.\n\n"
	       "| Metric | `type` | Counters |\n|---|---|---|\n");
	for (const struct column *column = transport_columns; column_exists(column); column++) {
		if (column->name)
			printf("| `%s%s` | `%s` | ", port_table.prefix, column->name, column->kind);
		else
			printf("| None; the check `transport_errors` calls it `%s` | | ",
			       column->member);
		print_sources(column);
		printf(" |\n");
	}
}

static void print_hw_counters(void)
{
	printf("\n## Driver counters with a known meaning\n\n"
	       "Names that start with `active_` or `watermark_` are gauges too.\n\n"
	       "| NAME | Type | Meaning |\n|---|---|---|\n");
	for (size_t i = 0; i < n_known_hw_counters; i++)
		printf("| `%s` | %s | %s |\n", known_hw_counters[i].name,
		       metric_type_name(known_hw_counters[i].type), known_hw_counters[i].help);
}

static void print_compat(const struct catalog *catalog)
{
	printf("\n## node_exporter's names\n\n"
	       "`--compat.node-exporter` adds these, with node_exporter's labels and values.\n\n");
	for (size_t i = 0; i < catalog->count; i++) {
		const struct family *pattern = &catalog->families[i];
		struct family family;

		if (pattern->compat && !pattern->table->metric_name)
			printf("- `%s`\n", pattern->name);
		if (!pattern->compat || !pattern->table->metric_name)
			continue;
		for (size_t k = 0; k < n_known_hw_counters; k++) {
			if (family_specialize(&family, pattern, known_hw_counters[k].name))
				printf("- `%s`, from `%s`\n", family.name,
				       known_hw_counters[k].name);
		}
	}
}

int main(void)
{
	struct catalog catalog;

	catalog_init(&catalog, true);
	fputs(introduction, stdout);
	print_collectors(&catalog);
	print_transport();
	print_hw_counters();
	print_compat(&catalog);
	catalog_release(&catalog);
	return fflush(stdout) != 0;
}
