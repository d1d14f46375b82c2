/* Turns what is kept of a node into rows. */
#ifndef PHYSICAL_NODE_ROWS_H
#define PHYSICAL_NODE_ROWS_H

#include "physical/records.h"

void node_rows_add(struct rows *rows, const struct node_record *record, const char *subnet);

#endif
