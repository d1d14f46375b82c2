/* Checks of error counters: a warning while they rise, and otherwise information. */
#include <inttypes.h>

#include "checks/cable_evidence.h"
#include "checks/interface_evidence.h"
#include "checks/neighbors.h"
#include "checks/ports.h"
#include "checks/thresholds.h"
#include "fabric/rises.h"
#include "rows/ethernet.h"
#include "snapshot/own_tables.h"

/* The rise of a counter of this row if that is past its threshold, or else zeroes. */
static struct rise rising(const struct inspection *inspection, const struct table *table,
			  const void *row, const char *counter)
{
	struct rise rise = rise_of(inspection, table, row, counter);

	if (!threshold_is_passed(counter, rise.amount, rise.seconds))
		return (struct rise){ 0 };
	return rise;
}

static const char *at_least(struct reading count)
{
	return count.state == READING_AT_CEILING ? "at least " : "";
}

/* What a group of columns shows on one port. */
struct tally {
	struct buffer counts; /* "symbol_error 41000, port_rcv_errors 9000" */
	struct buffer rises;  /* "symbol_error by 12 in 1.0 s" */
};

static void add_to_tally(struct tally *tally, const char *name, struct reading count,
			 struct rise rise)
{
	if (!reading_positive(count))
		return;
	buffer_printf(&tally->counts, "%s%s %s%" PRIu64, tally->counts.length ? ", " : "", name,
		      at_least(count), count.value);
	if (rise.amount)
		buffer_printf(&tally->rises, "%s%s by %s", tally->rises.length ? ", " : "", name,
			      rise_in_words(rise).text);
}

/* `counters` is the part of the port's row that the column describes. */
static void tally_column(const struct inspection *inspection, const struct port_row *port,
			 const void *counters, const struct column *column, struct tally *tally)
{
	struct reading count = row_get(counters, column->offset);

	if (reading_positive(count))
		add_to_tally(tally, column->member, count,
			     rising(inspection, &port_table, port, column->member));
}

/* The driver's own name for a counter, and in a bond also whose it is. */
static struct words ethernet_counter_name(const struct ethernet_row *row, const char *counter)
{
	struct counter_source source = ethernet_counter_source(row, counter, 0);
	struct words words;

	TEXT_FORMAT(words.text, "%s%s%s", source.text[0] ? source.text : counter,
		    row->member[0] ? " of " : "", row->member);
	return words;
}

static void tally_ethernet(const struct inspection *inspection, const struct ethernet_row *row,
			   const char *counter, struct reading count, struct tally *tally)
{
	if (reading_positive(count))
		add_to_tally(tally, ethernet_counter_name(row, counter).text, count,
			     rising(inspection, &ethernet_table, row, counter));
}

static void tally_release(struct tally *tally)
{
	buffer_free(&tally->counts);
	buffer_free(&tally->rises);
}

static struct finding_row *add_finding(struct inspection *inspection, const struct port_row *port,
				       bool is_rising, bool may_warn)
{
	bool warns = is_rising && may_warn;
	struct finding_row *finding = finding_add(
		inspection, warns ? SEVERITY_WARNING : SEVERITY_INFO, port->device, port->port);

	if (!is_rising)
		finding->symptom[0] = '\0';
	return finding;
}

static void skip_if_looked_once(struct inspection *inspection)
{
	if (looked_only_once(inspection))
		check_skip(inspection, ONE_LOOK);
}

/* These read the counters of another port's cable, which has the finding. */
static bool repeats_cable_counters(const struct port_row *port)
{
	return port->parent[0] || port->function == FUNCTION_REPRESENTOR;
}

/* A physical port speaks for its cable even as a switchdev uplink or in a pod: no other does. */
static bool speaks_for_cable(const struct port_row *port)
{
	return !port_row_is_auxiliary(port) || port->function == FUNCTION_PHYSICAL;
}

/* The fabric's checks leave this host's own cable to these, which so must say all that is known. */
static void cite_cable(const struct inspection *inspection, struct finding_row *finding,
		       const struct port_row *port)
{
	const struct graph *graph = inspection->graph;
	const struct graph_port *end = graph_find_port(graph, port->node_guid, port->port);

	cite_neighbor(inspection, finding);
	cite_modules(inspection, finding);
	if (!end || !end->cable)
		return;
	cite_down_reasons(finding, graph, end->cable);
	cite_cable_parts(finding, graph, end->cable);
	cite_weak_lane(finding, graph, end);
}

static void report_link_errors(struct inspection *inspection, const struct port_row *port,
			       struct tally *tally)
{
	struct finding_row *finding =
		add_finding(inspection, port, tally->rises.length, speaks_for_cable(port));

	if (tally->rises.length) {
		SUMMARY(finding, "Errors on the cable of %s port %d are rising: %s.", port->device,
			port->port, buffer_string(&tally->rises));
		ADVICE(finding, "Reseat the cable, clean optical connectors, then replace it. The "
				"fault may be at either end.");
	} else {
		SUMMARY(finding, "%s port %d has counted errors on its cable: %s.", port->device,
			port->port, buffer_string(&tally->counts));
		ADVICE(finding, "They may be old, and a link counts a few as it trains. `doctor "
				"--window=1m` shows whether they rise.");
	}
	finding_cite(finding, "since the last reset: %s", buffer_string(&tally->counts));
	cite_cable(inspection, finding, port);
}

static void check_link_errors(struct inspection *inspection)
{
	skip_if_looked_once(inspection);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct tally tally = { 0 };

		if (repeats_cable_counters(port))
			continue;
		for (const struct column *column = link_columns; column_exists(column); column++) {
			if (column->window && column->kind)
				tally_column(inspection, port, &port->link, column, &tally);
		}
		FOR_EACH_ROW(ethernet_row, row,
			     rows_of_port(inspection, &ethernet_table, port->device, port->port)) {
			tally_ethernet(inspection, row, "crc", row->crc, &tally);
			tally_ethernet(inspection, row, "symbol", row->symbol, &tally);
			tally_ethernet(inspection, row, "fec_uncorrectable_blocks",
				       row->fec_uncorrectable_blocks, &tally);
		}
		if (tally.counts.length)
			report_link_errors(inspection, port, &tally);
		tally_release(&tally);
	}
}

const struct check link_errors_check = {
	.name = "link_errors",
	.run = check_link_errors,
	.needs = { &port_table },
	.uses = { &rise_table, &process_table, &ethernet_table, &other_rise_table },
	.symptom = "less bandwidth, then \"retry exceeded\" (completion status 12)",
};

/* One counter of a link's drops. */
struct drops {
	struct words name;
	struct reading count;
	struct rise rise; /* only if that is past its threshold */
};

/* Of the port's own counter and those of its Ethernet interfaces, the one that tells the most. */
static struct drops drops_of(const struct inspection *inspection, const struct port_row *port)
{
	struct drops most = { { "link_downed" }, port->link.link_downed };

	if (reading_positive(most.count))
		most.rise = rising(inspection, &port_table, port, "link_downed");
	FOR_EACH_ROW(ethernet_row, row,
		     rows_of_port(inspection, &ethernet_table, port->device, port->port)) {
		struct rise rise;

		if (!reading_positive(row->link_down))
			continue;
		rise = rising(inspection, &ethernet_table, row, "link_down");
		if (rise.amount > most.rise.amount ||
		    (!most.rise.amount && row->link_down.value > most.count.value))
			most = (struct drops){ ethernet_counter_name(row, "link_down"),
					       row->link_down, rise };
	}
	return most;
}

/* A pod takes its own link down as it starts and ends, so there drops are no alarm. */
static void report_flapping(struct inspection *inspection, const struct port_row *port,
			    const struct drops *drops)
{
	struct finding_row *finding =
		add_finding(inspection, port, drops->rise.amount,
			    !port_row_is_auxiliary(port) || port->is_switchdev_uplink);
	struct reading count = drops->count;

	if (drops->rise.amount)
		SUMMARY(finding, "The link of %s port %d keeps dropping: %s.", port->device,
			port->port, rise_in_words(drops->rise).text);
	else
		SUMMARY(finding, "The link of %s port %d has had %s%" PRIu64 " %s.", port->device,
			port->port, at_least(count), count.value,
			count.value == 1 ? "drop" : "drops");
	finding_cite(finding, "%s is %s%" PRIu64 " since the last reset", drops->name.text,
		     at_least(count), count.value);
	cite_cable(inspection, finding, port);
	ADVICE(finding,
	       "`dmesg -T` says when. Unless either end was restarting, suspect the cable, then "
	       "the two ports: move it to another switch port to tell them apart.");
}

static void check_link_flapping(struct inspection *inspection)
{
	skip_if_looked_once(inspection);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct drops drops;

		if (repeats_cable_counters(port))
			continue;
		drops = drops_of(inspection, port);
		if (reading_positive(drops.count))
			report_flapping(inspection, port, &drops);
	}
}

const struct check link_flapping_check = {
	.name = "link_flapping",
	.run = check_link_flapping,
	.needs = { &port_table },
	.uses = { &rise_table, &process_table, &ethernet_table, &other_rise_table },
	.symptom = "\"port error\" events, then \"retry exceeded\" (completion status 12)",
};

static const struct hw_counter_row *find_source(const struct inspection *inspection,
						const struct port_row *port,
						const struct transport_source *source)
{
	const struct hw_counter_row *counter;
	struct hw_counter_row like = { .port = port->port };

	TEXT_COPY(like.device, port->device);
	TEXT_COPY(like.name, source->name);
	counter = row_like(inspection, &port_hw_table, &like);
	if (!counter && source->offset == offsetof(struct transport, device_faults))
		counter = row_like(inspection, &device_hw_table, &like);
	return counter;
}

static void cite_sources(const struct inspection *inspection, struct finding_row *finding,
			 const struct port_row *port, const struct column *column)
{
	for (const struct transport_source *source = transport_sources; source->name; source++) {
		const struct hw_counter_row *counter;

		if (source->offset != column->offset)
			continue;
		counter = find_source(inspection, port, source);
		if (counter && reading_positive(counter->value))
			finding_cite(finding, "%s is %" PRIu64 " (%s)", source->name,
				     counter->value.value, column->member);
	}
}

static bool is_behind(const struct inspection *inspection, const struct port_row *port,
		      const char *counter, struct reading count, bool any_rises)
{
	if (any_rises)
		return rising(inspection, &port_table, port, counter).amount > 0;
	return reading_positive(count);
}

/* Whether the finding rests on this type: one that rises or, if none does, one above 0. */
#define RESTS_ON(type) is_behind(inspection, port, #type, port->transport.type, any_rises)

static const char *advice_for_loss(const struct port_row *port)
{
	if (port_row_is_infiniband(port))
		return "Packets get lost. Either a peer has gone, or a cable on the way to it is "
		       "bad: `doctor --collector.fabric` lists the worst.";
	if (port_row_is_ethernet(port))
		return "Packets get lost. Either a peer has gone, or the network drops them: look "
		       "for drops on the switches, and compare PFC, ECN and MTU along the path.";
	return "Packets get lost. Either a peer has gone, or the network drops them.";
}

static const char *advice_for_transport(const struct inspection *inspection,
					const struct port_row *port, bool any_rises)
{
	if (RESTS_ON(device_faults))
		return "The device itself has failed to do what it was told: see `dmesg`.";
	if (RESTS_ON(ack_timeout) || RESTS_ON(retransmit) || RESTS_ON(retries_exceeded) ||
	    RESTS_ON(sequence_error) || RESTS_ON(out_of_sequence) || RESTS_ON(discard))
		return advice_for_loss(port);
	if (RESTS_ON(icrc_error))
		return "Packets arrive damaged, though the cable's own checksum holds: suspect a "
		       "switch or an adapter on the way.";
	if (RESTS_ON(out_of_buffer) || RESTS_ON(rnr_retries_exceeded))
		return "A receiving program had no buffer ready. That is its fault, and not the "
		       "network's.";
	return "Requests were refused: find the first completion error in the programs' logs. On "
	       "RoCE, also compare the two ends' MTUs.";
}

static void report_transport(struct inspection *inspection, const struct port_row *port,
			     struct tally *tally)
{
	struct finding_row *finding =
		add_finding(inspection, port, tally->rises.length, !port_row_is_auxiliary(port));

	if (tally->rises.length)
		SUMMARY(finding, "Transport errors on %s port %d are rising: %s.", port->device,
			port->port, buffer_string(&tally->rises));
	else
		SUMMARY(finding, "%s port %d has counted transport errors: %s.", port->device,
			port->port, buffer_string(&tally->counts));
	if (!inspection->wants_words)
		return;
	for (const struct column *column = transport_columns; column_exists(column); column++) {
		if (column->window && reading_positive(row_get(&port->transport, column->offset)))
			cite_sources(inspection, finding, port, column);
	}
	if (!finding->evidence[0])
		finding_cite(finding, "%s", buffer_string(&tally->counts));
	ADVICE(finding, "%s `rdma statistic show link %s/%d` has the counters.",
	       advice_for_transport(inspection, port, tally->rises.length),
	       SHELL_WORD(port->device), port->port);
}

static void check_transport_errors(struct inspection *inspection)
{
	skip_if_looked_once(inspection);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct tally tally = { 0 };

		for (const struct column *column = transport_columns; column_exists(column);
		     column++) {
			if (column->window)
				tally_column(inspection, port, &port->transport, column, &tally);
		}
		if (tally.counts.length)
			report_transport(inspection, port, &tally);
		tally_release(&tally);
	}
}

const struct check transport_errors_check = {
	.name = "transport_errors",
	.run = check_transport_errors,
	.needs = { &port_table },
	.uses = { &rise_table, &process_table, &port_hw_table, &device_hw_table },
	.symptom = "less bandwidth, or \"transport retry counter exceeded\" (completion status 12)",
};
