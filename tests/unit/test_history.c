#include "rows/ethernet.h"
#include "rows/physical.h"
#include "snapshot/history.h"
#include "support/host.h"

static struct history *history;
static struct port_row *port;
static int64_t now = HOUR;

/* The one rise of the last look, or zeroes. */
static struct rise_row rise;

static int64_t read_now(void *data, size_t collector, const struct target *target)
{
	(void)data;
	(void)collector;
	(void)target;
	return now;
}

static void look_after(int64_t time)
{
	struct snapshot *snapshot = host_snapshot();
	struct view rises;

	if (!history)
		history = history_new(UINT32_MAX);
	now += time;
	history_update(history, snapshot, read_now, NULL);
	rises = snapshot_view(snapshot, &rise_table);
	ck_assert_uint_le(rises.count, 1);
	rise = (struct rise_row){ 0 };
	if (rises.count)
		rise = *(const struct rise_row *)view_first(rises);
	snapshot_free(snapshot);
}

static void read_errors_after(int64_t time, uint64_t errors)
{
	if (!port)
		port = add_port("mlx5_0");
	port->link.symbol_error = reading_of(errors);
	look_after(time);
}

TEST(a_count_that_stands_still_is_no_rise)
{
	read_errors_after(0, 5000);
	assert_absent(rise.amount);
	read_errors_after(MINUTE, 5000);
	assert_absent(rise.amount);
}

TEST(rises_add_up_over_the_time_that_was_watched)
{
	read_errors_after(0, 5000);
	read_errors_after(MINUTE, 5004);
	read_errors_after(MINUTE, 5007);
	ck_assert_str_eq(rise.counter, "symbol_error");
	assert_reading(rise.amount, 7);
	assert_reading(rise.milliseconds, 120000);
}

TEST(a_rise_is_forgotten_when_its_window_has_passed)
{
	read_errors_after(0, 0);
	read_errors_after(MINUTE, 50);
	read_errors_after(ERROR_WINDOW - SECOND, 50);
	assert_reading(rise.amount, 50);
	read_errors_after(SECOND, 50);
	assert_absent(rise.amount);
}

TEST(a_rise_between_distant_readings_is_spread_over_all_that_time)
{
	read_errors_after(0, 0);
	read_errors_after(10 * HOUR, 50);
	assert_reading(rise.milliseconds, 36000000);
}

TEST(drops_are_remembered_for_longer_than_errors)
{
	port = add_port("mlx5_0");
	for (uint64_t drops = 0; drops <= 3; drops++) {
		port->link.link_downed = reading_of(drops);
		look_after(20 * MINUTE);
	}
	ck_assert_str_eq(rise.counter, "link_downed");
	assert_reading(rise.amount, 3);
}

TEST(a_counter_that_was_cleared_has_not_risen)
{
	read_errors_after(0, 5000);
	read_errors_after(MINUTE, 5100);
	read_errors_after(MINUTE, 20);
	assert_absent(rise.amount);
	read_errors_after(MINUTE, 23);
	assert_reading(rise.amount, 3);
}

TEST(a_failed_read_is_not_taken_for_zero)
{
	read_errors_after(0, 5000);
	port->link.symbol_error = (struct reading){ .state = READING_FAILED };
	look_after(MINUTE);
	read_errors_after(MINUTE, 5001);
	assert_reading(rise.amount, 1);
}

TEST(another_adapter_under_the_same_name_has_not_risen)
{
	read_errors_after(0, 0);
	port->node_guid.value++;
	read_errors_after(MINUTE, 5000);
	assert_absent(rise.amount);
}

TEST(a_device_that_comes_back_starts_afresh)
{
	read_errors_after(0, 0);
	TEXT_COPY(port->device, "mlx5_1");
	look_after(SECOND);
	TEXT_COPY(port->device, "mlx5_0");
	read_errors_after(SECOND, 5000);
	assert_absent(rise.amount);
}

TEST(a_device_that_was_only_slow_keeps_its_history)
{
	ADD(job_table, job_row, .collector = "port", .device = "mlx5_0", .port = NO_PORT);
	read_errors_after(0, 0);
	TEXT_COPY(port->device, "mlx5_1");
	look_after(SECOND);
	TEXT_COPY(port->device, "mlx5_0");
	read_errors_after(SECOND, 5000);
	assert_reading(rise.amount, 5000);
}

TEST(a_steady_rise_keeps_its_rate_however_long_it_lasts)
{
	for (uint64_t second = 0; second <= 1000; second++)
		read_errors_after(SECOND, 2 * second);
	ck_assert_uint_eq(rise.amount.value * 1000, 2 * rise.milliseconds.value);
	ck_assert_uint_ge(rise.milliseconds.value, 300000);
	ck_assert_uint_le(rise.milliseconds.value, 315000);
}

static struct rise rise_after(int64_t time, const struct table *table, const void *row,
			      const char *counter)
{
	struct snapshot *snapshot = host_snapshot();
	struct rise found;

	if (!history)
		history = history_new(UINT32_MAX);
	now += time;
	history_update(history, snapshot, read_now, NULL);
	found = rise_find(snapshot, table, row, counter);
	snapshot_free(snapshot);
	return found;
}

TEST(rows_that_differ_only_in_a_further_key_have_a_history_each)
{
	const char *counter = "received_pause_microseconds";
	struct priority_row *rows[2];

	for (uint8_t i = 0; i < 2; i++)
		rows[i] = ADD(priority_table, priority_row, .device = "mlx5_0", .port = 1,
			      .priority = i, .received_pause_microseconds = reading_of(i));
	rise_after(0, &priority_table, rows[0], counter);
	rows[1]->received_pause_microseconds.value += 700;
	ck_assert_uint_eq(rise_after(MINUTE, &priority_table, rows[0], counter).amount, 0);
	ck_assert_uint_eq(rise_after(0, &priority_table, rows[1], counter).amount, 700);
}

TEST(a_row_that_is_older_than_its_job_is_timed_by_its_age)
{
	struct bit_error_row *row =
		ADD(bit_error_table, bit_error_row, .node_guid = reading_of(7), .port = 1,
		    .age = reading_of(0), .symbol_errors = reading_of(0));
	struct rise found;

	rise_after(0, &bit_error_table, row, "symbol_errors");
	row->age = reading_of(570000);
	rise_after(570 * SECOND, &bit_error_table, row, "symbol_errors");
	row->age = reading_of(0);
	row->symbol_errors = reading_of(5);
	found = rise_after(30 * SECOND, &bit_error_table, row, "symbol_errors");
	ck_assert_uint_eq(found.amount, 5);
	ck_assert_double_eq(found.seconds, 600);
}
