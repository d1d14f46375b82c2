/* SFF-8636: a QSFP, with four lanes. Bytes 3 to 21 are flags that clear when they are read. */
#include "module/layouts.h"

#define ALL_LANES 0x0f

/* In the first page. */
#define STATUS 2
#define NOT_READY 0x01
#define FLAT_MEMORY 0x04
#define TEMPERATURE 22
#define RECEIVED 34
#define TRANSMITTED 50
#define LAST_READING 57
#define TRANSMITTERS_DISABLED 86
#define TECHNOLOGY 147 /* its high 4 bits */
#define FIRST_PASSIVE_COPPER 0xa
#define FIRST_ACTIVE_COPPER 0xc
#define DIAGNOSTICS 220
#define MEASURES_TRANSMITTED 0x04

#define LIMITS_PAGE 3
#define TEMPERATURE_LIMIT 128
#define RECEIVED_LIMITS 176
#define TRANSMITTED_LIMITS 192

static enum medium medium(struct decoder *decoder)
{
	unsigned int technology = decoder->first_page[TECHNOLOGY] >> 4;

	if (technology >= FIRST_ACTIVE_COPPER)
		return MEDIUM_ACTIVE_COPPER;
	if (technology >= FIRST_PASSIVE_COPPER)
		return MEDIUM_PASSIVE_COPPER;
	return MEDIUM_OPTICAL;
}

/* Each pair has a request of its own: ice can zero all but 8 bytes of a read of this page. */
static bool read_alarms(struct decoder *decoder, uint8_t offset, uint8_t *page)
{
	const struct module_span span = SPAN(LIMITS_PAGE, offset, offset + 3);

	return !(decoder->first_page[STATUS] & FLAT_MEMORY) && decoder_read(decoder, span, page);
}

static void take_light(struct decoder *decoder)
{
	const struct module_span disabled = SPAN(0, TRANSMITTERS_DISABLED, TRANSMITTERS_DISABLED);
	struct module *module = decoder->module;
	uint8_t *first = decoder->first_page;
	uint8_t limits[PAGE_SIZE_WITH_LOWER];

	if (decoder_read(decoder, disabled, first))
		module->lanes_off = reading_of(first[TRANSMITTERS_DISABLED] & ALL_LANES);
	take_lanes(&module->received, first + RECEIVED, ALL_LANES);
	if (read_alarms(decoder, RECEIVED_LIMITS, limits))
		take_limits(&module->received, limits + RECEIVED_LIMITS);
	if (!(first[DIAGNOSTICS] & MEASURES_TRANSMITTED))
		return;
	take_lanes(&module->transmitted, first + TRANSMITTED, ALL_LANES);
	if (read_alarms(decoder, TRANSMITTED_LIMITS, limits))
		take_limits(&module->transmitted, limits + TRANSMITTED_LIMITS);
}

static void take_readings(struct decoder *decoder)
{
	const struct module_span readings = SPAN(0, TEMPERATURE, LAST_READING);
	struct module *module = decoder->module;
	uint8_t *first = decoder->first_page;
	uint8_t limits[PAGE_SIZE_WITH_LOWER];

	if ((first[STATUS] & NOT_READY) || !decoder_read(decoder, readings, first))
		return;
	module->temperature = temperature_at(first + TEMPERATURE);
	if (read_alarms(decoder, TEMPERATURE_LIMIT, limits))
		module->temperature_limit = temperature_at(limits + TEMPERATURE_LIMIT);
	if (module->medium == MEDIUM_OPTICAL)
		take_light(decoder);
}

const struct layout sff8636_layout = {
	.identity = SPAN(0, TECHNOLOGY, DIAGNOSTICS),
	.vendor = 148,
	.part = 168,
	.serial = 196,
	.medium = medium,
	.take_readings = take_readings,
};
