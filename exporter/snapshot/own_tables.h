/* The tables that the main process fills, beside the collectors': how the collecting went. */
#ifndef SNAPSHOT_OWN_TABLES_H
#define SNAPSHOT_OWN_TABLES_H

#include "rows/common.h"

#define MESSAGE_SIZE FIELD_SIZE(struct outcome, message)

struct job_row {
	char collector[WORD_SIZE];
	char device[DEVICE_NAME_SIZE];
	int32_t port;
	struct reading success; /* absent while a timer's first run is under way */
	struct reading duration, last_success;
	uint8_t answered; /* if only to say that it failed */
	uint8_t hung;
	char problem[MESSAGE_SIZE];
} PACKED;

struct truncation_row {
	char collector[WORD_SIZE];
	char device[DEVICE_NAME_SIZE];
	struct reading truncated;
} PACKED;

struct unavailable_row {
	char collector[WORD_SIZE];
	char reason[FIELD_SIZE(struct outcome, unavailable)];
	char message[MESSAGE_SIZE];
	struct reading unavailable;
} PACKED;

struct read_error_row {
	char device[DEVICE_NAME_SIZE];
	struct reading errors;
} PACKED;

struct process_row {
	char version[32];
	char revision[48];
	struct reading info, cpu, resident, started;
	struct reading window;
} PACKED;

struct log_row {
	struct reading dropped;
} PACKED;

/* What --subnet made of a device's name, so that no check needs the flag's expression. */
struct subnet_row {
	char device[DEVICE_NAME_SIZE];
	char subnet[SUBNET_NAME_SIZE];
} PACKED;

/* A collector that a flag has asked for, so that the verdict cannot be OK without it. */
struct request_row {
	char collector[WORD_SIZE];
} PACKED;

struct blind_spot_row {
	char collector[WORD_SIZE];
	uint8_t reason; /* enum blind_spot */
	struct reading blind;
} PACKED;

#define MAX_NODE_NAME_LENGTH 255

/* Only a report has these: a live snapshot asks --node-name-map itself. */
struct node_name_row {
	struct reading node_guid;
	char name[MAX_NODE_NAME_LENGTH + 1];
} PACKED;

/* Where and when a report was made. A live snapshot has no such row. */
struct origin_row {
	char time[32];
	char version[32];
	char host[65];
	char kernel[65];
	uint8_t anonymized;
} PACKED;

extern const struct table job_table, truncation_table, unavailable_table, read_error_table,
	process_table, request_table, blind_spot_table, subnet_table, node_name_table, origin_table,
	log_table;

#endif
