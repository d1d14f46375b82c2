/* The page at /, for people. It has no scripts and fetches nothing. */
#ifndef RENDER_STATUS_PAGE_H
#define RENDER_STATUS_PAGE_H

#include "snapshot/snapshot.h"

void status_page(struct buffer *out, const struct snapshot *snapshot, const char *metrics_path);

#endif
