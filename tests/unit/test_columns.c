/* Signed, scaled and labelled columns, from their files to the text and back from a report. */
#include "port/fields.h"
#include "rows/common.h"
#include "snapshot/report_value.h"
#include "support/exposition.h"
#include "support/scratch.h"
#include "test.h"

struct module_row {
	char device[DEVICE_NAME_SIZE];
	struct reading temperature, speed, received, sent;
} PACKED;

static const struct label keys[] = {
	{ DEVICE_LABEL(module_row) },
	{ 0 },
};

static const struct column columns[] = {
	{ GAUGE("celsius", module_row, temperature), .file = "temperature", .is_signed = true,
	  .exponent = -3, .help = "Heat." },
	{ GAUGE("hertz", module_row, speed), .file = "speed", .exponent = 6, .help = "Speed." },
	{ COUNTER("frames_total", module_row, received), .file = "rx", .kind = "pause", .bits = 8,
	  .fixed_labels = { { "direction", "in" }, { "priority", "3" } }, .help = "Frames." },
	{ COUNTER("frames_total", module_row, sent), .file = "tx", .kind = "pause",
	  .fixed_labels = { { "direction", "out" }, { "priority", "3" } } },
	{ 0 },
};

static struct table table = {
	.name = "modules",
	.help = "Modules.",
	.prefix = "module_",
	.row_size = sizeof(struct module_row),
	.keys = keys,
	.groups = { { columns } },
};

static struct module_row read_row(void)
{
	struct module_row row = { .device = "a" };
	struct fields fields = { 0 };
	struct reader reader = { 0 };

	fields_add_group(&fields, &table.groups[0], scratch_root());
	fields_read(&reader, &fields, &row);
	fields_release(&reader, &fields);
	return row;
}

static const char *render(struct module_row row, const struct syntax *syntax)
{
	static const struct config config;
	static struct buffer out;
	struct snapshot *snapshot = snapshot_new(&config);
	struct renderer renderer;
	struct catalog catalog;

	snapshot_borrow(snapshot, &table, &row, 1);
	snapshot_seal(snapshot);
	catalog_of_tables(&catalog, (const struct table *const[]){ &table, NULL }, false);
	renderer_init(&renderer, syntax, &catalog, snapshot);
	out.length = 0;
	renderer_fill(&renderer, &out, SIZE_MAX);
	if (syntax == &prometheus_syntax)
		ck_assert_pstr_eq(exposition_fault(buffer_string(&out)), NULL);
	renderer_release(&renderer);
	catalog_release(&catalog);
	snapshot_free(snapshot);
	return buffer_string(&out);
}

/* A NULL value means that there is no series. */
static const struct {
	const char *file, *text, *value;
} values[] = {
	{ "temperature", "45500\n", "45.500" },
	{ "temperature", "-5250\n", "-5.250" },
	{ "temperature", "-7\n", "-0.007" },
	{ "temperature", "-0\n", "0.000" },
	{ "temperature", "-18446744073709551615\n", "-18446744073709551.615" },
	{ "temperature", "-\n", NULL },
	{ "temperature", "--5\n", NULL },
	{ "speed", "25\n", "25000000" },
	{ "speed", "0\n", "0" },
	{ "speed", "18446744073709551614\n", "18446744073709551614000000" },
	{ "speed", "-25\n", NULL },
};

TEST_EACH(a_file_is_read_with_its_sign_and_rendered_to_scale, values)
{
	char line[100], member[100];

	scratch_write(values[_i].text, "%s", values[_i].file);
	if (!values[_i].value) {
		ck_assert_str_eq(render(read_row(), &prometheus_syntax), "");
		return;
	}
	TEXT_FORMAT(line, "{device=\"a\"} %s\n", values[_i].value);
	assert_contains(render(read_row(), &prometheus_syntax), line);
	TEXT_FORMAT(member, "\"value\":%s}", values[_i].value);
	assert_contains(render(read_row(), &json_syntax), member);
}

TEST(fixed_labels_tell_the_series_of_one_family_apart)
{
	struct module_row row = { "a", .received = reading_of(1), .sent = reading_of(2) };

	ck_assert_str_eq(render(row, &prometheus_syntax),
			 "# HELP module_frames_total Frames.\n"
			 "# TYPE module_frames_total counter\n"
			 "module_frames_total{device=\"a\",direction=\"in\",priority=\"3\",type="
			 "\"pause\"} 1\n"
			 "module_frames_total{device=\"a\",direction=\"out\",priority=\"3\",type="
			 "\"pause\"} 2\n");
	ck_assert_str_eq(render(row, &json_syntax),
			 "{\"metrics\":[\n{\"name\":\"module_frames_total\",\"type\":\"counter\","
			 "\"help\":\"Frames.\",\"samples\":[\n"
			 "{\"labels\":{\"device\":\"a\",\"direction\":\"in\",\"priority\":\"3\","
			 "\"type\":\"pause\"},\"value\":1},\n"
			 "{\"labels\":{\"device\":\"a\",\"direction\":\"out\",\"priority\":\"3\","
			 "\"type\":\"pause\"},\"value\":2}]}\n]}\n");
}

TEST(fixed_labels_need_neither_keys_nor_the_first_column)
{
	struct module_row row = { .sent = reading_of(2) };

	table.keys = NULL;
	assert_contains(
		render(row, &prometheus_syntax),
		"\nmodule_frames_total{direction=\"out\",priority=\"3\",type=\"pause\"} 2\n");
	assert_contains(render(row, &json_syntax), "[\n{\"labels\":{\"direction\":\"out\",");
}

TEST(a_full_counter_keeps_its_fixed_labels)
{
	scratch_write("255\n", "rx");
	assert_contains(render(read_row(), &prometheus_syntax),
			"module_at_ceiling{device=\"a\",direction=\"in\",priority=\"3\",type="
			"\"pause\"} 1\n");
}

TEST(a_report_may_have_a_negative_number_only_in_a_signed_column)
{
	struct json_token token = { .type = JSON_NUMBER, .text = (char[]){ "-5250" } };
	struct module_row row = { .device = "a" };
	struct schema schema;

	schema_init(&schema, &table);
	ck_assert_pstr_eq(value_store(&schema.fields[1], &row, &token), NULL);
	ck_assert_ptr_nonnull(value_store(&schema.fields[2], &row, &token));
	assert_contains(render(row, &prometheus_syntax), "module_celsius{device=\"a\"} -5.250\n");
}
