/* Putting a table's rows in order, in about linear time for the orders in which they come. */
#ifndef SNAPSHOT_ROW_ORDER_H
#define SNAPSHOT_ROW_ORDER_H

#include "table.h"

/* Sorts by table_compare_rows(), keeping the first of equal rows. Returns how many are left. */
size_t rows_order(const struct table *table, const void **rows, size_t count);

#endif
