#include "access/mad/attributes.h"

#include <infiniband/mad.h>

#include "text.h"

/* PortInfo.CapabilityMask, as in enum ibv_port_cap_flags of infiniband/verbs.h. */
#define IS_SM (1U << 1)
#define HAS_EXTENDED_SPEEDS (1U << 14)
#define HAS_CAPABILITIES2 (1U << 15)

/* PortInfo.CapabilityMask2: the LinkSpeedExt*2 fields are valid. */
#define HAS_EXTENDED_SPEEDS2 (1U << 11)

/* SDR, DDR and QDR in PortInfo.LinkSpeedActive and LinkSpeedEnabled. */
#define BASE_SPEEDS 0x7

/*
 * This value of LinkSpeedExtEnabled is no mask. All ones in any field of enabled speeds or widths
 * means "all that are supported", which comes out right as a mask of those.
 */
#define EXTENDED_SPEEDS_DISABLED 30

/*
 * PortInfo.LinkSpeedExtActive2, LinkSpeedExtSupported2 and LinkSpeedExtEnabled2 share one byte.
 * libibmad has no fields for them before version 49.
 */
#define EXTENDED_SPEEDS2_BYTE 56
#define ACTIVE2_SHIFT 5
#define ACTIVE2_MASK 0x3
#define SUPPORTED2_SHIFT 3
#define ENABLED2_SHIFT 0
#define XDR 0x1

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
		.last_port = field(attribute, IB_NODE_NPORTS_F),
		.type = field(attribute, IB_NODE_TYPE_F),
		.device_id = field(attribute, IB_NODE_DEVID_F),
		.vendor_id = field(attribute, IB_NODE_VENDORID_F),
	};
}

void node_desc_decode(char description[NODE_DESC_SIZE], const uint8_t *attribute)
{
	text_copy(description, NODE_DESC_SIZE, (const char *)attribute);
	text_trim(description);
}

static bool has_xdr(const uint8_t *attribute, unsigned int field_shift)
{
	return (attribute[EXTENDED_SPEEDS2_BYTE] >> field_shift) & XDR;
}

static uint32_t enabled_extended_speeds(const uint8_t *attribute)
{
	uint32_t enabled = field(attribute, IB_PORT_LINK_SPEED_EXT_ENABLED_F);

	if (enabled == EXTENDED_SPEEDS_DISABLED)
		return 0;
	return enabled & field(attribute, IB_PORT_LINK_SPEED_EXT_SUPPORTED_F);
}

/*
 * PortInfo has three families of speed fields, which are merged into one mask. While a faster
 * family is active, the fields of the slower ones are stale, so only the highest active bit is
 * true.
 */
static void decode_speeds(struct port_info *info, const uint8_t *attribute,
			  const struct port_info *management)
{
	info->active_speed = field(attribute, IB_PORT_LINK_SPEED_ACTIVE_F) & BASE_SPEEDS;
	info->enabled_speeds = field(attribute, IB_PORT_LINK_SPEED_ENABLED_F) &
			       field(attribute, IB_PORT_LINK_SPEED_SUPPORTED_F) & BASE_SPEEDS;
	if (management->capabilities & HAS_EXTENDED_SPEEDS) {
		info->active_speed |= field(attribute, IB_PORT_LINK_SPEED_EXT_ACTIVE_F)
				      << EXTENDED_SHIFT;
		info->enabled_speeds |= enabled_extended_speeds(attribute) << EXTENDED_SHIFT;
	}
	if (management->capabilities2 & HAS_EXTENDED_SPEEDS2) {
		if (((attribute[EXTENDED_SPEEDS2_BYTE] >> ACTIVE2_SHIFT) & ACTIVE2_MASK) == XDR)
			info->active_speed |= XDR_BIT;
		if (has_xdr(attribute, SUPPORTED2_SHIFT) && has_xdr(attribute, ENABLED2_SHIFT))
			info->enabled_speeds |= XDR_BIT;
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
	/* By bit of PortInfo.LinkWidthActive, LinkWidthEnabled and LinkWidthSupported. */
	static const unsigned int lanes[] = { 1, 4, 8, 12, 2 };
	unsigned int best = 0;

	for (size_t bit = 0; bit < ARRAY_SIZE(lanes); bit++) {
		if ((widths & (1U << bit)) && lanes[bit] > best)
			best = lanes[bit];
	}
	return best;
}

uint64_t best_lane_rate(uint8_t speeds)
{
	/* By bit of our masks: SDR, DDR, QDR, FDR, EDR, HDR, NDR and XDR. */
	static const uint64_t megabits[] = {
		2500, 5000, 10000, 14000, 25000, 50000, 100000, 200000
	};
	int highest_bit;

	if (!speeds)
		return 0;
	highest_bit = 31 - __builtin_clz(speeds);
	return megabits[highest_bit] * 1000000 / 8;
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
