#include "access/refusals.h"

#include "text.h"

static void release(void *refusals)
{
	buffer_free(refusals);
}

static const struct service refusals_service = { sizeof(struct buffer), release };

static struct refusal *find_or_add(struct buffer *refusals, const char *part)
{
	struct refusal *refusal;

	for (size_t i = 0; i < BUFFER_COUNT(refusals, struct refusal); i++) {
		refusal = &BUFFER_ITEMS(refusals, struct refusal)[i];
		if (strncmp(refusal->part, part, sizeof(refusal->part) - 1) == 0)
			return refusal;
	}
	refusal = buffer_push(refusals, sizeof(*refusal));
	TEXT_COPY(refusal->part, part);
	return refusal;
}

struct refusal *refusal_of(struct attachments *attachments, const char *part,
			   uint64_t circumstances)
{
	struct refusal *refusal = find_or_add(attachment_of(attachments, &refusals_service), part);

	if (refusal->circumstances != circumstances) {
		refusal->circumstances = circumstances;
		refusal->failures = 0;
		refusal->rounds_to_skip = 0;
	}
	return refusal;
}

bool refusal_skips_round(struct refusal *refusal)
{
	if (!refusal->rounds_to_skip)
		return false;
	refusal->rounds_to_skip--;
	return true;
}

void refusal_record(struct refusal *refusal, bool was_refused, int64_t most_rounds_to_skip)
{
	if (was_refused)
		refusal->failures++;
	else
		refusal->failures = 0;
	refusal->rounds_to_skip = back_off(refusal->failures, 1, most_rounds_to_skip);
}
