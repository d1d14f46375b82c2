/* The ethernet collector: pause, errors, FEC and settings of each port's physical interfaces. */
#include <errno.h>

#include "access/ethtool/link.h"
#include "access/netlink/dcb.h"
#include "access/netlink/netlink.h"
#include "access/sysfs/physical_interfaces.h"
#include "ethernet/down_reason.h"
#include "ethernet/names.h"
#include "text.h"

struct state {
	struct buffer have_counted; /* uint32_t: interfaces that have shown a statistic above 0 */
};

static void release(void *state)
{
	buffer_free(&((struct state *)state)->have_counted);
}

static const struct service service = { sizeof(struct state), release };

/* The reading of one interface. */
struct job {
	struct state *state;
	const struct physical_interface *interface;
	struct output *output;
	struct ethernet_sample sample;
};

static void fail(const struct job *job, const char *what, int error)
{
	const char *why = strerror(-error);

	if (error == -EAGAIN)
		why = "their names kept changing";
	else if (error == -ENODATA)
		why = "the driver gave only zeros";
	output_failure(job->output, "cannot read the %s of %s: %s", what, job->interface->name,
		       why);
}

/*
 * A driver cannot report that it failed to fetch its statistics, and the kernel then gives zeros.
 * They would look like a reset, and the next true values like an enormous rise.
 */
static bool has_gone_blank(const struct job *job, const struct statistics *statistics)
{
	struct buffer *have_counted = &job->state->have_counted;
	bool counted_before = false, counts_now = false;

	for (size_t i = 0; i < BUFFER_COUNT(have_counted, uint32_t); i++) {
		if (BUFFER_ITEMS(have_counted, uint32_t)[i] == job->interface->index)
			counted_before = true;
	}
	for (size_t i = 0; i < statistics->count && !counts_now; i++)
		counts_now = statistics->values[i] != 0;
	if (counts_now && !counted_before)
		buffer_add(have_counted, &job->interface->index, sizeof(uint32_t));
	return counted_before && !counts_now;
}

static int read_driver_statistics(struct job *job)
{
	struct statistics statistics;
	int error = statistics_read(job->interface->name, &statistics);

	if (!error && has_gone_blank(job, &statistics))
		error = -ENODATA;
	if (!error)
		names_translate(&statistics, &job->sample);
	statistics_free(&statistics);
	return error;
}

static struct wanted_statistics gaps_in(const struct ethernet_row *row)
{
	return (struct wanted_statistics){
		.link_downs = !reading_known(row->link_down),
		/* mlx5 leaves out its global count when that is off, and the standard one has PFC.
		 */
		.pause = !names_know_driver(row->driver),
		.fec = !reading_known(row->fec_corrected_bits) ||
		       !reading_known(row->fec_uncorrectable_blocks),
		.crc = !reading_known(row->crc),
		.symbol = !reading_known(row->symbol),
	};
}

static void take_link(struct ethernet_sample *sample, const struct ethtool_link *link)
{
	struct ethernet_row *row = &sample->interface;

	row->global_pause_received = link->obeys_pause;
	row->global_pause_transmitted = link->sends_pause;
	if (link->fec_mode) {
		TEXT_COPY(row->fec_mode, link->fec_mode);
		row->fec_info = reading_of(1);
	}
	if (reading_known(link->down_state))
		down_reason_describe(row, link->down_state.value, link->down_substate.value);

	names_fill_gap(sample, "received_pause_frames", link->received_pause_frames);
	names_fill_gap(sample, "transmitted_pause_frames", link->transmitted_pause_frames);
	names_fill_gap(sample, "crc", link->crc_errors);
	names_fill_gap(sample, "symbol", link->symbol_errors);
	names_fill_gap(sample, "link_down", link->link_downs);
	names_fill_gap(sample, "fec_corrected_bits", link->corrected_bits);
	names_fill_gap(sample, "fec_uncorrectable_blocks", link->uncorrectable_blocks);
}

static void read_counters_and_link(struct job *job)
{
	struct wanted_statistics wanted = { 0 };
	struct ethtool_link link = { 0 };
	int statistics_error = 0, link_error;

	if (names_know_driver(job->sample.interface.driver))
		statistics_error = read_driver_statistics(job);

	/* A failure is no gap: a counter that changed its source would seem to jump. */
	if (!statistics_error)
		wanted = gaps_in(&job->sample.interface);
	link_error = ethtool_link_read(job->interface->name, &wanted, &link);
	take_link(&job->sample, &link);
	if (link_error && !netlink_note_refusal(job->output, link_error))
		fail(job, "link settings", link_error);

	/* A port that was reset, and has had no link since, has truly counted nothing. */
	if (statistics_error == -ENODATA && reading_is(link.carrier, 0))
		return;
	if (statistics_error)
		fail(job, "statistics", statistics_error);
}

static void read_dcb(struct job *job)
{
	struct ethernet_row *row = &job->sample.interface;
	struct dcb_settings settings = { 0 };
	int error = dcb_read(job->interface->name, &settings);

	if (error) {
		if (!netlink_note_refusal(job->output, error))
			fail(job, "DCB settings", error);
		return;
	}
	row->pfc_mask = settings.pfc_mask;
	TEXT_COPY(row->dscp_map, settings.dscp_map);
	for (unsigned int i = 0; reading_known(row->pfc_mask) && i < N_PRIORITIES; i++)
		job->sample.priorities[i].pfc_enabled = reading_of((row->pfc_mask.value >> i) & 1);
}

/* Only a counter that has ever moved can be rising. */
static bool has_watched_count(const struct table *table, const void *row)
{
	for (const struct column *column = table->groups[0].columns; column_exists(column);
	     column++) {
		if (column->window && reading_positive(row_get(row, column->offset)))
			return true;
	}
	return false;
}

static void add_row(struct output *output, const struct table *table, const void *row)
{
	memcpy(rows_add(&output->rows, table), row, table->row_size);
	if (has_watched_count(table, row))
		output->outcome.look_again = true;
}

static bool has_any_reading(const struct priority_row *row)
{
	for (const struct column *column = priority_table.groups[0].columns; column_exists(column);
	     column++) {
		if (reading_known(row_get(row, column->offset)))
			return true;
	}
	return false;
}

static void add_priority(struct job *job, unsigned int priority)
{
	const struct ethernet_row *interface = &job->sample.interface;
	struct priority_row *row = &job->sample.priorities[priority];

	if (!reading_positive(row->pfc_enabled) && !reading_positive(row->received_bytes) &&
	    !reading_positive(row->transmitted_bytes))
		row->received_bytes = row->transmitted_bytes = (struct reading){ 0 };
	if (!has_any_reading(row))
		return;
	TEXT_COPY(row->device, interface->device);
	row->port = interface->port;
	TEXT_COPY(row->member, interface->member);
	row->priority = priority;
	add_row(job->output, &priority_table, row);
}

static void collect_interface(struct job *job, const char *device)
{
	struct ethernet_row *row = &job->sample.interface;
	int error = ethtool_driver(job->interface->name, row->driver, sizeof(row->driver));

	if (error && error != -EOPNOTSUPP) {
		fail(job, "driver", error);
		return;
	}
	TEXT_COPY(row->device, device);
	row->port = job->interface->port;
	TEXT_COPY(row->member, job->interface->member);
	TEXT_COPY(row->netdev, job->interface->name);
	read_counters_and_link(job);
	read_dcb(job);

	add_row(job->output, &ethernet_table, row);
	for (unsigned int priority = 0; priority <= PRIORITY_GLOBAL; priority++)
		add_priority(job, priority);
}

static void collect(struct context *context, const struct target *target, struct output *output)
{
	struct buffer interfaces = { 0 };

	physical_interfaces_open(context, target, output, &interfaces);
	for (size_t i = 0; i < BUFFER_COUNT(&interfaces, struct physical_interface); i++) {
		struct job job = {
			.state = context_service(context, &service),
			.interface = &BUFFER_ITEMS(&interfaces, struct physical_interface)[i],
			.output = output,
		};

		collect_interface(&job, target->device);
	}
	buffer_free(&interfaces);
}

/* A server that lacks the host's network, and was not asked for these series, raises no alert. */
static void list(struct context *context, struct output *output)
{
	const struct config *config = context->config;
	bool is_required = config->diagnosing ||
			   (config->asked_for & collector_bit(collector_find("ethernet")));

	physical_interfaces_list(context, output);
	if (output->outcome.unavailable[0] && !is_required) {
		output_clear(output);
		output_blind_spot(output, BLIND_NETWORK_NAMESPACE);
	}
}

const struct collector ethernet_collector = {
	.name = "ethernet",
	.summary = "Pause, errors, FEC and PFC settings of physical Ethernet ports",
	.worker = ETHTOOL_WORKER,
	.by_default = true,
	.interval = 30 * SECOND,
	.timeout = 10 * SECOND,
	.tables = { &ethernet_table, &priority_table },
	.list = list,
	.collect = collect,
};
