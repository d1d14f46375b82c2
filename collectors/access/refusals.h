/*
 * Leaves a part of an adapter alone for more and more rounds while it cannot be read, since drivers
 * write to the kernel's log at each command that the firmware refuses.
 */
#ifndef ACCESS_REFUSALS_H
#define ACCESS_REFUSALS_H

#include "access/attachment.h"

struct refusal {
	char part[32];
	uint64_t circumstances;
	unsigned int failures; /* in a row */
	int64_t rounds_to_skip;
};

/*
 * The record of a part, good until the next call. It starts afresh whenever `circumstances` is not
 * what it was.
 */
struct refusal *refusal_of(struct attachments *attachments, const char *part,
			   uint64_t circumstances);

/* Call it once a round. Returns whether the part should be left alone in this one. */
bool refusal_skips_round(struct refusal *refusal);

void refusal_record(struct refusal *refusal, bool was_refused, int64_t most_rounds_to_skip);

#endif
