#include "physical/steps.h"

#include "node_description.h"

static struct port *port_of(const struct subject *subject, unsigned int number)
{
	return &subject->subnet->topology.ports[subject->node->first_port + number];
}

static struct port_record *record_of(const struct subject *subject, unsigned int number)
{
	return &subject->record->ports[number];
}

static void note_gap(const struct subject *subject, enum physical_gap gap)
{
	if (!subject->record->gap)
		subject->record->gap = gap;
}

/* The number of the first end port that is confirmed, or NO_PORT. */
static int first_confirmed(const struct subject *subject)
{
	for (unsigned int number = 0; number < subject->record->n_ports; number++) {
		if (record_of(subject, number)->is_confirmed)
			return (int)number;
	}
	return NO_PORT;
}

uint16_t subject_lid(const struct subject *subject, enum scope scope, unsigned int index)
{
	if (is_switch(subject->node))
		return port_of(subject, 0)->info.lid;
	if (scope == OF_NODE)
		return port_of(subject, first_confirmed(subject))->info.lid;
	return port_of(subject, index)->info.lid;
}

/* A LID may have passed to another node since the discovery, and that one may be anyone's. */
static bool has_lid(const struct subject *subject, unsigned int number)
{
	const struct port *port = port_of(subject, number);

	if (is_switch(subject->node) != (number == 0))
		return false;
	return is_found(&subject->subnet->topology, port) && lid_is_assigned(port->info.lid);
}

static enum physical_gap take_node_info(const struct subject *subject, unsigned int number,
					const uint8_t *answer)
{
	struct node_info info = node_info_decode(answer);

	if (info.node_guid != subject->node->guid)
		return GAP_WRONG_LID;
	if (info.vendor_id != NVIDIA_VENDOR_ID)
		return GAP_OTHER_MAKER;
	record_of(subject, number)->is_confirmed = true;
	return GAP_NONE;
}

static bool is_nvidias(const struct subject *subject, unsigned int index)
{
	(void)index;
	return first_confirmed(subject) != NO_PORT;
}

static enum physical_gap take_general_info(const struct subject *subject, unsigned int index,
					   const uint8_t *answer)
{
	struct node_record *record = subject->record;
	uint64_t last_uptime = record->identity.uptime.value;

	(void)index;
	if (!general_info_decode(&record->identity, answer))
		return GAP_NONSENSE;
	if (record->identity.uptime.value < last_uptime)
		record_forget_boot(record);
	record->offers_registers = general_info_offers_registers(answer);
	if (!record->offers_registers)
		note_gap(subject, GAP_NOT_OFFERED);
	return GAP_NONE;
}

static bool is_open_switch(const struct subject *subject, unsigned int index)
{
	(void)index;
	return subject->record->health && subject->record->offers_registers;
}

static bool lacks_system(const struct subject *subject, unsigned int index)
{
	return is_open_switch(subject, index) && !subject->record->health->has_system;
}

static enum physical_gap take_system(const struct subject *subject, unsigned int index,
				     const uint8_t *answer)
{
	(void)index;
	system_decode(&subject->record->identity, answer);
	subject->record->health->has_system = true;
	return GAP_NONE;
}

static bool lacks_sensors(const struct subject *subject, unsigned int index)
{
	return is_open_switch(subject, index) && !subject->record->health->has_sensors;
}

static enum physical_gap take_sensors(const struct subject *subject, unsigned int index,
				      const uint8_t *answer)
{
	(void)index;
	subject->record->health->sensor_map = sensors_decode(answer);
	subject->record->health->has_sensors = true;
	return GAP_NONE;
}

static bool has_sensor(const struct subject *subject, unsigned int sensor)
{
	const struct switch_record *health = subject->record->health;

	return is_open_switch(subject, 0) && health->has_sensors &&
	       health->sensor_map >> sensor & 1;
}

static enum physical_gap take_sensor(const struct subject *subject, unsigned int sensor,
				     const uint8_t *answer)
{
	if (!sensor_decode(&subject->record->health->sensors[sensor], answer))
		return GAP_NONSENSE;
	return GAP_NONE;
}

static enum physical_gap take_fans(const struct subject *subject, unsigned int index,
				   const uint8_t *answer)
{
	(void)index;
	subject->record->health->fan_map = fans_decode(answer);
	return GAP_NONE;
}

static bool has_fan(const struct subject *subject, unsigned int fan)
{
	return is_open_switch(subject, 0) && subject->record->health->fan_map >> fan & 1;
}

static enum physical_gap take_fan(const struct subject *subject, unsigned int fan,
				  const uint8_t *answer)
{
	if (!fan_decode(&subject->record->health->fans[fan], answer))
		return GAP_NONSENSE;
	return GAP_NONE;
}

static bool has_fans(const struct subject *subject, unsigned int index)
{
	return is_open_switch(subject, index) && subject->record->health->fan_map;
}

static enum physical_gap take_fan_alarms(const struct subject *subject, unsigned int index,
					 const uint8_t *answer)
{
	(void)index;
	for (unsigned int fan = 0; fan < MOST_FANS; fan++) {
		if (has_fan(subject, fan))
			fan_alarms_decode(&subject->record->health->fans[fan], fan, answer);
	}
	return GAP_NONE;
}

/* Whether the port can be asked about. The one that leads to an aggregation node has no cage. */
static bool is_open_port(const struct subject *subject, unsigned int number)
{
	const struct topology *topology = &subject->subnet->topology;
	const struct port *far = far_end(topology, port_of(subject, number));
	const struct node *beyond = far ? node_of(topology, far) : NULL;
	unsigned int end = is_switch(subject->node) ? 0 : number;

	if (!subject->record->offers_registers || !record_of(subject, end)->is_confirmed)
		return false;
	return !beyond || node_role_of(beyond->type, beyond->device_id, beyond->description) !=
				  ROLE_AGGREGATION;
}

static void take_state(const struct subject *subject, unsigned int number, struct port_info info)
{
	struct port_record *port = record_of(subject, number);
	bool is_up = port_info_is_up(&info);

	/* A port settles on its reason when the link returns, having heard the far end's. */
	if (port->was_seen && is_up != port->is_up)
		port->wants_reason = true;
	if (!is_up || !port->is_up)
		port->has_module = false;
	if (is_up && !port->is_up)
		port->has_come_up = true;
	if (is_up)
		port->lanes = best_lanes(info.active_width);
	port->was_seen = port->has_state = true;
	port->is_up = is_up;
	port->is_active = info.state == PORT_ACTIVE;
}

static bool lacks_state(const struct subject *subject, unsigned int number)
{
	return is_open_port(subject, number) && !record_of(subject, number)->has_state;
}

static enum physical_gap take_port_info(const struct subject *subject, unsigned int number,
					const uint8_t *answer)
{
	const struct topology *topology = &subject->subnet->topology;

	take_state(subject, number, port_info_of(topology, port_of(subject, number), answer));
	return GAP_NONE;
}

/* A link that is up but not yet active proves nothing either way. */
static bool is_to_be_compared(const struct subject *subject, unsigned int number)
{
	const struct port_record *port = record_of(subject, number);

	return !subject->record->numbering_is_trusted && is_open_port(subject, number) &&
	       port->has_state && (port->is_active || !port->is_up);
}

static enum physical_gap take_link_state(const struct subject *subject, unsigned int number,
					 const uint8_t *answer)
{
	struct port_record *port = record_of(subject, number);

	port->agreement = link_state_is_active(answer) == port->is_active ? AGREES : DISAGREES;
	return GAP_NONE;
}

static bool disagrees(const struct subject *subject, unsigned int number)
{
	return is_to_be_compared(subject, number) &&
	       record_of(subject, number)->agreement == DISAGREES;
}

/* Every active port must agree. One that is down may decline to answer, but not contradict. */
static void judge_numbering(const struct subject *subject)
{
	bool some_agree = false, all_agree = true;

	for (unsigned int number = 1; number < subject->record->n_ports; number++) {
		const struct port_record *port = record_of(subject, number);

		if (!is_to_be_compared(subject, number))
			continue;
		if (port->agreement == DISAGREES) {
			note_gap(subject, GAP_PORT_NUMBERING);
			return;
		}
		if (port->is_active && port->agreement == AGREES)
			some_agree = true;
		else if (port->is_active)
			all_agree = false;
	}
	if (some_agree && all_agree)
		subject->record->numbering_is_trusted = true;
	if (subject->record->offers_registers && !subject->record->numbering_is_trusted)
		note_gap(subject, GAP_PORT_NUMBERING);
}

static bool is_trusted_port(const struct subject *subject, unsigned int number)
{
	return subject->record->numbering_is_trusted && is_open_port(subject, number) &&
	       record_of(subject, number)->has_state;
}

/* Another tool may clear LinkDowned, and once it is full it hides every further drop. */
static enum physical_gap take_drops(const struct subject *subject, unsigned int number,
				    const uint8_t *answer)
{
	struct port_record *port = record_of(subject, number);
	struct reading drops =
		reading_of_counter(mad_get_field((void *)answer, 0, IB_PC_LINK_DOWNED_F), 8, 0);

	if (drops.value != port->drops.value)
		port->interruptions++;
	if (drops.value != port->drops.value || drops.state == READING_AT_CEILING) {
		port->has_module = false;
		if (drops.value)
			port->wants_reason = true;
	}
	port->drops = drops;
	port->has_drops = true;
	return GAP_NONE;
}

/* Where that count is not known, the cable may have been replaced. */
static void doubt_cables(const struct subject *subject)
{
	for (unsigned int number = 1; number < subject->record->n_ports; number++) {
		if (is_trusted_port(subject, number) && !record_of(subject, number)->has_drops)
			record_of(subject, number)->has_module = false;
	}
}

bool port_has_errors(const struct port_record *port)
{
	return port->errors_read_at && (reading_positive(port->errors.symbol_errors) ||
					reading_positive(port->errors.effective_errors));
}

static bool receives(const struct subject *subject, unsigned int number)
{
	const struct port_record *port = record_of(subject, number);

	if (subject->is_second_look && !port_has_errors(port))
		return false;
	return is_trusted_port(subject, number) && port->is_up;
}

static enum physical_gap take_bit_errors(const struct subject *subject, unsigned int number,
					 const uint8_t *answer)
{
	struct port_record *port = record_of(subject, number);

	if (!bit_errors_decode(&port->errors, port->lanes, answer))
		return GAP_NONSENSE;
	port->errors_read_at = clock_now();
	return GAP_NONE;
}

static bool lacks_module(const struct subject *subject, unsigned int number)
{
	return is_trusted_port(subject, number) && !record_of(subject, number)->has_module;
}

static enum physical_gap take_module(const struct subject *subject, unsigned int number,
				     const uint8_t *answer)
{
	struct port_record *port = record_of(subject, number);
	struct module module = { 0 };

	if (!module_page_decode(&module, 0, UNIT_UNKNOWN, answer))
		return GAP_NONSENSE;
	memcpy(port->module, answer, sizeof(port->module));
	port->has_module = true;
	return GAP_NONE;
}

static bool can_show_unit(const struct subject *subject, unsigned int number)
{
	const struct port_record *port = record_of(subject, number);

	return subject->record->light_unit == UNIT_UNKNOWN && is_trusted_port(subject, number) &&
	       port->has_module && module_page_has_light_limits(port->module);
}

static enum physical_gap take_unit(const struct subject *subject, unsigned int number,
				   const uint8_t *answer)
{
	subject->record->light_unit = module_page_unit(record_of(subject, number)->module, answer);
	return GAP_NONE;
}

static bool wants_reason(const struct subject *subject, unsigned int number)
{
	return is_trusted_port(subject, number) && record_of(subject, number)->wants_reason;
}

static enum physical_gap take_reason(const struct subject *subject, unsigned int number,
				     const uint8_t *answer)
{
	struct port_record *port = record_of(subject, number);

	port->reason = (struct down_reason_row){ 0 };
	down_reason_decode(&port->reason, answer);
	port->wants_reason = false;
	return GAP_NONE;
}

#define STANDARD(mad_class, number) .request = { mad_class, number }
#define VENDOR(name) .request = { MAD_VENDOR, .question = VENDOR_##name }

const struct question_step question_steps[] = {
	{ OF_END_PORT, STANDARD(MAD_SUBNET, IB_ATTR_NODE_INFO), has_lid, take_node_info,
	  .is_in_second_look = true },
	{ OF_NODE, VENDOR(GENERAL_INFO), is_nvidias, take_general_info },

	{ OF_NODE, VENDOR(SYSTEM), lacks_system, take_system },
	{ OF_NODE, VENDOR(SENSORS), lacks_sensors, take_sensors },
	{ OF_SENSOR, VENDOR(SENSOR), has_sensor, take_sensor },
	{ OF_NODE, VENDOR(FANS), is_open_switch, take_fans },
	{ OF_FAN, VENDOR(FAN), has_fan, take_fan },
	{ OF_NODE, VENDOR(FAN_ALARMS), has_fans, take_fan_alarms },

	/* A link may change between two questions, so a port that disagrees gets both again. */
	{ OF_PORT, STANDARD(MAD_SUBNET, IB_ATTR_PORT_INFO), lacks_state, take_port_info },
	{ OF_PORT, VENDOR(LINK_STATE), is_to_be_compared, take_link_state },
	{ OF_PORT, STANDARD(MAD_SUBNET, IB_ATTR_PORT_INFO), disagrees, take_port_info },
	{ OF_PORT, VENDOR(LINK_STATE), disagrees, take_link_state, judge_numbering },

	{ OF_PORT, STANDARD(MAD_PERFORMANCE, IB_GSI_PORT_COUNTERS), is_trusted_port, take_drops,
	  doubt_cables },
	{ OF_PORT, VENDOR(BIT_ERRORS), receives, take_bit_errors, .is_in_second_look = true },
	{ OF_PORT, VENDOR(MODULE), lacks_module, take_module },
	{ OF_PORT, VENDOR(MODULE_IN_DBM), can_show_unit, take_unit },
	{ OF_PORT, VENDOR(DOWN_REASON), wants_reason, take_reason },
};

const size_t n_question_steps = ARRAY_SIZE(question_steps);

void subject_prepare(const struct subject *subject, bool topology_is_fresh)
{
	bool some_have_lids = false;

	if (!subject->is_second_look)
		record_begin_turn(subject->record);
	for (unsigned int number = 0; number < subject->record->n_ports; number++) {
		const struct port *port = port_of(subject, number);

		record_of(subject, number)->is_confirmed = false;
		if (has_lid(subject, number))
			some_have_lids = true;
		if (topology_is_fresh && port->info.state)
			take_state(subject, number, port->info);
	}
	if (!some_have_lids)
		note_gap(subject, GAP_NO_LID);
}
