/* What the decoders of the three standards share. Offsets are decimal, as in the standards. */
#ifndef MODULE_LAYOUTS_H
#define MODULE_LAYOUTS_H

#include "module/decode.h"

/* A page as the standards number its bytes: the lower 128 are the same in every page. */
#define PAGE_SIZE_WITH_LOWER 256

struct decoder {
	const struct byte_source *source;
	struct module *module;
	uint8_t first_page[PAGE_SIZE_WITH_LOWER]; /* those of its bytes that have been read */
	int error;				  /* after one, nothing more is read */
};

struct layout {
	/* All that says what the module is, in the first page. */
	struct module_span identity;
	uint8_t vendor, part, serial;

	enum medium (*medium)(struct decoder *decoder);
	void (*take_readings)(struct decoder *decoder);
};

extern const struct layout sff8472_layout, sff8636_layout, cmis_layout;

/* The bytes from `first` to `last` of a page at the usual address. */
#define SPAN(page_number, first, last)                                                             \
	{                                                                                          \
		MODULE_ADDRESS, (page_number), (first), (last) - (first) + 1                       \
	}

/*
 * Reads the span into its place in `page`. Returns false if it could not, which is an error unless
 * the driver simply does not offer that part of the memory.
 */
bool decoder_read(struct decoder *decoder, struct module_span span,
		  uint8_t page[PAGE_SIZE_WITH_LOWER]);

static inline uint16_t word_at(const uint8_t *bytes)
{
	return bytes[0] << 8 | bytes[1];
}

static inline struct reading temperature_at(const uint8_t *bytes)
{
	return module_temperature((int16_t)word_at(bytes));
}

/* Takes a word for each lane that has its bit in `lanes`. */
void take_lanes(struct light *light, const uint8_t *bytes, uint8_t lanes);

/* Every standard has the high alarm first, and then the low one. */
void take_limits(struct light *light, const uint8_t *bytes);

#endif
