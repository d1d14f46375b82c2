#include "render/catalog.h"

#include <stdlib.h>

#include "checks/check.h"
#include "runtime/health.h"
#include "text.h"

#define COMPAT_PREFIX "node_infiniband_"
#define COMPAT_HELP "As node_exporter exports it."

struct builder {
	struct buffer families, members;
	const struct table *table;
	const char *collector;
};

static struct family *add_family(struct builder *builder, const char *prefix, const char *name,
				 const struct column *column)
{
	struct family *family = buffer_push(&builder->families, sizeof(*family));

	TEXT_FORMAT(family->name, "%s%s", prefix, name);
	family->help = column->help;
	family->type = column->type;
	family->decimals = column->decimals;
	family->labels = column->labels;
	family->table = builder->table;
	family->collector = builder->collector;
	return family;
}

/* Adds to the latest family. */
static void add_member(struct builder *builder, size_t offset, const char *kind)
{
	size_t count = BUFFER_COUNT(&builder->families, struct family);

	buffer_add(&builder->members, &(struct member){ offset, kind }, sizeof(struct member));
	BUFFER_ITEMS(&builder->families, struct family)[count - 1].n_members++;
}

static void add_native(struct builder *builder, const struct column_group *group)
{
	const char *previous = "";

	for (const struct column *column = group->columns; column_exists(column); column++) {
		if (!column->name)
			continue;
		if (!text_equal(column->name, previous))
			add_family(builder, builder->table->prefix, column->name, column);
		add_member(builder, group->offset + column->offset, column->kind);
		previous = column->name;
	}
}

static void add_ceilings(struct builder *builder, const struct column_group *group)
{
	static const struct column ceiling = {
		.help = "1, and present only, while the counter is stuck at its largest value. Its "
			"rate then reads 0 until it is reset.",
	};
	bool started = false;

	for (const struct column *column = group->columns; column_exists(column); column++) {
		if (!column->bits)
			continue;
		if (!started)
			add_family(builder, builder->table->prefix, "at_ceiling", &ceiling)
				->ceilings = true;
		started = true;
		add_member(builder, group->offset + column->offset, column_counter_name(column));
	}
}

static void add_compat(struct builder *builder, const struct column_group *group)
{
	for (const struct column *column = group->columns; column_exists(column); column++) {
		const char *name = builder->table->metric_name ? column->name : column->compat;
		struct family *family;

		if (!name)
			continue;
		family = add_family(builder, COMPAT_PREFIX, name, column);
		family->help = COMPAT_HELP;
		family->labels = column->compat_labels;
		family->compat = true;
		add_member(builder, group->offset + column->offset, NULL);
	}
}

static void add_table(struct builder *builder, const struct table *table, bool with_compat)
{
	builder->table = table;
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		add_native(builder, &table->groups[i]);
		add_ceilings(builder, &table->groups[i]);
		if (with_compat && table->groups[i].with_compat)
			add_compat(builder, &table->groups[i]);
	}
}

void catalog_init(struct catalog *catalog, bool with_compat)
{
	static const struct table *const own[] = {
		&finding_table,	    &job_table,	       &truncation_table,
		&unavailable_table, &read_error_table, &process_table,
	};
	struct builder builder = { 0 };
	const struct member *member;

	for (size_t i = 0; i < n_collectors; i++) {
		builder.collector = collectors[i]->name;
		for (size_t t = 0; t < MAX_TABLES && collectors[i]->tables[t]; t++)
			add_table(&builder, collectors[i]->tables[t], with_compat);
	}
	builder.collector = NULL;
	for (size_t i = 0; i < ARRAY_SIZE(own); i++)
		add_table(&builder, own[i], with_compat);

	catalog->families = BUFFER_ITEMS(&builder.families, struct family);
	catalog->count = BUFFER_COUNT(&builder.families, struct family);
	member = catalog->members = BUFFER_ITEMS(&builder.members, struct member);
	for (size_t i = 0; i < catalog->count; i++) {
		catalog->families[i].members = member;
		member += catalog->families[i].n_members;
	}
}

void catalog_release(struct catalog *catalog)
{
	free(catalog->families);
	free(catalog->members);
}

bool family_specialize(struct family *family, const struct family *pattern, const char *name)
{
	const struct column *column = pattern->table->describe(name);

	*family = *pattern;
	family->type = column->type;
	if (pattern->compat) {
		TEXT_FORMAT(family->name, COMPAT_PREFIX "%s", column->compat ? column->compat : "");
		return column->compat;
	}
	family->help = column->help;
	TEXT_FORMAT(family->name, "%s%s%s", pattern->table->prefix, name,
		    column->type == METRIC_COUNTER ? "_total" : "");
	return true;
}
