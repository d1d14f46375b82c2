#include "physical/node_rows.h"

#include "text.h"

/* Every table has these two keys. */
#define NAME_NODE(row, record, subnet_name)                                                        \
	do {                                                                                       \
		(row)->node_guid = reading_of((record)->guid);                                     \
		TEXT_COPY((row)->subnet, subnet_name);                                             \
	} while (0)

static void add_module(struct rows *rows, const struct node_record *record, int32_t number,
		       const char *subnet)
{
	const struct port_record *port = &record->ports[number];
	struct module module = { 0 };
	struct fabric_module_row *row;

	module_page_decode(&module, port->lanes, record->light_unit, port->module);
	if (!reading_known(module.info))
		return;
	row = rows_add(rows, &fabric_module_table);
	row->module = module;
	NAME_NODE(row, record, subnet);
	row->port = number;
	row->link_is_up = port->is_up;
}

static void add_port(struct rows *rows, const struct node_record *record, int32_t number,
		     const char *subnet)
{
	const struct port_record *port = &record->ports[number];

	if (port->errors_read_at) {
		struct bit_error_row *row = rows_add(rows, &bit_error_table);

		*row = port->errors;
		NAME_NODE(row, record, subnet);
		row->port = number;
		row->interruptions = reading_of(port->interruptions);
		row->age = reading_of((clock_now() - port->errors_read_at) / MILLISECOND);
	}

	/* While a newer reason is wanted, the one that is kept is not that of the last drop. */
	if (reading_known(port->reason.info) && !port->wants_reason) {
		struct down_reason_row *row = rows_add(rows, &down_reason_table);

		*row = port->reason;
		NAME_NODE(row, record, subnet);
		row->port = number;
		row->link_is_up = port->is_up;
	}
	if (port->has_module)
		add_module(rows, record, number, subnet);
}

static void add_switch(struct rows *rows, const struct node_record *record, const char *subnet)
{
	const struct switch_record *health = record->health;
	struct switch_row *identity = rows_add(rows, &switch_table);

	*identity = record->identity;
	NAME_NODE(identity, record, subnet);
	for (int32_t sensor = 0; sensor < MOST_SENSORS; sensor++) {
		struct switch_sensor_row *row;

		if (!reading_known(health->sensors[sensor].temperature))
			continue;
		row = rows_add(rows, &switch_sensor_table);
		*row = health->sensors[sensor];
		NAME_NODE(row, record, subnet);
		row->sensor = sensor;
	}
	for (int32_t fan = 0; fan < MOST_FANS; fan++) {
		struct switch_fan_row *row;

		if (!reading_known(health->fans[fan].rpm) &&
		    !reading_known(health->fans[fan].too_slow))
			continue;
		row = rows_add(rows, &switch_fan_table);
		*row = health->fans[fan];
		NAME_NODE(row, record, subnet);
		row->fan = fan;
	}
}

void node_rows_add(struct rows *rows, const struct node_record *record, const char *subnet)
{
	if (record->gap) {
		struct physical_gap_row *row = rows_add(rows, &physical_gap_table);

		NAME_NODE(row, record, subnet);
		row->reason = record->gap;
		row->missing = reading_of(1);
	}
	if (record->health && reading_known(record->identity.info))
		add_switch(rows, record, subnet);
	if (!record->offers_registers || !record->numbering_is_trusted)
		return;
	for (unsigned int number = 1; number < record->n_ports; number++) {
		if (record->ports[number].has_state)
			add_port(rows, record, (int32_t)number, subnet);
	}
}
