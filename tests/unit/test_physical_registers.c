/* The cases of the vendor decoders that the simulator's tests leave out. */
#include "access/mad/vendor.h"
#include "physical/module_page.h"
#include "physical/registers.h"
#include "support/umad.h"
#include "test.h"

static uint8_t bytes[VENDOR_ANSWER_SIZE];

TEST(old_firmware_has_a_short_version_and_none_is_made_up)
{
	struct switch_row row = { 0 };

	ck_assert(general_info_decode(&row, bytes));
	ck_assert_str_eq(row.firmware_version, "");
	put_number(bytes, 33, 3, 0x090308);
	ck_assert(general_info_decode(&row, bytes));
	ck_assert_str_eq(row.firmware_version, "9.3.0008");
}

TEST(the_map_of_sensors_counts_before_their_number)
{
	bytes[3] = 3;
	ck_assert_uint_eq(sensors_decode(bytes), 0x7);
	put_number(bytes, 8, 8, 0x111);
	ck_assert_uint_eq(sensors_decode(bytes), 0x111);
}

TEST(a_fan_that_is_both_too_slow_and_too_fast_has_no_verdict)
{
	struct switch_fan_row row = { 0 };

	memset(bytes, 0xff, sizeof(bytes));
	fan_alarms_decode(&row, 1, bytes);
	assert_absent(row.too_slow);
	ck_assert(!fan_decode(&row, bytes));
}

static const struct {
	uint8_t local, remote;
	const char *reason;
} reasons[] = {
	{ 0, 0, "" },
	{ 0, 23, "unknown" },
	{ 19, 0, "code_19" },
	{ 255, 0, "code_255" },
};

TEST_EACH(a_reason_with_no_name_keeps_its_number, reasons)
{
	struct down_reason_row row = { 0 };

	bytes[15] = reasons[_i].local;
	bytes[19] = reasons[_i].remote;
	down_reason_decode(&row, bytes);
	ck_assert_str_eq(row.reason, reasons[_i].reason);
	ck_assert_int_eq(reading_known(row.info), reasons[_i].reason[0] != '\0');
}

/* As mstlink reads them: identifier 0 is QSFP28, and 7 is OSFP, which follows CMIS. */
static const struct {
	uint8_t type, identifier, technology;
	enum medium medium;
} media[] = {
	{ 1, 0, 0x00, MEDIUM_OPTICAL },	       { 1, 0, 0x0c, MEDIUM_OPTICAL },
	{ 1, 0, 0xc0, MEDIUM_ACTIVE_COPPER },  { 1, 7, 0x0c, MEDIUM_ACTIVE_COPPER },
	{ 1, 7, 0x10, MEDIUM_OPTICAL },	       { 2, 7, 0x04, MEDIUM_OPTICAL },
	{ 3, 7, 0x0a, MEDIUM_PASSIVE_COPPER },
};

TEST_EACH(the_medium_follows_the_modules_own_standard, media)
{
	struct module module = { 0 };

	bytes[8] = media[_i].technology;
	bytes[12] = media[_i].type << 4;
	bytes[14] = media[_i].identifier;
	ck_assert(module_page_decode(&module, 4, UNIT_MICROWATTS, bytes));
	ck_assert_int_eq(module.medium, media[_i].medium);
}

static void fill_optical(void)
{
	bytes[12] = 0x20;
	put_number(bytes, 84, 2, 50UL * 256);
	put_number(bytes, 88, 2, 900);
	put_number(bytes, 104, 2, 800);
	put_number(bytes, 144, 4, 3162UL << 16 | 100);
}

TEST(only_what_the_module_says_that_it_measures_is_taken)
{
	struct module module = { 0 };

	fill_optical();
	bytes[166] = 0x08;
	module_page_decode(&module, 2, UNIT_MICROWATTS, bytes);
	assert_reading(module.received.lanes[0], 9000);
	assert_absent(module.received.lanes[2]);
	assert_absent(module.transmitted.lanes[0]);
	assert_absent(module.temperature);
}

TEST(there_is_no_light_until_its_unit_is_known)
{
	uint8_t other[VENDOR_ANSWER_SIZE] = { [68] = 'X' };
	struct module module = { 0 };

	fill_optical();
	bytes[166] = 0x1f;
	ck_assert_int_eq(module_page_unit(bytes, other), UNIT_UNKNOWN);
	module_page_decode(&module, 4, UNIT_UNKNOWN, bytes);
	assert_absent(module.received.lanes[0]);
	assert_reading(module.temperature, 50UL * MODULE_DEGREE);
}
