/* How the scheduler treats the collectors whose calls hold the kernel's network lock. */
#include "support/workers.h"
#include "test.h"
#include "wait_channel.h"

#define INTERVAL (33 * SECOND) /* at its longest */
#define FLAGS(...)                                                                                 \
	((char *const[]){ "--collector.port", "--collector.ethernet", ##__VA_ARGS__, NULL })

static const char *scrape(const char *collector)
{
	uint64_t first_round = scrape_start();

	scrape_wait(first_round, 5 * SECOND);
	return scrape_results(first_round, collector);
}

static void block(size_t device, const char *collector, enum wait wait)
{
	world.devices[device].behaviour = BLOCKS;
	world.devices[device].only_in = collector;
	world.devices[device].wait = wait;
}

static void start_healthy(size_t n_devices)
{
	world_start(n_devices, 0, FLAGS());
	world_pass(SECOND);
	scrape("port");
}

TEST(a_blocked_driver_costs_one_process_and_no_port_series)
{
	start_healthy(8);
	for (size_t i = 2; i < 8; i++)
		block(i, "ethernet", WAIT_OTHER);
	for (int minute = 0; minute < 120; minute++) {
		world_pass(MINUTE);
		ck_assert_str_eq(scrape("port"), "++++++++");
		ck_assert_str_eq(scrape("ethernet") + 2, "------");
	}
	ck_assert_str_eq(hung_jobs("ethernet"), "..!.....");
	ck_assert_uint_eq(world.starts, 2);
	ck_assert_uint_eq(world.devices[0].locking_jobs, 2);

	for (size_t i = 2; i < 8; i++)
		world.devices[i].behaviour = WORKS;
	world_pass(INTERVAL);
	ck_assert_str_eq(scrape("ethernet"), "++++++++");
}

TEST(a_stuck_call_holds_back_the_module_collector_too)
{
	world_start(3, 0, FLAGS("--collector.module"));
	block(0, "ethernet", WAIT_OTHER);
	world_pass(HOUR);
	ck_assert_uint_eq(world.starts, 1);
	ck_assert_uint_eq(world.devices[1].jobs, 0);
}

TEST(a_listing_that_waits_for_the_lock_stops_every_collector_of_its_worker)
{
	world_start(3, 0, FLAGS("--collector.module"));
	world.listing = (struct fake_device){ BLOCKS, .wait = WAIT_NETWORK_LOCK };
	world_pass(HOUR);
	ck_assert_uint_eq(world.starts, 1);
}

static const enum behaviour hangs[] = { BLOCKS, SLEEPS };

TEST_EACH(an_adapter_whose_other_reads_hang_is_not_asked, hangs)
{
	start_healthy(3);
	block(1, "port", WAIT_OTHER);
	world.devices[1].behaviour = hangs[_i];
	for (int round = 0; round < 20; round++) {
		scrape("port");
		world_pass(15 * SECOND);
	}
	ck_assert_uint_eq(world.devices[1].locking_jobs, 1);
	ck_assert_str_eq(scrape("ethernet"), "+-+");
	ck_assert_str_eq(hung_jobs("ethernet"), "...");

	world.devices[1].behaviour = WORKS;
	world_pass(MINUTE);
	scrape("port");
	world_pass(INTERVAL);
	ck_assert_str_eq(scrape("ethernet"), "+++");
}

TEST(an_adapter_on_which_a_timer_is_late_is_not_asked)
{
	world_start(2, 0, FLAGS("--collector.adapter", "--collector.adapter.timeout=60m"));
	block(1, "adapter", WAIT_OTHER);
	world_pass(10 * MINUTE);
	ck_assert_uint_le(world.devices[1].locking_jobs, 1);
	ck_assert_uint_gt(world.devices[0].locking_jobs, 15);
}

TEST(a_single_run_learns_which_adapters_answer_before_it_takes_the_lock)
{
	world_start(3, 0, FLAGS("dump"));
	block(2, "port", WAIT_OTHER);
	ck_assert_str_eq(scrape("ethernet"), "++-");
	ck_assert_uint_eq(world.devices[2].locking_jobs, 0);
}

static char *const slow_collectors[] = { "--collector.port", "--collector.adapter" };

TEST_EACH(a_single_run_still_asks_an_adapter_that_is_only_slow, slow_collectors)
{
	uint64_t first_round;

	world_start(2, 0, FLAGS("dump", slow_collectors[_i]));
	world.devices[0].takes = 2 * SECOND;
	first_round = scrape_start();
	scrape_wait(first_round, MINUTE);
	ck_assert_str_eq(scrape_results(first_round, "ethernet"), "++");
}

TEST(a_driver_that_keeps_hanging_is_seldom_asked_and_starves_no_other)
{
	start_healthy(3);
	world.devices[0].only_in = "ethernet";
	world.devices[0].behaviour = SLEEPS;
	world.devices[0].wait = WAIT_OTHER;
	world_pass(HOUR);
	ck_assert_uint_le(world.devices[0].locking_jobs, 8);
	ck_assert_uint_gt(world.devices[2].locking_jobs, 100);
}

static const struct {
	enum wait wait;
	bool lock_is_held;
	const char *hung;
} verdicts[] = {
	{ WAIT_NETWORK_LOCK, true, "..." }, { WAIT_NETWORK_LOCK, false, "..." },
	{ WAIT_OTHER, true, ".!." },	    { WAIT_OTHER, false, ".!." },
	{ WAIT_UNKNOWN, true, "..." },	    { WAIT_UNKNOWN, false, ".!." },
};

TEST_EACH(a_port_is_blamed_unless_it_only_waits_for_the_lock, verdicts)
{
	start_healthy(3);
	if (verdicts[_i].lock_is_held)
		block(0, "ethernet", WAIT_OTHER);
	world_pass(MINUTE);
	block(1, "port", verdicts[_i].wait);
	ck_assert_str_eq(scrape("port"), "+-+");
	ck_assert_str_eq(hung_jobs("port"), verdicts[_i].hung);
}

TEST(a_host_with_no_ethernet_port_keeps_no_worker_for_it_until_one_appears)
{
	world_start(0, 0, FLAGS());
	world_pass(SECOND);
	ck_assert_uint_eq(world.starts, 1);
	ck_assert_uint_eq(world_processes(), 0);
	ck_assert_uint_eq(world.kills, 0);
	world.n_devices = 1;
	world_pass(INTERVAL);
	ck_assert_str_eq(scrape("ethernet"), "+");
}

TEST(a_wait_for_the_lock_is_told_from_a_wait_in_a_driver)
{
	ck_assert(is_network_lock_wait("rtnl_lock"));
	ck_assert(is_network_lock_wait("rtnetlink_rcv_msg"));
	ck_assert(is_network_lock_wait("__netlink_dump_start"));
	ck_assert(is_network_lock_wait("ib_get_eth_speed.part.0"));
	ck_assert(is_network_lock_wait("dev_ioctl"));
	ck_assert(is_network_lock_wait("genl_rcv"));
	ck_assert(!is_network_lock_wait("cmd_exec"));
	ck_assert(!is_network_lock_wait("msleep"));
}
