/* A driver's own statistics, as `ethtool -S` shows them. Only the ethtool ioctl has their values.
 */
#ifndef ACCESS_ETHTOOL_STATISTICS_H
#define ACCESS_ETHTOOL_STATISTICS_H

#include "util.h"

#define STATISTIC_NAME_SIZE 32

/* An mlx5 port with 256 channels has about 17,000. */
#define MOST_STATISTICS 65536

struct statistics {
	size_t count;
	const char (*names)[STATISTIC_NAME_SIZE]; /* a name that fills its slot has no terminator */
	const uint64_t *values;
	void *memory;
};

/* Each of these holds the kernel's network lock, and returns 0 or a negative errno. */
int ethtool_driver(const char *interface, char *driver, size_t size);

/*
 * Gives -EAGAIN if the list of names changes whenever it is read. A driver with no statistics has
 * a count of 0. Call statistics_free() whatever the result.
 */
int statistics_read(const char *interface, struct statistics *statistics);
void statistics_free(struct statistics *statistics);

#endif
