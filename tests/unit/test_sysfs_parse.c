#include "access/sysfs/parse.h"
#include "test.h"

static const struct {
	value_parser parse;
	const char *text;
	uint64_t value;
} values[] = {
	{ parse_decimal, "0", 0 },
	{ parse_decimal, "9007199254740993", 9007199254740993 },
	{ parse_decimal, "18446744073709551615", UINT64_MAX },
	{ parse_hex, "0x2a", 42 },
	{ parse_hex, "0xffff", 65535 },
	{ parse_state, "4: ACTIVE", 4 },
	{ parse_state, "0: <unknown>", 0 },
	{ parse_state, "7: Phy Test", 7 },
	{ parse_state, "11: <unknown>", 11 },
	{ parse_rate, "10 Gb/sec (4X)", 1250000000 },
	{ parse_width, "10 Gb/sec (4X)", 4 },
	{ parse_rate, "0 GB/sec", 0 },
	{ parse_is_sm, "0x2651e84a", 1 },
	{ parse_is_sm, "0x2651e848", 0 },
	{ parse_guid, "0002:c903:00f9:bfa0", 0x0002c90300f9bfa0 },
	{ parse_guid, "0000:0000:0000:0000", 0 },
	{ parse_gid, "fe80:0000:0000:0000:0002:c903:00f9:bfa1", 0x0002c90300f9bfa1 },
	{ parse_gid, "fec0:0000:0000:0001:0002:c903:00f9:bfa1", 0x0002c90300f9bfa1 },
	{ parse_hw_counter, "18446744073709551614", UINT64_MAX - 1 },
	{ parse_pcie_speed, "2.5 GT/s PCIe", 2500000000 },
	{ parse_pcie_speed, "32.0 GT/s PCIe", 32000000000 },
	{ parse_pcie_speed, "8 GT/s", 8000000000 },
	{ parse_pcie_width, "16", 16 },
	{ parse_lifespan, "12", 0 },
	{ parse_lifespan, "2999", 2 },
};

TEST_EACH(sysfs_values_are_understood, values)
{
	uint64_t value;

	ck_assert_int_eq(values[_i].parse(values[_i].text, &value), 0);
	ck_assert_uint_eq(value, values[_i].value);
}

static const struct {
	value_parser parse;
	const char *text;
	int error;
} refusals[] = {
	{ parse_decimal, "", -EINVAL },
	{ parse_decimal, "N/A (no PMA)", -EINVAL },
	{ parse_decimal, "-1", -EINVAL },
	{ parse_decimal, "0x10", -EINVAL },
	{ parse_decimal, "1 2", -EINVAL },
	{ parse_decimal, "18446744073709551616", -EINVAL },
	{ parse_hex, "0x", -EINVAL },
	{ parse_state, "ACTIVE", -EINVAL },
	{ parse_state, "4", -EINVAL },
	{ parse_rate, "100", -EINVAL },
	{ parse_rate, "100 GB/sec", -EINVAL },
	{ parse_rate, "18446744074 Gb/sec", -EINVAL },
	{ parse_width, "0 GB/sec", -ENODATA },
	{ parse_width, "100 Gb/sec (EDR)", -EINVAL },
	{ parse_width, "(4X EDR)", -EINVAL },
	{ parse_guid, "0002:c903:00f9", -EINVAL },
	{ parse_guid, "2:c903:00f9:bfa0", -EINVAL },
	{ parse_guid, "0002:c903:00f9:bfa00", -EINVAL },
	{ parse_guid, "0002:c903:00f9:bfa0:", -EINVAL },
	{ parse_gid, "0002:c903:00f9:bfa0", -EINVAL },
	{ parse_gid, "0000:0000:0000:0000:0000:0000:0000:0000", -ENODATA },
	{ parse_gid, "0000:0000:0000:0000:0000:ffff:0a00:0001", -ENODATA },
	{ parse_hw_counter, "18446744073709551615", -ENODATA },
	{ parse_pcie_speed, "Unknown", -ENODATA },
	{ parse_pcie_speed, "16.0", -EINVAL },
	{ parse_pcie_width, "0", -ENODATA },
	{ parse_pcie_width, "63", -ENODATA },
};

TEST_EACH(odd_text_gives_no_number, refusals)
{
	uint64_t value;

	ck_assert_int_eq(refusals[_i].parse(refusals[_i].text, &value), refusals[_i].error);
}

static const struct {
	const char *name;
	unsigned int tenths; /* of a Gb/s, for one lane */
} speeds[] = {
	{ "SDR", 25 },	{ "DDR", 50 },	{ "QDR", 100 },	 { "FDR10", 100 }, { "FDR", 140 },
	{ "EDR", 250 }, { "HDR", 500 }, { "NDR", 1000 }, { "XDR", 2000 },
};

TEST_EACH(every_rate_that_the_kernel_prints_is_understood, speeds)
{
	static const unsigned int widths[] = { 1, 2, 4, 8, 12 };

	for (size_t i = 0; i < ARRAY_SIZE(widths); i++) {
		unsigned int tenths = widths[i] * speeds[_i].tenths;
		uint64_t rate, width;
		char text[64];

		TEXT_FORMAT(text, "%u%s Gb/sec (%uX %s)", tenths / 10, tenths % 10 ? ".5" : "",
			    widths[i], speeds[_i].name);
		ck_assert_int_eq(parse_rate(text, &rate), 0);
		ck_assert_uint_eq(rate, tenths * UINT64_C(12500000));
		ck_assert_int_eq(parse_width(text, &width), 0);
		ck_assert_uint_eq(width, widths[i]);
	}
}
