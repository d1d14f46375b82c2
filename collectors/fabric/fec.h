/* The standard attributes that tell of forward error correction (FEC), decoded. */
#ifndef FABRIC_FEC_H
#define FABRIC_FEC_H

#include "access/mad/attributes.h"
#include "rows/fabric.h"

/* Whether the node knows PortInfoExtended. A switch says so on its port 0. */
bool fec_mode_is_offered(const struct port_info *end_port);

/* Returns FEC_UNKNOWN if the attribute says that its mode is not valid. */
enum fec_mode fec_mode_decode(const uint8_t *port_info_extended);

/* The layout of PortExtendedSpeedsCounters depends on the mode, and is known only for some. */
bool fec_mode_has_counter(enum fec_mode mode);

/* The count of uncorrectable blocks, in a mode that has one. */
struct reading fec_blocks_decode(const uint8_t *port_extended_speeds_counters, enum fec_mode mode);

#endif
