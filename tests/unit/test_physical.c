/* The physical collector's manners over hours, which only a clock of the test's own can show. */
#include "access/mad/engine.h"
#include "rows/physical.h"
#include "support/clock.h"
#include "support/network.h"
#include "test.h"

#define SLICES 20
#define N_HOSTS 30
#define SPARE_PORT 33

/* A register's number, and above that the page of PDDR. */
enum {
	BIT_ERRORS = 0x5008,
	LINK_STATE = 0x5031,
	MODULE = 0x35031,
	DOWN_REASON = 0x65031,
	SYSTEM = 0x9021,
	ANY_REGISTER = -1,
};

#define AT_LINK_DOWNED 7

static struct fake_node *leaf, *hosts[N_HOSTS];
static enum fate (*standard_respond)(const struct packet *request, struct buffer *reply);

/* What is special about one node's firmware. The others are healthy, with copper cables. */
static struct {
	struct fake_node *node;
	enum fate fate;
	uint16_t status;
	int only; /* the register that `fate` and `status` are for, or 0 for every vendor packet */
	bool is_other_makers, is_optical, numbers_ports_oddly;
	int64_t delay;
	uint64_t symbol_errors;
} odd;

static uint32_t uptime = 1000;
static struct buffer asked; /* struct packet: the vendor packets of the latest run */

static uint16_t lid_of(const struct fake_node *node)
{
	return node->ports[node->is_switch ? 0 : 1].lid;
}

static struct fake_node *node_at(uint16_t lid)
{
	for (size_t i = 0; i < N_HOSTS; i++) {
		if (lid_of(hosts[i]) == lid)
			return hosts[i];
	}
	return leaf;
}

static int register_of(const struct packet *packet)
{
	int number = (int)get_number(packet->mad, AT_MODIFIER, 4);

	return number == LINK_STATE ? packet->mad[AT_REGISTER + 7] << 16 | number : number;
}

static void fill_register(const struct fake_node *node, int number, uint8_t *contents)
{
	unsigned int port = contents[1];

	if (node == odd.node && odd.numbers_ports_oddly)
		port = (port + 1) / 2;
	if (number == LINK_STATE)
		contents[12] = node->ports[port].far ? 3 : 2;
	if (number == DOWN_REASON)
		contents[15] = 23;
	if (number == BIT_ERRORS && node == odd.node)
		put_number(contents, 24, 8, odd.symbol_errors);
	if (number == MODULE)
		contents[12] = node->ports[port].far ? 0x30 : 0x40;
	if (number == MODULE && node == odd.node && odd.is_optical) {
		contents[12] = 0x10;
		contents[166] = 0x1f;
		put_number(contents, 144, 2, contents[4] ? 3162 : 5);
	}
}

static enum fate respond(const struct packet *request, struct buffer *reply)
{
	struct fake_node *node = node_at(request->lid);
	uint8_t *mad = (uint8_t *)reply->data;

	if (request->class != CLASS_VENDOR) {
		enum fate fate = standard_respond(request, reply);

		if (request->attribute == NODE_INFO)
			put_number(mad, AT_DATA + 37, 3,
				   node == odd.node && odd.is_other_makers ? 0x1175 : 0x2c9);
		return fate;
	}
	buffer_add(&asked, request, sizeof(*request));
	if (request->attribute == GENERAL_INFO) {
		put_number(mad, AT_GENERAL_INFO + 28, 4, uptime);
		put_number(mad, AT_GENERAL_INFO + 128, 4, 1 << 20);
	} else {
		fill_register(node, register_of(request), mad + AT_REGISTER);
	}
	if (node != odd.node || (odd.only && odd.only != register_of(request)))
		return ANSWERED;
	clock_advance(odd.delay);
	put_number(mad, AT_STATUS, 2, odd.status);
	return odd.fate;
}

/* This machine is host 0. Host i is on port i + 1 of the leaf. */
static void build(void)
{
	leaf = add_switch(0xa000, 36);
	for (int i = 0; i < N_HOSTS; i++) {
		hosts[i] = add_host(0x100 * (i + 1UL));
		plug(hosts[i], 1, leaf, i + 1);
	}
	make_local("hca", hosts[0], 1);
	start_manager(&leaf->ports[0], SM_MASTER, 0);
	standard_respond = kernel.respond;
	kernel.respond = respond;
}

static void run_job(void)
{
	asked.length = 0;
	run_collector("physical");
}

/* Each of these gives every node one turn. */
static void run_intervals(int count)
{
	asked.length = 0;
	for (int i = 0; i < count * SLICES; i++)
		run_collector("physical");
}

static size_t times_asked(const struct fake_node *node, int number)
{
	size_t count = 0;

	for (size_t i = 0; i < BUFFER_COUNT(&asked, struct packet); i++) {
		const struct packet *packet = &BUFFER_ITEMS(&asked, struct packet)[i];

		if (packet->lid == lid_of(node) &&
		    (number == ANY_REGISTER || number == register_of(packet)))
			count++;
	}
	return count;
}

static size_t count_ports(void)
{
	return count_series("rdma_fabric_port_physical_received_bytes_total");
}

static bool has_gap(const struct fake_node *node, const char *reason)
{
	return text_equal(series("rdma_fabric_node_physical_missing{node_guid=\"0x%016x\","
				 "reason=\"%s\"",
				 (unsigned int)node->guid, reason),
			  "1");
}

static void ignore(void *data, const struct mad_request *request, const struct mad_answer *answer)
{
	(void)data;
	(void)request;
	ck_assert_int_eq(answer->error, 0);
}

static enum fate echo(const struct packet *request, struct buffer *reply)
{
	(void)request;
	(void)reply;
	return ANSWERED;
}

/* The stand-in kernel fails the test at a Set, a clear or reset bit, or any other attribute. */
TEST_TIMES(no_vendor_question_can_change_a_node_whatever_its_caller_gives, N_VENDOR_QUESTIONS)
{
	struct mad_request request = { MAD_VENDOR, .attribute = 0x50, .lid = 1, .question = _i,
				       .done = ignore };
	struct mad_engine engine = { 0 };

	kernel.respond = echo;
	ck_assert_int_eq(mad_open(&engine, &(struct target){ "hca", 1 }, 0xfeed), 0);
	ck_assert(!mad_can_send(&engine, MAD_VENDOR));
	ck_assert_int_eq(mad_allow_vendor(&engine), 0);
	for (unsigned int index = 0; index <= UINT8_MAX; index++) {
		request.port = index;
		mad_queue(&engine, &request);
	}
	ck_assert_int_eq(mad_run(&engine, NULL, NEVER), 0);
	ck_assert_uint_eq(n_sent(), UINT8_MAX + 1);
	mad_release(&engine);
}

TEST(the_first_job_reads_everything_one_question_at_a_time_and_at_a_bounded_pace)
{
	int64_t took;

	build();
	took = run_collector("physical");
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
	ck_assert_uint_eq(count_series("rdma_fabric_node_physical_missing"), 0);
	ck_assert_uint_eq(kernel.most_to_one_lid, 1);
	ck_assert_uint_gt(kernel.most_gmps, 1);
	ck_assert_int_ge(took + MILLISECOND, (int64_t)n_sent() * 80 * MICROSECOND);
}

static bool always(void)
{
	return true;
}

static int64_t sweep_ends_at;

static bool until_the_sweep_ends(void)
{
	ck_assert(clock_now() >= sweep_ends_at || !kernel.open_ports);
	return clock_now() < sweep_ends_at;
}

TEST(a_job_waits_for_a_sweep_to_end)
{
	build();
	sweep_ends_at = clock_now() + 30 * SECOND + 2 * SECOND;
	run.must_give_way = until_the_sweep_ends;

	ck_assert_int_eq(run_collector("physical") / (100 * MILLISECOND), 20);
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}

TEST(beside_sweeps_that_never_end_a_job_goes_on_slowly)
{
	int64_t took;

	build();
	run.must_give_way = always;
	took = run_collector("physical") - run.timeout / 4;

	ck_assert_int_ge(took, ((int64_t)n_sent() - 3) * 2 * MILLISECOND);
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}

TEST(later_turns_are_spread_over_the_interval_and_every_job_has_every_row)
{
	size_t turns = 0;

	build();
	run_job();
	for (int slice = 0; slice < SLICES; slice++) {
		run_job();
		ck_assert_uint_le(n_sent_of(CLASS_VENDOR, GENERAL_INFO), 2);
		ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
		turns += n_sent_of(CLASS_VENDOR, GENERAL_INFO);
	}
	ck_assert_uint_eq(turns, N_HOSTS + 1);
	ck_assert_uint_le(network.discoveries, 2);
}

TEST(a_row_says_how_old_its_reading_is)
{
	const struct bit_error_row *row;

	build();
	run_job();
	run_job();
	run_job();
	row = view_first(snapshot_view(run.snapshot, &bit_error_table));
	ck_assert_uint_eq(row->node_guid.value, hosts[0]->guid);
	ck_assert_uint_eq(row->age.value / 1000, 60);
}

TEST(what_cannot_change_is_asked_once)
{
	build();
	odd.node = hosts[3];
	odd.is_optical = true;
	run_job();
	ck_assert_uint_eq(times_asked(hosts[3], MODULE), 2);

	run_intervals(3);
	ck_assert_uint_eq(times_asked(hosts[2], BIT_ERRORS), 3);
	ck_assert_uint_eq(times_asked(hosts[2], MODULE), 0);
	ck_assert_uint_eq(times_asked(hosts[3], MODULE), 3);
	ck_assert_uint_eq(times_asked(leaf, MODULE), 3UL * (36 - N_HOSTS));
	ck_assert_uint_eq(times_asked(leaf, SYSTEM) + times_asked(leaf, LINK_STATE), 0);
	ck_assert_uint_eq(times_asked(leaf, DOWN_REASON), 0);
	ck_assert_uint_eq(count_series("rdma_fabric_port_module_info"), 2UL * N_HOSTS);
}

static const struct {
	uint8_t before, after;
	size_t modules, reasons;
} drops[] = {
	{ 0, 1, 1, 1 },	    { 4, 4, 0, 0 }, { 4, 0, 1, 0 }, /* cleared by another tool */
	{ 4, 1, 1, 1 },					    /* cleared, and down since */
	{ 255, 255, 2, 2 }, /* full, so that a drop would not show */
};

TEST_EACH(a_drop_between_turns_has_the_cable_and_the_reason_read_once, drops)
{
	build();
	hosts[5]->ports[1].counters[AT_LINK_DOWNED] = drops[_i].before;
	run_job();
	ck_assert_uint_eq(times_asked(hosts[5], DOWN_REASON), drops[_i].before > 0);

	hosts[5]->ports[1].counters[AT_LINK_DOWNED] = drops[_i].after;
	run_intervals(2);
	ck_assert_uint_eq(times_asked(hosts[5], MODULE), drops[_i].modules);
	ck_assert_uint_eq(times_asked(hosts[5], DOWN_REASON), drops[_i].reasons);
	ck_assert_uint_eq(count_series("rdma_fabric_port_down_reason_info"),
			  drops[_i].before || drops[_i].after);
}

TEST(a_switch_that_has_restarted_is_taken_on_trust_no_longer)
{
	build();
	run_job();
	uptime = 5;
	odd.node = leaf;
	odd.numbers_ports_oddly = true;
	run_intervals(1);

	ck_assert_uint_eq(times_asked(leaf, SYSTEM), 1);
	ck_assert_uint_eq(times_asked(leaf, BIT_ERRORS), 0);
	ck_assert(has_gap(leaf, "port_numbering"));
	ck_assert_uint_eq(count_ports(), N_HOSTS);
}

static void pull_a_cable_after_the_discovery(void)
{
	if (network.discoveries && leaf->ports[9].far)
		unplug(leaf, 9);
}

TEST(a_link_that_drops_during_the_comparison_does_not_cost_the_switch)
{
	build();
	network.before_packet = pull_a_cable_after_the_discovery;
	run_job();

	ck_assert(!has_gap(leaf, "port_numbering"));
	ck_assert_uint_eq(count_ports(), 2UL * (N_HOSTS - 1));
	ck_assert_uint_eq(times_asked(leaf, DOWN_REASON), 1);
}

static const struct {
	enum fate fate;
	uint16_t status;
	int only;
	size_t packets_in_turn;
	const char *reason;
} failures[] = {
	{ TIMED_OUT, 0, 0, 2, "silent" },
	{ ANSWERED, STATUS_UNSUPPORTED, 0, 1, "refused" },
	{ ANSWERED, STATUS_BUSY, 0, 2, "refused" },
	{ TIMED_OUT, 0, BIT_ERRORS, 6, "silent" },
	{ ANSWERED, 0x14, BIT_ERRORS, N_HOSTS, "refused" },
};

TEST_EACH(a_question_that_fails_is_put_ever_less_often_until_it_works, failures)
{
	int counted = failures[_i].only ? failures[_i].only : ANY_REGISTER;

	build();
	odd.node = leaf;
	odd.fate = failures[_i].fate;
	odd.status = failures[_i].status;
	odd.only = failures[_i].only;
	run_job();
	ck_assert_uint_eq(times_asked(leaf, counted), failures[_i].packets_in_turn);

	/* It is put in turns 2, 4, 7 and 12. */
	run_intervals(19);
	ck_assert_uint_eq(times_asked(leaf, counted), 4 * failures[_i].packets_in_turn);
	ck_assert(has_gap(leaf, failures[_i].reason));
	ck_assert_uint_eq(count_ports(), N_HOSTS);

	odd.node = NULL;
	run_intervals(5);
	ck_assert(!has_gap(leaf, failures[_i].reason));
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}

TEST(a_cage_that_refused_while_it_was_empty_is_read_as_soon_as_it_has_a_link)
{
	build();
	odd.node = leaf;
	odd.status = 0x1c;
	odd.only = MODULE;
	run_intervals(12);
	odd.node = NULL;
	plug(hosts[1], 2, leaf, SPARE_PORT);
	run_intervals(1);

	ck_assert_str_eq(series("rdma_fabric_port_module_info{node_guid=\"0x%016x\",port=\"%d\"",
				0xa000, SPARE_PORT),
			 "1");
}

TEST(a_node_that_falls_silent_loses_its_readings_in_its_next_turn)
{
	build();
	run_job();
	odd.node = hosts[7];
	odd.fate = TIMED_OUT;
	run_intervals(1);

	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS - 1);
	ck_assert_uint_eq(count_series("rdma_fabric_port_module_info"), 2UL * N_HOSTS - 1);
}

TEST(no_vendor_packet_goes_to_another_makers_node_that_has_taken_over_a_lid)
{
	uint16_t taken;

	build();
	run.config.topology_interval = 24 * HOUR;
	odd.node = hosts[4];
	odd.is_other_makers = true;
	run_job();
	ck_assert(has_gap(hosts[4], "other_maker"));

	taken = hosts[6]->ports[1].lid;
	hosts[6]->ports[1].lid = hosts[4]->ports[1].lid;
	hosts[4]->ports[1].lid = taken;
	run_intervals(3);
	ck_assert_uint_eq(times_asked(hosts[4], ANY_REGISTER), 0);
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS - 1);
}

TEST(the_aggregation_node_and_its_port_are_left_alone)
{
	build();
	hosts[9]->device_id = 0xcf09;
	run_job();

	ck_assert_uint_eq(times_asked(hosts[9], ANY_REGISTER), 0);
	ck_assert_uint_eq(times_asked(leaf, LINK_STATE), 35);
	ck_assert_uint_eq(count_ports(), 2UL * (N_HOSTS - 1));
}

TEST(each_port_of_an_adapter_is_asked_by_its_own_lid)
{
	build();
	plug(hosts[1], 2, leaf, SPARE_PORT);
	run_job();

	for (size_t i = 0; i < BUFFER_COUNT(&asked, struct packet); i++) {
		const struct packet *packet = &BUFFER_ITEMS(&asked, struct packet)[i];

		if (packet->lid == hosts[1]->ports[2].lid)
			ck_assert_uint_eq(packet->mad[AT_REGISTER + 1], 2);
	}
	ck_assert_uint_eq(count_ports(), 2UL * (N_HOSTS + 1));
}

TEST(a_slow_switch_gets_half_of_a_job_and_keeps_what_it_gave)
{
	build();
	odd.node = leaf;
	odd.only = BIT_ERRORS;
	odd.delay = 900 * MILLISECOND;

	ck_assert_int_lt(run_collector("physical"), run.timeout / 2 + 2 * SECOND);
	ck_assert(has_gap(leaf, "too_slow"));
	ck_assert(!run.outcome.truncated);
	ck_assert_uint_gt(count_ports(), N_HOSTS + 10);
}

TEST(nodes_that_a_job_had_no_time_for_go_first_in_the_next)
{
	build();
	run.timeout = 60 * MILLISECOND;
	run_job();
	ck_assert(run.outcome.truncated);
	ck_assert_uint_lt(count_ports(), 2UL * N_HOSTS);

	run.timeout = MINUTE;
	run_job();
	ck_assert(!run.outcome.truncated);
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}

TEST(doctor_looks_again_only_at_ports_that_have_errors)
{
	build();
	run.config.diagnosing = true;
	odd.node = hosts[8];
	odd.symbol_errors = 5;
	run_job();
	ck_assert(run.outcome.look_again);

	odd.symbol_errors = 50;
	run_job();
	ck_assert_uint_eq(BUFFER_COUNT(&asked, struct packet), 1);
	ck_assert_str_eq(series("rdma_fabric_port_bit_errors_total{node_guid=\"0x%016x\","
				"port=\"1\",stage=\"symbol\"",
				0x900),
			 "50");
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}

TEST(nothing_is_asked_until_a_manager_has_given_out_lids)
{
	uint16_t manager;

	build();
	manager = network.sm_lid;
	network.sm_lid = 0;
	run_job();
	ck_assert_uint_eq(asked.length + network.discoveries, 0);

	network.sm_lid = manager;
	run_job();
	ck_assert(!run.outcome.look_again);
	ck_assert_uint_eq(count_ports(), 2UL * N_HOSTS);
}
