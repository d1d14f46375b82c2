/* SFF-8472: an SFP, with one lane. Its readings are at a second address. */
#include <string.h>

#include "module/layouts.h"

/* At the first address. */
#define CONNECTOR 2
#define CONNECTOR_OPTICAL_PIGTAIL 0x0b
#define CONNECTOR_RJ45 0x22
#define ETHERNET_CODES 6
#define IS_1000BASE_T 0x08
#define CABLE 8
#define CABLE_PASSIVE 0x04
#define CABLE_ACTIVE 0x08
#define DIAGNOSTICS 92
#define HAS_DIAGNOSTICS 0x40
#define CALIBRATED_EXTERNALLY 0x10
#define NEEDS_ADDRESS_CHANGE 0x04

/* At the second address. The flags start at 112. */
#define TEMPERATURE_LIMIT 0
#define TRANSMITTED_LIMITS 24
#define RECEIVED_LIMITS 32
#define RECEIVED_COEFFICIENTS 56 /* five floats, from that of the fourth power down */
#define TRANSMITTED_SLOPE 80	 /* each slope is followed by its offset */
#define TEMPERATURE_SLOPE 84
#define TEMPERATURE 96
#define TRANSMITTED 102
#define RECEIVED 104
#define STATUS 110
#define TRANSMITTER_DISABLED 0xc0 /* by the pin, or by software */
#define NOT_READY 0x01

static enum medium medium(struct decoder *decoder)
{
	const uint8_t *page = decoder->first_page;

	if (page[CABLE] & CABLE_PASSIVE)
		return MEDIUM_PASSIVE_COPPER;
	if (page[CONNECTOR] == CONNECTOR_RJ45 || (page[ETHERNET_CODES] & IS_1000BASE_T))
		return MEDIUM_ACTIVE_COPPER;

	/* Active optical cables often claim a copper pigtail, so that connector proves nothing. */
	if ((page[CABLE] & CABLE_ACTIVE) && page[CONNECTOR] != CONNECTOR_OPTICAL_PIGTAIL)
		return MEDIUM_UNKNOWN;
	return MEDIUM_OPTICAL;
}

/* The slope is unsigned, in 256ths. The offset is signed, in the reading's own unit. */
static double apply_slope(const uint8_t *slope, double raw)
{
	return raw * word_at(slope) / 256 + (int16_t)word_at(slope + 2);
}

static double apply_polynomial(const uint8_t *coefficients, double raw)
{
	double sum = 0;

	for (size_t i = 0; i < 5; i++) {
		const uint8_t *bytes = coefficients + 4 * i;
		uint32_t bits = (uint32_t)word_at(bytes) << 16 | word_at(bytes + 2);
		float coefficient;

		memcpy(&coefficient, &bits, sizeof(coefficient));
		sum = sum * raw + coefficient;
	}
	return sum;
}

/* An offset can take darkness below zero. Anything else out of range comes from bad constants. */
static struct reading calibrated_power(double power)
{
	if (power >= 0 && power <= UINT16_MAX)
		return reading_of((uint64_t)(power + 0.5));
	if (power < 0 && power >= INT16_MIN)
		return reading_of(0);
	return (struct reading){ 0 };
}

static void calibrate_light(struct light *light, double (*apply)(const uint8_t *, double),
			    const uint8_t *constants)
{
	light->lanes[0] = calibrated_power(apply(constants, (double)light->lanes[0].value));
	light->low_limit = calibrated_power(apply(constants, (double)light->low_limit.value));
	light->high_limit = calibrated_power(apply(constants, (double)light->high_limit.value));
}

static struct reading calibrated_temperature(const uint8_t *page, size_t offset)
{
	double in_256ths = apply_slope(page + TEMPERATURE_SLOPE, (int16_t)word_at(page + offset));

	if (in_256ths < INT16_MIN || in_256ths > INT16_MAX)
		return (struct reading){ 0 };
	return module_temperature((int16_t)in_256ths);
}

static void take_readings(struct decoder *decoder)
{
	const struct module_span span = { MODULE_SECOND_ADDRESS, 0, 0, STATUS + 1 };
	uint8_t diagnostics = decoder->first_page[DIAGNOSTICS];
	struct module *module = decoder->module;
	uint8_t page[PAGE_SIZE_WITH_LOWER];

	if (!(diagnostics & HAS_DIAGNOSTICS) || (diagnostics & NEEDS_ADDRESS_CHANGE))
		return;
	if (!decoder_read(decoder, span, page) || (page[STATUS] & NOT_READY))
		return;
	module->lanes_off = reading_of((page[STATUS] & TRANSMITTER_DISABLED) != 0);
	module->temperature = temperature_at(page + TEMPERATURE);
	module->temperature_limit = temperature_at(page + TEMPERATURE_LIMIT);
	take_lanes(&module->received, page + RECEIVED, 1);
	take_lanes(&module->transmitted, page + TRANSMITTED, 1);
	take_limits(&module->received, page + RECEIVED_LIMITS);
	take_limits(&module->transmitted, page + TRANSMITTED_LIMITS);
	if (!(diagnostics & CALIBRATED_EXTERNALLY))
		return;
	module->temperature = calibrated_temperature(page, TEMPERATURE);
	module->temperature_limit = calibrated_temperature(page, TEMPERATURE_LIMIT);
	calibrate_light(&module->received, apply_polynomial, page + RECEIVED_COEFFICIENTS);
	calibrate_light(&module->transmitted, apply_slope, page + TRANSMITTED_SLOPE);
}

const struct layout sff8472_layout = {
	.identity = SPAN(0, ETHERNET_CODES, DIAGNOSTICS),
	.vendor = 20,
	.part = 40,
	.serial = 68,
	.medium = medium,
	.take_readings = take_readings,
};
