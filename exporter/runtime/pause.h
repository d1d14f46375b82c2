/*
 * Time for which the program was stopped, frozen or suspended counts against no deadline.
 *
 * A worker cannot tell a pause from a slow call. The main process can, since it looks at its busy
 * workers several times a second. So it keeps a clock for each of them, in memory that they share.
 * Each function also accepts NULL, which leaves a worker with the monotonic clock.
 */
#ifndef RUNTIME_PAUSE_H
#define RUNTIME_PAUSE_H

#include "util.h"

/* A longer gap between two looks of the main process is a pause. */
#define LONGEST_GAP (500 * MILLISECOND)

/* How much of the gap between two looks is not to be counted. */
int64_t pause_between(int64_t earlier_look, int64_t look);

struct worker_clock;

/* The clock is kept after the outbox, in the file of outbox_create(). Returns NULL on failure. */
struct worker_clock *worker_clock_map(int outbox_fd);
void worker_clock_unmap(struct worker_clock *clock);

/* The main process's side, for before a request and for each look until the round ends. */
void worker_clock_update(struct worker_clock *clock, int64_t look, int64_t pause);

/* The worker's side: from now on, clock_now() reads this clock. */
void worker_clock_follow(const struct worker_clock *clock);

/* The same memory tells a worker to hold back for another. The first is the main process's side. */
void worker_clock_give_way(struct worker_clock *clock, bool must_give_way);
bool worker_must_give_way(void);

#endif
