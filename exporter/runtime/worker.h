/* The worker role: a child that runs collectors when asked. */
#ifndef RUNTIME_WORKER_H
#define RUNTIME_WORKER_H

#include "cli/options.h"

#define WORKER_ROLE "worker"

/* Serves requests until the socket closes. Returns the exit status. */
int worker_main(const struct options *options);

#endif
