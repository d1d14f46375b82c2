/*
 * The series of a port that --collector.fabric.series=lean keeps. A healthy port has six, which
 * leaves room within eight for its share of the nodes' series.
 */
#include "fabric/tables.h"

static bool is_above_zero(const void *row, struct reading reading)
{
	(void)row;
	return reading_positive(reading);
}

static bool has_had_link(const struct fabric_port_row *port)
{
	return reading_known(port->info);
}

static bool is_not_active(const void *row, struct reading state)
{
	return has_had_link(row) && !reading_is(state, PORT_ACTIVE);
}

static bool is_not_link_up(const void *row, struct reading physical_state)
{
	return has_had_link(row) && !reading_is(physical_state, PHYSICAL_LINK_UP);
}

static bool differs_from_rate(const void *row, struct reading expected_rate)
{
	const struct fabric_port_row *port = row;

	return !reading_is(port->link.rate, expected_rate.value);
}

static bool lacks_seconds(const void *row, struct reading ticks)
{
	const struct fabric_port_row *port = row;

	(void)ticks;
	return !reading_known(port->transmit_wait_time);
}

const struct lean_family lean_port_families[] = {
	{ "info" },
	{ "rate_bytes_per_second" },
	{ "received_bytes_total" },
	{ "transmitted_bytes_total" },
	{ "transmit_wait_seconds_total" },
	{ "transmit_wait_ticks_total", lacks_seconds },

	/*
	 * This one comes in the same packet as the errors. So it stays even at 0, to tell the rules
	 * that an error counter without a series was read, and was 0.
	 */
	{ "link_downed_total" },
	{ "errors_total", is_above_zero },
	{ "fec_uncorrectable_blocks_total", is_above_zero },
	{ "fec_counters_missing" },
	{ "at_ceiling" },

	{ "state_id", is_not_active },
	{ "physical_state_id", is_not_link_up },
	{ "expected_rate_bytes_per_second", differs_from_rate },
	{ 0 },
};
