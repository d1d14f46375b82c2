/* Runs a collector as a worker would, with the test's scratch directory for sysfs and procfs. */
#ifndef SUPPORT_RUN_H
#define SUPPORT_RUN_H

#include "collector.h"
#include "snapshot/snapshot.h"

struct run {
	struct config config;
	int64_t timeout;
	bool (*must_give_way)(void);

	/* Of the last round. */
	struct outcome outcome; /* of the last job or listing that had anything to say */
	struct snapshot *snapshot;
	struct buffer text;
};

extern struct run run;

/* Runs a round, an interval or a slice of one after the last. Returns how long it took. */
int64_t run_collector(const char *name);

/* The value of the series whose text starts like this, or "none". It is good until the next. */
const char *series(const char *format, ...) PRINTF(1);
size_t count_series(const char *start);

#endif
