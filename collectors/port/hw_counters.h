/* hw_counters directories, whose files each driver names as it likes. */
#ifndef PORT_HW_COUNTERS_H
#define PORT_HW_COUNTERS_H

#include "access/sysfs/attribute.h"
#include "rows/port.h"

/* The metric's part of a file's name: "ip4InOctets" gives "ip4_in_octets". */
void hw_counter_name(char *name, size_t size, const char *file);

/* Type, help and node_exporter's name. An unknown name gets a general description. */
const struct column *hw_counter_describe(const char *name);

/* The names that have a description of their own, in strcmp() order. */
extern const struct column known_hw_counters[];
extern const size_t n_known_hw_counters;

struct hw_counter {
	struct attribute attribute;
	char name[FIELD_SIZE(struct hw_counter_row, name)];
	struct reading value; /* as last read */
};

/* Zeroed means that there is no such directory. */
struct hw_counters {
	struct watch watch;
	struct hw_counter *counters; /* in the order in which to read them */
	size_t count;
};

/* Lists `directory`/hw_counters. Returns whether it exists. */
bool hw_counters_plan(struct reader *reader, struct hw_counters *set, const char *directory);
void hw_counters_release(struct reader *reader, struct hw_counters *set);

void hw_counters_read(struct reader *reader, struct hw_counters *set, const char *device,
		      int32_t port, struct rows *rows);

const struct hw_counter *hw_counters_find(const struct hw_counters *set, const char *name);

#endif
