/* What one counter has done within a window: its last value, and a bounded number of rises. */
#ifndef SNAPSHOT_TRACK_H
#define SNAPSHOT_TRACK_H

#include "buffer.h"

/* Zeroed means that it has not been read. */
struct track {
	uint64_t value;
	int64_t first_read_at, read_at;
	struct buffer steps; /* oldest first */
};

struct rise {
	uint64_t amount; /* 0 if the counter has not moved */
	double seconds;	 /* for which it was watched */
};

/* A counter that has gone back was cleared or reset, and its track starts again. */
void track_take(struct track *track, uint64_t value, int64_t window, int64_t now);

/* The time is what has been watched of the window, or more if readings are further apart. */
struct rise track_rise(const struct track *track, int64_t window);

void track_forget(struct track *track);

#endif
