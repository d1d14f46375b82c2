/* A set of names, in which each gets a number once they are all in. Zeroed means empty. */
#ifndef SNAPSHOT_STAND_INS_H
#define SNAPSHOT_STAND_INS_H

#include "buffer.h"

struct stand_ins {
	void *tree;	     /* of tsearch() */
	struct buffer names; /* struct stand_in * */
};

void stand_ins_add(struct stand_ins *set, const char *name);

/* Numbers the names from 1, in the order in which keys are sorted. */
void stand_ins_settle(struct stand_ins *set);

/* 0 for a name that was not added. */
size_t stand_ins_number(const struct stand_ins *set, const char *name);

void stand_ins_release(struct stand_ins *set);

#endif
