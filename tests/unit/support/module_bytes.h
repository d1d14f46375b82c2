/* A module's memory as one array: upper page N at 128 x (N + 1), an SFP's second address at 256. */
#ifndef SUPPORT_MODULE_BYTES_H
#define SUPPORT_MODULE_BYTES_H

#include <assert.h>
#include <errno.h>
#include <string.h>

#include "module/decode.h"

#define UPPER(page, offset) (128 * (page) + (offset))
#define SECOND_ADDRESS(offset) (256 + (offset))

struct module_bytes {
	const uint8_t *bytes;
	size_t size;
};

static inline bool span_overlaps(struct module_span span, int page, int first, int last)
{
	return span.page == page && span.offset <= last && span.offset + span.length > first;
}

/* A byte_source's function. It aborts at a request that the kernel refuses, or that clears flags.
 */
static inline int module_bytes_read(void *data, struct module_span span, uint8_t *bytes)
{
	const struct module_bytes *memory = data;
	size_t at = UPPER(span.page, span.offset);
	uint8_t identifier;

	assert(span.length && span.offset + span.length <= (span.offset < 128 ? 128 : 256));
	assert(span.page == 0 || span.offset >= 128);
	if (!memory->size)
		return -EIO;
	identifier = memory->bytes[0];
	if (identifier >= 0x18)
		assert(!span_overlaps(span, 0, 8, 11) && !span_overlaps(span, 0x11, 134, 153));
	else if (identifier >= 0x0c)
		assert(!span_overlaps(span, 0, 3, 21) && (span.page == 0 || span.length <= 8));
	if (span.address == MODULE_SECOND_ADDRESS)
		at = SECOND_ADDRESS(at);
	if (at + span.length > memory->size)
		return -EINVAL;
	memcpy(bytes, memory->bytes + at, span.length);
	return 0;
}

#endif
