/*
 * The answers to vendor questions, decoded. Each function takes VENDOR_ANSWER_SIZE bytes. Those
 * that return a bool return false, and fill nothing, if the bytes make no sense.
 */
#ifndef PHYSICAL_REGISTERS_H
#define PHYSICAL_REGISTERS_H

#include "rows/physical.h"

/* MTCAP and MFCR have a bit for each. */
#define MOST_SENSORS 64
#define MOST_FANS 16

/* These fill the firmware, board and uptime, and then the part and serial. */
bool general_info_decode(struct switch_row *row, const uint8_t *bytes);
void system_decode(struct switch_row *row, const uint8_t *bytes);
bool general_info_offers_registers(const uint8_t *bytes);

/* A bit for each that exists. */
uint64_t sensors_decode(const uint8_t *bytes);
uint16_t fans_decode(const uint8_t *bytes);

bool sensor_decode(struct switch_sensor_row *row, const uint8_t *bytes);
bool fan_decode(struct switch_fan_row *row, const uint8_t *bytes);
void fan_alarms_decode(struct switch_fan_row *row, unsigned int fan, const uint8_t *bytes);

bool link_state_is_active(const uint8_t *bytes);
bool bit_errors_decode(struct bit_error_row *row, unsigned int lanes, const uint8_t *bytes);

/* The row's `info` stays absent if the port says that its link has not been down. */
void down_reason_decode(struct down_reason_row *row, const uint8_t *bytes);

#endif
