#include <stdlib.h>

#include "support/workers.h"
#include "test.h"

/* Prometheus's timeout of five seconds, less the margin. */
#define PATIENCE (4500 * MILLISECOND)

/* No slow step was waited for. */
#define PROMPT (100 * MILLISECOND)

#define FLAGS(...) ((char *const[]){ __VA_ARGS__, NULL })
#define ON_DEMAND "--collector.port", "--collector.resource"

static uint64_t first_round;
static int64_t took;

/* Returns the port collector's results. */
static const char *scrape(void)
{
	first_round = scrape_start();
	took = scrape_wait(first_round, PATIENCE);
	return scrape_results(first_round, "port");
}

static void behave(size_t first, size_t count, enum behaviour behaviour)
{
	for (size_t i = first; i < first + count; i++)
		world.devices[i].behaviour = behaviour;
}

TEST(nothing_runs_unasked_and_one_worker_serves_every_scrape)
{
	world_start(3, 0, FLAGS(ON_DEMAND));
	world_pass(HOUR);
	ck_assert_uint_eq(world.starts, 0);
	for (unsigned int round = 1; round <= 3; round++) {
		ck_assert_str_eq(scrape(), "+++");
		ck_assert_str_eq(scrape_results(first_round, "resource"), "+++");
		ck_assert_uint_eq(world.devices[0].jobs, 2 * round);
	}
	world_pass(HOUR);
	ck_assert_uint_eq(world.starts, 1);
	ck_assert_uint_eq(world.kills, 0);
}

TEST(concurrent_scrapes_share_the_round_under_way)
{
	uint64_t first;

	world_start(3, 0, FLAGS("--collector.port"));
	first = scrape_start();
	world_pass(3 * MILLISECOND);
	ck_assert_str_eq(scrape(), "+++");
	ck_assert_int_eq(scrape_wait(first, PATIENCE), 0);
	world_pass(SECOND);
	ck_assert_uint_eq(world.devices[0].jobs, 1);
}

TEST(a_scrape_that_wants_more_than_the_round_under_way_gets_the_next)
{
	world_start(3, 0, FLAGS(ON_DEMAND));
	world_pass(MINUTE);
	scheduler_want(world.scheduler, collector_bit(collector_find("port")));
	world_pass(3 * MILLISECOND);
	ck_assert_str_eq(scrape(), "+++");
	ck_assert_str_eq(scrape_results(first_round, "resource"), "+++");
	ck_assert_uint_eq(world.devices[0].jobs, 3);
}

TEST(a_result_from_before_the_scrape_is_never_served)
{
	world_start(3, 0, FLAGS("--collector.port"));
	ck_assert_str_eq(scrape(), "+++");
	world.devices[1].takes = 100 * MILLISECOND;
	first_round = scrape_start();
	scrape_wait(first_round, 50 * MILLISECOND);
	ck_assert_str_eq(scrape_results(first_round, "port"), "+--");
}

TEST(devices_that_come_and_go_are_followed)
{
	world_start(2, 0, FLAGS(ON_DEMAND));
	ck_assert_str_eq(scrape(), "++");
	world.n_devices = 12;
	world.devices[10].behaviour = FAILS;
	ck_assert_str_eq(scrape(), "++++++++++-+");
	world.n_devices = 1;
	ck_assert_str_eq(scrape(), "+");
}

TEST(a_slow_device_holds_up_no_other_and_is_still_in_the_scrape)
{
	world_start(3, 0, FLAGS(ON_DEMAND));
	world.devices[0].takes = SECOND;
	first_round = scrape_start();
	scrape_wait(first_round, 500 * MILLISECOND);
	ck_assert_str_eq(scrape_results(first_round, "port"), "-++");
	ck_assert_str_eq(scrape_results(first_round, "resource"), "-++");

	ck_assert_int_lt(scrape_wait(first_round, PATIENCE), 2 * SECOND);
	ck_assert_str_eq(scrape_results(first_round, "port"), "+++");
	ck_assert_str_eq(scrape_results(first_round, "resource"), "+++");
	ck_assert_uint_eq(world.devices[1].jobs, 2);
	ck_assert_uint_eq(world.kills, 0);
}

TEST(a_device_that_is_always_slow_does_not_cost_a_worker_at_each_scrape)
{
	unsigned int starts;

	world_start(3, 0, FLAGS(ON_DEMAND));
	world.devices[1].takes = 400 * MILLISECOND;
	scrape();
	scrape();
	starts = world.starts;
	ck_assert_str_eq(scrape(), "+++");
	ck_assert_uint_eq(world.starts, starts);
}

static const char *const hung_devices[] = { "---++++++", "++++++---", "+-++-++-+", "-+++-+++-" };

TEST_EACH(three_hung_devices_of_nine_cost_only_themselves, hung_devices)
{
	world_start(9, 0, FLAGS(ON_DEMAND));
	for (size_t i = 0; i < 9; i++)
		world.devices[i].behaviour = hung_devices[_i][i] == '-' ? BLOCKS : WORKS;
	ck_assert_str_eq(scrape(), hung_devices[_i]);
	ck_assert_str_eq(scrape_results(first_round, "resource"), hung_devices[_i]);
	ck_assert_int_lt(took, PATIENCE);

	for (int round = 0; round < 20; round++) {
		world_pass(15 * SECOND);
		ck_assert_str_eq(scrape(), hung_devices[_i]);
		ck_assert_int_lt(took, PROMPT);
	}
	ck_assert_uint_eq(world.starts, 4);

	behave(0, 9, WORKS);
	world_pass(SECOND);
	ck_assert_str_eq(scrape(), "+++++++++");
	ck_assert_uint_eq(world_processes(), 1);
}

TEST(a_job_is_killed_at_its_deadline_and_tried_again_only_when_its_process_has_gone)
{
	world_start(1, 0, FLAGS("--collector.port", "--collector.port.timeout=2s"));
	world.devices[0].behaviour = BLOCKS;
	scrape_start();
	world_pass(PROMPT);
	world_pass(world.devices[0].last_job_at + 2 * SECOND - 1 - world.now);
	ck_assert_uint_eq(world.kills, 0);
	world_pass(1);
	ck_assert_uint_eq(world.kills, 1);

	world_pass(HOUR);
	ck_assert_str_eq(scrape(), "-");
	ck_assert_uint_eq(world.devices[0].jobs, 1);
	world.devices[0].behaviour = WORKS;
	world_pass(1);
	ck_assert_str_eq(scrape(), "+");
}

TEST(no_scrape_waits_for_a_device_that_hung_last_time)
{
	world_start(3, 0, FLAGS(ON_DEMAND));
	world.devices[1].behaviour = SLEEPS;
	ck_assert_str_eq(scrape(), "+-+");
	for (int round = 0; round < 10; round++) {
		world_pass(15 * SECOND);
		ck_assert_str_eq(scrape(), "+-+");
		ck_assert_int_lt(took, SECOND);
	}
}

static const enum behaviour losses[] = { SLEEPS, CRASHES, BABBLES };

TEST_EACH(a_job_that_keeps_losing_its_worker_backs_off_to_once_a_minute, losses)
{
	world_start(3, 0, FLAGS("--collector.port"));
	world.devices[1].behaviour = losses[_i];
	for (int64_t end = world.now + 15 * MINUTE; world.now < end; world_pass(SECOND)) {
		if (world.now < end - 10 * MINUTE)
			world.devices[1].jobs = 0;
		ck_assert_str_eq(scrape(), "+-+");
	}
	ck_assert_uint_ge(world.devices[1].jobs, 9);
	ck_assert_uint_le(world.devices[1].jobs, 10);

	world.devices[1].behaviour = WORKS;
	world_pass(MINUTE);
	ck_assert_str_eq(scrape(), "+++");
}

TEST(a_crash_costs_one_job_of_one_scrape)
{
	world_start(3, 0, FLAGS("--collector.port"));
	world.devices[1].behaviour = CRASHES;
	ck_assert_str_eq(scrape(), "+-+");
	ck_assert_int_lt(took, PROMPT);
	ck_assert_uint_eq(world.devices[1].jobs, 1);
	world.devices[1].behaviour = WORKS;
	ck_assert_str_eq(scrape(), "+++");
}

TEST_TIMES(an_idle_worker_that_is_killed_costs_nothing_even_if_that_is_seen_late, 2)
{
	world_start(3, 0, FLAGS(ON_DEMAND));
	scrape();
	world_kill(0);
	world_pass(_i * SECOND);
	ck_assert_str_eq(scrape(), "+++");
	ck_assert_uint_eq(world.starts, 2);
}

TEST(a_listing_that_hangs_is_not_piled_on)
{
	world_start(2, 0, FLAGS("--collector.port"));
	scrape();
	world.listing.behaviour = BLOCKS;
	for (int round = 0; round < 10; round++) {
		ck_assert_str_eq(scrape(), "--");
		world_pass(MINUTE);
	}
	ck_assert_int_lt(took, PROMPT);
	ck_assert_uint_eq(world_processes(), 1);
	world.listing.behaviour = WORKS;
	world_pass(1);
	ck_assert_str_eq(scrape(), "++");
}

TEST(a_scrape_is_answered_when_no_worker_can_start)
{
	world_start(2, 0, FLAGS(ON_DEMAND));
	world.cannot_fork = true;
	ck_assert_str_eq(scrape(), "");
	ck_assert_int_eq(took, 0);
	world.cannot_fork = false;
	ck_assert_str_eq(scrape(), "++");
}

TEST(stuck_workers_are_capped_and_healthy_devices_keep_their_turn)
{
	world_start(MAX_DEVICES, 0, FLAGS(ON_DEMAND));
	scrape();
	behave(2, MAX_DEVICES - 4, BLOCKS);
	for (int round = 0; round < 10; round++) {
		scrape();
		world_pass(15 * SECOND);
	}
	ck_assert_uint_le(world_processes(), MANY_STUCK + 1);
	scrape();
	ck_assert_int_lt(took, PROMPT);
	for (int i = 0; i < 2; i++) {
		const char *results = scrape_results(first_round, i ? "resource" : "port");

		ck_assert_msg(text_starts(results, "++-") && text_ends(results, "-++"), "%s",
			      results);
	}

	behave(0, MAX_DEVICES, WORKS);
	world_pass(SECOND);
	assert_lacks(scrape(), "-");
}

TEST_TIMES(a_timer_starts_at_once_and_then_wanders_around_its_interval, 3)
{
	int64_t shortest = NEVER, longest = 0;
	struct fake_device *device = &world.devices[0];

	world_start(1, _i, FLAGS("--collector.sm", "--collector.sm.interval=10s"));
	world_pass(2 * SECOND);
	ck_assert_uint_eq(device->jobs, 1);
	while (device->jobs < 50) {
		int64_t before = device->last_job_at;

		while (device->last_job_at == before)
			world_pass(SECOND);
		shortest = earliest(shortest, device->last_job_at - before);
		longest = latest(longest, device->last_job_at - before);
	}
	ck_assert(shortest >= 8990 * MILLISECOND && shortest < 9500 * MILLISECOND);
	ck_assert(longest <= 11010 * MILLISECOND && longest > 10500 * MILLISECOND);
}

TEST(scrapes_neither_run_a_timer_collector_nor_wait_for_it)
{
	world_start(1, 0, FLAGS("--collector.sm"));
	world.devices[0].takes = 20 * SECOND;
	for (int round = 0; round < 40; round++) {
		scrape();
		ck_assert_int_lt(took, PROMPT);
		world_pass(SECOND);
	}
	ck_assert_str_eq(scrape_results(first_round, "sm"), "+");
	ck_assert_uint_eq(world.devices[0].jobs, 1);
	ck_assert_uint_eq(world.starts, 1);
}

static size_t count_giving_way(void)
{
	size_t count = 0;

	for (size_t worker = 0; worker < MAX_WORKERS; worker++)
		count += scheduler_must_give_way(world.scheduler, worker);
	return count;
}

TEST(the_physical_worker_gives_way_only_while_a_sweep_is_under_way)
{
	world_start(1, 0, FLAGS("--collector.physical"));
	world.devices[0].takes = 2 * SECOND;
	world.devices[0].behaviour = SLEEPS;
	world.devices[0].only_in = "physical";
	world_pass(SECOND);
	ck_assert_uint_eq(count_giving_way(), 1);
	world_pass(5 * SECOND);
	ck_assert_str_eq(scrape_results(0, "fabric"), "+");
	ck_assert_uint_eq(count_giving_way(), 0);
}

TEST(a_timer_result_is_served_for_three_intervals)
{
	world_start(1, 0, FLAGS("--collector.sm", "--collector.sm.interval=5s"));
	world_pass(SECOND);
	world.devices[0].behaviour = BLOCKS;
	world_pass(14 * SECOND);
	ck_assert_str_eq(scrape_results(0, "sm"), "+");
	world_pass(PROMPT);
	ck_assert_str_eq(scrape_results(0, "sm"), "-");
}

TEST(a_timer_job_is_killed_only_if_it_overruns_its_own_deadline)
{
	world_start(2, 0, FLAGS("--collector.sm", "--collector.sm.timeout=5s"));
	world.devices[0].takes = 5500 * MILLISECOND;
	world_pass(10 * SECOND);
	ck_assert_str_eq(scrape_results(0, "sm"), "++");
	world.devices[0].behaviour = BLOCKS;
	world_pass(5 * MINUTE);
	ck_assert_str_eq(scrape_results(0, "sm"), "-+");
	ck_assert_uint_eq(world.kills, 1);
}

static const struct {
	char *flag;
	int64_t allowed;
} listing_timeouts[] = {
	{ "--collector.sm.timeout=1s", 3 * SECOND },
	{ "--collector.sm.timeout=30s", 3 * SECOND },
	{ "--collector.sm.timeout=5m", 30 * SECOND },
};

TEST_EACH(a_longer_timeout_gives_a_timer_longer_to_list_its_targets, listing_timeouts)
{
	world_start(1, 0, FLAGS("--collector.sm", listing_timeouts[_i].flag));
	world.listing.behaviour = BLOCKS;
	world_pass(listing_timeouts[_i].allowed - PROMPT);
	ck_assert_uint_eq(world.kills, 0);
	world_pass(2 * PROMPT);
	ck_assert_uint_eq(world.kills, 1);
}

TEST(dump_runs_timer_collectors_once_and_waits_for_them)
{
	world_start(2, 0, FLAGS("dump", "--collector.port", "--collector.sm"));
	ck_assert_str_eq(scrape(), "++");
	ck_assert_str_eq(scrape_results(first_round, "sm"), "++");
	world_pass(HOUR);
	ck_assert_uint_eq(world.devices[0].jobs, 2);
}

TEST(dump_does_not_wait_out_a_long_timeout_on_a_device_known_to_be_hung)
{
	world_start(2, 0, FLAGS("dump", "--collector.port", "--collector.sm"));
	world.devices[0].behaviour = BLOCKS;
	ck_assert_str_eq(scrape(), "-+");
	ck_assert_str_eq(scrape_results(first_round, "sm"), "-+");
	ck_assert_int_lt(took, PATIENCE);
}

/* Devices 0 and 4 always work. */
static void disturb(unsigned int *seed)
{
	static const int64_t durations[] = { 0, 0, 0, 100, 300, 1200, 2990, 5000 };
	struct fake_device *device = &world.devices[1 + rand_r(seed) % 3 + rand_r(seed) % 2 * 4];

	switch (rand_r(seed) % 5) {
	case 0:
		device->behaviour = rand_r(seed) % (BABBLES + 1);
		break;
	case 1:
		device->behaviour = WORKS;
		device->takes = durations[rand_r(seed) % ARRAY_SIZE(durations)] * MILLISECOND;
		break;
	case 2:
		scrape_start();
		break;
	default:
		world_pass(rand_r(seed) % 3000 *
			   (rand_r(seed) % 2 ? MILLISECOND : 10 * MICROSECOND));
	}
}

TEST_TIMES(under_any_events_healthy_devices_are_served_and_all_recover, 20)
{
	unsigned int seed = _i;
	const char *results;

	world_start(8, seed, FLAGS(ON_DEMAND));
	for (int round = 0; round < 100; round++) {
		for (int event = rand_r(&seed) % 8; event; event--)
			disturb(&seed);
		first_round = scrape_start();
		ck_assert_int_lt(scrape_wait(first_round, MINUTE), MINUTE);
		for (int i = 0; i < 2; i++) {
			results = scrape_results(first_round, i ? "resource" : "port");
			ck_assert_msg(results[0] == '+' && results[4] == '+', "%s in round %d",
				      results, round);
		}
		ck_assert_uint_le(world_processes(), 8);
	}

	memset(world.devices, 0, sizeof(world.devices));
	for (int i = 0; i < 100; i++) {
		scrape_start();
		world_pass(rand_r(&seed) % 20 * MILLISECOND);
		world_kill(rand_r(&seed) % 2);
	}
	world_pass(2 * MINUTE);
	ck_assert_str_eq(scrape(), "++++++++");
	ck_assert_str_eq(scrape_results(first_round, "resource"), "++++++++");
	ck_assert_uint_eq(world_processes(), 1);
}
