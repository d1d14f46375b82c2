/* The long spans of symbol errors, and the rises of uncorrectable blocks. */
#include "fabric/rises.h"
#include "support/scratch.h"
#include "support/site.h"

static struct rise rise_at(const char *name, int port, enum cable_counter counter)
{
	struct snapshot *snapshot = site_snapshot();
	struct graph *graph = graph_new(snapshot);
	struct rise rise =
		port_rise(graph, graph_find_port(graph, site_node(name)->node_guid, port), counter);

	graph_free(graph);
	snapshot_free(snapshot);
	return rise;
}

static void sweep_for(int64_t duration)
{
	for (int64_t time = 0; time < duration; time += 30 * SECOND)
		site_sweep();
}

/* leaf2's port 3 leads to host7. */
static void count_and_sweep(uint64_t total)
{
	site_count("leaf2", 3, CABLE_SYMBOL_ERRORS, total);
	site_count("leaf2", 3, CABLE_UNCORRECTABLE_BLOCKS, total);
	site_sweep();
}

static void assert_all_rose_by(uint64_t amount)
{
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_12_MINUTES).amount, amount);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).amount, amount);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_UNCORRECTABLE_BLOCKS).amount, amount);
}

TEST(each_span_keeps_symbol_errors_for_its_own_length)
{
	site_build();
	count_and_sweep(4);
	assert_all_rose_by(4);
	ck_assert_double_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).seconds, 30);

	sweep_for(11 * MINUTE);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOL_ERRORS).amount, 0);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_12_MINUTES).amount, 4);
	sweep_for(MINUTE);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_12_MINUTES).amount, 0);
	sweep_for(112 * MINUTE);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).amount, 4);
	sweep_for(MINUTE);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).amount, 0);
}

TEST(steady_errors_cost_few_steps_and_their_time_is_the_one_covered)
{
	struct snapshot *snapshot;
	struct rise rise;

	site_build();
	for (uint64_t total = 1; total <= 400; total++) {
		site_count("leaf2", 3, CABLE_SYMBOL_ERRORS, total);
		site_sweep();
	}
	rise = rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES);
	ck_assert_double_eq(rise.seconds, 30.0 * rise.amount);
	ck_assert(rise.seconds >= 125 * 60 && rise.seconds <= 132 * 60);
	snapshot = site_snapshot();
	ck_assert_uint_le(snapshot_view(snapshot, &cable_step_table).count, 10 + 24 + 22);
	snapshot_free(snapshot);
}

TEST(the_long_span_outlives_a_restart)
{
	host_config.state_directory = scratch_root();
	site_build();
	site_restart();
	site_sweep();
	count_and_sweep(3);
	sweep_for(20 * MINUTE);
	site_restart();
	site_sweep();
	count_and_sweep(5);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_12_MINUTES).amount, 2);
	ck_assert_uint_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).amount, 5);
	ck_assert_double_eq(rise_at("leaf2", 3, CABLE_SYMBOLS_125_MINUTES).seconds, 21.5 * 60);
}

TEST(errors_of_a_link_that_is_seen_down_and_returns_are_left_out)
{
	site_build();
	count_and_sweep(1);
	site_set("host7", SITE_OFF);
	count_and_sweep(500);
	site_set("host7", SITE_WELL);
	count_and_sweep(900);
	assert_all_rose_by(1);
	count_and_sweep(902);
	assert_all_rose_by(3);
}

TEST(errors_around_a_drop_that_only_the_far_end_counts_are_left_out)
{
	site_build();
	site_count("host7", 1, CABLE_DROPS, 1);
	count_and_sweep(500);
	count_and_sweep(900);
	assert_all_rose_by(0);
	count_and_sweep(902);
	assert_all_rose_by(2);
}

TEST(clearing_the_counters_forgets_the_spans)
{
	site_build();
	count_and_sweep(500);
	count_and_sweep(0);
	assert_all_rose_by(0);
}

TEST(counters_that_were_cleared_while_the_server_was_stopped_have_not_risen)
{
	host_config.state_directory = scratch_root();
	site_build();
	count_and_sweep(500);
	site_restart();
	count_and_sweep(500);
	assert_all_rose_by(500);
	site_restart();
	count_and_sweep(499);
	assert_all_rose_by(0);
	ck_assert_str_eq(site_faults(), "");
}

/* Nobody knows what was counted between the save and the start, so that time dilutes no rate. */
TEST_TIMES(an_old_step_in_the_state_file_hides_no_new_rise, 2)
{
	host_config.state_directory = scratch_root();
	site_build();
	site_count("leaf2", 3, CABLE_RECEIVE_ERRORS, 1);
	site_sweep();
	site_wait(_i * 3 * MINUTE);
	site_restart();
	site_count("leaf2", 3, CABLE_RECEIVE_ERRORS, 1000);
	site_sweep();
	site_count("leaf2", 3, CABLE_RECEIVE_ERRORS, 1060);
	site_sweep();
	assert_contains(site_faults(), "port_rcv_errors by 60 in 30 s");
}
