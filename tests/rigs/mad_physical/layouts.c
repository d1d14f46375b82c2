/* The attributes and registers that lines can name. infiniband-diags and mstflint read them so. */
#include "rig.h"

/* clang-format off */
#define FIELDS(...) (const struct field[]){ __VA_ARGS__, { 0 } }
#define NUMBER(name, offset, size) { name, offset, size, 1, 0 }
#define TEXT NUMBER
#define ARRAY(name, offset, size, count) { name, offset, size, count, 0 }
#define BITS(name, offset, size, mask) { name, offset, size, 1, mask }
/* clang-format on */
#define WHOLE 0, 0
#define GROUP(number) 0x3fULL << 32, (uint64_t)(number) << 32
#define PAGE(number) 0xff, number
#define PAGE_IN_MICROWATTS(number) 0x600000ff, 0x20000000 | (number)

/* Signed whole dBm in "module", microwatts in "module-uw". Limits are high, then low. */
#define POWERS                                                                                     \
	ARRAY("rx_power", 88, 2, 8), ARRAY("tx_power", 104, 2, 8), ARRAY("rx_limits", 144, 2, 2),  \
		ARRAY("tx_limits", 148, 2, 2)

const struct subject subjects[] = {
	{ "port-info", SMP, 0x15, WHOLE,
	  FIELDS(BITS("has_mask2", 20, 4, 0x8000), BITS("has_info_ext", 60, 2, 0x0002),
		 BITS("speed_ext", 62, 1, 0xf0)) },
	{ "port-info-ext", SMP, 0x33, WHOLE,
	  FIELDS(BITS("has_fec_mode", 0, 4, 0x1), NUMBER("fec_mode", 4, 2)) },
	{ "pma-class-info", PMA, 0x01, WHOLE, FIELDS(BITS("has_rs_fec", 2, 2, 0x4000)) },
	{ "samples-control", PMA, 0x10, WHOLE, FIELDS(NUMBER("tick", 2, 1)) },
	{ "fec-counters", PMA, 0x1f, WHOLE,
	  FIELDS(NUMBER("sync_header", 16, 2), NUMBER("unknown_block", 18, 2),
		 ARRAY("lane_detected", 20, 2, 12), ARRAY("lane_corrected", 44, 4, 12),
		 ARRAY("lane_uncorrectable", 92, 4, 12), NUMBER("corrected_blocks", 140, 4),
		 NUMBER("uncorrectable_blocks", 144, 4), NUMBER("corrected_symbols", 148, 4)) },
	{ "general-info", VENDOR, 0x17, WHOLE,
	  FIELDS(NUMBER("device_id", 2, 2), NUMBER("uptime", 28, 4), TEXT("psid", 48, 16),
		 ARRAY("firmware", 68, 4, 3), ARRAY("short_firmware", 33, 1, 3),
		 BITS("has_register_get", 128, 4, 1 << 20)) },
	{ "phy-statistics", REGISTER, PPCNT, GROUP(0x16),
	  FIELDS(NUMBER("since_clear_ms", 8, 8), NUMBER("received_bits", 16, 8),
		 NUMBER("symbol_errors", 24, 8), NUMBER("corrected_bits", 32, 8),
		 ARRAY("raw_errors", 40, 8, 8), NUMBER("effective_errors", 132, 8),
		 /* Magnitude, then coefficient: 7,3 is 3e-7. */
		 ARRAY("raw_ber", 106, 1, 2), ARRAY("effective_ber", 110, 1, 2),
		 ARRAY("symbol_ber", 114, 1, 2)) },
	{ "link", REGISTER, PDDR, PAGE(0),
	  FIELDS(BITS("protocol", 9, 1, 0xf0), NUMBER("manager_state", 12, 1),
		 NUMBER("ib_state", 14, 1), NUMBER("width", 28, 2), NUMBER("speed", 30, 2),
		 NUMBER("fec_mode", 36, 2)) },
	{ "module", REGISTER, PDDR, PAGE(3),
	  FIELDS(NUMBER("technology", 8, 1), BITS("type", 12, 1, 0xf0), NUMBER("length", 13, 1),
		 NUMBER("identifier", 14, 1), TEXT("vendor", 28, 16), TEXT("part", 44, 16),
		 TEXT("revision", 60, 4), NUMBER("firmware", 64, 4), TEXT("serial", 68, 16),
		 NUMBER("temperature", 84, 2), NUMBER("voltage", 86, 2), POWERS,
		 ARRAY("bias", 120, 2, 8), ARRAY("temperature_limits", 136, 2, 2),
		 ARRAY("voltage_limits", 140, 2, 2), ARRAY("bias_limits", 152, 2, 2),
		 NUMBER("wavelength", 158, 2), NUMBER("monitors", 166, 1)) },
	{ "module-uw", REGISTER, PDDR, PAGE_IN_MICROWATTS(3), FIELDS(POWERS) },
	{ "link-down", REGISTER, PDDR, PAGE(6),
	  FIELDS(BITS("blame", 11, 1, 0x0f), NUMBER("local_reason", 15, 1),
		 NUMBER("remote_reason", 19, 1)) },
	{ "system", REGISTER, 0x9021, WHOLE,
	  FIELDS(TEXT("serial", 0, 24), TEXT("part", 32, 20), TEXT("revision", 56, 4),
		 TEXT("product", 64, 64)) },
	{ "sensors", REGISTER, 0x9009, WHOLE,
	  FIELDS(BITS("count", 3, 1, 0x7f), NUMBER("map", 8, 8)) },
	{ "sensor", REGISTER, MTMP, WHOLE,
	  FIELDS(NUMBER("temperature", 6, 2), NUMBER("highest", 10, 2), NUMBER("high_limit", 14, 2),
		 NUMBER("low_limit", 18, 2), TEXT("name", 24, 8)) },
	{ "fans", REGISTER, 0x9001, WHOLE, FIELDS(NUMBER("active", 4, 2)) },
	{ "fan", REGISTER, MFSM, WHOLE, FIELDS(NUMBER("rpm", 6, 2)) },
	{ "fan-alarms", REGISTER, 0x9007, WHOLE,
	  FIELDS(NUMBER("too_slow", 0, 2), NUMBER("too_fast", 4, 2)) },
};

const size_t n_subjects = COUNT(subjects);
