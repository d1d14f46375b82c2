#include "access/mad/attributes.h"

#include <infiniband/mad.h>

#include "text.h"

#define IS_SM (1U << 1)
#define HAS_EXTENDED_SPEEDS (1U << 14)
#define HAS_CAPABILITIES2 (1U << 15)
#define HAS_EXTENDED_SPEEDS2 (1U << 11)

/* libibmad before version 49 has no fields for this byte: active, supported, enabled. */
#define EXTENDED_SPEEDS2_BYTE 56
#define XDR 0x2

/* In our masks SDR to QDR are bits 0 to 2, FDR to NDR 3 to 6, and XDR 7. */
#define EXTENDED_SHIFT 3
#define XDR_BIT 0x80

static uint32_t field(const uint8_t *attribute, enum MAD_FIELDS name)
{
	return mad_get_field((void *)attribute, 0, name);
}

struct node_info node_info_decode(const uint8_t *attribute)
{
	return (struct node_info){
		.node_guid = mad_get_field64((void *)attribute, 0, IB_NODE_GUID_F),
		.port_guid = mad_get_field64((void *)attribute, 0, IB_NODE_PORT_GUID_F),
		.local_port = field(attribute, IB_NODE_LOCAL_PORT_F),
	};
}

void node_desc_decode(char description[NODE_DESC_SIZE], const uint8_t *attribute)
{
	text_copy(description, NODE_DESC_SIZE, (const char *)attribute);
	text_trim(description);
}

/* While a faster family is active the slower one's field is stale, so the best bit is the truth. */
static void decode_speeds(struct port_info *info, const uint8_t *attribute,
			  const struct port_info *management)
{
	uint8_t byte = attribute[EXTENDED_SPEEDS2_BYTE];

	info->active_speed = field(attribute, IB_PORT_LINK_SPEED_ACTIVE_F) & 0x7;
	info->enabled_speeds = field(attribute, IB_PORT_LINK_SPEED_ENABLED_F) & 0x7;
	if (management->capabilities & HAS_EXTENDED_SPEEDS) {
		info->active_speed |= field(attribute, IB_PORT_LINK_SPEED_EXT_ACTIVE_F)
				      << EXTENDED_SHIFT;
		info->enabled_speeds |= (field(attribute, IB_PORT_LINK_SPEED_EXT_ENABLED_F) &
					 field(attribute, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F))
					<< EXTENDED_SHIFT;
	}
	if (management->capabilities2 & HAS_EXTENDED_SPEEDS2) {
		info->active_speed |= byte >> 5 & XDR ? XDR_BIT : 0;
		info->enabled_speeds |= byte >> 3 & byte & XDR ? XDR_BIT : 0;
	}
}

struct port_info port_info_decode(const uint8_t *attribute, const struct port_info *port0)
{
	struct port_info info = {
		.state = field(attribute, IB_PORT_STATE_F),
		.physical_state = field(attribute, IB_PORT_PHYS_STATE_F),
		.lid = field(attribute, IB_PORT_LID_F),
		.sm_lid = field(attribute, IB_PORT_SMLID_F),
		.lmc = field(attribute, IB_PORT_LMC_F),
		.sm_service_level = field(attribute, IB_PORT_SMSL_F),
		.capabilities = field(attribute, IB_PORT_CAPMASK_F),
		.active_width = field(attribute, IB_PORT_LINK_WIDTH_ACTIVE_F),
		.enabled_widths = field(attribute, IB_PORT_LINK_WIDTH_ENABLED_F) &
				  field(attribute, IB_PORT_LINK_WIDTH_SUPPORTED_F),
	};

	if (info.capabilities & HAS_CAPABILITIES2)
		info.capabilities2 = field(attribute, IB_PORT_CAPMASK2_F);
	decode_speeds(&info, attribute, port0 ? port0 : &info);
	return info;
}

bool port_info_is_sm(const struct port_info *info)
{
	return info->capabilities & IS_SM;
}

unsigned int best_lanes(uint8_t widths)
{
	static const unsigned int lanes[] = { 1, 4, 8, 12, 2 };
	unsigned int best = 0;

	for (size_t bit = 0; bit < ARRAY_SIZE(lanes); bit++) {
		if (widths & 1U << bit && lanes[bit] > best)
			best = lanes[bit];
	}
	return best;
}

uint64_t best_lane_rate(uint8_t speeds)
{
	static const uint64_t megabits[] = {
		2500, 5000, 10000, 14000, 25000, 50000, 100000, 200000
	};

	return speeds ? megabits[31 - __builtin_clz(speeds)] * 1000000 / 8 : 0;
}

struct sm_info sm_info_decode(const uint8_t *attribute)
{
	uint8_t padded[IB_SMP_DATA_SIZE] = { 0 };

	memcpy(padded, attribute, SM_INFO_SIZE);
	return (struct sm_info){
		.guid = mad_get_field64(padded, 0, IB_SMINFO_GUID_F),
		.state = field(padded, IB_SMINFO_STATE_F),
		.priority = field(padded, IB_SMINFO_PRIO_F),
	};
}
