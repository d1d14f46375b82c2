/* A port that is down is exactly one finding: rail_down, netdev_down or port_down. */
#include <stdlib.h>

#include "checks/interface_evidence.h"
#include "checks/like_ports.h"
#include "checks/port_count.h"
#include "checks/ports.h"
#include "rows/netdev.h"
#include "snapshot/own_tables.h"

/* A subnet manager's packets alone come to far less than this. */
#define LEAST_JOB_BYTES (1 << 20)
#define MANAGEMENT_PACKET_BYTES 288

enum down_kind {
	DOWN_PORT,
	DOWN_INTERFACE,
	DOWN_RAIL,
};

/* What is known of the whole host, worked out once. */
struct host {
	enum down_kind wanted; /* the kind that the running check reports */
	bool none_active;
	/* No port has a link or has carried traffic, so a down port cannot be taken for a spare. */
	bool none_in_use;
	bool infiniband_is_dead;
	struct buffer active_cards; /* char[DEVICE_NAME_SIZE], sorted */
	struct port_count *counts;  /* one for each --expect.active-ports */
};

/* Why a port that looks unused should be active all the same. */
enum rail_reason {
	NO_RAIL,
	MOST_ARE_ACTIVE,
	NO_INFINIBAND_LINK,
	FUNCTIONS_FILL_IN,
	WAS_CONFIGURED,
};

static bool has_carried_traffic(const struct port_row *port)
{
	const struct traffic *traffic = &port->link.traffic;
	double bytes = reading_quantity(traffic->received_bytes) +
		       reading_quantity(traffic->transmitted_bytes);
	double packets = reading_quantity(traffic->received_packets) +
			 reading_quantity(traffic->transmitted_packets);

	if (!port_row_is_infiniband(port))
		return bytes > 0 || packets > 0;
	return bytes >= LEAST_JOB_BYTES || packets * MANAGEMENT_PACKET_BYTES >= LEAST_JOB_BYTES;
}

/* Counters that are merely absent belong to a driver that has none, and raise no doubt. */
static bool traffic_is_hidden(const struct inspection *inspection, const struct port_row *port)
{
	const struct traffic *traffic = &port->link.traffic;

	if (reading_known(traffic->received_bytes) || reading_known(traffic->transmitted_bytes))
		return false;
	return traffic->received_bytes.state == READING_FAILED ||
	       reading_positive(device_of(inspection, port)->counters_hidden);
}

static void cite_no_traffic(const struct inspection *inspection, struct finding_row *finding,
			    const struct port_row *port)
{
	if (traffic_is_hidden(inspection, port))
		finding_cite(finding, "its traffic counters cannot be read");
	else
		finding_cite(finding, "it has carried no job's traffic");
}

static bool shows_use(const struct port_row *port)
{
	if (port_row_is_auxiliary(port))
		return false;
	return reading_is(port->link.state, PORT_INIT) ||
	       reading_is(port->link.state, PORT_ARMED) || has_carried_traffic(port);
}

static void card_of(const struct inspection *inspection, const struct port_row *port,
		    char card[DEVICE_NAME_SIZE])
{
	const char *address = device_of(inspection, port)->pci_address;

	if (address[0])
		text_copy(card, card_address_length(address) + 1, address);
	else
		text_copy(card, DEVICE_NAME_SIZE, port->device);
}

static int compare_cards(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool card_has_active_port(const struct inspection *inspection, const struct host *host,
				 const struct port_row *port)
{
	char card[DEVICE_NAME_SIZE];

	card_of(inspection, port, card);
	return search(card, host->active_cards.data, host->active_cards.length / sizeof(card),
		      sizeof(card), compare_cards);
}

/* A device that gave no rows, or a port that cannot say its state, may be active. */
static void survey_host(const struct inspection *inspection, struct host *host)
{
	host->none_active = table_is_complete(inspection, &port_table);
	host->none_in_use = host->infiniband_is_dead = host->none_active;
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (shows_use(port))
			host->none_in_use = false;
		if (!port_may_be_usable(port))
			continue;
		host->none_active = host->none_in_use = false;
		if (port_row_is_infiniband(port))
			host->infiniband_is_dead = false;
		card_of(inspection, port, buffer_push(&host->active_cards, DEVICE_NAME_SIZE));
	}
	sort(host->active_cards.data, host->active_cards.length / DEVICE_NAME_SIZE,
	     DEVICE_NAME_SIZE, compare_cards);
	host->counts = count_expected_ports(inspection);
}

/* Where too_few_ports holds, it is the finding for this fault and names the port. */
static enum rail_reason rail_reason_of(const struct inspection *inspection, const struct host *host,
				       const struct port_row *port, bool most_are_active)
{
	const struct buffer *expected = &inspection->config->expected_active_ports;
	enum rail_reason reason = NO_RAIL;

	for (size_t i = 0; i < BUFFER_COUNT(expected, struct expectation); i++) {
		const struct expectation *expectation =
			&BUFFER_ITEMS(expected, struct expectation)[i];
		struct port_count count = host->counts[i];

		if (!port_is_counted(port, expectation))
			continue;
		if (falls_short(count, expectation))
			return NO_RAIL;
		if (port->function == FUNCTION_PHYSICAL && count.physical == expectation->value &&
		    count.active_virtual)
			reason = FUNCTIONS_FILL_IN;
	}
	if (most_are_active)
		return MOST_ARE_ACTIVE;
	if (port_row_is_infiniband(port) && host->infiniband_is_dead &&
	    !card_has_active_port(inspection, host, port))
		return NO_INFINIBAND_LINK;
	if (traffic_is_hidden(inspection, port) && reading_positive(port->lid) &&
	    port->lid.value != UNASSIGNED_LID)
		return WAS_CONFIGURED;
	return reason;
}

static bool interface_is_off(const struct inspection *inspection, const struct port_row *port)
{
	const struct netdev_row *own = own_interface(inspection, port);

	return port_row_is_ethernet(port) && own && reading_is(own->up, 0);
}

static void advise(const struct inspection *inspection, struct finding_row *finding,
		   const struct port_row *port)
{
	struct reading physical = port->link.physical_state;
	struct shell_word device = shell_word(port->device, "DEVICE");
	struct shell_word netdev = shell_word(port->netdev, "INTERFACE");

	if (interface_is_off(inspection, port))
		ADVICE(finding, "`ip link set %s up`", netdev.text);
	else if (reading_is(physical, PHYSICAL_LINK_UP) && port_row_is_ethernet(port))
		ADVICE(finding,
		       "The link has trained, so something above it holds the port down: see `ip "
		       "-d link show %s` and `dmesg`, and for a virtual function its link state on "
		       "the parent.",
		       netdev.text);
	else if (reading_is(physical, PHYSICAL_LINK_UP))
		ADVICE(finding, "The link has trained, so something above it holds the port down: "
				"see `dmesg`, and for a virtual function its GUID and link state "
				"on the parent.");
	else if (port_row_is_ethernet(port))
		ADVICE(finding,
		       "Check the cable and the switch port: `ethtool %s`. InfiniBand tools do not "
		       "apply to an Ethernet port.",
		       netdev.text);
	else if (reading_is(physical, PHYSICAL_DISABLED))
		ADVICE(finding,
		       "If it should be in use, enable it: `ibportstate -C %s -P %d -D 0 %d "
		       "enable`. `dmesg` may say that its module was refused.",
		       device.text, port->port, port->port);
	else
		ADVICE(finding,
		       "Check the cable, and that the switch port is powered and enabled; `ibstat "
		       "%s %d` shows when it trains.",
		       device.text, port->port);
}

static void cite_bond(const struct inspection *inspection, struct finding_row *finding,
		      const struct port_row *port)
{
	const struct port_netdev_row *bond =
		view_first(rows_of_port(inspection, &port_netdev_table, port->device, port->port));

	if (bond && bond->members_down[0])
		finding_cite(finding, "down in %s: %s", port->netdev, bond->members_down);
}

static struct finding_row *add_down_port(struct inspection *inspection, enum severity severity,
					 const struct port_row *port)
{
	struct finding_row *finding = finding_add(inspection, severity, port->device, port->port);

	finding_cite(finding, "state Down, physical state %s, link layer %s",
		     physical_state_name(port->link.physical_state),
		     link_layer_names[port->link_layer]);
	advise(inspection, finding, port);
	cite_bond(inspection, finding, port);
	cite_down_interfaces(inspection, finding);
	if (severity == SEVERITY_INFO)
		finding->symptom[0] = '\0';
	return finding;
}

static void report_rail(struct inspection *inspection, const struct port_row *port,
			enum rail_reason reason, size_t active, size_t others)
{
	struct finding_row *finding = add_down_port(inspection, SEVERITY_WARNING, port);

	if (reason == NO_INFINIBAND_LINK)
		SUMMARY(finding,
			"%s port %d is down, and no InfiniBand port of this host is active.",
			port->device, port->port);
	else if (reason == FUNCTIONS_FILL_IN)
		SUMMARY(finding,
			"%s port %d is down, and virtual functions make up --expect.active-ports "
			"in its place.",
			port->device, port->port);
	else if (reason == WAS_CONFIGURED)
		SUMMARY(finding, "%s port %d is down, and its LID shows that it has had a link.",
			port->device, port->port);
	else if (active == others)
		SUMMARY(finding, "%s port %d is down, and its %zu like ports are active.",
			port->device, port->port, active);
	else
		SUMMARY(finding, "%s port %d is down, and %zu of its %zu like ports are active.",
			port->device, port->port, active, others);
	if (interface_is_off(inspection, port))
		finding_cite(finding, "its interface %s is switched off", port->netdev);
	cite_no_traffic(inspection, finding, port);

	/* The flag would hide the device's other ports too. */
	if (rows_with(inspection, &port_table, port->device).count == 1)
		finding_cite(finding, "if it is a spare, say so with --device.exclude");
}

static void summarize(struct finding_row *finding, const struct port_row *port, enum down_kind kind)
{
	const char *cause = "";

	if (kind == DOWN_INTERFACE) {
		SUMMARY(finding, "%s port %d is down because its interface %s is switched off.",
			port->device, port->port, port->netdev);
		return;
	}

	/* RoCE drivers also say Disabled of a port that only lacks a carrier. */
	if (reading_is(port->link.physical_state, PHYSICAL_POLLING))
		cause = ": it sees no signal from the other end";
	else if (reading_is(port->link.physical_state, PHYSICAL_DISABLED) &&
		 !port_row_is_ethernet(port))
		cause = ": it is disabled";
	SUMMARY(finding, "%s port %d is down%s.", port->device, port->port, cause);
}

static void report_port(struct inspection *inspection, const struct host *host,
			const struct port_row *port)
{
	bool auxiliary = port_row_is_auxiliary(port), used = has_carried_traffic(port);
	bool critical = !auxiliary && (used || host->none_in_use);
	struct finding_row *finding =
		add_down_port(inspection, critical ? SEVERITY_CRITICAL : SEVERITY_INFO, port);

	summarize(finding, port, host->wanted);
	if (auxiliary)
		finding_cite(finding, "it is auxiliary (%s)", role_name(port));
	else if (used)
		finding_cite(finding, "it has carried traffic");
	else if (host->none_in_use)
		finding_cite(finding, "no port of this host is active");
	else if (traffic_is_hidden(inspection, port))
		cite_no_traffic(inspection, finding, port);
	else
		finding_cite(finding, "it has carried no job's traffic, so it may be unused");
}

static void judge_group(struct inspection *inspection, struct view group, void *data)
{
	const struct host *host = data;
	size_t active = 0;

	FOR_EACH_ROW(port_row, port, group) {
		if (port_row_is_active(port))
			active++;
	}
	FOR_EACH_ROW(port_row, port, group) {
		enum rail_reason reason = NO_RAIL;
		enum down_kind kind = DOWN_PORT;

		if (!reading_is(port->link.state, PORT_DOWN))
			continue;
		if (!port_row_is_auxiliary(port) && !has_carried_traffic(port) &&
		    !host->none_active)
			reason = rail_reason_of(inspection, host, port, is_most(active, group));
		if (reason != NO_RAIL)
			kind = DOWN_RAIL;
		else if (interface_is_off(inspection, port))
			kind = DOWN_INTERFACE;

		if (kind == host->wanted && kind == DOWN_RAIL)
			report_rail(inspection, port, reason, active, group.count - 1);
		else if (kind == host->wanted)
			report_port(inspection, host, port);
	}
}

static bool any_is_down(const struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (reading_is(port->link.state, PORT_DOWN))
			return true;
	}
	return false;
}

static void report_down_ports(struct inspection *inspection, enum down_kind wanted)
{
	struct host host = { .wanted = wanted };

	if (!any_is_down(inspection))
		return;
	survey_host(inspection, &host);
	for_each_like_group(inspection, judge_group, &host);
	buffer_free(&host.active_cards);
	free(host.counts);
}

static void check_netdev_down(struct inspection *inspection)
{
	report_down_ports(inspection, DOWN_INTERFACE);
}

const struct check netdev_down_check = {
	.name = "netdev_down",
	.run = check_netdev_down,
	.needs = { &port_table, &netdev_table },
	.uses = { &device_table, &port_netdev_table },
	.symptom = NO_PORTS "; ibnetdiscover says \"can't open UMAD port\"",
};

static void check_port_down(struct inspection *inspection)
{
	report_down_ports(inspection, DOWN_PORT);
}

const struct check port_down_check = {
	.name = "port_down",
	.run = check_port_down,
	.needs = { &port_table },
	.uses = { &device_table, &netdev_table, &port_netdev_table },
	.symptom = NO_PORTS,
};

static void check_rail_down(struct inspection *inspection)
{
	report_down_ports(inspection, DOWN_RAIL);
}

const struct check rail_down_check = {
	.name = "rail_down",
	.run = check_rail_down,
	.needs = { &port_table },
	.uses = { &device_table, &netdev_table, &port_netdev_table },
	.symptom = "jobs that use every rail fail to start, or run slower",
};
