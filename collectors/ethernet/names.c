#include "ethernet/names.h"

#include <assert.h>

#include "text.h"

enum driver {
	MLX5,
	BNXT,
	ICE,
	IONIC,
	N_DRIVERS,
};

static const char *const driver_names[N_DRIVERS] = { "mlx5_core", "bnxt_en", "ice", "ionic" };

enum scope {
	WHOLE_INTERFACE,
	EACH_PRIORITY,
	GLOBAL_PAUSE,
};

struct counter {
	enum scope scope;
	const char *member;
	size_t offset;
	const char *names[N_DRIVERS]; /* in which # stands for the priority */
	const char *standard;	      /* as ethtool prints the kernel's standard statistic */
};

#define INTERFACE(member) WHOLE_INTERFACE, #member, offsetof(struct ethernet_row, member)
#define PRIORITY(member) EACH_PRIORITY, #member, offsetof(struct priority_row, member)
#define GLOBAL(member) GLOBAL_PAUSE, #member, offsetof(struct priority_row, member)

/* A counter that is listed twice is the sum of both statistics. */
static const struct counter counters[] = {
	{ PRIORITY(received_pause_frames),
	  { "rx_prio#_pause", "rx_pfc_ena_frames_pri#", "rx_priority_#_xoff.nic", NULL } },
	{ PRIORITY(transmitted_pause_frames),
	  { "tx_prio#_pause", "tx_pfc_ena_frames_pri#", "tx_priority_#_xoff.nic", NULL } },
	{ PRIORITY(received_pause_microseconds),
	  { "rx_prio#_pause_duration", "pfc_pri#_rx_duration_us", NULL,
	    "rx_pripause_#_1us_count" } },
	{ PRIORITY(transmitted_pause_microseconds),
	  { "tx_prio#_pause_duration", "pfc_pri#_tx_duration_us", NULL,
	    "tx_pripause_#_1us_count" } },
	{ PRIORITY(received_bytes), { "rx_prio#_bytes", "rx_bytes_pri#", NULL, NULL } },
	{ PRIORITY(transmitted_bytes), { "tx_prio#_bytes", "tx_bytes_pri#", NULL, NULL } },
	{ PRIORITY(discards), { "rx_prio#_discards", NULL, NULL, NULL } },

	{ GLOBAL(received_pause_frames),
	  { "rx_global_pause", "rx_pause_frames", "link_xoff_rx.nic", "frames_rx_pause" },
	  "rx_pause_frames" },
	{ GLOBAL(transmitted_pause_frames),
	  { "tx_global_pause", "tx_pause_frames", "link_xoff_tx.nic", "frames_tx_pause" },
	  "tx_pause_frames" },
	{ GLOBAL(received_pause_microseconds),
	  { "rx_global_pause_duration", NULL, NULL, "rx_pause_1us_count" } },
	{ GLOBAL(transmitted_pause_microseconds),
	  { "tx_global_pause_duration", NULL, NULL, NULL } },

	{ INTERFACE(pause_storms),
	  { "tx_pause_storm_warning_events", "continuous_pause_events", NULL, NULL } },
	{ INTERFACE(pause_storms),
	  { "tx_pause_storm_error_events", "continuous_roce_pause_events", NULL, NULL } },
	{ INTERFACE(crc),
	  { "rx_crc_errors_phy", "rx_fcs_err_frames", "rx_crc_errors.nic", "frames_rx_bad_fcs" },
	  "FrameCheckSequenceErrors" },
	{ INTERFACE(symbol),
	  { "rx_pcs_symbol_err_phy", "rx_pcs_symbol_err", NULL, NULL },
	  "SymbolErrorDuringCarrier" },
	{ INTERFACE(received_discards),
	  { "rx_discards_phy", "rx_stat_discard", "rx_dropped.nic", "frames_rx_dropped" } },
	{ INTERFACE(transmitted_discards), { "tx_discards_phy", "tx_stat_discard", NULL, NULL } },
	{ INTERFACE(link_down),
	  { "link_down_events_phy", "link_down_events", NULL, NULL },
	  "Link Down Events" },
	{ INTERFACE(fec_corrected_bits),
	  { "rx_corrected_bits_phy", "rx_corrected_bits", NULL, NULL },
	  "corrected_bits" },
	{ INTERFACE(fec_uncorrectable_blocks),
	  { NULL, "rx_fec_uncorrectable_blocks", NULL, NULL },
	  "uncorrectable_blocks" },
};

static const struct counter *const counters_end = counters + ARRAY_SIZE(counters);

struct name {
	char text[STATISTIC_NAME_SIZE + 1];
};

/* N_DRIVERS if the table lacks it. */
static enum driver find_driver(const char *name)
{
	enum driver driver = 0;

	/* In older kernels a switchdev uplink gives the name of the representors' driver. */
	if (text_equal(name, "mlx5e_rep"))
		return MLX5;
	while (driver < N_DRIVERS && !text_equal(driver_names[driver], name))
		driver++;
	return driver;
}

bool names_know_driver(const char *driver)
{
	return find_driver(driver) != N_DRIVERS;
}

static bool has_priority(const struct counter *counter, unsigned int priority)
{
	return (counter->scope == EACH_PRIORITY) == (priority < N_PRIORITIES);
}

/* Empty if the driver has no such statistic. */
static struct name name_of(const struct counter *counter, enum driver driver, unsigned int priority)
{
	struct name name = { "" };
	char *mark;

	if (driver == N_DRIVERS || !counter->names[driver])
		return name;
	TEXT_COPY(name.text, counter->names[driver]);
	mark = strchr(name.text, '#');
	if (mark)
		*mark = priority_names[priority][0];
	return name;
}

static struct reading *reading_in(struct ethernet_sample *sample, const struct counter *counter,
				  unsigned int priority)
{
	if (counter->scope == WHOLE_INTERFACE)
		return row_reading(&sample->interface, counter->offset);
	return row_reading(&sample->priorities[priority], counter->offset);
}

/* mlx5 lists thousands of names for its queues, but its port's before them. */
static const uint64_t *find_value(const struct statistics *statistics, const struct name *name)
{
	size_t size = strlen(name->text) + 1;

	assert(size <= STATISTIC_NAME_SIZE);
	for (size_t i = 0; name->text[0] && i < statistics->count; i++) {
		if (memcmp(statistics->names[i], name->text, size) == 0)
			return &statistics->values[i];
	}
	return NULL;
}

static void add_to(struct reading *sum, uint64_t part)
{
	uint64_t total;

	if (__builtin_add_overflow(sum->value, part, &total))
		*sum = (struct reading){ .state = READING_FAILED };
	else
		*sum = reading_of(total);
}

void names_translate(const struct statistics *statistics, struct ethernet_sample *sample)
{
	enum driver driver = find_driver(sample->interface.driver);

	for (const struct counter *counter = counters; counter < counters_end; counter++) {
		for (unsigned int priority = 0; priority <= PRIORITY_GLOBAL; priority++) {
			struct name name = name_of(counter, driver, priority);
			const uint64_t *value;

			if (!has_priority(counter, priority))
				continue;
			value = find_value(statistics, &name);
			if (value)
				add_to(reading_in(sample, counter, priority), *value);
		}
	}
}

void names_fill_gap(struct ethernet_sample *sample, const char *member, struct reading value)
{
	char *list = sample->interface.standard_counters;
	size_t used = strlen(list), room = sizeof(sample->interface.standard_counters) - used;

	for (const struct counter *counter = counters; counter < counters_end; counter++) {
		struct reading *reading = reading_in(sample, counter, PRIORITY_GLOBAL);

		if (!counter->standard || !text_equal(counter->member, member))
			continue;
		if (reading->state != READING_ABSENT || !reading_known(value))
			return;
		*reading = value;
		text_format(list + used, room, "%s%s", used ? " " : "", member);
	}
}

struct counter_source ethernet_counter_source(const struct ethernet_row *row, const char *member,
					      unsigned int priority)
{
	struct counter_source source = { "" };

	for (const struct counter *counter = counters; counter < counters_end; counter++) {
		size_t used = strlen(source.text);
		struct name name;

		if (!text_equal(counter->member, member))
			continue;
		if (counter->scope != WHOLE_INTERFACE && !has_priority(counter, priority))
			continue;
		name = name_of(counter, find_driver(row->driver), priority);
		if (counter->standard && strstr(row->standard_counters, member))
			TEXT_COPY(name.text, counter->standard);
		if (name.text[0])
			text_format(source.text + used, sizeof(source.text) - used, "%s%s",
				    used ? " + " : "", name.text);
	}
	return source;
}
