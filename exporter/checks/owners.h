/* The owner of a thread, in words. */
#ifndef CHECKS_OWNERS_H
#define CHECKS_OWNERS_H

#include "rows/owner.h"

#define OWNER_TEXT_SIZE 192

/* Writes "ib_write_bw (pid 4242, Slurm job 17)". */
void describe_owner(char text[OWNER_TEXT_SIZE], const struct thread_owner *owner);

#endif
