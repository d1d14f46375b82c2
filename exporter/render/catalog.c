#include "render/catalog.h"

#include <stdlib.h>

#include "checks/finding.h"
#include "checks/summaries.h"
#include "snapshot/own_tables.h"
#include "snapshot/tables.h"
#include "text.h"

#define COMPAT_PREFIX "node_infiniband_"
#define COMPAT_HELP "As node_exporter exports it."

struct builder {
	struct buffer families, members;
	const struct table *table;
	const char *collector;
};

static const struct lean_family *find_lean_family(const struct table *table, const char *name)
{
	for (const struct lean_family *lean = table->lean_families; lean && lean->name; lean++) {
		if (text_equal(lean->name, name))
			return lean;
	}
	return NULL;
}

static struct family *add_family(struct builder *builder, const char *prefix, const char *name,
				 const struct column *column)
{
	struct family *family = buffer_push(&builder->families, sizeof(*family));

	TEXT_FORMAT(family->name, "%s%s", prefix, name);
	family->help = column->help;
	family->type = column->type;
	family->labels = column->labels;
	family->table = builder->table;
	family->collector = builder->collector;
	family->lean = find_lean_family(builder->table, name);
	return family;
}

/* Adds to the latest family. `type` is the value of that label, or NULL. */
static struct member *add_member(struct builder *builder, const struct column_group *group,
				 const struct column *column, const char *type)
{
	struct member *member = buffer_push(&builder->members, sizeof(*member));
	size_t count = BUFFER_COUNT(&builder->families, struct family);

	member->offset = group->offset + column->offset;
	member->exponent = column->exponent;
	for (size_t i = 0; i < MAX_FIXED_LABELS && column->fixed_labels[i].name; i++)
		member->labels[member->n_labels++] = column->fixed_labels[i];
	if (type)
		member->labels[member->n_labels++] = (struct fixed_label){ "type", type };
	BUFFER_ITEMS(&builder->families, struct family)[count - 1].n_members++;
	return member;
}

static void add_native(struct builder *builder, const struct column_group *group)
{
	const char *previous = "";

	for (const struct column *column = group->columns; column_exists(column); column++) {
		if (!column->name)
			continue;
		if (!text_equal(column->name, previous))
			add_family(builder, builder->table->prefix, column->name, column);
		add_member(builder, group, column, column->kind);
		previous = column->name;
	}
}

static bool has_ceilings(const struct column_group *group)
{
	for (const struct column *column = group->columns; column_exists(column); column++) {
		if (column->bits)
			return true;
	}
	return false;
}

/* A table has one such family, for the columns of all its groups. */
static void add_ceilings(struct builder *builder)
{
	static const struct column ceiling = {
		.help = "1, and present only, while the counter is stuck at its largest value. Its "
			"rate then reads 0 until it is reset.",
	};

	add_family(builder, builder->table->prefix, "at_ceiling", &ceiling)->ceilings = true;
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		const struct column_group *group = &builder->table->groups[i];

		for (const struct column *c = group->columns; column_exists(c); c++) {
			if (c->bits)
				add_member(builder, group, c, column_counter_name(c));
		}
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
		/* node_exporter has a name for each column, where we may have labels. */
		add_member(builder, group, column, NULL)->n_labels = 0;
	}
}

static void add_table(struct builder *builder, const struct table *table, bool with_compat)
{
	int collector = collector_of_table(table);
	bool ceilings_added = false;

	builder->table = table;
	builder->collector = collector < 0 ? NULL : collectors[collector]->name;
	for (size_t i = 0; i < MAX_COLUMN_GROUPS; i++) {
		add_native(builder, &table->groups[i]);
		if (!ceilings_added && has_ceilings(&table->groups[i])) {
			add_ceilings(builder);
			ceilings_added = true;
		}
		if (with_compat && table->groups[i].with_compat)
			add_compat(builder, &table->groups[i]);
	}
}

void catalog_of_tables(struct catalog *catalog, const struct table *const *tables, bool with_compat)
{
	struct builder builder = { 0 };
	const struct member *member;

	for (; *tables; tables++)
		add_table(&builder, *tables, with_compat);
	catalog->families = BUFFER_ITEMS(&builder.families, struct family);
	catalog->count = BUFFER_COUNT(&builder.families, struct family);
	catalog->members = BUFFER_ITEMS(&builder.members, struct member);
	member = catalog->members;
	for (size_t i = 0; i < catalog->count; i++) {
		catalog->families[i].members = member;
		member += catalog->families[i].n_members;
	}
}

void catalog_init(struct catalog *catalog, bool with_compat)
{
	const struct table *tables[MAX_SAVED_TABLES + 4] = { 0 };
	size_t count = 0;

	/* The uplinks and findings come after the collectors' series, and before the exporter's
	 * own. */
	for (const struct table *const *next = saved_tables(); *next; next++) {
		if (*next == &job_table) {
			tables[count++] = &uplink_table;
			tables[count++] = &outage_table;
			tables[count++] = &finding_table;
		}
		tables[count++] = *next;
	}
	catalog_of_tables(catalog, tables, with_compat);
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
