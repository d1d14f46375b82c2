#include "fabric/fec.h"

#include <infiniband/mad.h>

/* PortInfo.CapabilityMask2, and PortInfoExtended.CapabilityMask, as in rdma-core's iba_types.h. */
#define HAS_PORT_INFO_EXTENDED (1U << 1) /* IB_PORT_CAP2_IS_PORT_INFO_EXT_SUPPORTED */
#define HAS_FEC_MODE (1U << 0)		 /* IB_PORT_EXT_CAP_IS_FEC_MODE_SUPPORTED */

#define MOST_LANES 12

static uint32_t field(const uint8_t *attribute, enum MAD_FIELDS name)
{
	return mad_get_field((void *)attribute, 0, name);
}

bool fec_mode_is_offered(const struct port_info *end_port)
{
	return end_port->capabilities2 & HAS_PORT_INFO_EXTENDED;
}

enum fec_mode fec_mode_decode(const uint8_t *attribute)
{
	/* By the value of FECModeActive. */
	static const enum fec_mode modes[] = {
		FEC_NONE, FEC_FIRE_CODE, FEC_RS, FEC_RS_LOW_LATENCY, FEC_RS2,
	};
	uint32_t active = field(attribute, IB_PORT_EXT_FEC_MODE_ACTIVE_F);

	if (!(field(attribute, IB_PORT_EXT_CAPMASK_F) & HAS_FEC_MODE))
		return FEC_UNKNOWN;
	if (active >= ARRAY_SIZE(modes))
		return FEC_OTHER;
	return modes[active];
}

/* perfquery does not give low-latency RS the layout of RS, and no public source says that it
 * should. */
bool fec_mode_has_counter(enum fec_mode mode)
{
	return mode == FEC_FIRE_CODE || mode == FEC_RS || mode == FEC_RS2;
}

/* Fire code counts each lane by itself. If one lane's counter is full, the sum is only a minimum.
 */
static struct reading sum_of_lanes(const uint8_t *attribute)
{
	struct reading sum = reading_of(0);

	for (int lane = 0; lane < MOST_LANES; lane++) {
		uint32_t count = field(attribute, IB_PESC_FEC_UNCORR_BLOCK_CTR_LANE0_F + lane);

		sum.value += count;
		if (count == UINT32_MAX)
			sum.state = READING_AT_CEILING;
	}
	return sum;
}

struct reading fec_blocks_decode(const uint8_t *attribute, enum fec_mode mode)
{
	if (mode == FEC_FIRE_CODE)
		return sum_of_lanes(attribute);
	return reading_of_counter(field(attribute, IB_PESC_PORT_FEC_UNCORR_BLOCK_CTR_F),
				  FEC_COUNTER_BITS, 0);
}
