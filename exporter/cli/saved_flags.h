/* The flags that a report records, and what they mean to a command that reads it. */
#ifndef CLI_SAVED_FLAGS_H
#define CLI_SAVED_FLAGS_H

#include "cli/options.h"
#include "snapshot/report.h"

/*
 * Takes over the report's flags that bear on judging, unless they are given anew, and turns off
 * the collectors that it has nothing of. The report must outlive the options. Returns false, with
 * the cause in `error`, if one of those flags is bad.
 */
bool saved_flags_adopt(struct options *options, const struct report *report, struct buffer *error);

/*
 * Appends the flags for a report to record to a list of texts. `source` is the
 * report that --from names, or NULL; so may `anonymizer` be.
 */
void saved_flags_list(const struct options *options, const struct report *source,
		      struct anonymizer *anonymizer, struct buffer *list);

#endif
