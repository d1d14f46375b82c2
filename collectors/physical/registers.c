/* The offsets are those of mstflint's register tables. */
#include "physical/registers.h"

#include "physical/fields.h"
#include "text.h"

/* In GeneralInfo's capabilities: a register can be read with a Get. */
#define OFFERS_REGISTER_GET (1U << 20)

/* The text fills its member but for the NUL, and is padded with spaces or NULs. */
static void take_text(char *text, size_t size, const uint8_t *bytes)
{
	memcpy(text, bytes, size - 1);
	text[size - 1] = '\0';
	text_trim(text);
}

#define TAKE_TEXT(array, bytes) take_text(array, sizeof(array), bytes)

bool general_info_offers_registers(const uint8_t *bytes)
{
	return number_at(bytes, 128, 4) & OFFERS_REGISTER_GET;
}

bool general_info_decode(struct switch_row *row, const uint8_t *bytes)
{
	unsigned int major = number_at(bytes, 68, 4), minor = number_at(bytes, 72, 4);
	unsigned int patch = number_at(bytes, 76, 4);

	/* All ones would also seem to offer every capability. */
	if (number_at(bytes, 128, 4) == UINT32_MAX)
		return false;

	/* Old firmware has only a byte for each part of its version. */
	if (!major && !minor && !patch) {
		major = bytes[33];
		minor = bytes[34];
		patch = bytes[35];
	}
	row->firmware_version[0] = '\0';
	if (major || minor || patch)
		TEXT_FORMAT(row->firmware_version, "%u.%u.%04u", major, minor, patch);
	TAKE_TEXT(row->board_id, bytes + 48);
	row->uptime = reading_of(number_at(bytes, 28, 4));
	row->info = reading_of(1);
	return true;
}

void system_decode(struct switch_row *row, const uint8_t *bytes)
{
	TAKE_TEXT(row->serial, bytes);
	TAKE_TEXT(row->part, bytes + 32);
}

uint64_t sensors_decode(const uint8_t *bytes)
{
	unsigned int count = bytes[3] & 0x7f;
	uint64_t map = number_at(bytes, 8, 8);

	/* Firmware that has no map numbers its sensors from 0. */
	if (map)
		return map;
	if (count >= MOST_SENSORS)
		return UINT64_MAX;
	return (UINT64_C(1) << count) - 1;
}

uint16_t fans_decode(const uint8_t *bytes)
{
	return number_at(bytes, 4, 2);
}

/* A switch counts in eighths of a degree. */
bool sensor_decode(struct switch_sensor_row *row, const uint8_t *bytes)
{
	int64_t temperature = signed_at(bytes, 6), limit = signed_at(bytes, 14);

	if (!is_temperature((int)temperature, 8))
		return false;
	row->temperature = reading_of_signed(temperature * 125);
	if (limit > 0 && is_temperature((int)limit, 8))
		row->limit = reading_of_signed(limit * 125);
	TAKE_TEXT(row->name, bytes + 24);
	return true;
}

bool fan_decode(struct switch_fan_row *row, const uint8_t *bytes)
{
	uint64_t rpm = number_at(bytes, 6, 2);

	if (rpm == UINT16_MAX)
		return false;
	row->rpm = reading_of(rpm);
	return true;
}

void fan_alarms_decode(struct switch_fan_row *row, unsigned int fan, const uint8_t *bytes)
{
	bool too_slow = number_at(bytes, 0, 2) >> fan & 1;
	bool too_fast = number_at(bytes, 4, 2) >> fan & 1;

	/* A fan cannot be both. */
	if (too_slow && too_fast)
		return;
	row->too_slow = reading_of(too_slow);
	row->too_fast = reading_of(too_fast);
}

/* The state of the physical layer's manager. */
#define MANAGER_ACTIVE 3

bool link_state_is_active(const uint8_t *bytes)
{
	return bytes[12] == MANAGER_ACTIVE;
}

bool bit_errors_decode(struct bit_error_row *row, unsigned int lanes, const uint8_t *bytes)
{
	struct bit_error_row found = {
		.since_clear = reading_of(number_at(bytes, 8, 8)),
		.received_bits = reading_of(number_at(bytes, 16, 8)),
		.received_bytes = reading_of(number_at(bytes, 16, 8) / 8),
		.symbol_errors = reading_of(number_at(bytes, 24, 8)),
		.corrected_bits = reading_of(number_at(bytes, 32, 8)),
		.effective_errors = reading_of(number_at(bytes, 132, 8)),
	};
	uint64_t raw_errors = 0;

	for (size_t lane = 0; lane < MODULE_LANES; lane++) {
		uint64_t errors = number_at(bytes, 40 + 8 * lane, 8);

		if (lane < lanes || errors)
			found.lane_errors[lane] = reading_of(errors);
		if (__builtin_add_overflow(raw_errors, errors, &raw_errors))
			return false;
	}
	found.raw_errors = reading_of(raw_errors);

	/* No count of errors gets this far in the life of a link. */
	if (raw_errors == UINT64_MAX || found.symbol_errors.value == UINT64_MAX ||
	    found.effective_errors.value == UINT64_MAX || found.corrected_bits.value == UINT64_MAX)
		return false;
	*row = found;
	return true;
}

static const char *const down_reasons[] = {
	[0] = "",
	[1] = "unknown",
	[2] = "high_bit_error_rate",
	[3] = "block_lock_lost",
	[4] = "alignment_lost",
	[5] = "fec_sync_lost",
	[6] = "pll_lock_lost",
	[7] = "fifo_overflow",
	[8] = "false_skip",
	[9] = "too_many_minor_errors",
	[10] = "retransmission_timeout",
	[11] = "heartbeat_errors",
	[12] = "credit_watchdog",
	[13] = "link_integrity_errors",
	[14] = "buffer_overrun",
	[15] = "command",
	[16] = "command_with_bit_errors",
	[17] = "command",
	[18] = "command_with_bit_errors",
	[20] = "remote_fault",
	[21] = "peer_began_training",
	[22] = "command",
	[23] = "cable_unplugged",
	[24] = "cable_unreadable",
	[25] = "cable_too_hot",
	[26] = "overcurrent",
	[27] = "power_budget",
	[28] = "fast_recovery_raw_errors",
	[29] = "fast_recovery_effective_errors",
	[30] = "fast_recovery_symbol_errors",
	[31] = "fast_recovery_credit_watchdog",
	[32] = "peer_asleep",
	[33] = "peer_disabled",
	[34] = "peer_disabled",
	[35] = "peer_too_hot",
	[36] = "peer_forced_down",
	[37] = "peer_reset",
};

static void name_reason(char name[DOWN_REASON_SIZE], unsigned int code)
{
	if (code < ARRAY_SIZE(down_reasons) && down_reasons[code])
		text_copy(name, DOWN_REASON_SIZE, down_reasons[code]);
	else
		text_format(name, DOWN_REASON_SIZE, "code_%u", code);
}

void down_reason_decode(struct down_reason_row *row, const uint8_t *bytes)
{
	unsigned int blame = bytes[11] & 0x0f, local = bytes[15], remote = bytes[19];

	if (!local && !remote)
		return;
	name_reason(row->reason, local ? local : 1);
	name_reason(row->remote_reason, remote);
	row->blame = blame <= BLAME_REMOTE ? blame : BLAME_UNKNOWN;
	row->info = reading_of(1);
}
