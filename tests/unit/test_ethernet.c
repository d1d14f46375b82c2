/* The parts of the ethernet collector that the test kernels cannot reach. */
#include <net/if.h>
#include <stdarg.h>
#include <sys/ioctl.h>

#include <linux/ethtool.h>
#include <linux/sockios.h>

#include "ethernet/down_reason.h"
#include "ethernet/names.h"
#include "test.h"

/* A driver whose list grows after it was counted, under a kernel that ignores the caller's count.
 */
static struct {
	bool is_there;
	uint32_t count, later_count;
	bool keeps_growing;
} driver;

static void answer(void *command)
{
	struct ethtool_sset_info *info = command;
	struct ethtool_gstrings *names = command;
	struct ethtool_stats *values = command;

	if (info->cmd == ETHTOOL_GSSET_INFO) {
		info->data[0] = driver.count;
	} else if (names->cmd == ETHTOOL_GSTRINGS) {
		names->len = driver.count;
		memset(names->data, 'x', (size_t)driver.count * ETH_GSTRING_LEN);
	} else {
		driver.count = driver.keeps_growing ? driver.count + 1 : driver.later_count;
		values->n_stats = driver.count;
		for (uint32_t i = 0; i < driver.count; i++)
			values->data[i] = i;
	}
}

int __real_ioctl(int fd, unsigned long request, ...); // NOLINT(bugprone-reserved-identifier)

int __wrap_ioctl(int fd, unsigned long request, ...) // NOLINT(bugprone-reserved-identifier)
{
	struct ifreq *argument;
	va_list arguments;

	va_start(arguments, request);
	argument = va_arg(arguments, struct ifreq *);
	va_end(arguments);
	if (!driver.is_there || request != SIOCETHTOOL)
		return __real_ioctl(fd, request, argument);
	answer(argument->ifr_data);
	return 0;
}

TEST(an_old_kernel_may_write_far_more_values_than_it_counted)
{
	struct statistics statistics;

	driver.is_there = true;
	driver.count = 10;
	driver.later_count = MOST_STATISTICS;
	ck_assert_int_eq(statistics_read("eth0", &statistics), 0);
	ck_assert_uint_eq(statistics.count, MOST_STATISTICS);
	ck_assert_uint_eq(statistics.values[MOST_STATISTICS - 1], MOST_STATISTICS - 1);
	statistics_free(&statistics);
}

TEST(a_list_that_never_settles_or_is_absurd_gives_nothing)
{
	struct statistics statistics;

	driver.is_there = driver.keeps_growing = true;
	driver.count = 10;
	ck_assert_int_eq(statistics_read("eth0", &statistics), -EAGAIN);
	ck_assert_uint_eq(statistics.count, 0);
	statistics_free(&statistics);

	driver.count = MOST_STATISTICS + 1;
	ck_assert_int_eq(statistics_read("eth0", &statistics), -E2BIG);
	statistics_free(&statistics);
}

TEST(a_counter_is_cited_by_the_name_that_it_came_from)
{
	struct ethernet_sample sample = { .interface.driver = "mlx5_core" };
	const struct ethernet_row *row = &sample.interface;

	ck_assert_str_eq(ethernet_counter_source(row, "received_pause_microseconds", 3).text,
			 "rx_prio3_pause_duration");
	ck_assert_str_eq(
		ethernet_counter_source(row, "transmitted_pause_frames", PRIORITY_GLOBAL).text,
		"tx_global_pause");
	ck_assert_str_eq(ethernet_counter_source(row, "pause_storms", 0).text,
			 "tx_pause_storm_warning_events + tx_pause_storm_error_events");
	names_fill_gap(&sample, "symbol", reading_of(1));
	ck_assert_str_eq(ethernet_counter_source(row, "symbol", 0).text,
			 "SymbolErrorDuringCarrier");
	ck_assert_str_eq(ethernet_counter_source(row, "crc", 0).text, "rx_crc_errors_phy");
}

TEST(a_reason_from_a_later_kernel_keeps_its_number)
{
	struct ethernet_row row = { 0 };

	down_reason_describe(&row, 11, 2);
	ck_assert_str_eq(row.down_reason, "state_11");
	ck_assert_str_eq(row.down_detail, "substate 2");
	down_reason_describe(&row, 0, 7);
	ck_assert_str_eq(row.down_reason, "autoneg");
	ck_assert_str_eq(row.down_detail, "substate 7");
}
