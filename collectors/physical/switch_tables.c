/* The physical collector's metrics of whole switches. */
#include "rows/physical.h"

#define MOST_ROWS 200000

static const struct label switch_keys[] = {
	{ NODE_GUID_LABEL(switch_row) },
	{ SUBNET_LABEL(switch_row) },
	{ 0 },
};

static const struct label switch_labels[] = {
	{ LABEL("firmware_version", LABEL_TEXT, switch_row, firmware_version), .privacy = PUBLIC,
	  .help = "The version of its firmware." },
	{ LABEL("board_id", LABEL_TEXT, switch_row, board_id), .privacy = PUBLIC,
	  .help = "Its PSID, which says what firmware fits it." },
	{ LABEL("part", LABEL_TEXT, switch_row, part), .privacy = PUBLIC,
	  .help = "Its part number, if it gives one." },
	{ LABEL("serial", LABEL_TEXT, switch_row, serial), .privacy = PRIVATE_OTHER,
	  .help = "Its serial number, if it gives one." },
	{ 0 },
};

static const struct column switch_columns[] = {
	{ GAUGE("info", switch_row, info), .labels = switch_labels,
	  .help = "What a switch says of itself; always 1." },
	{ GAUGE("uptime_seconds", switch_row, uptime),
	  .help = "How long the switch's firmware had been running when it was last asked." },
	{ 0 },
};

const struct table switch_table = {
	.name = "switches",
	.help = "Each switch of this shard that answers NVIDIA's vendor packets.",
	.prefix = "rdma_fabric_switch_",
	.row_size = sizeof(struct switch_row),
	.most_rows = MOST_ROWS,
	.keys = switch_keys,
	.groups = { { switch_columns } },
};

static const struct label sensor_keys[] = {
	{ NODE_GUID_LABEL(switch_sensor_row) },
	{ LABEL("sensor", LABEL_INDEX, switch_sensor_row, sensor),
	  .help = "0 is the chip, and the others measure the air." },
	{ SUBNET_LABEL(switch_sensor_row) },
	{ 0 },
};

static const struct label sensor_details[] = {
	{ LABEL("name", LABEL_TEXT, switch_sensor_row, name), .privacy = PUBLIC,
	  .help = "What the switch calls the sensor, if anything." },
	{ 0 },
};

#define TEMPERATURE(metric, field)                                                                 \
	GAUGE(metric, switch_sensor_row, field), .exponent = -3, .is_signed = true

static const struct column sensor_columns[] = {
	{ TEMPERATURE("temperature_celsius", temperature),
	  .help = "Temperature at one of a switch's sensors." },
	{ TEMPERATURE("temperature_limit_celsius", limit),
	  .help = "The switch's own warning limit for that sensor, if it sets one." },
	{ 0 },
};

const struct table switch_sensor_table = {
	.name = "switch_sensors",
	.help = "Each temperature sensor of those switches.",
	.prefix = "rdma_fabric_switch_",
	.row_size = sizeof(struct switch_sensor_row),
	.most_rows = MOST_ROWS,
	.keys = sensor_keys,
	.details = sensor_details,
	.groups = { { sensor_columns } },
};

static const struct label fan_keys[] = {
	{ NODE_GUID_LABEL(switch_fan_row) },
	{ LABEL("fan", LABEL_INDEX, switch_fan_row, fan),
	  .help = "The number of the tachometer. A fan unit may have two." },
	{ SUBNET_LABEL(switch_fan_row) },
	{ 0 },
};

static const struct label fan_details[] = {
	{ LABEL("too_slow", LABEL_NUMBER, switch_fan_row, too_slow),
	  .help = "1 if the switch finds it too slow, and 0 if not." },
	{ LABEL("too_fast", LABEL_NUMBER, switch_fan_row, too_fast),
	  .help = "1 if the switch finds it too fast, and 0 if not." },
	{ 0 },
};

static const struct column fan_columns[] = {
	{ GAUGE("fan_rpm", switch_fan_row, rpm),
	  .help = "Speed of one of a switch's fans, in turns a minute." },
	{ 0 },
};

const struct table switch_fan_table = {
	.name = "switch_fans",
	.help = "Each fan of those switches.",
	.prefix = "rdma_fabric_switch_",
	.row_size = sizeof(struct switch_fan_row),
	.most_rows = MOST_ROWS,
	.keys = fan_keys,
	.details = fan_details,
	.groups = { { fan_columns } },
};
