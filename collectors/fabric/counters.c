#include "fabric/counters.h"

#include <infiniband/mad.h>

/* ClassPortInfo.CapabilityMask of the performance class, with the names in OpenSM's ib_types.h. */
#define HAS_EXTENDED_WIDTH (1U << 9)		    /* IB_PM_EXT_WIDTH_SUPPORTED */
#define HAS_EXTENDED_WIDTH_WITHOUT_CASTS (1U << 10) /* IB_PM_EXT_WIDTH_NOIETF_SUP */
#define HAS_TRANSMIT_WAIT (1U << 12)		    /* IB_PM_PC_XMIT_WAIT_SUP */
#define HAS_FEC_COUNTERS (1U << 14)		    /* IS_PM_RSFEC_COUNTERS_SUP */

/* ClassPortInfo.CapabilityMask2. */
#define HAS_ADDITIONAL_EXTENDED (1U << 1) /* IB_PM_IS_ADDL_PORT_CTRS_EXT_SUP */

uint8_t counter_sets_decode(const uint8_t *class_port_info)
{
	uint32_t mask = mad_get_field((void *)class_port_info, 0, IB_CPI_CAPMASK_F);
	uint32_t mask2 = mad_get_field((void *)class_port_info, 0, IB_CPI_CAPMASK2_F);
	uint8_t sets = COUNTERS_BASIC;

	if (mask & HAS_TRANSMIT_WAIT)
		sets |= COUNTERS_WAIT;
	if (mask & HAS_FEC_COUNTERS)
		sets |= COUNTERS_FEC;
	if (mask & HAS_EXTENDED_WIDTH)
		sets |= COUNTERS_WIDE_TRAFFIC | COUNTERS_WIDE_CASTS;
	if (mask & HAS_EXTENDED_WIDTH_WITHOUT_CASTS)
		sets |= COUNTERS_WIDE_TRAFFIC;
	if ((sets & COUNTERS_WIDE_TRAFFIC) && (mask2 & HAS_ADDITIONAL_EXTENDED))
		sets |= COUNTERS_WIDE_ERRORS;
	return sets;
}

/* The set that a column's wide field belongs to. */
static uint8_t wide_set(const struct column *column)
{
	const size_t traffic = offsetof(struct link, traffic);

	if (column->offset < traffic || column->offset >= traffic + sizeof(struct traffic))
		return COUNTERS_WIDE_ERRORS;

	/* The unicast and multicast counts are the traffic that PortCounters has no field for. */
	return column->mad_field ? COUNTERS_WIDE_TRAFFIC : COUNTERS_WIDE_CASTS;
}

/* A node without the transmit wait counter sends a zero in its place. */
static bool is_offered(const struct column *column, uint8_t sets)
{
	return column->offset != offsetof(struct link, transmit_wait) || sets & COUNTERS_WAIT;
}

void counters_decode(struct link *link, const uint8_t *attribute, uint8_t sets)
{
	for (const struct column *column = link_columns; column_exists(column); column++) {
		if (column->mad_field && !(sets & wide_set(column)) && is_offered(column, sets))
			*row_reading(link, column->offset) = reading_of_counter(
				mad_get_field((void *)attribute, 0, column->mad_field),
				column->bits, column->shift);
	}
}

void counters_decode_wide(struct link *link, const uint8_t *attribute, uint8_t sets)
{
	for (const struct column *column = link_columns; column_exists(column); column++) {
		if (column->mad_wide_field && sets & wide_set(column) && is_offered(column, sets))
			*row_reading(link, column->offset) = reading_of_counter(
				mad_get_field64((void *)attribute, 0, column->mad_wide_field), 64,
				column->shift);
	}
}
