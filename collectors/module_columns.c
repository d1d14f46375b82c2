/* The columns that rdma_port_module_* and rdma_fabric_port_module_* share. */
#include "rows/module.h"

static const char *const medium_names[] = { "", "optical", "active_copper", "passive_copper",
					    NULL };

static const struct label info_labels[] = {
	{ LABEL("vendor", LABEL_TEXT, module, vendor), .privacy = PUBLIC, .help = "Who made it." },
	{ LABEL("part", LABEL_TEXT, module, part), .privacy = PUBLIC, .help = "Its part number." },
	{ LABEL("serial", LABEL_TEXT, module, serial), .privacy = PRIVATE_OTHER,
	  .help = "Its serial number." },
	{ LABEL("medium", LABEL_ENUM, module, medium), .names = medium_names,
	  .help = "optical, active_copper or passive_copper; empty if the module does not say." },
	{ 0 },
};

#define TEMPERATURE(metric, field)                                                                 \
	GAUGE(metric, module, field), .exponent = MODULE_TEMPERATURE_EXPONENT, .is_signed = true

/* These name their own fields, as received_power_1, since a field's name cannot hold brackets. */
#define LIGHT(metric, direction, field_name, offset_in_light)                                      \
	.name = (metric), .type = METRIC_GAUGE, .member = #direction "_" field_name,               \
	.offset = offsetof(struct module, direction) + (offset_in_light),                          \
	.exponent = MODULE_POWER_EXPONENT

#define POWER(direction, lane)                                                                     \
	LIGHT("module_power_watts", direction, "power_" #lane,                                     \
	      offsetof(struct light, lanes[(lane)-1])),                                            \
		.fixed_labels = { { "direction", #direction }, { "lane", #lane } }

#define POWER_LIMIT(direction, bound)                                                              \
	LIGHT("module_power_limit_watts", direction, #bound "_limit",                              \
	      offsetof(struct light, bound##_limit)),                                              \
		.fixed_labels = { { "direction", #direction }, { "bound", #bound } }

const struct column module_columns[] = {
	{ GAUGE("module_info", module, info), .labels = info_labels,
	  .help = "The transceiver or cable that is plugged in; always 1." },
	{ TEMPERATURE("module_temperature_celsius", temperature),
	  .help = "Temperature of the module. Passive copper seldom has one." },
	{ TEMPERATURE("module_temperature_limit_celsius", temperature_limit),
	  .help = "The module's own high alarm for its temperature." },
	{ POWER(received, 1), .help = "Light on each lane of an optical module. A lane that is "
				      "unused or switched off reads 0, or nearly." },
	{ POWER(received, 2) },
	{ POWER(received, 3) },
	{ POWER(received, 4) },
	{ POWER(received, 5) },
	{ POWER(received, 6) },
	{ POWER(received, 7) },
	{ POWER(received, 8) },
	{ POWER(transmitted, 1) },
	{ POWER(transmitted, 2) },
	{ POWER(transmitted, 3) },
	{ POWER(transmitted, 4) },
	{ POWER(transmitted, 5) },
	{ POWER(transmitted, 6) },
	{ POWER(transmitted, 7) },
	{ POWER(transmitted, 8) },
	{ POWER_LIMIT(received, low), .help = "The module's own alarms for the light on a lane." },
	{ POWER_LIMIT(received, high) },
	{ POWER_LIMIT(transmitted, low) },
	{ POWER_LIMIT(transmitted, high) },
	{ GAUGE(NULL, module, lanes_off),
	  .help = "A bit for each lane that is switched off on purpose; bit 0 is lane 1." },
	{ 0 },
};
