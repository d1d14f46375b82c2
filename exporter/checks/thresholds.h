/* When a counter is rising. The alert rules have the same numbers, and a test holds them together.
 */
#ifndef CHECKS_THRESHOLDS_H
#define CHECKS_THRESHOLDS_H

#include "util.h"

/* Within doctor's one second, a single error would be a high rate. */
#define LEAST_ERRORS 10

/* The part of the time for which a priority may be paused. */
#define MOST_PAUSED 0.5

/*
 * Symbol errors for each bit. The first two are those of NVIDIA's PDR plugin for UFM, and apply
 * from HDR on. The third is ibdiagnet's for older links.
 */
#define SYMBOL_RATIO_12_MINUTES 1e-14
#define SYMBOL_RATIO_125_MINUTES 1e-15
#define SYMBOL_RATIO_SLOW_LINK 1e-12

struct threshold {
	const char *counter; /* the member of the row that has it */
	double per_second;   /* it must rise faster than this, */
	uint64_t least;	     /* and by this much within its window */
};

/* It ends with a NULL counter. One that has no entry is never more than information. */
extern const struct threshold thresholds[];

/* Whether a counter that rose by `amount` in this time is rising. */
bool threshold_is_passed(const char *counter, uint64_t amount, double seconds);

#endif
