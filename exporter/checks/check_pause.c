/* The check of Ethernet ports that flow control has brought to a stand. */
#include <inttypes.h>

#include "checks/check.h"
#include "checks/thresholds.h"
#include "fabric/rises.h"
#include "rows/ethernet.h"
#include "snapshot/own_tables.h"

/* The priority of one interface that was paused the longest in one direction. */
struct pause {
	const struct priority_row *row; /* NULL if none was paused */
	const char *counter;
	double fraction, seconds;
};

static struct pause longest_pause(const struct inspection *inspection,
				  const struct ethernet_row *interface, const char *counter)
{
	struct priority_row like = { .port = interface->port };
	struct pause longest = { .counter = counter };

	TEXT_COPY(like.device, interface->device);
	TEXT_COPY(like.member, interface->member);
	for (; like.priority <= PRIORITY_GLOBAL; like.priority++) {
		const struct priority_row *row = row_like(inspection, &priority_table, &like);
		struct rise rise;
		double fraction;

		if (!row)
			continue;
		rise = rise_of(inspection, &priority_table, row, counter);
		if (!rise.amount || rise.seconds <= 0)
			continue;

		/* Counters that a driver refreshes on a timer can show more than all the time. */
		fraction = (double)rise.amount / 1e6 / rise.seconds;
		if (fraction > 1)
			fraction = 1;
		if (fraction > longest.fraction)
			longest = (struct pause){ row, counter, fraction, rise.seconds };
	}
	return longest;
}

/* "priority 3 was paused for 92% of 2 min". */
static struct words pause_in_words(struct pause pause)
{
	struct words what = { "all traffic" }, words;

	if (pause.row->priority != PRIORITY_GLOBAL)
		TEXT_FORMAT(what.text, "priority %s", priority_names[pause.row->priority]);
	TEXT_FORMAT(words.text, "%s was paused for %.0f%% of %s", what.text, 100 * pause.fraction,
		    duration_in_words(pause.seconds).text);
	return words;
}

static void cite_pause(struct finding_row *finding, const struct ethernet_row *interface,
		       struct pause pause, const char *by_whom)
{
	if (pause.row)
		finding_cite(finding, "%s by %s (%s)", pause_in_words(pause).text, by_whom,
			     ethernet_counter_source(interface, pause.counter, pause.row->priority)
				     .text);
}

static void blame_this_host(struct finding_row *finding, const struct ethernet_row *interface)
{
	ADVICE(finding,
	       "The adapter cannot hand on what it receives, and the pause spreads to other hosts. "
	       "Look for a slow PCIe link, an overloaded memory bus or IOMMU, or a hung driver in "
	       "`dmesg -T`. If it lasts, drain this host. `ethtool -S %s` has the counters.",
	       SHELL_WORD_OR(interface->netdev, "INTERFACE"));
}

static void blame_the_network(struct finding_row *finding)
{
	ADVICE(finding,
	       "The cause is beyond this host. Look for a host that is stopping its own switch: it "
	       "has this finding the other way round. If there is none, look on the switches for "
	       "an overloaded link, for ECN that is off, or for a PFC deadlock.");
}

/* mlx5 counts the times that it kept on pausing the switch. bnxt_en's direction is undocumented. */
static void summarize_storms(struct finding_row *finding, const struct ethernet_row *interface,
			     struct rise storms)
{
	if (text_equal(interface->driver, "mlx5_core")) {
		SUMMARY(finding,
			"This host is stopping the switch on %s port %d: the driver counts pause "
			"storms, %s.",
			interface->device, interface->port, rise_in_words(storms).text);
		blame_this_host(finding, interface);
		return;
	}
	SUMMARY(finding, "The driver of %s port %d counts pause storms, %s.", interface->device,
		interface->port, rise_in_words(storms).text);
	ADVICE(finding,
	       "See which way the pauses go in `ethtool -S %s`. Those that it receives mean that "
	       "the switch stops this host, and those that it sends the reverse.",
	       SHELL_WORD_OR(interface->netdev, "INTERFACE"));
}

static void judge_pauses(struct inspection *inspection, const struct ethernet_row *interface)
{
	struct pause received = longest_pause(inspection, interface, "received_pause_microseconds");
	struct pause sent = longest_pause(inspection, interface, "transmitted_pause_microseconds");
	struct rise storms = rise_of(inspection, &ethernet_table, interface, "pause_storms");
	bool is_stopped = received.row && received.fraction > MOST_PAUSED;
	bool is_stopping = sent.row && sent.fraction > MOST_PAUSED;
	bool holds = is_stopped || is_stopping || storms.amount;
	struct finding_row *finding;

	if (!holds && !reading_positive(interface->pause_storms))
		return;
	finding = finding_add(inspection, holds ? SEVERITY_WARNING : SEVERITY_INFO,
			      interface->device, interface->port);
	TEXT_COPY(finding->subject, interface->member);

	/* Where both hold, this host's own pausing is what can be mended here. */
	if (is_stopping) {
		SUMMARY(finding, "This host is stopping the switch on %s port %d: %s.",
			interface->device, interface->port, pause_in_words(sent).text);
		blame_this_host(finding, interface);
	} else if (is_stopped) {
		SUMMARY(finding, "The switch is stopping this host on %s port %d: %s.",
			interface->device, interface->port, pause_in_words(received).text);
		blame_the_network(finding);
	} else if (holds) {
		summarize_storms(finding, interface, storms);
	} else {
		SUMMARY(finding, "The driver of %s port %d has counted pause storms: %" PRIu64 ".",
			interface->device, interface->port, interface->pause_storms.value);
		ADVICE(finding, "They may be old. `doctor --window=1m` shows whether they go on.");
		finding->symptom[0] = '\0';
	}
	finding_cite(finding, "the interface is %s", interface->netdev);
	cite_pause(finding, interface, sent, "this host");
	cite_pause(finding, interface, received, "the switch");
	if (reading_positive(interface->pause_storms))
		finding_cite(finding, "%s is %" PRIu64,
			     ethernet_counter_source(interface, "pause_storms", 0).text,
			     interface->pause_storms.value);
}

/* A count of frames does not say for how long each stopped the port. */
static void skip_untimed_pauses(struct inspection *inspection)
{
	FOR_EACH_ROW(priority_row, row, rows_in(inspection, &priority_table)) {
		if ((reading_positive(row->received_pause_frames) &&
		     !reading_known(row->received_pause_microseconds)) ||
		    (reading_positive(row->transmitted_pause_frames) &&
		     !reading_known(row->transmitted_pause_microseconds)))
			check_skip(inspection,
				   "some drivers count pause frames, but not their time");
	}
}

static void check_pause_storm(struct inspection *inspection)
{
	struct view interfaces = rows_in(inspection, &ethernet_table);

	if (interfaces.count && looked_only_once(inspection))
		check_skip(inspection, ONE_LOOK);
	skip_untimed_pauses(inspection);
	FOR_EACH_ROW(ethernet_row, interface, interfaces)
		judge_pauses(inspection, interface);
}

const struct check pause_storm_check = {
	.name = "pause_storm",
	.run = check_pause_storm,
	.needs = { &ethernet_table, &priority_table },
	.uses = { &other_rise_table, &process_table },
	.symptom = "bandwidth collapses on many hosts at once, then \"retry exceeded\" (completion "
		   "status 12)",
};
