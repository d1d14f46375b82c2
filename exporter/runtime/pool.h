/* The worker processes. The scheduler decides what they do, and the pool makes the system calls. */
#ifndef RUNTIME_POOL_H
#define RUNTIME_POOL_H

#include "runtime/poller.h"
#include "runtime/scheduler.h"

struct pool;

/* SIGCHLD must be blocked; call pool_reap() when it arrives. */
struct pool *pool_new(const struct options *options);

/* Dismisses the workers, and kills those that stay. It never waits for one that is stuck. */
void pool_free(struct pool *pool);

struct scheduler *pool_scheduler(const struct pool *pool);

/* Takes in the replies so far, and lets the scheduler act. Call it after each wait. */
void pool_tick(struct pool *pool);

/* Before and after each wait. */
void pool_prepare(struct pool *pool, struct poller *poller);
void pool_handle(struct pool *pool, const struct poller *poller);
void pool_reap(struct pool *pool);

/* The sum over all our processes. */
struct usage pool_usage(struct pool *pool);

#endif
