/* Subnet management attributes, decoded. Each takes the attribute's 64 bytes. */
#ifndef ACCESS_MAD_ATTRIBUTES_H
#define ACCESS_MAD_ATTRIBUTES_H

#include "rows/link.h"

struct node_info {
	uint64_t node_guid;
	uint64_t port_guid;
	uint8_t local_port; /* where the question came in */
	uint8_t last_port;
	uint8_t type; /* IB_NODE_* */
	uint16_t device_id;
	uint32_t vendor_id;
};

struct node_info node_info_decode(const uint8_t *attribute);
void node_desc_decode(char description[NODE_DESC_SIZE], const uint8_t *attribute);

/* Zeroed means that it has not been read. */
struct port_info {
	uint8_t state;
	uint8_t physical_state;
	uint16_t lid;
	uint16_t sm_lid;
	uint8_t lmc;
	uint8_t sm_service_level;
	uint32_t capabilities;
	uint16_t capabilities2;
	uint8_t active_width, enabled_widths; /* masks, for best_lanes() */
	uint8_t active_speed, enabled_speeds; /* masks, for best_lane_rate() */
};

/* A switch states its capabilities on port 0 only: pass that as `port0`, or else NULL. */
struct port_info port_info_decode(const uint8_t *attribute, const struct port_info *port0);

bool port_info_is_sm(const struct port_info *info);

static inline bool port_info_is_up(const struct port_info *info)
{
	return info->physical_state == PHYSICAL_LINK_UP;
}

/* LID 0 is reserved, and from here on they are multicast: IB_MIN_MCAST_LID in infiniband/mad.h. */
#define FIRST_MULTICAST_LID 0xc000

static inline bool lid_is_assigned(uint16_t lid)
{
	return lid && lid < FIRST_MULTICAST_LID;
}

/* The best in a mask, or 0 if it is empty. The rate is nominal, in bytes a second, as in sysfs. */
unsigned int best_lanes(uint8_t widths);
uint64_t best_lane_rate(uint8_t speeds);

/* The SM_Key that comes with it is a secret, and is never copied. */
struct sm_info {
	uint64_t guid;
	uint8_t state;
	uint8_t priority;
};

/* SMInfo is GUID (8 bytes), SM_Key (8), ActCount (4), and one byte for Priority and SMState. */
#define SM_INFO_SIZE 21

/* This one needs only SM_INFO_SIZE bytes. */
struct sm_info sm_info_decode(const uint8_t *attribute);

#endif
