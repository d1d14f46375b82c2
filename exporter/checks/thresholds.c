#include "checks/thresholds.h"

#include "rows/link.h"
#include "text.h"

const struct threshold thresholds[] = {
	{ "symbol_error", 120.0 / 3600, LEAST_ERRORS },
	{ "link_error_recovery", 5.0 / 60, LEAST_ERRORS },
	{ "port_rcv_errors", 1, LEAST_ERRORS },
	{ "local_link_integrity_errors", 0, LEAST_ERRORS },
	{ "excessive_buffer_overrun_errors", 0, LEAST_ERRORS },

	/* Ethernet's, and the blocks that error correction gives up on in any fabric. */
	{ "crc", 1, LEAST_ERRORS },
	{ "symbol", 1, LEAST_ERRORS },
	{ "fec_uncorrectable_blocks", 1, LEAST_ERRORS },

	/* Three in an hour count, so the rate to exceed is that of two. */
	{ "link_down", 2.0 / 3600, LEAST_DROPS },
	{ "link_downed", 2.0 / 3600, LEAST_DROPS },

	{ "ack_timeout", 1, LEAST_ERRORS },
	{ "retransmit", 10, LEAST_ERRORS },
	{ "sequence_error", 10, LEAST_ERRORS },
	{ "discard", 10, LEAST_ERRORS },
	{ "icrc_error", 10, LEAST_ERRORS },
	{ "remote_invalid_request", 0, LEAST_ERRORS },
	{ "local_length_error", 0, LEAST_ERRORS },

	/* Each of these ends a connection, or means that the device has stopped answering. */
	{ "retries_exceeded", 0, 1 },
	{ "device_faults", 0, 1 },
	{ 0 },
};

bool threshold_is_passed(const char *counter, uint64_t amount, double seconds)
{
	for (const struct threshold *threshold = thresholds; threshold->counter; threshold++) {
		if (text_equal(threshold->counter, counter))
			return amount >= threshold->least &&
			       (double)amount > threshold->per_second * seconds;
	}
	return false;
}
