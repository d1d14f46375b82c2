/* The kernel's reasons for a link that is down, in words. */
#ifndef ETHERNET_DOWN_REASON_H
#define ETHERNET_DOWN_REASON_H

#include "rows/ethernet.h"

/* Takes the numbers of ETHTOOL_LINK_EXT_STATE_* and of its substate, which is 0 for none. */
void down_reason_describe(struct ethernet_row *row, unsigned int state, unsigned int substate);

#endif
