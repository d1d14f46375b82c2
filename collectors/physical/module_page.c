/* The offsets are those of mstflint's register tables. */
#include "physical/module_page.h"

#include "physical/fields.h"

/* The high four bits of byte 12 of a module's page. */
enum cable_type {
	CABLE_UNIDENTIFIED,
	CABLE_ACTIVE,
	CABLE_TRANSCEIVER,
	CABLE_PASSIVE,
	CABLE_UNPLUGGED,
	CABLE_TWISTED_PAIR,
};

/* SFF-8636 and CMIS number these technologies alike. */
#define FIRST_COPPER_TECHNOLOGY 0xa
#define LAST_COPPER_TECHNOLOGY 0xf

/* The bits of byte 166, which say what the module measures. */
#define MEASURES_TEMPERATURE 0x01
#define MEASURES_TRANSMITTED 0x04
#define MEASURES_RECEIVED 0x08

#define AT_MONITORS 166
#define AT_RECEIVED 88
#define AT_TRANSMITTED 104
#define AT_RECEIVED_LIMITS 144
#define AT_TRANSMITTED_LIMITS 148

static enum cable_type cable_type_of(const uint8_t *bytes)
{
	return bytes[12] >> 4;
}

/* These identifiers are those of QSFP-DD, OSFP and the other modules that follow CMIS. */
static bool follows_cmis(const uint8_t *bytes)
{
	unsigned int identifier = bytes[14];

	return (identifier >= 5 && identifier <= 8) || identifier == 10;
}

static bool is_copper(const uint8_t *bytes)
{
	unsigned int technology = follows_cmis(bytes) ? bytes[8] : bytes[8] >> 4;

	return technology >= FIRST_COPPER_TECHNOLOGY && technology <= LAST_COPPER_TECHNOLOGY;
}

static enum medium medium_of(const uint8_t *bytes)
{
	switch (cable_type_of(bytes)) {
	case CABLE_ACTIVE:
		return is_copper(bytes) ? MEDIUM_ACTIVE_COPPER : MEDIUM_OPTICAL;
	case CABLE_TRANSCEIVER:
		return MEDIUM_OPTICAL;
	case CABLE_PASSIVE:
		return MEDIUM_PASSIVE_COPPER;
	default:
		return MEDIUM_UNKNOWN;
	}
}

bool module_page_has_readings(const uint8_t *bytes)
{
	return cable_type_of(bytes) != CABLE_PASSIVE && cable_type_of(bytes) != CABLE_UNPLUGGED &&
	       bytes[AT_MONITORS] &
		       (MEASURES_TEMPERATURE | MEASURES_TRANSMITTED | MEASURES_RECEIVED);
}

/* Limits are compared, since readings can change between two questions. These are all four. */
static uint64_t light_limits_of(const uint8_t *bytes)
{
	return number_at(bytes, AT_RECEIVED_LIMITS, 8);
}

bool module_page_has_light_limits(const uint8_t *bytes)
{
	return module_page_has_readings(bytes) && light_limits_of(bytes);
}

enum light_unit module_page_unit(const uint8_t *in_microwatts, const uint8_t *in_dbm)
{
	/* The serial numbers differ if the module was pulled in between. */
	if (memcmp(in_microwatts + 68, in_dbm + 68, MODULE_TEXT_SIZE - 1) != 0)
		return UNIT_UNKNOWN;
	if (light_limits_of(in_microwatts) == light_limits_of(in_dbm))
		return UNIT_DBM;
	return UNIT_MICROWATTS;
}

/* Modules count up to 6.5535 mW, which is 8.2 dBm. */
#define MOST_MICROWATTS 6554
#define MOST_DBM 9
#define LEAST_DBM (-50)

static struct reading power_of_dbm(int dbm)
{
	static const unsigned int from_0_dbm[] = { 10000, 12589, 15849, 19953, 25119,
						   31623, 39811, 50119, 63096, 79433 };
	unsigned int divisor = 1;

	if (dbm > MOST_DBM || dbm < LEAST_DBM)
		return (struct reading){ 0 };
	for (; dbm < 0; dbm += 10)
		divisor *= 10;
	return reading_of((from_0_dbm[dbm] + divisor / 2) / divisor);
}

static struct reading power_at(const uint8_t *bytes, size_t offset, enum light_unit unit)
{
	uint64_t microwatts = number_at(bytes, offset, 2);

	if (unit == UNIT_DBM)
		return power_of_dbm(signed_at(bytes, offset));
	if (microwatts > MOST_MICROWATTS)
		return (struct reading){ 0 };
	return reading_of(microwatts * (MODULE_MILLIWATT / 1000));
}

static void take_light(struct light *light, unsigned int lanes, enum light_unit unit,
		       const uint8_t *powers, const uint8_t *limits)
{
	for (size_t lane = 0; lane < lanes && lane < MODULE_LANES; lane++)
		light->lanes[lane] = power_at(powers, 2 * lane, unit);
	light->high_limit = power_at(limits, 0, unit);
	light->low_limit = power_at(limits, 2, unit);
}

bool module_page_decode(struct module *module, unsigned int lanes, enum light_unit unit,
			const uint8_t *bytes)
{
	struct module found = { .medium = medium_of(bytes), .info = reading_of(1) };
	unsigned int monitors = bytes[AT_MONITORS];

	if (cable_type_of(bytes) > CABLE_TWISTED_PAIR)
		return false;
	module_take_text(found.vendor, bytes + 28);
	module_take_text(found.part, bytes + 44);
	module_take_text(found.serial, bytes + 68);
	if (cable_type_of(bytes) == CABLE_UNPLUGGED ||
	    (cable_type_of(bytes) == CABLE_UNIDENTIFIED && !found.part[0] && !found.serial[0]))
		return true;

	if (monitors & MEASURES_TEMPERATURE && is_temperature(signed_at(bytes, 84), 256)) {
		found.temperature = module_temperature(signed_at(bytes, 84));
		found.temperature_limit = module_temperature(signed_at(bytes, 136));
	}
	if (monitors & MEASURES_RECEIVED && unit != UNIT_UNKNOWN)
		take_light(&found.received, lanes, unit, bytes + AT_RECEIVED,
			   bytes + AT_RECEIVED_LIMITS);
	if (monitors & MEASURES_TRANSMITTED && unit != UNIT_UNKNOWN)
		take_light(&found.transmitted, lanes, unit, bytes + AT_TRANSMITTED,
			   bytes + AT_TRANSMITTED_LIMITS);
	module_drop_unmeasured(&found);
	*module = found;
	return true;
}
