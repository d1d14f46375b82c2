/*
 * Turns a switch port's ticks of waiting into time. How long a tick lasts depends on the model and
 * on the link's rate, so each tick is valued at the rate that the link had when it was read.
 */
#ifndef FABRIC_WAIT_TIME_H
#define FABRIC_WAIT_TIME_H

#include "rows/link.h"

/* What is kept of one port. Zeroed means that nothing has been read. */
struct wait_time {
	struct reading ticks; /* at the last reading */
	double nanoseconds;   /* in total, by then */
	double tick_length; /* in nanoseconds, when the link was last up; 0 if that is not known */
};

/* Takes in a sweep's readings of a port, and returns its total in nanoseconds, if that is known. */
struct reading wait_time_advance(struct wait_time *time, uint16_t device_id,
				 const struct link *link);

#endif
