/* Whose a thread is, as the rows of several collectors say it. */
#ifndef ROWS_OWNER_H
#define ROWS_OWNER_H

#include "rows/common.h"

#define WORKLOAD_SIZE 128

/* Zeroed means a thread that has ended, or that cannot be seen. */
struct thread_owner {
	char command[WORD_SIZE];
	struct reading process;
	char kind[WORD_SIZE];
	char workload[WORKLOAD_SIZE];
} PACKED;

/* The details of a row that has one as its member `owner`. */
// clang-format off
#define THREAD_OWNER_LABELS(row)                                                                   \
	{ LABEL("command", LABEL_TEXT, row, owner.command), .privacy = PRIVATE_COMMAND,            \
	  .help = "The thread's name." },                                                          \
	{ LABEL("pid", LABEL_NUMBER, row, owner.process),                                          \
	  .help = "Its process, unless it has ended or cannot be seen." },                         \
	{ LABEL("kind", LABEL_TEXT, row, owner.kind), .privacy = PUBLIC,                           \
	  .help = "What it belongs to: slurm, pod, systemd or unknown." },                         \
	{ LABEL("workload", LABEL_TEXT, row, owner.workload), .privacy = PRIVATE_WORKLOAD,         \
	  .help = "The job's id, the pod's UID or the unit's name." }
// clang-format on

#endif
