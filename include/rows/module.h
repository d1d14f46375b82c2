/* What is known of a transceiver or cable, whether the host's driver or the fabric tells it. */
#ifndef ROWS_MODULE_H
#define ROWS_MODULE_H

#include "rows/common.h"

#define MODULE_LANES 8
#define MODULE_TEXT_SIZE 17

/* Temperatures are in 10^-8 degrees, which holds a module's steps of 1/256 degree exactly. */
#define MODULE_TEMPERATURE_EXPONENT (-8)
#define MODULE_DEGREE 100000000

/* Light is in tenths of a microwatt, as modules count it. */
#define MODULE_POWER_EXPONENT (-7)
#define MODULE_MILLIWATT 10000

enum medium {
	MEDIUM_UNKNOWN,
	MEDIUM_OPTICAL,
	MEDIUM_ACTIVE_COPPER,
	MEDIUM_PASSIVE_COPPER,
};

/* The light in one direction. A lane that the module lacks, or does not measure, is absent. */
struct light {
	struct reading lanes[MODULE_LANES];
	struct reading low_limit, high_limit; /* the module's own alarms */
} PACKED;

/* It must be the first member of a row, since labels count their offsets from the row's start. */
struct module {
	char vendor[MODULE_TEXT_SIZE], part[MODULE_TEXT_SIZE], serial[MODULE_TEXT_SIZE];
	uint8_t medium; /* enum medium */
	struct reading info;
	struct reading temperature, temperature_limit;
	struct light received, transmitted;
	struct reading lanes_off; /* bit 0 is the first lane; absent if the source cannot tell */
} PACKED;

/* They describe every member. */
extern const struct column module_columns[];

static inline bool module_is_copper(const struct module *module)
{
	return module->medium == MEDIUM_ACTIVE_COPPER || module->medium == MEDIUM_PASSIVE_COPPER;
}

/* Each of the next three is for filling one. The text is 16 bytes, padded with spaces or NULs. */
void module_take_text(char text[MODULE_TEXT_SIZE], const uint8_t *bytes);
struct reading module_temperature(int16_t in_256ths);

/*
 * Call this last. It drops what a module fills in without measuring it: the light of copper, a
 * blank temperature, and limits that are blank or make no sense.
 */
void module_drop_unmeasured(struct module *module);

enum light_level {
	LIGHT_UNKNOWN, /* not measured, or there are no limits to judge it by */
	LIGHT_OFF,     /* the lane is switched off on purpose */
	LIGHT_DARK,
	LIGHT_WEAK, /* under the low alarm */
	LIGHT_GOOD,
	LIGHT_STRONG, /* over the high alarm */
};

/*
 * Judges a lane, counted from 0, of the module's `received` or `transmitted`. Only weak and strong
 * light are faults of their own. A link cannot be up over a dark lane, so on a port that is up such
 * a lane is unused, as in a breakout. On a port that is down, darkness is evidence of why.
 */
enum light_level module_light_level(const struct module *module, const struct light *light,
				    unsigned int lane);

bool module_is_too_hot(const struct module *module);

/* The module collector's row: one for each physical interface of a port. */
struct module_row {
	struct module module;
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	char member[NETDEV_NAME_SIZE];
	char netdev[NETDEV_NAME_SIZE];
	uint8_t link_is_up;
	uint8_t no_answer; /* the cage is empty, or its module cannot be read */
} PACKED;

extern const struct table module_table;

#endif
