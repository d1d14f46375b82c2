/* The same bytes as each reply of ethtool and DCB, and as each driver's list of statistics. */
#include "access/ethtool/link.h"
#include "access/netlink/dcb.h"
#include "ethernet/down_reason.h"
#include "ethernet/names.h"
#include "fuzz.h"
#include "text.h"

static void dispatch(struct input input, netlink_handler handler, void *data)
{
	int status = netlink_dispatch(input.data, input.size, 0, handler, data);

	assert(status <= 1 && status >= -4095);
}

static void check_count(struct input input, struct reading count)
{
	uint64_t value = count.value;

	if (reading_known(count))
		assert(memmem(input.data, input.size, &value, sizeof(value)));
}

static void check_link(struct input input)
{
	struct ethtool_link link = { 0 };
	struct ethernet_row row = { 0 };

	dispatch(input, ethtool_decode_state, &link);
	dispatch(input, ethtool_decode_pause, &link);
	dispatch(input, ethtool_decode_fec, &link);
	dispatch(input, ethtool_decode_mac, &link);
	dispatch(input, ethtool_decode_phy, &link);
	check_count(input, link.received_pause_frames);
	check_count(input, link.transmitted_pause_frames);
	check_count(input, link.corrected_bits);
	check_count(input, link.uncorrectable_blocks);
	check_count(input, link.crc_errors);
	check_count(input, link.symbol_errors);

	down_reason_describe(&row, link.down_state.value, link.down_substate.value);
	assert(row.down_reason[0]);
	assert((row.down_detail[0] != '\0') == reading_positive(link.down_substate));
}

static void check_dcb(struct input input)
{
	struct dcb_settings settings = { 0 };

	dispatch(input, dcb_decode, &settings);
	assert(settings.pfc_mask.value <= UINT8_MAX);
	assert(!settings.dscp_map[0] || strspn(settings.dscp_map, "-01234567") == N_DSCPS);
}

/* The input is the names, and its start the values too. */
static void check_statistics(struct input input, const char *driver)
{
	size_t count = input.size / STATISTIC_NAME_SIZE;
	uint64_t *values = xcalloc(count, sizeof(*values));
	struct statistics statistics = { count, (const void *)input.data, values };
	struct ethernet_sample sample = { 0 };
	struct counter_source source;

	if (count)
		memcpy(values, input.data, count * sizeof(*values));
	TEXT_COPY(sample.interface.driver, driver);
	names_translate(&statistics, &sample);
	check_count(input, sample.interface.crc);
	source = ethernet_counter_source(&sample.interface, "crc", 0);
	if (reading_known(sample.interface.crc))
		assert(memmem(input.data, input.size, source.text, strlen(source.text) + 1));
	free(values);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const char *const drivers[] = { "mlx5_core", "bnxt_en", "ice", "ionic" };
	struct input input = { data, size };

	check_link(input);
	check_dcb(input);
	check_statistics(input, drivers[size % ARRAY_SIZE(drivers)]);
	return 0;
}
