/* The performance management attributes, decoded by the same columns that read sysfs. */
#ifndef FABRIC_COUNTERS_H
#define FABRIC_COUNTERS_H

#include "rows/link.h"

/* What a node's ClassPortInfo offers. */
enum counter_set {
	COUNTERS_BASIC = 1 << 0, /* PortCounters, which every node has */
	COUNTERS_WAIT = 1 << 1,
	COUNTERS_WIDE_TRAFFIC = 1 << 2, /* PortCountersExtended */
	COUNTERS_WIDE_CASTS = 1 << 3,	/* with its unicast and multicast counts */
	COUNTERS_WIDE_ERRORS = 1 << 4,	/* and its 64-bit errors, so PortCounters is needless */
	COUNTERS_FEC = 1 << 5,		/* PortExtendedSpeedsCounters */
};

#define COUNTERS_WIDE (COUNTERS_WIDE_TRAFFIC | COUNTERS_WIDE_CASTS | COUNTERS_WIDE_ERRORS)

/* Each takes the attribute's IB_PC_DATA_SZ bytes. */
uint8_t counter_sets_decode(const uint8_t *class_port_info);

/*
 * A count comes from one attribute only, even when the other is all that answered: the narrow
 * and the wide count differ, and a mixture would jump.
 */
void counters_decode(struct link *link, const uint8_t *port_counters, uint8_t sets);
void counters_decode_wide(struct link *link, const uint8_t *port_counters_extended, uint8_t sets);

#endif
