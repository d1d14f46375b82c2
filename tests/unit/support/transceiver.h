/* A sound optical module with four lanes, for the tests of checks and of the map. */
#ifndef SUPPORT_TRANSCEIVER_H
#define SUPPORT_TRANSCEIVER_H

#include "rows/physical.h"
#include "support/host.h"

#define MICROWATTS(n) reading_of((n)*UINT64_C(10))
#define CELSIUS(n) reading_of((n) * (uint64_t)MODULE_DEGREE)

/* It has 1 mW on each lane, alarms at 0.1 and 4 mW, and is at 45 of 75 C. */
static inline struct module sound_module(const char *serial)
{
	struct light light = { .low_limit = MICROWATTS(100), .high_limit = MICROWATTS(4000) };
	struct module module = { .vendor = "Acme", .part = "AOC-10", .medium = MEDIUM_OPTICAL };

	for (int lane = 0; lane < 4; lane++)
		light.lanes[lane] = MICROWATTS(1000);
	TEXT_COPY(module.serial, serial);
	module.info = reading_of(1);
	module.temperature = CELSIUS(45);
	module.temperature_limit = CELSIUS(75);
	module.received = module.transmitted = light;
	return module;
}

static inline struct module_row *add_host_module(const struct port_row *port, const char *serial)
{
	struct module_row *row = ADD(module_table, module_row, .module = sound_module(serial),
				     .port = port->port, .link_is_up = true);

	TEXT_COPY(row->device, port->device);
	TEXT_COPY(row->netdev, port->netdev);
	return row;
}

static inline struct fabric_module_row *add_fabric_module(struct reading node_guid, int port,
							  const char *serial)
{
	return ADD(fabric_module_table, fabric_module_row, .module = sound_module(serial),
		   .node_guid = node_guid, .port = port, .link_is_up = true);
}

#endif
