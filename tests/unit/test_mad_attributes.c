#include "access/mad/attributes.h"
#include "sm/census.h"
#include "support/network.h"
#include "test.h"

#define EXTENDED_SPEEDS 0x4000
#define SECOND_MASK 0x8000
#define GIGABITS(tenths) ((tenths)*UINT64_C(12500000))

static uint8_t attribute[64];

TEST(port_info_is_decoded)
{
	struct port_info info;

	put_number(attribute, 16, 2, 0xbffe);
	put_number(attribute, 18, 2, 0x0102);
	put_number(attribute, 20, 4, 0x2651e84a);
	attribute[32] = 0x74;
	attribute[33] = 0x52;
	attribute[34] = 0xc3;
	attribute[36] = 0x59;
	info = port_info_decode(attribute, NULL);
	ck_assert_uint_eq(info.lid, 0xbffe);
	ck_assert_uint_eq(info.sm_lid, 0x0102);
	ck_assert_uint_eq(info.state, PORT_ACTIVE);
	ck_assert_uint_eq(info.physical_state, PHYSICAL_LINK_UP);
	ck_assert_uint_eq(info.lmc, 3);
	ck_assert_uint_eq(info.sm_service_level, 9);
	ck_assert(port_info_is_sm(&info));
}

static const struct {
	uint16_t mask, mask2;
	uint8_t active, extended, extended2;
	unsigned int tenths; /* of a Gb/s, for one lane */
} speeds[] = {
	{ 0, 0, 0, 0, 0, 0 },
	{ 0, 0, 1, 0, 0, 25 },
	{ 0, 0, 2, 0, 0, 50 },
	{ EXTENDED_SPEEDS, 0, 4, 0, 0, 100 },
	{ EXTENDED_SPEEDS, 0, 4, 1, 0, 140 },
	{ EXTENDED_SPEEDS, 0, 1, 2, 0, 250 },
	{ EXTENDED_SPEEDS, 0, 4, 4, 0, 500 },
	{ EXTENDED_SPEEDS, 0, 4, 8, 0, 1000 },
	{ EXTENDED_SPEEDS | SECOND_MASK, 0x0800, 4, 8, 0, 1000 },
	{ EXTENDED_SPEEDS | SECOND_MASK, 0x0800, 4, 8, 2, 2000 },
	/* A field means nothing without its capability bit. */
	{ 0, 0, 4, 8, 0, 100 },
	{ EXTENDED_SPEEDS | SECOND_MASK, 0, 4, 8, 2, 1000 },
	{ EXTENDED_SPEEDS, 0x0800, 4, 8, 2, 1000 },
};

TEST_EACH(speeds_are_decoded_with_the_capabilities_of_the_port_or_its_switch, speeds)
{
	struct port_info own;

	put_number(attribute, 20, 4, speeds[_i].mask);
	put_number(attribute, 60, 2, speeds[_i].mask2);
	attribute[35] = speeds[_i].active << 4;
	attribute[62] = speeds[_i].extended << 4;
	attribute[56] = speeds[_i].extended2 << 5;
	own = port_info_decode(attribute, NULL);
	ck_assert_uint_eq(best_lane_rate(own.active_speed), GIGABITS(speeds[_i].tenths));

	put_number(attribute, 20, 4, 0);
	put_number(attribute, 60, 2, 0);
	ck_assert_uint_eq(port_info_decode(attribute, &own).active_speed, own.active_speed);
}

TEST(what_is_enabled_counts_only_if_it_is_supported)
{
	struct port_info info;

	put_number(attribute, 20, 4, EXTENDED_SPEEDS | SECOND_MASK);
	put_number(attribute, 60, 2, 0x0800);
	attribute[29] = 0xff; /* all widths, of 1X, 2X and 4X */
	attribute[30] = 0x13;
	attribute[63] = 0x1f; /* all speeds, of FDR to HDR */
	attribute[62] = 0x07;
	attribute[56] = 0x02;
	info = port_info_decode(attribute, NULL);
	ck_assert_uint_eq(best_lanes(info.enabled_widths), 4);
	ck_assert_uint_eq(best_lane_rate(info.enabled_speeds), GIGABITS(500));

	attribute[56] |= 2 << 3;
	ck_assert_uint_eq(best_lane_rate(port_info_decode(attribute, NULL).enabled_speeds),
			  GIGABITS(2000));
}

static const struct {
	uint8_t mask;
	unsigned int lanes;
} widths[] = { { 0, 0 }, { 1, 1 }, { 2, 4 }, { 4, 8 }, { 8, 12 }, { 16, 2 }, { 17, 2 }, { 18, 4 } };

TEST_EACH(the_widest_is_not_always_the_highest_bit, widths)
{
	ck_assert_uint_eq(best_lanes(widths[_i].mask), widths[_i].lanes);
}

TEST(a_description_may_fill_its_attribute)
{
	char description[NODE_DESC_SIZE];

	memset(attribute, 'x', sizeof(attribute));
	node_desc_decode(description, attribute);
	ck_assert_uint_eq(strlen(description), 64);
	memcpy(attribute, "host \n", sizeof("host \n"));
	node_desc_decode(description, attribute);
	ck_assert_str_eq(description, "host");
}

TEST(records_give_each_manager_once_and_never_its_key)
{
	const uint64_t key = SM_KEY, swapped = __builtin_bswap64(SM_KEY);
	const struct manager *managers;
	LOCAL_BUFFER(records);
	LOCAL_BUFFER(census);
	size_t count;

	add_record(&records, 0x0102, 0xa1, SM_MASTER);
	add_record(&records, 0x0102, 0xa1, SM_MASTER);
	add_record(&records, 0, 0, 0);
	add_record(&records, 7, 0xb1, SM_STANDBY);
	add_record(&records, 8, 0xc1, SM_STANDBY);
	census_start(&census);
	census_add_records(&census, &(struct mad_answer){ .data = (uint8_t *)records.data,
							  .length = records.length - 8,
							  .record_size = 32 });
	managers = census_managers(&census, &count);
	ck_assert_uint_eq(count, 2);
	ck_assert_uint_eq(managers[0].lid, 0x0102);
	assert_reading(managers[0].state, SM_MASTER);
	assert_reading(managers[1].guid, 0xb1);
	ck_assert_ptr_null(memmem(census.data, census.length, &key, 4));
	ck_assert_ptr_null(memmem(census.data, census.length, &swapped, 4));
}
