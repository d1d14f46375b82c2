/* Ticks of waiting as time. The figures follow from the table in NVIDIA's ibdiagnet manual. */
#include "fabric/wait_time.h"
#include "node_description.h"
#include "test.h"

static struct wait_time kept;
static struct link link;
static uint16_t model = DEVICE_QUANTUM_2;

static void train(uint64_t lanes, double lane_gigabits)
{
	link.width = reading_of(lanes);
	link.rate = reading_of(lanes * (uint64_t)(lane_gigabits * 1e9 / 8));
	link.link_downed = reading_of(reading_known(link.link_downed) ? 1 : 0);
}

/* Returns nanoseconds, or -1 if they are not known. */
static int64_t time_at(uint64_t ticks)
{
	struct reading time;

	link.transmit_wait = reading_of_counter(ticks, 32, 0);
	time = wait_time_advance(&kept, model, &link);
	return reading_known(time) ? (int64_t)time.value : -1;
}

static int64_t time_of_a_million(uint16_t device_id, uint64_t lanes, double lane_gigabits)
{
	kept = (struct wait_time){ 0 };
	link = (struct link){ 0 };
	model = device_id;
	train(lanes, lane_gigabits);
	return time_at(1000000);
}

TEST(a_tick_depends_on_the_model_and_the_rate)
{
	ck_assert_int_eq(time_of_a_million(0xd2f2, 4, 100), 160000);
	ck_assert_int_eq(time_of_a_million(0xd2f0, 2, 50), 640000);
	ck_assert_int_eq(time_of_a_million(0xd2f4, 4, 200), 80000);
	ck_assert_int_eq(time_of_a_million(0xcb20, 4, 25), 10240000);
	ck_assert_int_eq(time_of_a_million(0xcf08, 1, 25), 10240000);
	ck_assert_int_eq(time_of_a_million(0xc738, 4, 14), 18773333);
	ck_assert_int_eq(time_of_a_million(0xc738, 4, 2.5), 128000000);
}

TEST(an_unknown_model_or_data_rate_has_no_time)
{
	ck_assert_int_eq(time_of_a_million(0xbd36, 4, 25), -1);
	ck_assert_int_eq(time_of_a_million(0xc738, 4, 10), -1);
}

TEST(a_change_of_rate_values_only_the_later_ticks)
{
	train(4, 100);
	ck_assert_int_eq(time_at(1000), 160);
	link.rate = link.width = (struct reading){ 0 };
	ck_assert_int_eq(time_at(1000), 160);
	train(1, 100);
	ck_assert_int_eq(time_at(1000), 160);
	ck_assert_int_eq(time_at(2000), 160 + 640);
	train(4, 100);
	ck_assert_int_eq(time_at(3000), 160 + 640 + 160);
}

TEST(ticks_from_before_an_earlier_drop_are_not_valued)
{
	train(4, 100);
	train(1, 100);
	ck_assert_int_eq(time_at(5000), -1);
	ck_assert_int_eq(time_at(6000), 640);
}

TEST(a_missed_reading_loses_nothing)
{
	train(4, 100);
	time_at(1000);
	ck_assert(!reading_known(wait_time_advance(&kept, model, &(struct link){ 0 })));
	ck_assert_int_eq(time_at(3000), 480);
}

TEST(a_full_counter_has_no_time_until_it_is_cleared)
{
	train(4, 100);
	time_at(1000000);
	ck_assert_int_eq(time_at(UINT32_MAX), -1);
	ck_assert_int_eq(time_at(1000), 160);
}
