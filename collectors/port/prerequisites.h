/* The kernel modules and device files that RDMA programs need. */
#ifndef PORT_PREREQUISITES_H
#define PORT_PREREQUISITES_H

#include "collector.h"

/* Adds no rows where modules cannot be seen. */
void prerequisites_check(const struct config *config, struct rows *rows);

#endif
