/*
 * The rows of the ethernet collector. Each is of one physical interface. A port that is a bond has
 * rows for each member, which `member` names; elsewhere `member` is empty.
 */
#ifndef ROWS_ETHERNET_H
#define ROWS_ETHERNET_H

#include "rows/common.h"

#define N_PRIORITIES 8
#define N_DSCPS 64

/* Global pause stops all priorities, and has the row after theirs. */
#define PRIORITY_GLOBAL N_PRIORITIES

/* How far back a server looks for pauses. */
#define PAUSE_WINDOW (2 * MINUTE)

/* Stands in dscp_map for a DSCP that has no priority. */
#define UNMAPPED_DSCP '-'

struct ethernet_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char member[NETDEV_NAME_SIZE];
	char netdev[NETDEV_NAME_SIZE];
	char driver[32];

	struct reading pause_storms;
	struct reading crc, symbol, received_discards, transmitted_discards, link_down;
	struct reading fec_corrected_bits, fec_uncorrectable_blocks;
	char standard_counters[128]; /* see ethernet_counter_source() */

	char fec_mode[WORD_SIZE];
	struct reading fec_info;

	char down_reason[32];
	char down_detail[64];
	struct reading down_reason_info;

	struct reading pfc_mask; /* absent without DCB; 0 if PFC is off */
	struct reading global_pause_received, global_pause_transmitted;
	char dscp_map[N_DSCPS + 1];
} PACKED;

extern const struct table ethernet_table;

/* Received pause means that the switch stopped this host; transmitted, the reverse. */
struct priority_row {
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char member[NETDEV_NAME_SIZE];
	uint8_t priority; /* 0 to 7, or PRIORITY_GLOBAL */

	struct reading pfc_enabled;
	struct reading received_pause_frames, transmitted_pause_frames;
	struct reading received_pause_microseconds, transmitted_pause_microseconds;
	struct reading received_bytes, transmitted_bytes, discards;
} PACKED;

extern const struct table priority_table;
extern const char *const priority_names[];

struct counter_source {
	char text[96];
};

/*
 * What `ethtool -S` calls a counter of this interface, such as "rx_prio3_pause_duration", or "a +
 * b" for a sum. `counter` is the name of a member of either row, and `priority` matters only for
 * those of a priority_row. The text is empty for a counter that has no source.
 */
struct counter_source ethernet_counter_source(const struct ethernet_row *row, const char *counter,
					      unsigned int priority);

#endif
