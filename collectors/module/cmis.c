/*
 * CMIS: a QSFP-DD, OSFP or QSFP112, with up to eight lanes in its first bank. Bytes 8 to 11, and
 * 134 to 153 of page 0x11, are flags that clear when they are read.
 */
#include "module/layouts.h"

#define ALL_LANES 0xff

/* In the first page. */
#define CHARACTERISTICS 2
#define FLAT_MEMORY 0x80
#define STATE 3
#define STATE_MASK 0x0e
#define STATE_LOW_POWER 0x02
#define TEMPERATURE 14
#define MEDIA_TYPE 85
#define VENDOR 129
#define MISSING_LANES 210
#define TECHNOLOGY 212

enum media_type {
	MULTIMODE_FIBRE = 1,
	SINGLE_MODE_FIBRE,
	PASSIVE_CABLE,
	ACTIVE_CABLE,
	BASE_T,
};

#define FIRST_PASSIVE_COPPER 0x0a
#define FIRST_ACTIVE_COPPER 0x0c
#define LAST_ACTIVE_COPPER 0x0f

#define ADVERTISING_PAGE 0x01
#define MONITORS 160
#define MEASURES_TRANSMITTED 0x02
#define MEASURES_RECEIVED 0x04

#define LIMITS_PAGE 0x02
#define TEMPERATURE_LIMIT 128
#define TRANSMITTED_LIMITS 176
#define RECEIVED_LIMITS 192

#define CONTROL_PAGE 0x10
#define TRANSMITTERS_DISABLED 130

#define LANES_PAGE 0x11
#define TRANSMITTED 154
#define RECEIVED 186
#define LAST_READING 201

static bool read_bytes(struct decoder *decoder, uint8_t page_number, uint8_t first, uint8_t last,
		       uint8_t *page)
{
	const struct module_span span = SPAN(page_number, first, last);

	return decoder_read(decoder, span, page);
}

static enum medium medium(struct decoder *decoder)
{
	uint8_t *first = decoder->first_page;
	uint8_t technology = first[TECHNOLOGY];

	if (!read_bytes(decoder, 0, MEDIA_TYPE, MEDIA_TYPE, first))
		return MEDIUM_UNKNOWN;
	switch (first[MEDIA_TYPE]) {
	case MULTIMODE_FIBRE:
	case SINGLE_MODE_FIBRE:
		return MEDIUM_OPTICAL;
	case PASSIVE_CABLE:
		/* Cables with linear amplifiers have this type too. */
		if (technology >= FIRST_ACTIVE_COPPER)
			return MEDIUM_ACTIVE_COPPER;
		return MEDIUM_PASSIVE_COPPER;
	case ACTIVE_CABLE:
		if (technology < FIRST_PASSIVE_COPPER)
			return MEDIUM_OPTICAL;
		if (technology <= LAST_ACTIVE_COPPER)
			return MEDIUM_ACTIVE_COPPER;
		return MEDIUM_UNKNOWN;
	case BASE_T:
		return MEDIUM_ACTIVE_COPPER;
	default:
		return MEDIUM_UNKNOWN;
	}
}

static struct reading lanes_off(struct decoder *decoder)
{
	uint8_t *first = decoder->first_page;
	uint8_t controls[PAGE_SIZE_WITH_LOWER];

	if (!read_bytes(decoder, 0, STATE, STATE, first))
		return (struct reading){ 0 };
	if ((first[STATE] & STATE_MASK) == STATE_LOW_POWER)
		return reading_of(ALL_LANES);
	if (!read_bytes(decoder, CONTROL_PAGE, TRANSMITTERS_DISABLED, TRANSMITTERS_DISABLED,
			controls))
		return (struct reading){ 0 };
	return reading_of(controls[TRANSMITTERS_DISABLED]);
}

/* `limits` is NULL if that page could not be read. */
static void take_light(struct decoder *decoder, const uint8_t *limits)
{
	uint8_t advertising[PAGE_SIZE_WITH_LOWER], readings[PAGE_SIZE_WITH_LOWER];
	uint8_t lanes = ~decoder->first_page[MISSING_LANES];
	struct module *module = decoder->module;

	if (!read_bytes(decoder, ADVERTISING_PAGE, MONITORS, MONITORS, advertising) ||
	    !read_bytes(decoder, LANES_PAGE, TRANSMITTED, LAST_READING, readings))
		return;
	if (advertising[MONITORS] & MEASURES_RECEIVED) {
		take_lanes(&module->received, readings + RECEIVED, lanes);
		if (limits)
			take_limits(&module->received, limits + RECEIVED_LIMITS);
	}
	if (advertising[MONITORS] & MEASURES_TRANSMITTED) {
		take_lanes(&module->transmitted, readings + TRANSMITTED, lanes);
		if (limits)
			take_limits(&module->transmitted, limits + TRANSMITTED_LIMITS);
	}
	module->lanes_off = lanes_off(decoder);
}

static void take_readings(struct decoder *decoder)
{
	struct module *module = decoder->module;
	uint8_t *first = decoder->first_page;
	uint8_t page[PAGE_SIZE_WITH_LOWER];
	const uint8_t *limits = NULL;

	if (first[CHARACTERISTICS] & FLAT_MEMORY)
		return;
	if (read_bytes(decoder, 0, TEMPERATURE, TEMPERATURE + 1, first))
		module->temperature = temperature_at(first + TEMPERATURE);
	if (read_bytes(decoder, LIMITS_PAGE, TEMPERATURE_LIMIT, RECEIVED_LIMITS + 3, page)) {
		limits = page;
		module->temperature_limit = temperature_at(limits + TEMPERATURE_LIMIT);
	}
	if (!module_is_copper(module))
		take_light(decoder, limits);
}

const struct layout cmis_layout = {
	.identity = SPAN(0, VENDOR, TECHNOLOGY),
	.vendor = VENDOR,
	.part = 148,
	.serial = 166,
	.medium = medium,
	.take_readings = take_readings,
};
