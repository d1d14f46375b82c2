/*
 * Replaces what identifies a site, as each field's `privacy` says. Equal names get equal stand-ins,
 * different ones different, and their order is kept, so that the checks conclude the same.
 *
 * That takes two passes over the same calls. In the first the anonymizer only gathers the names,
 * and changes nothing. After anonymizer_settle() it replaces them.
 */
#ifndef SNAPSHOT_ANONYMIZER_H
#define SNAPSHOT_ANONYMIZER_H

#include "schema.h"
#include "snapshot/own_tables.h"
#include "snapshot/snapshot.h"

struct anonymizer;

/* It has gathered the names of every row that a report of the snapshot would hold. */
struct anonymizer *anonymizer_new(const struct snapshot *snapshot, const struct origin_row *origin);
void anonymizer_settle(struct anonymizer *anonymizer);
void anonymizer_free(struct anonymizer *anonymizer);

void anonymizer_apply(struct anonymizer *anonymizer, const struct schema *schema, void *row);

/* For names outside rows. The first appends to `out`. */
void anonymize_text(struct anonymizer *anonymizer, enum privacy privacy, const char *text,
		    struct buffer *out);
uint64_t anonymize_guid(struct anonymizer *anonymizer, uint64_t guid);

#endif
