/* What holds for all checks, and the verdict that they add up to. */
#include "checks/verdict.h"
#include "rows/resource.h"
#include "rows/sm.h"
#include "support/host.h"

TEST(every_check_has_a_test_in_which_it_fires_and_a_near_miss)
{
	for (size_t i = 0; i < n_checks; i++) {
		const char *name = checks[i]->name;

		ck_assert_msg(has_test_of(name, true), "%s needs a FIRES test", name);
		ck_assert_msg(has_test_of(name, false), "%s needs a QUIET test", name);
	}
}

static void assert_verdict(enum verdict expected, const char *words)
{
	struct snapshot *snapshot = host_snapshot();
	LOCAL_BUFFER(storage);
	LOCAL_BUFFER(reason);

	checks_run(snapshot);
	ck_assert_int_eq(verdict_of(snapshot, findings_worst_first(snapshot, &storage), &reason),
			 expected);
	assert_contains(buffer_string(&reason), words);
	snapshot_free(snapshot);
}

TEST(a_host_without_ports_is_not_ok)
{
	assert_verdict(VERDICT_UNKNOWN, "nothing could be checked");
}

TEST(the_headline_counts_ports_and_info_findings)
{
	struct port_row *port = add_roce_rails(2);

	add_function("mlx5_2", port);
	assert_verdict(VERDICT_OK, "no fault found; 2 of 2 ports active; 2 info findings");
}

TEST(the_headline_says_when_only_a_virtual_function_is_active)
{
	struct port_row *parent = add_port("mlx5_0");

	add_function("mlx5_1", parent);
	take_down(parent);
	assert_verdict(VERDICT_OK, "0 of 1 port active; 1 auxiliary port active");
}

TEST(a_failed_collector_is_unknown_only_if_asked_for_and_nothing_worse_holds)
{
	struct port_row *port = add_rails(4);

	ADD(job_table, job_row, .collector = "fabric", .port = NO_PORT, .success = reading_of(0),
	    .answered = 1, .problem = "no umad");
	assert_verdict(VERDICT_OK, "no fault found");
	ADD(request_table, request_row, .collector = "fabric");
	assert_verdict(VERDICT_UNKNOWN, "the fabric collector could not run: no umad");
	take_down(port);
	assert_verdict(VERDICT_WARNING, "rail_down");
}

TEST(an_unreadable_rate_is_unknown_only_if_one_is_expected)
{
	add_rails(2)->link.rate = (struct reading){ .state = READING_FAILED };
	assert_verdict(VERDICT_OK, "no fault found");
	expect_flag(&host_config.expected_rates, "", GIGABITS(400));
	assert_verdict(VERDICT_UNKNOWN, "the rate of mlx5_1 port 1 cannot be read");
}

TEST(a_port_without_a_state_is_unknown_only_if_the_count_needs_it)
{
	add_rails(2)->link.state = (struct reading){ 0 };
	expect_flag(&host_config.expected_active_ports, "", 1);
	assert_verdict(VERDICT_OK, "no fault found");
	expect_flag(&host_config.expected_active_ports, "", 2);
	assert_verdict(VERDICT_UNKNOWN, "--expect.active-ports cannot be checked");
}

TEST(a_query_alone_does_not_rule_out_a_rogue_manager)
{
	add_port("mlx5_0");
	ADD(census_table, census_row, .device = "mlx5_0", .port = 1, .method = "query",
	    .masters = reading_of(1));
	assert_verdict(VERDICT_OK, "--collector.sm.method=walk");
}

TEST(findings_are_capped_for_each_check_and_the_cut_is_named)
{
	struct snapshot *snapshot;
	bool is_named = false;

	for (int i = 0; i < MOST_FINDINGS + 5; i++) {
		struct resource_row *row = ADD(resource_table, resource_row, .type = "qp",
					       .count = reading_of(9), .limit = reading_of(9));

		TEXT_FORMAT(row->device, "mlx5_%d", i);
	}
	ADD(device_table, device_row, .device = "mlx5_0", .counters_hidden = reading_of(1));
	snapshot = host_snapshot();
	checks_run(snapshot);
	ck_assert_uint_eq(snapshot_select(snapshot, &finding_table, "resource_near_limit").count,
			  MOST_FINDINGS);
	ck_assert_uint_eq(snapshot_select(snapshot, &finding_table, "counters_hidden").count, 1);
	FOR_EACH_ROW(skip_row, skip, snapshot_view(snapshot, &skip_table)) {
		if (text_starts(skip->reason, "only the first"))
			is_named = true;
	}
	ck_assert(is_named);
	snapshot_free(snapshot);
}
