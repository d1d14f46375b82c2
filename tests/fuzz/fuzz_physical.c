/* A unit of light, a number of lanes, and one answer, which every vendor decoder is given. */
#include "fuzz.h"
#include "physical/node_rows.h"

/* No reading may be one that hardware cannot have. */
static void check_light(const struct light *light, unsigned int lanes)
{
	for (unsigned int lane = 0; lane < MODULE_LANES; lane++) {
		assert(lane < lanes || !reading_known(light->lanes[lane]));
		assert(light->lanes[lane].value < 8UL * MODULE_MILLIWATT);
	}
	assert(!reading_known(light->low_limit) ||
	       light->low_limit.value < light->high_limit.value);
}

static void check_module(const uint8_t *page, unsigned int lanes, enum light_unit unit)
{
	struct module module = { 0 };

	if (!module_page_decode(&module, lanes, unit, page))
		assert(!reading_known(module.info));
	assert(module.temperature.value <= 200UL * MODULE_DEGREE);
	assert(!memcmp(module.serial, page + 68, strlen(module.serial)));
	check_light(&module.received, unit == UNIT_UNKNOWN ? 0 : lanes);
	check_light(&module.transmitted, unit == UNIT_UNKNOWN ? 0 : lanes);
}

static void check_bit_errors(const struct bit_error_row *row)
{
	uint64_t left = row->raw_errors.value;

	for (size_t lane = 0; lane < MODULE_LANES; lane++) {
		assert(row->lane_errors[lane].value <= left);
		left -= row->lane_errors[lane].value;
	}
	assert(left == 0);
}

static void take_switch(struct node_record *record, const uint8_t *bytes)
{
	struct switch_record *health = record->health;

	general_info_decode(&record->identity, bytes);
	system_decode(&record->identity, bytes);
	assert(sensors_decode(bytes) || !(bytes[3] & 0x7f));
	if (sensor_decode(&health->sensors[0], bytes))
		assert(health->sensors[0].temperature.value <= 200000);
	for (unsigned int fan = 0; fan < MOST_FANS; fan++) {
		if (!(fans_decode(bytes) >> fan & 1))
			continue;
		fan_decode(&health->fans[fan], bytes);
		fan_alarms_decode(&health->fans[fan], fan, bytes);
		assert(!health->fans[fan].too_slow.value || !health->fans[fan].too_fast.value);
	}
}

static void take_port(struct port_record *port, enum light_unit unit, const uint8_t *bytes)
{
	port->has_state = port->has_module = true;
	port->is_up = link_state_is_active(bytes);
	if (bit_errors_decode(&port->errors, port->lanes, bytes))
		port->errors_read_at = clock_now();
	check_bit_errors(&port->errors);
	down_reason_decode(&port->reason, bytes);
	assert(!reading_known(port->reason.info) || port->reason.reason[0]);
	memcpy(port->module, bytes, VENDOR_ANSWER_SIZE);
	check_module(bytes, port->lanes, unit);
	assert(module_page_unit(bytes, bytes) == UNIT_DBM);
	assert(module_page_has_readings(bytes) || !module_page_has_light_limits(bytes));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct config config;
	struct input input = { data, size };
	struct port_record ports[2] = { 0 };
	struct switch_record health = { 0 };
	struct node_record record = { .guid = 1,
				      .n_ports = ARRAY_SIZE(ports),
				      .ports = ports,
				      .health = &health,
				      .offers_registers = true,
				      .numbering_is_trusted = true };
	struct snapshot *snapshot = snapshot_new(&config);
	uint8_t bytes[VENDOR_ANSWER_SIZE];

	record.light_unit = input_byte(&input) % 3;
	ports[1].lanes = input_byte(&input) % 13;
	input_take(&input, bytes, sizeof(bytes));
	take_switch(&record, bytes);
	take_port(&ports[1], record.light_unit, bytes);

	node_rows_add(snapshot_own_rows(snapshot), &record, "");
	check_rendering(snapshot);
	snapshot_free(snapshot);
	return 0;
}
