/* What the checks and the map make of bit errors, cables and switches' sensors. */
#include "render/map/map_page.h"
#include "support/site.h"
#include "support/transceiver.h"

/* The cable of these tests goes from leaf2 port 7 to spine2 port 3. */
#define LEAF site_node("leaf2")->node_guid
#define SPINE site_node("spine2")->node_guid

/* What an NDR link carries in a day. */
#define BITS_A_DAY (UINT64_C(400000000000) * 86400)

static void count_symbol_errors(uint64_t total)
{
	site_count("leaf2", 7, CABLE_SYMBOL_ERRORS, total);
	site_sweep();
}

static void sweep_for(int minutes)
{
	for (int sweep = 0; sweep < 2 * minutes; sweep++)
		site_sweep();
}

/* NVIDIA's figures: on NDR, 3 errors in 12 minutes or 4 in 125. */
FIRES(cable_errors, WARNING, for_three_symbol_errors_on_ndr)
{
	site_build();
	count_symbol_errors(3);
	site_show();
	says("symbol_error by 3 in 30 s at leaf2");
	says("at least 1e-14 symbol errors a bit, and the limit is 1e-14");
}

FIRES(cable_errors, INFO, for_two_symbol_errors_on_ndr)
{
	site_build();
	count_symbol_errors(2);
	site_show();
}

static void count_one_every_half_hour(uint64_t times)
{
	site_build();
	for (uint64_t total = 1; total <= times; total++) {
		count_symbol_errors(total);
		sweep_for(30);
	}
	site_show();
}

FIRES(cable_errors, WARNING, for_four_symbol_errors_in_two_hours)
{
	count_one_every_half_hour(4);
	says("the limit is 1e-15");
}

FIRES(cable_errors, INFO, for_three_symbol_errors_in_two_hours)
{
	count_one_every_half_hour(3);
}

FIRES(cable_errors, INFO, once_the_longer_span_has_passed)
{
	site_build();
	count_symbol_errors(50);
	sweep_for(120);
	assert_contains(site_faults(), "cable_errors");
	sweep_for(15);
	site_show();
}

static struct bit_error_row *add_day_of_bits(uint64_t symbol_errors)
{
	return ADD(bit_error_table, bit_error_row, .node_guid = LEAF, .port = 7,
		   .since_clear = reading_of(86400000), .received_bits = reading_of(BITS_A_DAY),
		   .raw_errors = reading_of(BITS_A_DAY / 1000000),
		   .effective_errors = reading_of(0), .symbol_errors = reading_of(symbol_errors));
}

static void build_and_show(void)
{
	site_build();
	site_show();
}

FIRES(cable_errors, WARNING, is_a_work_order)
{
	struct bit_error_row *errors;

	build_and_show();
	errors = add_day_of_bits(3456);
	errors->lane_errors[0] = errors->lane_errors[1] = errors->lane_errors[3] = reading_of(10);
	errors->lane_errors[2] = reading_of(970);
	add_fabric_module(LEAF, 7, "S1")->module.received.lanes[2] = MICROWATTS(50);
	add_fabric_module(SPINE, 3, "S1");
	says("from leaf2 port 7 to spine2 port 3 has had too many errors");
	never_says("perfquery");
	says("the cable is Acme AOC-10, serial S1");
	says("at leaf2, lane 3 receives -13.0 dBm");
	says("1e-13 symbol errors a bit since its last reset, and the limit is 1e-14");
	says("lane 3 has 97% of the raw errors at leaf2");
}

FIRES(cable_errors, WARNING, names_a_faint_lane_that_is_within_its_alarms)
{
	build_and_show();
	add_day_of_bits(3456);
	add_fabric_module(LEAF, 7, "S1")->module.received.lanes[1] = MICROWATTS(500);
	says("lane 2 receives the least light at leaf2, -3.0 dBm");
}

FIRES(cable_errors, WARNING, names_no_lane_where_all_are_alike)
{
	build_and_show();
	add_day_of_bits(3456);
	add_fabric_module(LEAF, 7, "S1")->module.received.lanes[1] = MICROWATTS(700);
	never_says("lane");
}

FIRES(cable_errors, INFO, for_an_average_within_the_limit)
{
	build_and_show();
	add_day_of_bits(345);
	says("has counted 345 errors");
}

FIRES(cable_errors, INFO, for_an_average_that_a_drop_may_explain)
{
	site_build();
	site_count("leaf2", 7, CABLE_DROPS, 1);
	site_restart();
	site_sweep();
	site_show();
	add_day_of_bits(3456);
	says("1e-13 symbol errors a bit");
}

FIRES(cable_errors, INFO, for_an_average_that_was_watched_and_stood_still)
{
	site_build();
	sweep_for(12);
	site_show();
	add_day_of_bits(3456);
}

FIRES(cable_errors, WARNING, from_the_register_where_the_swept_counter_stands_still)
{
	site_build();
	sweep_for(12);
	site_show();
	add_other_rise(&bit_error_table, add_day_of_bits(100), "symbol_errors", 3, 600);
	says("symbol_error by 3 in 10 min");
}

/* The memory forgives these drops, so only the physical collector can say that there was one. */
FIRES(cable_errors, INFO, for_a_rise_of_the_register_while_the_far_switch_restarted)
{
	struct bit_error_row *errors;

	site_build();
	sweep_for(12);
	site_set("spine2", SITE_OFF);
	site_count("leaf2", 7, CABLE_DROPS, 1);
	site_sweep();
	site_set("spine2", SITE_WELL);
	sweep_for(2);
	site_show();
	errors = add_day_of_bits(100);
	add_other_rise(&bit_error_table, errors, "symbol_errors", 30, 600);
	add_other_rise(&bit_error_table, errors, "interruptions", 1, 600);
}

FIRES(link_errors, WARNING, is_the_work_order_for_this_hosts_own_cable)
{
	struct port_row *port = add_port("mlx5_0");

	site_build();
	port->node_guid = site_node("host1")->node_guid;
	port->link.symbol_error = reading_of(500);
	add_rise(port, "symbol_error", 500, 30);
	site_count("host1", 1, CABLE_SYMBOL_ERRORS, 500);
	site_sweep();
	site_show();
	add_fabric_module(port->node_guid, 1, "S1")->module.received.lanes[2] = MICROWATTS(50);
	says("serial S1");
	says("lane 3 receives -13.0 dBm");
}

QUIET(cable_errors, for_raw_errors)
{
	build_and_show();
	add_day_of_bits(0);
}

FIRES(cable_down, WARNING, says_why_and_which_cable)
{
	struct fabric_module_row *row;

	site_build();
	site_unplug("leaf2", 7);
	site_sweep();
	site_show();
	ADD(down_reason_table, down_reason_row, .node_guid = LEAF, .port = 7,
	    .reason = "cable_unplugged", .blame = BLAME_LOCAL);
	row = add_fabric_module(SPINE, 3, "S1");
	row->module.received.lanes[0] = reading_of(0);
	row->module.received.lanes[1] = MICROWATTS(50);
	says("leaf2 gives the reason for the last drop as \"cable unplugged, at this end\"");
	says("the plug at spine2 is Acme AOC-10, serial S1");
	says("lane 1 receives no light");
}

FIRES(module_alarm, WARNING, at_the_end_whose_laser_fails)
{
	build_and_show();
	add_fabric_module(LEAF, 7, "S1")->module.received.lanes[1] = MICROWATTS(40);
	add_fabric_module(SPINE, 3, "S2")->module.transmitted.lanes[1] = MICROWATTS(50);
	says("The module in spine2 port 3 is past its own limits: lane 2 sends -13.0 dBm");
	says("serial S2");
	says("its cable leads to leaf2 port 7");
}

FIRES(module_alarm, WARNING, once_for_the_heat_of_a_switchs_split_cage)
{
	build_and_show();
	add_fabric_module(LEAF, 7, "S1")->module.temperature = CELSIUS(80);
	add_fabric_module(LEAF, 8, "S1")->module.temperature = CELSIUS(80);
}

QUIET(module_alarm, for_a_sound_cable_of_the_fabric)
{
	build_and_show();
	add_fabric_module(LEAF, 7, "S1");
}

static void add_switch_sensor(int sensor, uint64_t millidegrees)
{
	ADD(switch_sensor_table, switch_sensor_row, .node_guid = LEAF, .sensor = sensor,
	    .name = "asic", .temperature = reading_of(millidegrees), .limit = reading_of(105000));
}

static struct switch_fan_row *add_fan(int fan, uint64_t rpm, bool is_too_slow)
{
	return ADD(switch_fan_table, switch_fan_row, .node_guid = LEAF, .fan = fan,
		   .rpm = reading_of(rpm), .too_slow = reading_of(is_too_slow),
		   .too_fast = reading_of(0));
}

static void add_identity(void)
{
	ADD(switch_table, switch_row, .node_guid = LEAF, .part = "SW-64", .serial = "X<1>",
	    .firmware_version = "31.2012.1068", .uptime = reading_of(90060));
}

FIRES(overheating, WARNING, once_for_a_switch)
{
	build_and_show();
	add_switch_sensor(0, 110125);
	add_switch_sensor(1, 107000);
	add_identity();
	says("leaf2 is too hot: its sensor 0 (asic) reads 110.1 C, and its own limit is 105.0 C.");
	says("the switch is SW-64, serial X<1>");
}

QUIET(overheating, for_a_warm_switch)
{
	build_and_show();
	add_switch_sensor(0, 104875);
}

FIRES(fan_failed, WARNING, by_the_switchs_own_verdict)
{
	build_and_show();
	add_fan(1, 9000, false);
	add_fan(2, 2100, true);
	says("leaf2 has 1 of its 2 fans out of their range of speed.");
	says("fan 2 is too slow, at 2100 rpm");
}

FIRES(fan_failed, WARNING, for_one_that_stands_still_in_a_switch_with_no_verdict)
{
	build_and_show();
	add_fan(1, 0, false)->too_slow = (struct reading){ 0 };
	says("fan 1 is stopped");
}

QUIET(fan_failed, for_a_slow_fan_that_the_switch_accepts)
{
	build_and_show();
	add_fan(1, 2100, false);
}

TEST(a_switchs_page_shows_its_physical_layer)
{
	struct map_request request = { .metrics_path = "/metrics" };
	struct snapshot *snapshot;
	LOCAL_BUFFER(page);
	char guid[32];

	build_and_show();
	add_identity();
	add_switch_sensor(0, 61000);
	add_fan(2, 2100, true);
	add_day_of_bits(12);
	add_fabric_module(LEAF, 7, "<script>")->module.received.lanes[2] = MICROWATTS(50);
	ADD(down_reason_table, down_reason_row, .node_guid = LEAF, .port = 8,
	    .reason = "cable_unplugged");
	TEXT_FORMAT(guid, "0x%016lx", (unsigned long)LEAF.value);
	request.node = guid;
	snapshot = host_snapshot();
	checks_run(snapshot);
	ck_assert(map_page(&page, snapshot, &request));
	snapshot_free(snapshot);
	assert_contains(buffer_string(&page), "31.2012.1068");
	assert_contains(buffer_string(&page), "1 d 1 h 1 min");
	assert_contains(buffer_string(&page), "0 asic: 61.0 C");
	assert_contains(buffer_string(&page), "<b>2: 2100 (too slow)</b>");
	assert_contains(buffer_string(&page), "<b>-13.0 dBm (weak)</b>");
	assert_contains(buffer_string(&page), "raw</span> 1e-06");
	assert_contains(buffer_string(&page), "symbol_error 12");
	assert_contains(buffer_string(&page), "<td>cable unplugged</td>");
	assert_contains(buffer_string(&page), "module alarm");
	assert_lacks(buffer_string(&page), "<script>");
	assert_lacks(buffer_string(&page), "X<1>");
}
