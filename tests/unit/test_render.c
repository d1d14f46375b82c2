#include "number.h"
#include "rows/port.h"
#include "rows/sm.h"
#include "snapshot/node_names.h"
#include "support/exposition.h"
#include "test.h"

static struct config config;
static struct snapshot *snapshot;

static void *add_row(const struct table *table)
{
	if (!snapshot)
		snapshot = snapshot_new(&config);
	return rows_add(snapshot_own_rows(snapshot), table);
}

static const char *render(const struct syntax *syntax)
{
	static struct buffer out;

	out.length = 0;
	snapshot_seal(snapshot);
	return render_all(&out, snapshot, syntax, SIZE_MAX);
}

/* The text without its comments, once it has been found well formed. */
static const char *samples(void)
{
	static struct buffer out;
	const char *line = render(&prometheus_syntax);

	ck_assert_pstr_eq(exposition_fault(line), NULL);
	for (size_t length; *line; line += length) {
		length = strcspn(line, "\n") + 1;
		if (*line != '#')
			buffer_add(&out, line, length);
	}
	return buffer_string(&out);
}

static struct port_row *add_port(const char *device)
{
	struct port_row *row = add_row(&port_table);

	TEXT_COPY(row->device, device);
	row->port = 1;
	return row;
}

static void add_hw_counter(const char *device, const char *name, uint64_t value)
{
	struct hw_counter_row *row = add_row(&port_hw_table);

	TEXT_COPY(row->device, device);
	TEXT_COPY(row->name, name);
	row->port = 1;
	row->value = reading_of(value);
}

static const struct {
	uint64_t value;
	unsigned int shift;
	int exponent;
	const char *text;
} numbers[] = {
	{ 0, 0, 0, "0" },
	{ 9007199254740993, 0, 0, "9007199254740993" },
	{ UINT64_MAX, 0, 0, "18446744073709551615" },
	{ UINT64_C(1) << 62, 2, 0, "18446744073709551616" },
	{ UINT64_MAX, 2, 0, "73786976294838206460" },
	{ UINT64_MAX, 3, 0, "147573952589676412920" },
	{ 0, 0, -3, "0.000" },
	{ 42, 0, -6, "0.000042" },
	{ 1700000000123, 0, -3, "1700000000.123" },
	{ 25, 0, 6, "25000000" },
	{ 0, 0, 6, "0" },
	{ UINT64_MAX, MAX_SHIFT, MAX_EXPONENT,
	  "170141183460469231722463931679029329920000000000000000000" },
};

TEST_EACH(numbers_print_exactly, numbers)
{
	LOCAL_BUFFER(out);

	number_append(&out, reading_of_counter(numbers[_i].value, 64, numbers[_i].shift),
		      numbers[_i].exponent);
	ck_assert_str_eq(buffer_string(&out), numbers[_i].text);
}

TEST(a_zero_that_was_read_has_a_series_and_what_was_not_has_none)
{
	struct port_row *row = add_port("hca");

	row->link.symbol_error = reading_of(0);
	row->link.vl15_dropped = (struct reading){ .value = 7, .state = READING_FAILED };
	ck_assert_str_eq(
		samples(),
		"rdma_port_errors_total{device=\"hca\",port=\"1\",type=\"symbol_error\"} 0\n");
}

TEST(only_a_full_counter_is_flagged)
{
	struct port_row *row = add_port("hca");

	row->link.link_downed = reading_of_counter(255, 8, 0);
	row->link.transmit_wait = reading_of_counter(4294967294, 32, 0);
	ck_assert_str_eq(
		samples(),
		"rdma_port_link_downed_total{device=\"hca\",port=\"1\"} 255\n"
		"rdma_port_transmit_wait_ticks_total{device=\"hca\",port=\"1\"} 4294967294\n"
		"rdma_port_at_ceiling{device=\"hca\",port=\"1\",type=\"link_downed\"} 1\n");
}

TEST(unknown_labels_are_empty_but_an_unnamed_subnet_is_left_out)
{
	struct port_row *row = add_port("a\"b");

	row->info = reading_of(1);
	row->node_guid = reading_of(0x2C903ABCDEF);
	ck_assert_str_eq(samples(),
			 "rdma_port_info{device=\"a\\\"b\",port=\"1\",link_layer=\"\",netdev=\"\","
			 "node_guid=\"0x000002c903abcdef\",port_guid=\"\",function=\"\"} 1\n");
}

TEST(the_node_name_map_replaces_descriptions)
{
	struct sm_row *row = add_row(&sm_table);
	LOCAL_BUFFER(error);

	config.node_names = node_names_parse(BYTES("0x10 rack\\4\n0x11 the port"), &error);
	*row = (struct sm_row){ "hca",
				1,
				"compute",
				"its own",
				.guid = reading_of(0x11),
				.node_guid = reading_of(0x10),
				.lid = reading_of(7),
				.info = reading_of(1) };
	ck_assert_str_eq(samples(), "rdma_sm_info{device=\"hca\",port=\"1\",subnet=\"compute\","
				    "sm_guid=\"0x0000000000000011\",sm_node_desc=\"rack\\\\4\","
				    "sm_lid=\"7\"} 1\n");
}

TEST(hw_counters_are_grouped_by_name_across_devices)
{
	config.compat = true;
	add_hw_counter("a", "out_of_buffer", 1);
	add_hw_counter("a", "active_qps", 2);
	add_hw_counter("b", "out_of_buffer", 3);
	ck_assert_str_eq(samples(),
			 "rdma_port_hw_active_qps{device=\"a\",port=\"1\"} 2\n"
			 "rdma_port_hw_out_of_buffer_total{device=\"a\",port=\"1\"} 1\n"
			 "rdma_port_hw_out_of_buffer_total{device=\"b\",port=\"1\"} 3\n"
			 "node_infiniband_out_of_buffer_drops_total{device=\"a\",port=\"1\"} 1\n"
			 "node_infiniband_out_of_buffer_drops_total{device=\"b\",port=\"1\"} 3\n");
}

TEST(json_has_the_same_series)
{
	LOCAL_BUFFER(expected);

	((struct host_row *)add_row(&host_table))->devices = reading_of(2);
	add_hw_counter("a\tb", "new", 1);
	add_hw_counter("c", "new", UINT64_MAX);
	buffer_printf(
		&expected,
		"{\"metrics\":[\n"
		"{\"name\":\"rdma_devices\",\"type\":\"gauge\",\"help\":\"%s\",\"samples\":[\n"
		"{\"labels\":{},\"value\":2}]},\n"
		"{\"name\":\"rdma_port_hw_new_total\",\"type\":\"counter\",\"help\":\"%s\","
		"\"samples\":[\n"
		"{\"labels\":{\"device\":\"a\\tb\",\"port\":\"1\"},\"value\":1},\n"
		"{\"labels\":{\"device\":\"c\",\"port\":\"1\"},"
		"\"value\":18446744073709551615}]}\n"
		"]}\n",
		host_table.groups[0].columns->help, port_hw_table.describe("new")->help);
	ck_assert_str_eq(render(&json_syntax), buffer_string(&expected));
}

TEST(an_empty_snapshot_is_still_well_formed)
{
	snapshot = snapshot_new(&config);
	ck_assert_str_eq(render(&prometheus_syntax), "");
	ck_assert_str_eq(render(&json_syntax), "{\"metrics\":[\n]}\n");
}

TEST_TIMES(output_is_the_same_at_any_piece_size, 2)
{
	const struct syntax *syntax = _i ? &json_syntax : &prometheus_syntax;
	LOCAL_BUFFER(pieces);
	const char *whole;

	config.compat = true;
	add_port("a")->link = (struct link){ .state = reading_of(4),
					     .symbol_error = reading_of(1),
					     .vl15_dropped = reading_of_counter(65535, 16, 0) };
	add_port("b")->link.state = reading_of(1);
	add_hw_counter("a", "out_of_buffer", 1);
	add_hw_counter("b", "out_of_buffer", 2);
	add_hw_counter("b", "new", 3);
	whole = render(syntax);
	for (size_t piece = 1; piece <= strlen(whole) + 1; piece++) {
		pieces.length = 0;
		ck_assert_msg(text_equal(render_all(&pieces, snapshot, syntax, piece), whole),
			      "pieces of %zu bytes differ", piece);
	}
}

TEST(a_piece_overshoots_by_one_row_at_most)
{
	struct renderer renderer;
	struct catalog catalog;
	LOCAL_BUFFER(out);

	for (int32_t port = 0; port < 1000; port++) {
		struct port_row *row = add_port("hca");

		row->port = port;
		row->link.state = reading_of(4);
	}
	snapshot_seal(snapshot);
	catalog_init(&catalog, false);
	renderer_init(&renderer, &prometheus_syntax, &catalog, snapshot);
	ck_assert(renderer_fill(&renderer, &out, 1000));
	ck_assert_uint_ge(out.length, 1000);
	ck_assert_uint_lt(out.length,
			  1000 + sizeof("rdma_port_state_id{device=\"hca\",port=\"99\"} 4"));
	renderer_release(&renderer);
	catalog_release(&catalog);
}

static const char *const malformed[] = {
	"a 1\n",
	"# HELP a b\n# TYPE a gauge\na 1",
	"# HELP a b\n# TYPE a gauge\nab 1\n",
	"# HELP a b\n# TYPE a counter\na 1\n",
	"# HELP a b\n# TYPE a gauge\na{b=\"\\t\"} 1\n",
	"# HELP a b\n# TYPE a gauge\na{b=\"\xff\"} 1\n",
	"# HELP a b\n# TYPE a gauge\na{b=\"c\"} 1\na{b=\"c\"} 2\n",
	"# HELP a b\n# TYPE a gauge\n# HELP a b\n# TYPE a gauge\n",
};

TEST_EACH(the_judge_of_these_tests_refuses_bad_text, malformed)
{
	ck_assert_ptr_nonnull(exposition_fault(malformed[_i]));
}
