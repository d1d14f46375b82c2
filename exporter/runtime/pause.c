#include "runtime/pause.h"

#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

#include "runtime/outbox.h"

/* This much of any gap counts, so that even a main process that is always late finds a hang. */
#define ALWAYS_COUNTED (50 * MILLISECOND)

/* It is past the outbox and its header, and a multiple of any page size. */
#define CLOCK_OFFSET ((off_t)2 * OUTBOX_SIZE)

struct worker_clock {
	_Atomic int64_t paused;	   /* how far it is behind the monotonic clock */
	_Atomic int64_t last_look; /* by this clock */
	atomic_bool must_give_way;
};

static const struct worker_clock *followed;

int64_t pause_between(int64_t earlier_look, int64_t look)
{
	if (look - earlier_look <= LONGEST_GAP)
		return 0;
	return look - earlier_look - ALWAYS_COUNTED;
}

struct worker_clock *worker_clock_map(int outbox_fd)
{
	void *memory;

	if (ftruncate(outbox_fd, CLOCK_OFFSET + (off_t)sizeof(struct worker_clock)))
		return NULL;
	memory = mmap(NULL, sizeof(struct worker_clock), PROT_READ | PROT_WRITE, MAP_SHARED,
		      outbox_fd, CLOCK_OFFSET);
	return memory == MAP_FAILED ? NULL : memory;
}

void worker_clock_unmap(struct worker_clock *clock)
{
	if (clock)
		munmap(clock, sizeof(*clock));
}

/* `paused` is stored first and loaded last, so no reader has a new look without its pause. */
void worker_clock_update(struct worker_clock *clock, int64_t look, int64_t pause)
{
	if (!clock)
		return;
	clock->paused += pause;
	clock->last_look = look - clock->paused;
}

static int64_t read_followed(void)
{
	static int64_t last_reading;
	int64_t last_look = followed->last_look;
	int64_t paused = followed->paused;
	int64_t now = clock_monotonic() - paused;

	/* After a pause we may run before the main process has noticed it. */
	if (last_look && now > last_look + LONGEST_GAP)
		now = last_look;
	last_reading = latest(last_reading, now);
	return last_reading;
}

void worker_clock_follow(const struct worker_clock *clock)
{
	followed = clock;
	if (clock)
		clock_use(read_followed);
}

void worker_clock_give_way(struct worker_clock *clock, bool must_give_way)
{
	if (clock)
		clock->must_give_way = must_give_way;
}

bool worker_must_give_way(void)
{
	return followed && followed->must_give_way;
}
