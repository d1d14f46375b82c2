/* PDDR's page of a module, decoded. Each function takes VENDOR_ANSWER_SIZE bytes. */
#ifndef PHYSICAL_MODULE_PAGE_H
#define PHYSICAL_MODULE_PAGE_H

#include "rows/module.h"

/* Old firmware gives whole dBm, whatever is asked for. */
enum light_unit {
	UNIT_UNKNOWN,
	UNIT_MICROWATTS,
	UNIT_DBM,
};

/* Whether the module measures anything, so that its page is worth reading again. */
bool module_page_has_readings(const uint8_t *bytes);

/* Whether the page can show the unit of light, if it is also asked for in dBm. */
bool module_page_has_light_limits(const uint8_t *bytes);
enum light_unit module_page_unit(const uint8_t *in_microwatts, const uint8_t *in_dbm);

/*
 * Returns false if the page makes no sense. The module's `info` stays absent if the cage is empty.
 * With no unit there is no light.
 */
bool module_page_decode(struct module *module, unsigned int lanes, enum light_unit unit,
			const uint8_t *bytes);

#endif
