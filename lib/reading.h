/* One number, together with whether it could be read. */
#ifndef READING_H
#define READING_H

#include "util.h"

enum reading_state {
	READING_ABSENT,
	READING_OK,
	READING_AT_CEILING, /* true, but the counter is full and will not move */
	READING_FAILED,
};

#define MAX_SHIFT 63

/* Zeroed means absent. It is packed, since a large fabric has millions. */
struct reading {
	uint64_t value; /* without its sign */
	uint8_t state;
	/* The quantity is value << shift: a count of 4-byte words can pass 2^64 as bytes. */
	uint8_t shift : 6;
	uint8_t negative : 1; /* only in a column that is signed */
} PACKED;

static inline struct reading reading_of(uint64_t value)
{
	return (struct reading){ .value = value, .state = READING_OK };
}

static inline struct reading reading_of_signed(int64_t value)
{
	if (value >= 0)
		return reading_of(value);
	return (struct reading){ .value = -(uint64_t)value, .state = READING_OK, .negative = 1 };
}

/* A reading of a counter that stops when its `bits` are all set. 0 bits means 64. */
static inline struct reading reading_of_counter(uint64_t value, unsigned int bits,
						unsigned int shift)
{
	struct reading reading = { .value = value, .state = READING_OK, .shift = shift };
	uint64_t ceiling = UINT64_MAX;

	if (bits && bits < 64)
		ceiling = (UINT64_C(1) << bits) - 1;
	if (value == ceiling)
		reading.state = READING_AT_CEILING;
	return reading;
}

static inline bool reading_known(struct reading reading)
{
	return reading.state == READING_OK || reading.state == READING_AT_CEILING;
}

static inline bool reading_is(struct reading reading, uint64_t value)
{
	return reading_known(reading) && !reading.negative && reading.value == value;
}

static inline bool reading_positive(struct reading reading)
{
	return reading_known(reading) && !reading.negative && reading.value > 0;
}

/* The quantity with its sign, for comparing and for prose. It is not exact above 2^53. */
static inline double reading_quantity(struct reading reading)
{
	double size = (double)reading.value * (double)(UINT64_C(1) << reading.shift);

	return reading.negative ? -size : size;
}

#endif
