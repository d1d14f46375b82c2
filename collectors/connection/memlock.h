/* Processes that hold a verbs context, and may lock too little memory to use it. */
#ifndef CONNECTION_MEMLOCK_H
#define CONNECTION_MEMLOCK_H

#include "access/netlink/nldev.h"

void memlock_add_rows(const struct config *config, const struct buffer *objects, struct rows *rows);

#endif
