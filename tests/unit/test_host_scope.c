/* doctor --hosts, on rows. Leaf N has the hosts cN1 and cN2, and a cable to each of two spines. */
#include "host_list.h"
#include "render/diagnosis.h"
#include "rows/physical.h"
#include "rows/sm.h"
#include "support/host.h"

#define LEAF(n) (0x1000 + (n))
#define SPINE(n) (0x2000 + (n))
#define HOST(n) (0x10000 + (n))
#define NOW 1000000

static struct graph_node_row *nodes[HOST(1000)];
static struct graph_port_row *ports[HOST(1000)][8];
static struct graph_counter_row *counters[HOST(1000)][8];
static struct outlook_row *outlook;
static struct buffer printed;

static struct graph_node_row *add_node(int guid, enum node_role role, const char *stem, int number)
{
	struct graph_node_row *row =
		ADD(graph_node_table, graph_node_row, .node_guid = reading_of(guid), .role = role,
		    .in_shard = 1);

	TEXT_FORMAT(row->node_desc, "%s%d%s", stem, number, role == ROLE_ADAPTER ? " mlx5_0" : "");
	return nodes[guid] = row;
}

static void add_end(int guid, int port, int far_guid, int far_port)
{
	struct graph_port_row *row =
		ADD(graph_port_table, graph_port_row, .node_guid = reading_of(guid), .port = port,
		    .status = LINK_UP, .state = reading_of(PORT_ACTIVE),
		    .remote_node_guid = reading_of(far_guid), .remote_port = far_port,
		    .rate = reading_of(GIGABITS(200)));
	struct graph_counter_row *counts = ADD(graph_counter_table, graph_counter_row,
					       .node_guid = reading_of(guid), .port = port);

	for (int i = 0; i < N_CABLE_COUNTERS; i++)
		counts->counts[i] = reading_of(0);
	if (port < 8) {
		ports[guid][port] = row;
		counters[guid][port] = counts;
	}
}

static void join(int a, int port_a, int b, int port_b)
{
	add_end(a, port_a, b, port_b);
	add_end(b, port_b, a, port_a);
}

static void build_tree(int n_leaves)
{
	outlook = ADD(outlook_table, outlook_row, .shards = 1,
		      .watched_since = reading_of(NOW - 2000), .swept_at = reading_of(NOW),
		      .has_past = 1);
	for (int i = 1; i <= 2; i++)
		add_node(SPINE(i), ROLE_SWITCH, "spine", i);
	for (int leaf = 1; leaf <= n_leaves; leaf++) {
		add_node(LEAF(leaf), ROLE_SWITCH, "leaf", leaf);
		for (int i = 1; i <= 2; i++) {
			add_node(HOST(10 * leaf + i), ROLE_ADAPTER, "c", 10 * leaf + i);
			join(HOST(10 * leaf + i), 1, LEAF(leaf), i);
			join(LEAF(leaf), 2 + i, SPINE(i), leaf);
		}
	}
}

static void unplug(int guid, int port)
{
	struct graph_port_row *near = ports[guid][port];
	struct graph_port_row *far = ports[near->remote_node_guid.value][near->remote_port];

	near->status = far->status = LINK_DOWN;
	near->state = far->state = reading_of(PORT_DOWN);
}

static void lose(int guid)
{
	nodes[guid]->presence = NODE_MISSING;
	nodes[guid]->unseen_since = reading_of(NOW);
	for (int port = 1; port < 8 && ports[guid][port]; port++) {
		unplug(guid, port);
		ports[guid][port]->status = LINK_UNKNOWN;
		counters[guid][port]->port = HIGHEST_PORT;
	}
}

static void count_up(int guid, int port, enum cable_counter counter, uint64_t amount)
{
	counters[guid][port]->counts[counter] = reading_of(amount + 5);
	ADD(cable_step_table, cable_step_row, .node_guid = reading_of(guid), .port = port,
	    .counter = counter, .from = reading_of(NOW - 2000), .to = reading_of(NOW),
	    .amount = reading_of(amount));
}

static void plan(int host, int leaf, int port)
{
	ADD(planned_cable_table, planned_cable_row, .plan = 1, .line = host,
	    .ends = { { .guid = reading_of(host), .port = 1, .role = ROLE_ADAPTER },
		      { .guid = reading_of(leaf), .port = port, .role = ROLE_SWITCH } });
}

/* Returns the text, with each run of spaces made one. */
static const char *ask_with(const char *list, struct text_options options)
{
	struct snapshot *snapshot = host_snapshot();
	struct buffer names = { 0 };
	struct host_scope *scope;
	LOCAL_BUFFER(text);

	ck_assert(host_list_parse(list, MOST_LISTED_HOSTS, &names, &text));
	checks_run(snapshot);
	scope = host_scope_new(snapshot, &names);
	host_diagnosis_as_text(&text, scope, options);
	printed.length = 0;
	for (size_t i = 0; i < text.length; i++) {
		if (!i || text.data[i] != ' ' || text.data[i - 1] != ' ')
			buffer_putc(&printed, text.data[i]);
	}
	host_scope_free(scope);
	text_list_free(&names);
	snapshot_free(snapshot);
	return buffer_string(&printed);
}

static void ask(const char *list, const char *start)
{
	const char *text = ask_with(list, (struct text_options){ 0 });

	ck_assert_msg(text_starts(text, start), "\"%s\" does not start \"%.1500s\"", start, text);
}

#define shows(part) assert_contains(buffer_string(&printed), part)
#define hides(part) assert_lacks(buffer_string(&printed), part)

static size_t occurrences(const char *part)
{
	size_t count = 0;

	for (const char *next = buffer_string(&printed); (next = strstr(next, part)); next++)
		count++;
	return count;
}

TEST(hosts_show_their_links_and_only_the_switches_between_them)
{
	build_tree(3);
	ask("c11,c21", "OK: no fault found on the 2 links of 2 hosts or the 4 uplinks between");
	shows("c11 mlx5_0/1 leaf1 port 1 Active 200 Gb/s none 0 none 0\n");
	shows("leaf2 1 2 of 2 - none seen 0\n");
	shows("spine1 2 - 2 of 2 none seen 0\n");
	shows("no exact path");
	hides("leaf3");
	hides("c12");
}

TEST(hosts_under_one_leaf_need_no_uplinks)
{
	build_tree(3);
	unplug(LEAF(1), 3);
	ask("c[11-12]", "OK: no fault found on the 2 links of 2 hosts");
	shows("on leaf1, so traffic between them needs no uplinks");
	hides("spine");
}

TEST(hosts_under_one_leaf_depend_on_its_cooling)
{
	build_tree(3);
	ADD(switch_sensor_table, switch_sensor_row, .node_guid = reading_of(LEAF(1)),
	    .temperature = reading_of(110000), .limit = reading_of(105000));
	ADD(switch_fan_table, switch_fan_row, .node_guid = reading_of(LEAF(2)),
	    .too_slow = reading_of(1));
	ask("c[11-12]", "WARNING: overheating: leaf1");
	ask("c21", "WARNING: fan_failed: leaf2");
	ask("c31", "OK");
}

TEST(hosts_are_not_ok_if_the_physical_collector_was_asked_for_and_failed)
{
	build_tree(3);
	ADD(request_table, request_row, .collector = "physical");
	ADD(job_table, job_row, .collector = "physical", .device = "mlx5_0", .port = 1,
	    .success = reading_of(0), .problem = "the port refuses vendor packets");
	ask("c11", "UNKNOWN: the physical collector could not run");
}

TEST(hosts_show_the_symbol_errors_that_only_the_physical_collector_has)
{
	build_tree(3);
	ADD(bit_error_table, bit_error_row, .node_guid = reading_of(LEAF(1)), .port = 1,
	    .symbol_errors = reading_of(7));
	ask("c11", "OK");
	shows("none 0 symbol_error 7 0\n");
}

TEST(hosts_match_in_any_case_with_a_domain_on_either_side_and_once)
{
	build_tree(3);
	TEXT_COPY(nodes[HOST(12)]->node_desc, "C12.example.org HCA-1");
	ask("C11.example.org c12 c11 c12.EXAMPLE.org 0x1000b",
	    "OK: no fault found on the 2 links of 2 hosts");
	ask("c12.other.org", "UNKNOWN: c12.other.org is not found");
	ask("c1,leaf1,0x1001,C1",
	    "UNKNOWN: 3 hosts are not found in the fabric: c1, leaf1, 0x1001");
	hides("factory");
}

TEST(hosts_with_a_factory_description_are_found_only_by_guid)
{
	build_tree(3);
	TEXT_COPY(nodes[HOST(11)]->node_desc, "MT4129 ConnectX7   Mellanox Technologies");
	nodes[HOST(11)]->has_factory_name = 1;
	ask("c12,MT4129", "UNKNOWN: MT4129 is not found");
	shows("1 adapter has a factory description");
	ask("0X000000000001000B", "OK");
	shows("0x000000000001000b/1 leaf1 port 1 Active");
}

TEST(hosts_are_found_by_their_mapped_names_too)
{
	build_tree(3);
	ADD(node_name_table, node_name_row, .node_guid = reading_of(HOST(11)),
	    .name = "gpu7 rail0");
	ask("gpu7", "OK");
	ask("c11", "OK");
	shows("gpu7 rail0/1 leaf1 port 1");
}

TEST(hosts_whose_cable_is_down_are_a_warning_and_come_first)
{
	build_tree(3);
	lose(HOST(21));
	ask("c11,c22", "OK");
	ask("c11,c21,nobody", "WARNING: cable_down: ");
	shows("Switch waiting\n c21 mlx5_0/1 leaf2 port 1 Down - unread - none -\n");
	shows("Not checked: nobody is not found");
	ck_assert_uint_eq(occurrences("\nwarning "), 1);
}

TEST(hosts_whose_link_is_not_active_are_a_warning)
{
	build_tree(3);
	ports[HOST(11)][1]->state = ports[LEAF(1)][1]->state = reading_of(PORT_INIT);
	ask("c11", "WARNING: port_not_active: The cable from c11 mlx5_0 port 1 to leaf1 port 1");
}

TEST(hosts_with_fewer_links_than_their_like_are_a_warning)
{
	build_tree(3);
	TEXT_COPY(nodes[HOST(21)]->node_desc, "c11 mlx5_1");
	TEXT_COPY(nodes[HOST(31)]->node_desc, "login1 mlx5_0");
	ask("c11,login1", "OK");
	ask("c11,c12", "WARNING: too_few_links: c12 has 1 link to the fabric, where hosts like it "
		       "have 2.");
	TEXT_COPY(nodes[HOST(22)]->node_desc, "c12 mlx5_1");
	ask("c11,c12", "OK");
	shows("only traffic from one rail to another needs the uplinks");
}

TEST(hosts_see_a_dead_spine_between_them_as_one_finding)
{
	build_tree(3);
	lose(SPINE(2));
	ask("c11,c21", "CRITICAL: switch_down: spine2 does not answer");
	shows("Most waiting\n spine2 2 - 0 of 2 does not answer -\n leaf1 1 1 of 2 - 1 lost 0\n");
	ck_assert_uint_eq(occurrences("\ncritical ") + occurrences("\nwarning "), 1);
	ask("c11,c12", "OK");
}

TEST(hosts_are_not_blamed_for_an_uplink_elsewhere)
{
	build_tree(3);
	count_up(LEAF(3), 3, CABLE_SYMBOL_ERRORS, 500);
	ask("c11,c21", "OK");
	ask("c11,c31", "WARNING: cable_errors: ");
	shows("leaf3 1 2 of 2 - 1 errors rising");
}

TEST(hosts_are_not_blamed_for_this_machine_unless_it_is_one_of_them)
{
	build_tree(3);
	add_port("mlx5_0")->link.state = reading_of(PORT_INIT);
	ADD(census_table, census_row, .device = "mlx5_0", .port = 1, .masters = reading_of(1));
	nodes[HOST(31)]->is_local = 1;
	ask("c11,c21", "OK");
	shows(" elsewhere, 1 above info");
	ask("c11,c31", "CRITICAL: no_subnet_manager");
}

TEST(hosts_depend_on_the_managers_of_their_own_subnet)
{
	struct census_row *census = ADD(census_table, census_row, .device = "mlx5_0", .port = 1,
					.masters = reading_of(2));

	build_tree(3);
	ask("c11", "CRITICAL: multiple_masters");
	ADD(subnet_table, subnet_row, .device = "mlx5_0", .subnet = "storage");
	TEXT_COPY(census->subnet, "storage");
	ask("c11", "OK");
}

TEST(hosts_see_a_swap_once_from_either_of_its_cables)
{
	build_tree(3);
	plan(HOST(11), LEAF(2), 1);
	plan(HOST(21), LEAF(1), 1);
	ask("c11", "WARNING: miscabled: ");
	ck_assert_uint_eq(occurrences("\nwarning "), 1);
	ask("c21", "WARNING: miscabled: ");
	ck_assert_uint_eq(occurrences("\nwarning "), 1);
	ask("c12,c22", "OK");
}

TEST(hosts_see_a_longer_chain_of_misplaced_cables_once)
{
	build_tree(4);
	for (int leaf = 1; leaf <= 4; leaf++)
		plan(HOST(10 * leaf + 1), LEAF(leaf % 4 + 1), 1);
	ask("c31", "WARNING: miscabled: leaf1 port 1: expected c41");
	ask("c[1-4]1", "WARNING: miscabled: ");
	ck_assert_uint_eq(occurrences("\nwarning "), 1);
}

TEST(hosts_that_run_doctor_have_one_finding_for_their_own_bad_cable)
{
	struct port_row *port = add_port("mlx5_0");

	build_tree(3);
	nodes[HOST(11)]->is_local = 1;
	port->node_guid = reading_of(HOST(11));
	port->link.symbol_error = reading_of(505);
	add_rise(port, "symbol_error", 500, 2);
	count_up(HOST(11), 1, CABLE_SYMBOL_ERRORS, 500);
	ask("c11", "WARNING: link_errors: ");
	ck_assert_uint_eq(occurrences("\nwarning "), 1);
}

TEST(hosts_show_waiting_and_discards_as_they_were_counted)
{
	build_tree(3);
	count_up(LEAF(2), 1, CABLE_WAITING, 3000);
	count_up(LEAF(2), 1, CABLE_DISCARDS, 7);
	count_up(LEAF(1), 4, CABLE_WAITING, 9000);
	counters[HOST(11)][1]->counts[CABLE_WAITING] = reading_of_counter(UINT32_MAX, 32, 0);
	ask("c11,c21", "OK");
	shows("Switch waiting\n c21 mlx5_0/1 leaf2 port 1 Active 200 Gb/s none 0 "
	      "port_xmit_discards 12 (+7 in 2.0 s) 1500\n");
	shows("none counter full none 0\n");
	shows("Waiting at\n leaf1 1 2 of 2 - none seen 4500 port 4 to spine2\n");
	shows("The most waiting is 4500 ticks a second, at leaf1 port 4.");
}

TEST(hosts_with_unread_counters_are_not_called_healthy)
{
	build_tree(3);
	counters[HOST(11)][1]->port = counters[LEAF(2)][3]->port = HIGHEST_PORT;
	ask("c11,c21", "UNKNOWN: the counters of 2 of the 12 ports");
	shows("leaf1 port 1 Active 200 Gb/s unread unread none 0\n");
	shows("leaf2 1 2 of 2 - 1 unread 0 (1 unread)\n");
}

TEST(hosts_have_no_waiting_after_one_look)
{
	build_tree(3);
	ADD(process_table, process_row, .window = reading_of(0));
	ask("c11",
	    "OK: no fault found on the 1 link of 1 host; rising errors and waiting are unread");
	shows("none unread none unread\n");
}

TEST(hosts_in_a_report_of_one_sweep_have_no_waiting)
{
	build_tree(3);
	outlook->watched_since = outlook->swept_at;
	ask("c11", "OK: no fault found on the 1 link of 1 host\n");
	counters[HOST(11)][1]->counts[CABLE_WAITING] = reading_of(5);
	ask("c11",
	    "OK: no fault found on the 1 link of 1 host; rising errors and waiting are unread");
	shows("none unread none unread\n");
}

TEST(hosts_need_a_fabric)
{
	ask("c11", "UNKNOWN: no InfiniBand fabric was swept\n");
	hides("Not found");
}

TEST(hosts_by_the_hundred_stay_brief_and_lose_no_fault_to_a_cap)
{
	build_tree(90);
	for (int leaf = 1; leaf <= 90; leaf++)
		lose(HOST(10 * leaf + 1));
	ask("c901", "WARNING: cable_down: ");
	ask("c[1-90][1-2]", "WARNING: cable_down: ");
	ck_assert_uint_eq(occurrences("Evidence:"), 8);
	shows("\nwarning cable_down: and 82 more; --verbose lists them\n");
	shows("\n and 164 more; --verbose lists them\n");
	shows("\n and 76 more; --verbose lists them\n");

	ask_with("c[1-90][1-2]", (struct text_options){ .verbose = true });
	ck_assert_uint_eq(occurrences("\nwarning cable_down"), 90);
	ck_assert_uint_eq(occurrences(" mlx5_0/1 "), 180);
	hides("--verbose");
}
