/* The limits that take too large a file, or too large a machine, to reach in a scenario. */
#include <unistd.h>

#include "snapshot/json.h"
#include "snapshot/report.h"
#include "test.h"

static bool take_anything(void *data, struct json_token *token)
{
	(void)data;
	(void)token;
	return true;
}

TEST_TIMES(a_pipe_has_no_size_to_ask_for_but_is_held_to_the_limit, 2)
{
	const struct json_limits limits = { .bytes = 7 - _i, .token_bytes = 100, .depth = 1 };
	LOCAL_BUFFER(error);
	int ends[2];

	ck_assert_int_eq(pipe(ends), 0);
	ck_assert_int_eq(write(ends[1], BYTES("[1,2,3]")), 7);
	close(ends[1]);
	ck_assert(json_read(ends[0], &limits, take_anything, NULL, &error) == !_i);
	ck_assert(text_starts(buffer_string(&error), "it is larger") == _i);
}

TEST_TIMES(the_writer_knows_when_a_table_has_too_many_rows_to_be_read, 2)
{
	static const struct config config;
	struct snapshot *snapshot = snapshot_new(&config);
	struct report_contents contents = { .snapshot = snapshot };
	LOCAL_BUFFER(excess);

	for (size_t i = 0; i < table_most_rows(&subnet_table) + _i; i++) {
		struct subnet_row *row = rows_add(snapshot_own_rows(snapshot), &subnet_table);

		TEXT_FORMAT(row->device, "mlx5_%zu", i);
	}
	snapshot_seal(snapshot);
	ck_assert(report_is_within_limits(&contents, &excess) == !_i);
	ck_assert(text_starts(buffer_string(&excess), "table subnets has more rows") == _i);
	snapshot_free(snapshot);
}
