#include "snapshot/tables.h"

#include <assert.h>

#include "schema.h"
#include "snapshot/memory_tables.h"
#include "snapshot/own_tables.h"
#include "snapshot/plan_table.h"
#include "snapshot/rise_rows.h"
#include "text.h"

static void list_tables(const struct table **tables)
{
	static const struct table *const own[] = {
		&job_table,	      &truncation_table, &unavailable_table,   &request_table,
		&blind_spot_table,    &read_error_table, &rise_table,	       &process_table,
		&subnet_table,	      &node_name_table,	 &outlook_table,       &cable_step_table,
		&known_manager_table, &event_table,	 &planned_cable_table, &log_table,
		&other_rise_table,
	};
	size_t count = 0;

	for (size_t i = 0; i < n_collectors; i++) {
		for (size_t t = 0; t < MAX_TABLES && collectors[i]->tables[t]; t++) {
			assert(count + ARRAY_SIZE(own) < MAX_SAVED_TABLES);
			tables[count++] = collectors[i]->tables[t];
		}
	}
	memcpy(tables + count, own, sizeof(own));
}

const struct table *const *saved_tables(void)
{
	static const struct table *tables[MAX_SAVED_TABLES + 1];

	if (!tables[0])
		list_tables(tables);
	return tables;
}

bool saved_tables_are_sound(struct buffer *fault)
{
	const struct table *const *tables = saved_tables();

	for (size_t i = 0; tables[i]; i++) {
		if (!schema_is_sound(tables[i], fault))
			return false;
		for (size_t other = 0; other < i; other++) {
			if (text_equal(tables[other]->name, tables[i]->name)) {
				buffer_printf(fault, "two tables are called %s", tables[i]->name);
				return false;
			}
		}
	}
	return true;
}
