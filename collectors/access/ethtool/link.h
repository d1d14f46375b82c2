/* What ethtool's netlink family tells of a link, in the same form for every driver. */
#ifndef ACCESS_ETHTOOL_LINK_H
#define ACCESS_ETHTOOL_LINK_H

#include "access/netlink/netlink.h"
#include "reading.h"

/* What the kernel or the driver does not offer stays absent. */
struct ethtool_link {
	struct reading carrier, down_state, down_substate;
	struct reading obeys_pause, sends_pause;
	const char *fec_mode; /* or NULL */

	/* The standard statistics. */
	struct reading link_downs;
	struct reading received_pause_frames, transmitted_pause_frames;
	struct reading corrected_bits, uncorrectable_blocks;
	struct reading crc_errors, symbol_errors;
};

/* Each kind of standard statistic costs firmware commands, so a caller names those it needs. */
struct wanted_statistics {
	bool link_downs, pause, fec, crc, symbol;
};

/*
 * Fills a zeroed `link` with several requests, each of which holds the kernel's network lock.
 * Returns 0 or the first negative errno, and keeps what the other requests gave.
 */
int ethtool_link_read(const char *interface, const struct wanted_statistics *wanted,
		      struct ethtool_link *link);

/* Each decodes one kind of reply into a struct ethtool_link. */
int ethtool_decode_state(const struct nlmsghdr *message, void *link);
int ethtool_decode_pause(const struct nlmsghdr *message, void *link);
int ethtool_decode_fec(const struct nlmsghdr *message, void *link);
int ethtool_decode_mac(const struct nlmsghdr *message, void *link);
int ethtool_decode_phy(const struct nlmsghdr *message, void *link);

#endif
