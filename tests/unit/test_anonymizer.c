#include "rows/connection.h"
#include "snapshot/anonymizer.h"
#include "snapshot/report.h"
#include "test.h"

static const struct config config;
static struct snapshot *snapshot;
static struct anonymizer *anonymizer;

static void *add_row(const struct table *table)
{
	if (!snapshot)
		snapshot = snapshot_new(&config);
	return rows_add(snapshot_own_rows(snapshot), table);
}

/* The report is of a host called gpu17. */
static void start(void)
{
	static const struct origin_row origin = { .host = "gpu17" };

	if (!snapshot)
		snapshot = snapshot_new(&config);
	snapshot_seal(snapshot);
	anonymizer = anonymizer_new(snapshot, &origin);
}

/* Makes both passes over texts that are separated by "|". */
static const char *hide(enum privacy privacy, const char *texts)
{
	static struct buffer out;

	start();
	for (int pass = 0; pass < 2; pass++) {
		char copy[400], *rest = copy;

		if (pass)
			anonymizer_settle(anonymizer);
		out.length = 0;
		TEXT_COPY(copy, texts);
		while (rest) {
			anonymize_text(anonymizer, privacy, strsep(&rest, "|"), &out);
			if (rest)
				buffer_putc(&out, '|');
		}
	}
	anonymizer_free(anonymizer);
	return buffer_string(&out);
}

static const struct {
	enum privacy privacy;
	const char *texts, *hidden;
} cases[] = {
	{ PRIVATE_HOST, "n10|n9|n10||gpu17", "anon-host3|anon-host2|anon-host3||anon-host1" },
	{ PRIVATE_HOST, "gpu17 mlx5_0|gpu17 HCA-2", "anon-host1 mlx5_0|anon-host1 HCA-2" },
	{ PRIVATE_HOST, "gpu17.example.org|gpu17 rack 4",
	  "anon-host1.anon-text1|anon-host1 anon-text2" },
	{ PRIVATE_HOST, "gpu17 mlx5_123456789", "anon-host1 anon-text1" },
	{ PRIVATE_HOST, "MF0;core-1:MQM8700/U1", "anon-host1" },
	{ PRIVATE_HOST, "10.0.0.9|10.0.0.10|fe80::1", "240.0.0.1|240.0.0.2|3fff::1:1" },
	{ PRIVATE_HOST, "fe80:0000:0000:0000:0002:c903:00a1:b2c1", "3fff::1:1" },
	{ PRIVATE_COMMAND, "train|eval|train", "anon-cmd2|anon-cmd1|anon-cmd2" },
	{ PRIVATE_WORKLOAD, "4711|", "anon-job1|" },
	{ PRIVATE_OTHER, "MT2042X01234", "anon-text1" },
	{ PRIVACY_UNSTATED, "/home/alice", "anon-text1" },

	{ PUBLIC, "mlx5_0|0x1017|gpu17", "mlx5_0|0x1017|gpu17" },
	{ PUBLIC, "ibx0c42a10300a1b2c3|rocex0c42a10300a1b2c3",
	  "ibx0a00000000000001|rocex0a00000000000001" },
	{ PUBLIC, "enx0c42a1a1b2c3.100", "enx000000000001.100" },

	{ PRIVATE_MESSAGE, "it needs Linux 4.16: see ib_umad.",
	  "it needs Linux 4.16: see ib_umad." },
	{ PRIVATE_MESSAGE, "no /dev/infiniband/umad* here", "no /dev/infiniband/umad* here" },
	{ PRIVATE_MESSAGE, "cannot list /home/a b/sys: Bad luck", "cannot list PATH: Bad luck" },
	{ PRIVATE_MESSAGE, "cannot list /home/a: b c: Bad luck", "cannot list PATH: Bad luck" },
	{ PRIVATE_MESSAGE, "cannot list /home/a b", "cannot list PATH" },
	{ PRIVATE_MESSAGE, "gpu17: no (gpu17), nor gpu17.",
	  "anon-host1: no (anon-host1), nor anon-host1." },
	{ PRIVATE_MESSAGE, "gpu17.example.org is down", "anon-host1 is down" },
	{ PRIVATE_MESSAGE, "via 10.0.0.9: no, nor 2001:db8::", "via 240.0.0.1: no, nor 3fff::1:1" },
	{ PRIVATE_MESSAGE, "ibx0c42a10300a1b2c3 is 0x0c42a10300a1b2c3",
	  "ibx0a00000000000001 is 0x0a00000000000001" },
};

TEST_EACH(texts_get_stand_ins, cases)
{
	ck_assert_str_eq(hide(cases[_i].privacy, cases[_i].texts), cases[_i].hidden);
}

TEST(guids_keep_their_order_and_zero_stays_zero)
{
	static const uint64_t guids[] = { 0, 9, 10, 0x0002c90300a1b2c1, UINT64_MAX };

	start();
	for (size_t i = ARRAY_SIZE(guids); i > 0; i--)
		anonymize_guid(anonymizer, guids[i - 1]);
	anonymizer_settle(anonymizer);
	ck_assert_uint_eq(anonymize_guid(anonymizer, 0), 0);
	for (size_t i = 1; i < ARRAY_SIZE(guids); i++)
		ck_assert_uint_eq(anonymize_guid(anonymizer, guids[i]), 0x0a00000000000000 + i);
	anonymizer_free(anonymizer);
}

static struct workload_row add_workload(const char *kind, const char *name)
{
	struct workload_row *row = add_row(&workload_table);

	TEXT_COPY(row->kind, kind);
	TEXT_COPY(row->workload, name);
	return *row;
}

TEST(a_job_is_replaced_but_not_a_kernel_module_or_the_snapshot)
{
	struct workload_row job = add_workload("slurm", "4711");
	struct workload_row module = add_workload("kernel", "ib_core");
	struct schema schema;

	start();
	anonymizer_settle(anonymizer);
	ck_assert_ptr_nonnull(snapshot_find(snapshot, &workload_table, &job));
	schema_init(&schema, &workload_table);
	anonymizer_apply(anonymizer, &schema, &job);
	anonymizer_apply(anonymizer, &schema, &module);
	ck_assert_str_eq(job.workload, "anon-job1");
	ck_assert_str_eq(module.workload, "ib_core");
	anonymizer_free(anonymizer);
}

/* A stand-in that was cut short could equal another, and two rows would become one. */
TEST(every_private_field_has_room_for_its_stand_in)
{
	for (const struct table *const *table = saved_tables(); *table; table++) {
		struct schema schema;

		schema_init(&schema, *table);
		for (size_t i = 0; i < schema.count; i++) {
			const struct schema_field *field = &schema.fields[i];

			if (field->kind == LABEL_TEXT && field->label->privacy != PUBLIC)
				ck_assert_msg(field->size >= sizeof("anon-text123456"), "%s of %s",
					      field->name, (*table)->name);
		}
	}
}
