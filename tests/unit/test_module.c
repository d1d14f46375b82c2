/* Odd modules and odd drivers. The kernel tier compares ordinary ones with `ethtool -m`. */
#include "support/module_bytes.h"
#include "test.h"

static uint8_t memory[UPPER(0x11, 256)];
static struct module_bytes all = { memory, sizeof(memory) };
static struct module module;

static void put_word(size_t at, uint16_t word)
{
	memory[at] = word >> 8;
	memory[at + 1] = word & 0xff;
}

static void put_float(size_t at, float number)
{
	uint32_t bits;

	memcpy(&bits, &number, sizeof(bits));
	put_word(at, bits >> 16);
	put_word(at + 2, bits & 0xffff);
}

static void put_limits(size_t at, uint16_t low, uint16_t high)
{
	put_word(at, high);
	put_word(at + 2, low);
}

static void make_sfp(void)
{
	memory[0] = 0x03;
	memory[92] = 0x68;
	put_word(SECOND_ADDRESS(0), 80 * 256);
	put_limits(SECOND_ADDRESS(32), 1000, 20000);
	put_word(SECOND_ADDRESS(96), 30 * 256);
	put_word(SECOND_ADDRESS(104), 5000);
}

static void make_qsfp(void)
{
	memory[0] = 0x11;
	memory[196] = 'A';
	memory[220] = 0x0c;
	put_word(22, 40 * 256);
	for (size_t lane = 0; lane < 4; lane++) {
		put_word(34 + 2 * lane, 5000);
		put_word(50 + 2 * lane, 6000);
	}
	put_word(UPPER(3, 128), 75 * 256);
	put_limits(UPPER(3, 176), 1000, 20000);
	put_limits(UPPER(3, 192), 1000, 20000);
}

static void make_cmis(void)
{
	memory[0] = 0x19;
	memory[3] = 0x07;
	memory[85] = 2;
	memory[UPPER(1, 160)] = 0x07;
	put_word(14, 50 * 256);
	for (size_t lane = 0; lane < 8; lane++) {
		put_word(UPPER(0x11, 186) + 2 * lane, 5000);
		put_word(UPPER(0x11, 154) + 2 * lane, 6000);
	}
	put_word(UPPER(2, 128), 80 * 256);
	put_limits(UPPER(2, 176), 1000, 20000);
	put_limits(UPPER(2, 192), 1000, 20000);
}

static int decode_with(int (*read)(void *, struct module_span, uint8_t *))
{
	return module_decode(&(struct byte_source){ read, &all }, &module);
}

static void decode(void)
{
	ck_assert_int_eq(decode_with(module_bytes_read), 0);
	assert_reading(module.info, 1);
}

/* A letter for each lane: unknown, off, dark, weak, good or strong. */
static const char *levels(const struct light *light)
{
	static char letters[MODULE_LANES + 1];

	for (unsigned int lane = 0; lane < MODULE_LANES; lane++)
		letters[lane] = "-odwgs"[module_light_level(&module, light, lane)];
	return letters;
}

TEST(light_is_judged_by_the_modules_own_alarms)
{
	static const uint16_t powers[] = { 0, 1, 100, 101, 999, 1000, 20000, 20001 };

	make_cmis();
	for (size_t lane = 0; lane < 8; lane++)
		put_word(UPPER(0x11, 186) + 2 * lane, powers[lane]);
	decode();
	ck_assert_str_eq(levels(&module.received), "dddwwggs");
}

TEST(lanes_that_are_missing_disabled_or_erased_are_not_judged)
{
	make_cmis();
	memory[210] = 0xc0;
	memory[UPPER(0x10, 130)] = 0x06;
	put_word(UPPER(0x11, 154), 0xffff);
	put_word(UPPER(0x11, 156), 500);
	decode();
	ck_assert_str_eq(levels(&module.transmitted), "-ooggg--");

	memory[3] = 0x03; /* in low power */
	decode();
	ck_assert_str_eq(levels(&module.received), "oooooo--");
}

TEST(a_qsfp_says_which_transmitters_are_disabled)
{
	make_qsfp();
	memory[86] = 0xf9;
	decode();
	ck_assert_str_eq(levels(&module.transmitted), "oggo----");
}

TEST_TIMES(an_sfp_is_disabled_by_its_pin_or_by_software, 2)
{
	make_sfp();
	memory[SECOND_ADDRESS(110)] = 0x40 << _i;
	decode();
	ck_assert_str_eq(levels(&module.received), "o-------");
}

static const uint16_t bad_limits[][2] = { { 0, 0 }, { 0xffff, 0xffff }, { 20000, 1000 } };

TEST_EACH(limits_that_make_no_sense_are_dropped_and_the_readings_kept, bad_limits)
{
	make_qsfp();
	put_limits(UPPER(3, 176), bad_limits[_i][0], bad_limits[_i][1]);
	put_word(UPPER(3, 128), bad_limits[_i][1]);
	decode();
	assert_reading(module.received.lanes[3], 5000);
	assert_absent(module.received.low_limit);
	assert_absent(module.received.high_limit);
	ck_assert_str_eq(levels(&module.received), "--------");
	assert_reading(module.temperature, UINT64_C(40) * MODULE_DEGREE);
	assert_absent(module.temperature_limit);
	ck_assert(!module_is_too_hot(&module));
}

TEST(a_module_is_too_hot_only_past_its_alarm)
{
	make_qsfp();
	put_word(22, 75 * 256);
	decode();
	ck_assert(!module_is_too_hot(&module));
	put_word(22, 75 * 256 + 1);
	decode();
	ck_assert(module_is_too_hot(&module));
	put_word(22, (uint16_t)(-80 * 256));
	decode();
	ck_assert(!module_is_too_hot(&module));
}

TEST(an_active_cable_without_sensors_has_no_readings)
{
	memory[0] = 0x11;
	memory[220] = 0x0c;
	decode();
	assert_absent(module.temperature);
	assert_absent(module.received.lanes[0]);
	assert_absent(module.transmitted.lanes[0]);
}

static const struct {
	void (*make)(void);
	size_t at;
	uint8_t value;
	bool has_temperature, has_received, has_transmitted;
} missing_sensors[] = {
	{ make_sfp, 92, 0x00 },
	{ make_sfp, 92, 0x6c },
	{ make_sfp, SECOND_ADDRESS(110), 0x01 },
	{ make_qsfp, 2, 0x01 },
	{ make_qsfp, 220, 0x08, true, true, false },
	{ make_cmis, 2, 0x80 },
	{ make_cmis, UPPER(1, 160), 0x03, true, false, true },
	{ make_cmis, UPPER(1, 160), 0x05, true, true, false },
};

TEST_EACH(what_a_module_says_it_does_not_measure_is_absent, missing_sensors)
{
	missing_sensors[_i].make();
	memory[missing_sensors[_i].at] = missing_sensors[_i].value;
	decode();
	ck_assert(reading_known(module.temperature) == missing_sensors[_i].has_temperature);
	ck_assert(reading_known(module.received.lanes[0]) == missing_sensors[_i].has_received);
	ck_assert(reading_known(module.transmitted.lanes[0]) ==
		  missing_sensors[_i].has_transmitted);
}

static const struct {
	void (*make)(void);
	uint8_t at, value, cmis_technology;
	enum medium medium;
} media[] = {
	{ make_sfp, 8, 0x04, 0, MEDIUM_PASSIVE_COPPER },
	{ make_sfp, 8, 0x08, 0, MEDIUM_UNKNOWN },
	{ make_sfp, 2, 0x22, 0, MEDIUM_ACTIVE_COPPER },
	{ make_qsfp, 147, 0x40, 0, MEDIUM_OPTICAL },
	{ make_qsfp, 147, 0xb0, 0, MEDIUM_PASSIVE_COPPER },
	{ make_qsfp, 147, 0xc0, 0, MEDIUM_ACTIVE_COPPER },
	{ make_cmis, 85, 3, 0x0a, MEDIUM_PASSIVE_COPPER },
	{ make_cmis, 85, 3, 0x0f, MEDIUM_ACTIVE_COPPER },
	{ make_cmis, 85, 4, 0x00, MEDIUM_OPTICAL },
	{ make_cmis, 85, 4, 0x0c, MEDIUM_ACTIVE_COPPER },
};

TEST_EACH(copper_has_no_light_whatever_its_memory_holds, media)
{
	media[_i].make();
	memory[media[_i].at] = media[_i].value;
	memory[212] = media[_i].cmis_technology;
	decode();
	ck_assert_int_eq(module.medium, media[_i].medium);
	ck_assert(reading_known(module.received.lanes[0]) != module_is_copper(&module));
}

TEST(a_passive_cable_without_a_limit_has_no_temperature)
{
	make_qsfp();
	memory[2] = 0x04;
	memory[147] = 0xa0;
	decode();
	assert_absent(module.temperature);
}

/* ethtool 6.1 multiplies every coefficient by the reading itself, so it cannot confirm this. */
TEST(external_calibration_raises_the_reading_to_each_power)
{
	make_sfp();
	memory[92] = 0x58;
	put_word(SECOND_ADDRESS(104), 1024);
	put_float(SECOND_ADDRESS(56), 0x1p-40F);
	put_float(SECOND_ADDRESS(60), 0x1p-26F);
	put_float(SECOND_ADDRESS(64), 0x1p-12F);
	put_float(SECOND_ADDRESS(68), 2);
	put_float(SECOND_ADDRESS(72), -7);
	decode();
	assert_reading(module.received.lanes[0], 1 + 16 + 256 + 2048 - 7);

	put_word(SECOND_ADDRESS(56), 0xffff); /* not a number */
	decode();
	assert_absent(module.received.lanes[0]);
	assert_absent(module.received.high_limit);
}

TEST_TIMES(a_blank_memory_is_no_module, 2)
{
	memset(memory, _i * 0xff, sizeof(memory));
	ck_assert_int_eq(decode_with(module_bytes_read), -ENODATA);
	assert_absent(module.info);
}

TEST(a_driver_with_only_the_first_page_gives_no_limits)
{
	make_qsfp();
	all.size = 256;
	decode();
	assert_reading(module.received.lanes[0], 5000);
	assert_absent(module.received.low_limit);
}

static int read_from_the_start(void *data, struct module_span span, uint8_t *bytes)
{
	(void)data;
	memcpy(bytes, memory, span.length);
	return 0;
}

TEST_TIMES(a_driver_that_ignores_the_offset_gives_nothing, 3)
{
	void (*const make[])(void) = { make_sfp, make_qsfp, make_cmis };

	make[_i]();
	ck_assert_int_eq(decode_with(read_from_the_start), -EPROTO);
	assert_absent(module.info);
}

static int read_during_a_swap(void *data, struct module_span span, uint8_t *bytes)
{
	if (span.page)
		memory[196] = 'B';
	return module_bytes_read(data, span, bytes);
}

TEST(a_module_that_is_swapped_while_it_is_read_gives_nothing)
{
	make_qsfp();
	ck_assert_int_eq(decode_with(read_during_a_swap), -ESTALE);
	ck_assert_str_eq(module.serial, "");
	assert_absent(module.temperature);
}

static int read_with_a_bad_page(void *data, struct module_span span, uint8_t *bytes)
{
	static int failures;

	if (!span.page)
		return module_bytes_read(data, span, bytes);
	ck_assert_int_eq(++failures, 1);
	return -EIO;
}

TEST(a_page_that_fails_is_reported_and_not_asked_for_again)
{
	make_qsfp();
	ck_assert_int_eq(decode_with(read_with_a_bad_page), -EIO);
	ck_assert_str_eq(module.serial, "A");
	assert_reading(module.received.lanes[0], 5000);
	assert_absent(module.received.low_limit);
}
