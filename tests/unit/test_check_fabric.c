/* The checks of the fabric's switches and cables. */
#include "checks/verdict.h"
#include "rows/sm.h"
#include "shard.h"
#include "support/site.h"

static void sweep_and_show(void)
{
	site_sweep();
	site_show();
}

FIRES(switch_down, CRITICAL, for_a_spine_with_all_its_effects)
{
	site_build();
	site_set("spine2", SITE_OFF);
	sweep_and_show();
	says("spine2 does not answer: 8 cables down, no host cut off, 4 leaves have lost 2 of 4 "
	     "uplinks.");
	says("Check its power");
}

FIRES(switch_down, CRITICAL, for_a_leaf_whose_aggregation_node_is_no_host)
{
	site_build();
	site_add("Mellanox Technologies Aggregation Node", ROLE_AGGREGATION);
	site_plug("leaf2", 12, "Mellanox", 1);
	site_sweep();
	site_set("leaf2", SITE_HUNG);
	sweep_and_show();
	says("leaf2 does not answer: 8 cables down, 4 hosts cut off.");
	says("4 of its links still train");
	says("host5 mlx5_0, host6 mlx5_0");
	never_says("ggregation");
}

FIRES(switch_down, CRITICAL, tells_a_lost_rail_from_a_lost_host)
{
	site_build();
	site_add("host5 mlx5_1", ROLE_ADAPTER);
	site_plug("leaf3", 9, "host5 mlx5_1", 1);
	site_sweep();
	site_set("leaf2", SITE_OFF);
	sweep_and_show();
	says("3 hosts cut off, 1 host has lost an adapter.");
}

FIRES(switch_down, CRITICAL, claims_nothing_of_what_our_own_leaf_hides)
{
	site_build();
	site_set("leaf1", SITE_HUNG);
	sweep_and_show();
	says("leaf1 does not answer");
	says("cannot see the rest of the fabric, 5 switches are hidden behind it");
	never_says("hosts cut off");
}

FIRES(switch_down, CRITICAL, for_a_switch_that_only_the_plan_has)
{
	site_build();
	site_plan("leaf1", 9, "spine3", 1, ROLE_SWITCH);
	site_plan("leaf2", 9, "spine3", 2, ROLE_SWITCH);
	site_show();
	says("spine3 does not answer: 2 cables down, no host cut off, 2 leaves have lost 1 of 5");
	says("the plan has it");
}

FIRES(switch_down, CRITICAL, once_for_our_own_leaf_without_uplinks)
{
	site_build();
	for (int port = 5; port <= 8; port++)
		site_unplug("leaf1", port);
	sweep_and_show();
	says("leaf1, the switch of this exporter's host, is isolated: none of the 5 switches");
	ck_assert_str_eq(site_events(),
			 "leaf1, the switch of this host, no longer reaches any other\n");
}

static void lose_the_master_with(const char *leaf)
{
	site_build();
	site_set(leaf, SITE_HUNG);
	sweep_and_show();
	ADD(census_table, census_row, .device = "mlx5_0", .port = 1, .masters = reading_of(0),
	    .orphaned_ports = reading_of(1));
	also_finds("switch_down");
}

QUIET(no_subnet_manager, that_our_own_dead_leaf_may_only_hide)
{
	lose_the_master_with("leaf1");
}

FIRES(no_subnet_manager, CRITICAL, where_another_dead_leaf_has_taken_it_from_the_rest)
{
	lose_the_master_with("leaf2");
	also_finds("orphaned_ports");
}

TEST(a_shard_that_another_shards_switch_cuts_off_is_not_ok)
{
	struct snapshot *snapshot;
	LOCAL_BUFFER(reason);

	site_build();
	host_config.shard =
		(struct shard){ 1 - shard_of(site_node("leaf1")->node_guid.value, 2), 2 };
	site_set("leaf1", SITE_HUNG);
	site_sweep();
	ck_assert_str_eq(site_faults(), "");
	snapshot = site_snapshot();
	checks_run(snapshot);
	ck_assert(verdict_has_gaps(snapshot, &reason));
	assert_contains(buffer_string(&reason),
			"leaf1, the switch of this host, cuts this shard off");
	snapshot_free(snapshot);
}

TEST(spines_that_die_one_after_the_other_are_each_blamed)
{
	site_build();
	site_set("spine1", SITE_OFF);
	site_sweep();
	site_set("spine2", SITE_OFF);
	site_sweep();
	assert_contains(site_faults(), "spine1 does not answer: 8 cables down, 12 hosts cut off");
	assert_contains(site_faults(), "spine2 does not answer: 8 cables down, the hosts behind it "
				       "are counted under spine1");
}

FIRES(switch_down, CRITICAL, says_what_other_faults_have_left_of_a_leaf)
{
	site_build();
	site_unplug("leaf3", 5);
	site_set("spine2", SITE_OFF);
	sweep_and_show();
	says("with other faults, leaf3 is left with 1 of 4 uplinks");
	also_finds("cable_down");
}

QUIET(switch_down, when_a_host_is_off)
{
	site_build();
	site_set("host7", SITE_OFF);
	sweep_and_show();
}

QUIET(switch_down, when_no_sweep_reaches_the_subnet)
{
	site_build();
	site_sweep_nothing();
	site_show();
}

TEST(two_dead_switches_are_two_findings_even_when_one_hides_the_other)
{
	site_build();
	site_set("spine2", SITE_OFF);
	site_sweep();
	site_set("leaf1", SITE_HUNG);
	site_sweep();
	assert_contains(site_faults(), "switch_down: spine2 does not answer");
	assert_contains(site_faults(), "switch_down: leaf1 does not answer");
	assert_lacks(site_faults(), "spine1");
}

FIRES(cable_down, WARNING, for_an_uplink)
{
	site_build();
	site_unplug("leaf2", 7);
	sweep_and_show();
	says("The cable from leaf2 port 7 to spine2 port 3 is down.");
	says("leaf2 has 3 of 4 uplinks active");
}

FIRES(cable_down, INFO, for_a_host)
{
	site_build();
	site_set("host7", SITE_OFF);
	sweep_and_show();
	says("from host7 mlx5_0 port 1 to leaf2 port 3 is down");
}

FIRES(cable_down, WARNING, for_a_planned_cable_that_never_came_up)
{
	site_build();
	site_plan("leaf1", 9, "spine1", 9, ROLE_SWITCH);
	site_show();
	says("The planned cable from leaf1 port 9 to spine1 port 9 is down or missing.");
}

FIRES(cable_down, INFO, for_a_link_that_leads_to_nothing_known)
{
	site_build();
	site_add("stranger", ROLE_SWITCH);
	site_plug("leaf1", 9, "stranger", 1);
	site_set("stranger", SITE_HUNG);
	sweep_and_show();
	says("leaf1 port 9 has a link, but nothing answers");
}

QUIET(cable_down, that_a_dead_switch_explains)
{
	site_build();
	site_set("leaf2", SITE_OFF);
	sweep_and_show();
	also_finds("switch_down");
}

QUIET(cable_down, once_the_cable_is_in_another_port)
{
	site_build();
	site_plug("leaf2", 7, "spine2", 12);
	sweep_and_show();
}

QUIET(cable_down, for_an_aggregation_node_that_is_turned_off)
{
	site_build();
	site_add("sharp", ROLE_AGGREGATION);
	site_plug("leaf2", 12, "sharp", 1);
	site_sweep();
	site_set("sharp", SITE_OFF);
	sweep_and_show();
}

FIRES(cable_errors, WARNING, once_with_both_ends_and_every_type)
{
	site_build();
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 500);
	site_count("leaf2", 7, CABLE_RECOVERIES, 1);
	site_count("spine2", 3, CABLE_RECEIVE_ERRORS, 40);
	sweep_and_show();
	says("from leaf2 port 7 to spine2 port 3 are rising: symbol_error by 500 in 30 s at leaf2, "
	     "port_rcv_errors by 40 in 30 s at spine2.");
	says("symbol_error 500, link_error_recovery 1");
}

FIRES(cable_errors, INFO, below_the_threshold)
{
	site_build();
	site_set_generation(100);
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 9);
	sweep_and_show();
	says("has counted 9 errors");
}

FIRES(cable_errors, INFO, five_minutes_after_the_last)
{
	site_build();
	site_set_generation(100);
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 500);
	site_sweep();
	site_wait(ERROR_WINDOW - MINUTE);
	site_sweep();
	assert_contains(site_faults(), "cable_errors");
	sweep_and_show();
}

FIRES(cable_errors, INFO, for_those_that_a_restarting_host_leaves)
{
	site_build();
	site_set("host7", SITE_OFF);
	site_count("leaf2", 3, CABLE_SYMBOL_ERRORS, 20000);
	site_sweep();
	site_set("host7", SITE_WELL);
	site_count("leaf2", 3, CABLE_SYMBOL_ERRORS, 40000);
	sweep_and_show();
}

FIRES(cable_errors, INFO, for_those_counted_while_a_switch_was_dead)
{
	site_build();
	site_set("spine2", SITE_HUNG);
	site_sweep();
	site_count("spine2", 3, CABLE_RECEIVE_ERRORS, 4000);
	site_set("spine2", SITE_WELL);
	sweep_and_show();
}

FIRES(cable_errors, INFO, for_few_that_add_up_over_a_gap_in_the_sweeps)
{
	site_build();
	site_set_generation(100);
	site_sweep_nothing();
	site_wait(10 * HOUR);
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 500);
	sweep_and_show();
}

QUIET(cable_errors, once_the_counter_is_cleared)
{
	site_build();
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 500);
	site_sweep();
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 0);
	sweep_and_show();
}

QUIET(cable_errors, for_discards_and_waiting)
{
	site_build();
	site_count("leaf1", 1, CABLE_DISCARDS, 5000);
	site_count("leaf1", 1, CABLE_WAITING, 5000000);
	sweep_and_show();
}

QUIET(cable_errors, where_this_host_has_the_finding_for_its_own_port)
{
	struct port_row *port = add_port("mlx5_0");

	site_build();
	port->node_guid = site_node("host1")->node_guid;
	port->link.symbol_error = reading_of(500);
	add_rise(port, "symbol_error", 500, 30);
	site_count("host1", 1, CABLE_SYMBOL_ERRORS, 500);
	sweep_and_show();
	also_finds("link_errors");
}

static void drop_at_both_ends(uint64_t total)
{
	site_count("leaf2", 7, CABLE_DROPS, total);
	site_count("spine2", 3, CABLE_DROPS, total);
	site_sweep();
}

FIRES(cable_flapping, WARNING, at_the_third_drop_and_takes_in_its_errors)
{
	site_build();
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, 500);
	drop_at_both_ends(3);
	site_show();
	says("from leaf2 port 7 to spine2 port 3 keeps dropping: 3 times in 30 s.");
	says("symbol_error 500");
}

FIRES(cable_flapping, INFO, at_two_drops_that_both_ends_count)
{
	site_build();
	drop_at_both_ends(2);
	site_show();
	says("has had 2 drops");
}

FIRES(cable_flapping, INFO, at_three_drops_in_more_than_an_hour)
{
	site_build();
	for (uint64_t total = 1; total <= 3; total++) {
		site_wait(31 * MINUTE);
		drop_at_both_ends(total);
	}
	site_show();
}

FIRES(cable_flapping, WARNING, that_only_the_sweeps_see_and_that_is_down_now)
{
	site_build();
	for (int i = 0; i < 3; i++) {
		site_plug("leaf2", 7, "spine2", 3);
		site_sweep();
		site_unplug("leaf2", 7);
		site_sweep();
	}
	site_show();
	says("it is down now");
}

QUIET(cable_flapping, when_it_is_the_switch_that_keeps_dying)
{
	site_build();
	for (int i = 0; i < 3; i++) {
		site_set("spine2", SITE_OFF);
		site_sweep();
		site_set("spine2", SITE_WELL);
		site_sweep();
	}
	site_show();
}

FIRES(uneven_uplinks, INFO, for_a_leaf_that_never_had_them_all)
{
	site_build();
	site_unplug("leaf3", 8);
	site_restart();
	sweep_and_show();
	says("leaf3 has 3 uplinks, where most switches of its tier have 4 or more.");
}

QUIET(uneven_uplinks, where_only_half_have_more)
{
	site_build();
	site_unplug("leaf3", 8);
	site_unplug("leaf4", 8);
	site_restart();
	sweep_and_show();
}

QUIET(uneven_uplinks, where_the_cable_is_known_to_be_down)
{
	site_build();
	site_unplug("leaf3", 8);
	sweep_and_show();
	also_finds("cable_down");
}

QUIET(uneven_uplinks, where_a_plan_has_the_say)
{
	site_build();
	site_unplug("leaf3", 8);
	site_restart();
	site_plan("leaf3", 7, "spine2", 5, ROLE_SWITCH);
	sweep_and_show();
}

FIRES(link_degraded, WARNING, on_a_cable_of_the_fabric)
{
	site_build();
	site_set_rate("leaf2", 3, 100);
	sweep_and_show();
	says("from host7 mlx5_0 port 1 to leaf2 port 3 runs below what both ends have enabled");
}

static void slow_every_host(void)
{
	char host[16];

	for (int number = 1; number <= 4 * SITE_HOSTS_ON_LEAF; number++) {
		TEXT_FORMAT(host, "host%d", number);
		site_set_rate(host, 1, 200);
	}
}

QUIET(link_degraded, where_most_like_cables_run_the_same)
{
	site_build();
	slow_every_host();
	sweep_and_show();
}

FIRES(link_degraded, WARNING, below_its_planned_rate_whatever_the_others_do)
{
	site_build();
	slow_every_host();
	site_plan("leaf2", 3, "host7", 1, ROLE_ADAPTER)->rate = reading_of(GIGABITS(400));
	sweep_and_show();
	says("200 Gb/s on 4 lanes, where line 2 of the plan has 400");
}

QUIET(link_degraded, at_its_planned_rate)
{
	site_build();
	site_set_rate("leaf2", 3, 100);
	site_plan("leaf2", 3, "host7", 1, ROLE_ADAPTER)->rate = reading_of(GIGABITS(100));
	sweep_and_show();
}

TEST(a_list_of_findings_that_is_cut_says_how_many_there_are)
{
	struct snapshot *snapshot;
	size_t listed = 0;
	char name[32], host[32];

	site_build();
	for (int i = 0; i < 66; i++) {
		TEXT_FORMAT(name, "rack%d", i / 11);
		if (i % 11 == 0) {
			site_add(name, ROLE_SWITCH);
			site_plug(name, 12, i < 44 ? "spine1" : "spine2", 9 + i / 11 % 4);
		}
		TEXT_FORMAT(host, "node%d", i);
		site_add(host, ROLE_ADAPTER);
		site_plug(name, 1 + i % 11, host, 1);
		site_count(host, 1, CABLE_SYMBOL_ERRORS, 1 + i);
	}
	site_sweep();
	snapshot = site_snapshot();
	checks_run(snapshot);
	FOR_EACH_ROW(finding_row, finding, snapshot_view(snapshot, &finding_table)) {
		if (!text_equal(finding->check, "cable_errors"))
			continue;
		assert_lacks(finding->where, "node15 ");
		if (text_equal(finding->subject, "more"))
			ck_assert_str_eq(finding->summary, "16 more cables have counted errors.");
		listed++;
	}
	ck_assert_uint_eq(listed, 50 + 1);
	snapshot_free(snapshot);
}

TEST(each_finding_is_made_by_exactly_one_shard)
{
	LOCAL_BUFFER(whole);
	size_t length = 0;

	site_build();
	site_set("spine2", SITE_OFF);
	site_unplug("leaf2", 5);
	site_unplug("leaf3", 6);
	site_set_rate("leaf4", 1, 100);
	site_sweep();
	buffer_puts(&whole, site_faults());
	for (unsigned int index = 0; index < 3; index++) {
		host_config.shard = (struct shard){ index, 3 };
		site_sweep();
		length += strlen(site_faults());
		ck_assert_uint_lt(strlen(site_faults()), whole.length);
	}
	ck_assert_uint_eq(length, whole.length);
}
