/* What is wrong with a sensor or a fan. The checks and the map both ask this one judge. */
#ifndef CHECKS_COOLING_H
#define CHECKS_COOLING_H

#include "checks/module_words.h"
#include "rows/physical.h"

/* Adapters' and switches' sensors both count thousandths of a degree. */
static inline struct words millidegrees_in_words(struct reading temperature)
{
	return degrees_in_words(temperature, -3);
}

static inline bool sensor_is_too_hot(struct reading temperature, struct reading limit)
{
	return reading_known(temperature) && reading_positive(limit) &&
	       reading_quantity(temperature) >= reading_quantity(limit);
}

/* "too slow", "too fast" or "stopped", or NULL for a sound fan. */
static inline const char *fan_fault(const struct switch_fan_row *fan)
{
	if (reading_positive(fan->too_slow))
		return "too slow";
	if (reading_positive(fan->too_fast))
		return "too fast";

	/* A switch that does not judge its fans still lists only those that it has. */
	if (!reading_known(fan->too_slow) && reading_is(fan->rpm, 0))
		return "stopped";
	return NULL;
}

#endif
