#include "snapshot/track.h"

/* Rises that are closer together than this part of a window are kept as one step. */
#define STEPS_IN_WINDOW 20

/* A counter rose by `amount` between two readings. */
struct step {
	int64_t from, to;
	uint64_t amount;
};

static void add_step(struct track *track, uint64_t amount, int64_t window, int64_t now)
{
	size_t count = BUFFER_COUNT(&track->steps, struct step);
	struct step *step = NULL;

	if (count)
		step = &BUFFER_ITEMS(&track->steps, struct step)[count - 1];
	if (!step || now - step->from > window / STEPS_IN_WINDOW) {
		step = buffer_push(&track->steps, sizeof(*step));
		step->from = track->read_at;
	}
	step->to = now;
	step->amount += amount;
}

static void drop_old_steps(struct track *track, int64_t oldest)
{
	while (track->steps.length && BUFFER_ITEMS(&track->steps, struct step)->to <= oldest)
		buffer_consume(&track->steps, sizeof(struct step));
	if (!track->steps.length && track->steps.data)
		buffer_free(&track->steps);
}

void track_take(struct track *track, uint64_t value, int64_t window, int64_t now)
{
	if (!track->read_at || value < track->value) {
		track->steps.length = 0;
		track->first_read_at = now;
	} else if (value > track->value) {
		add_step(track, value - track->value, window, now);
	}
	track->value = value;
	track->read_at = now;
	drop_old_steps(track, now - window);
}

struct rise track_rise(const struct track *track, int64_t window)
{
	const struct step *steps = BUFFER_ITEMS(&track->steps, struct step);
	int64_t start = latest(track->first_read_at, track->read_at - window);
	struct rise rise = { 0 };

	for (size_t i = 0; i < BUFFER_COUNT(&track->steps, struct step); i++) {
		rise.amount += steps[i].amount;
		start = earliest(start, steps[i].from);
	}
	rise.seconds = (double)(track->read_at - start) / SECOND;
	return rise;
}

void track_forget(struct track *track)
{
	buffer_free(&track->steps);
	*track = (struct track){ 0 };
}
