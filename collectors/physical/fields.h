/* What the decoders of vendor registers share. Numbers are big-endian. */
#ifndef PHYSICAL_FIELDS_H
#define PHYSICAL_FIELDS_H

#include "util.h"

/* No electronics work outside these, in degrees. */
#define LEAST_TEMPERATURE (-60)
#define MOST_TEMPERATURE 200

static inline uint64_t number_at(const uint8_t *bytes, size_t offset, size_t size)
{
	uint64_t value = 0;

	for (size_t i = 0; i < size; i++)
		value = value << 8 | bytes[offset + i];
	return value;
}

static inline int16_t signed_at(const uint8_t *bytes, size_t offset)
{
	return (int16_t)number_at(bytes, offset, 2);
}

static inline bool is_temperature(int value, int steps_in_degree)
{
	return value >= LEAST_TEMPERATURE * steps_in_degree &&
	       value <= MOST_TEMPERATURE * steps_in_degree;
}

#endif
