/* Where a command's data comes from: this host, or the report that --from names. */
#ifndef COMMANDS_SOURCE_H
#define COMMANDS_SOURCE_H

#include "cli/options.h"
#include "snapshot/report.h"

/* Reads that report, and brings the options in line with it. NULL, with the cause in `error`. */
struct report *source_load(struct options *options, struct buffer *error);

/*
 * The report's rows, or with no report those of one run of every enabled collector. Returns NULL,
 * having said why, if it could not.
 */
struct snapshot *source_snapshot(const struct options *options, const struct report *report);

#endif
