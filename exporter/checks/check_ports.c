/* Checks of this host's ports and links. */
#include <inttypes.h>

#include "checks/cables.h"
#include "checks/check.h"
#include "checks/ports.h"
#include "rows/fabric.h"
#include "rows/netdev.h"
#include "rows/port.h"
#include "snapshot/own_tables.h"

#define NO_PORTS "no active ports, or a silent fall back to TCP"

/* A fabric that is cabled wrongly throughout must not flood Prometheus. */
#define MOST_DEGRADED_CABLES 50

/* A device that gave no rows may have an active port. */
static bool no_port_is_active(const struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (!port_row_is_auxiliary(port) &&
		    (port_row_is_active(port) || !reading_known(port->link.state)))
			return false;
	}
	return table_is_complete(inspection, &port_table);
}

static bool has_carried_traffic(const struct port_row *port)
{
	const struct traffic *traffic = &port->link.traffic;

	return reading_positive(traffic->received_bytes) ||
	       reading_positive(traffic->transmitted_bytes) ||
	       reading_positive(traffic->received_packets) ||
	       reading_positive(traffic->transmitted_packets);
}

/* A cable that has been dead since boot looks like an unused port; --expect.active-ports tells. */
static struct finding_row *add_down_port(struct inspection *inspection, const struct port_row *port,
					 bool none_active)
{
	bool auxiliary = port_row_is_auxiliary(port), used = has_carried_traffic(port);
	struct finding_row *finding = finding_add(
		inspection, !auxiliary && (used || none_active) ? SEVERITY_CRITICAL : SEVERITY_INFO,
		port->device, port->port);

	finding_cite(finding, "state Down, physical state %s, link layer %s",
		     physical_state_name(port->link.physical_state),
		     link_layer_names[port->link_layer]);
	if (auxiliary)
		finding_cite(finding, "a %s port, which jobs are not using",
			     function_names[port->function]);
	else if (used || none_active)
		finding_cite(finding,
			     used ? "it has carried traffic" : "no port of this host is active");
	else
		finding_cite(finding, "it has carried no traffic, so it may be unused");
	if (finding->severity == SEVERITY_INFO)
		finding->symptom[0] = '\0';
	return finding;
}

static void explain_down_port(struct finding_row *finding, const struct port_row *port)
{
	struct reading physical = port->link.physical_state;
	const char *cause = "";

	if (reading_is(physical, PHYSICAL_POLLING))
		cause = ": it sees no signal from the other end";
	else if (reading_is(physical, PHYSICAL_DISABLED))
		cause = ": it is disabled";
	SUMMARY(finding, "%s port %d is down%s.", port->device, port->port, cause);

	if (port_row_is_ethernet(port))
		ADVICE(finding,
		       "Check the cable and the switch port: `ethtool %s`. InfiniBand tools do not "
		       "apply to an Ethernet port.",
		       SHELL_WORD_OR(port->netdev, "INTERFACE"));
	else if (reading_is(physical, PHYSICAL_DISABLED))
		ADVICE(finding,
		       "If it should be in use, enable it: `ibportstate -C %s -P %d -D 0 %d "
		       "enable`. `dmesg` may say that its module was refused.",
		       SHELL_WORD(port->device), port->port, port->port);
	else
		ADVICE(finding,
		       "Check the cable, and that the switch port is powered and enabled; `ibstat "
		       "%s %d` shows when it trains.",
		       SHELL_WORD(port->device), port->port);
}

static bool interface_is_down(const struct inspection *inspection, const struct port_row *port)
{
	const struct netdev_row *own;
	struct netdev_row like = { .port = port->port };

	TEXT_COPY(like.device, port->device);
	TEXT_COPY(like.netdev, port->netdev);
	own = row_like(inspection, &netdev_table, &like);
	return port_row_is_ethernet(port) && own && reading_is(own->up, 0);
}

static void check_netdev_down(struct inspection *inspection)
{
	bool none_active = no_port_is_active(inspection);

	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct finding_row *finding;

		if (!reading_is(port->link.state, PORT_DOWN) ||
		    !interface_is_down(inspection, port))
			continue;
		finding = add_down_port(inspection, port, none_active);
		SUMMARY(finding, "%s port %d is down because its interface %s is switched off.",
			port->device, port->port, port->netdev);
		ADVICE(finding, "`ip link set %s up`", SHELL_WORD(port->netdev));
	}
}

const struct check netdev_down_check = {
	.name = "netdev_down",
	.run = check_netdev_down,
	.needs = { &port_table, &netdev_table },

	.symptom = NO_PORTS "; ibnetdiscover says \"can't open UMAD port\"",
};

static void check_port_down(struct inspection *inspection)
{
	bool none_active = no_port_is_active(inspection);

	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (reading_is(port->link.state, PORT_DOWN) && !interface_is_down(inspection, port))
			explain_down_port(add_down_port(inspection, port, none_active), port);
	}
}

const struct check port_down_check = {
	.name = "port_down",
	.run = check_port_down,
	.needs = { &port_table },
	.uses = { &netdev_table },
	.symptom = NO_PORTS,
};

static bool is_counted(const struct port_row *port, const struct expectation *expectation)
{
	return !port_row_is_auxiliary(port) && expectation_applies(expectation, port->subnet);
}

/* Ports whose state could not be read, taking a device that hangs to have one. */
static uint64_t count_unknown(const struct inspection *inspection,
			      const struct expectation *expectation)
{
	uint64_t count = 0;

	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table))
		count += is_counted(port, expectation) && !reading_known(port->link.state);
	FOR_EACH_ROW(job_row, job, jobs_of(inspection, &port_table))
		count += !job->answered &&
			 expectation_applies(expectation, subnet_of(inspection, job->device));
	return count;
}

static void check_port_count(struct inspection *inspection, const struct expectation *expectation)
{
	struct finding_row *finding;
	uint64_t active = 0;

	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table))
		active += is_counted(port, expectation) && port_row_is_active(port);
	if (active + count_unknown(inspection, expectation) >= expectation->value)
		return;
	finding = finding_add(inspection, SEVERITY_CRITICAL, "", NO_PORT);
	TEXT_COPY(finding->subnet, expectation->subnet);
	TEXT_COPY(finding->subject, expectation->subnet);
	SUMMARY(finding, "%" PRIu64 " of the %" PRIu64 " expected ports%s%s are active.", active,
		expectation->value, expectation->subnet[0] ? " on subnet " : "",
		expectation->subnet);
	finding_cite(finding, "--expect.active-ports is %" PRIu64, expectation->value);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (is_counted(port, expectation) && !port_row_is_active(port))
			finding_cite(finding, "%s port %d is %s", port->device, port->port,
				     port_state_name(port->link.state));
	}
	ADVICE(finding, "Compare `rdma link` with `lspci`: an adapter that only the second lists "
			"has lost its driver, and `dmesg` says why.");
}

static void check_too_few_ports(struct inspection *inspection)
{
	const struct buffer *expected = &inspection->config->expected_active_ports;

	if (!expected->length)
		check_skip(inspection, NO_EXPECTATION);
	if (!rows_in(inspection, &host_table).count)
		return;
	for (size_t i = 0; i < BUFFER_COUNT(expected, struct expectation); i++)
		check_port_count(inspection, &BUFFER_ITEMS(expected, struct expectation)[i]);
}

const struct check too_few_ports_check = {
	.name = "too_few_ports",
	.run = check_too_few_ports,
	.needs = { &host_table, &port_table },
	.uses = { &job_table, &subnet_table },
	.symptom = NO_PORTS,
};

/* A rate for the port's own subnet beats one for all. */
static struct reading expected_rate(const struct config *config, const struct port_row *port)
{
	const struct expectation *rates = BUFFER_ITEMS(&config->expected_rates, struct expectation);
	const struct expectation *best = NULL;

	for (size_t i = 0; i < BUFFER_COUNT(&config->expected_rates, struct expectation); i++) {
		if (is_counted(port, &rates[i]) &&
		    (!best || rates[i].subnet[0] || !best->subnet[0]))
			best = &rates[i];
	}
	return best ? reading_of(best->value) : (struct reading){ 0 };
}

static void check_cables(struct inspection *inspection)
{
	size_t count = 0;

	FOR_EACH_ROW(fabric_port_row, port, rows_in(inspection, &fabric_port_table)) {
		char near[CABLE_END_SIZE], far[CABLE_END_SIZE];
		struct finding_row *finding;

		if (!cable_is_degraded(port) || !cable_starts_at(inspection->snapshot, port))
			continue;
		if (count++ == MOST_DEGRADED_CABLES)
			return;
		cable_name_ends(inspection->snapshot, port, near, far);
		finding = finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);
		TEXT_COPY(finding->subnet, port->subnet);
		TEXT_FORMAT(finding->subject, "0x%016" PRIx64 "/%d", port->node_guid.value,
			    port->port);
		SUMMARY(finding, "The cable from %s to %s runs below what both ends have enabled.",
			near, far);
		finding_cite(finding,
			     "%g Gb/s on %" PRIu64 " lanes, where %g Gb/s on %" PRIu64
			     " is possible",
			     gigabits(port->link.rate), port->link.width.value,
			     gigabits(port->expected_rate), port->expected_width.value);
		ADVICE(finding, "Reseat or replace the cable, which may also be one made for less; "
				"`iblinkinfo` shows the result.");
	}
}

static void check_link_degraded(struct inspection *inspection)
{
	if (!inspection->config->expected_rates.length &&
	    !rows_in(inspection, &fabric_port_table).count)
		check_skip(inspection, NO_EXPECTATION);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct reading expected = expected_rate(inspection->config, port);
		struct finding_row *finding;

		if (!port_row_is_active(port) || !reading_known(port->link.rate) ||
		    port->link.rate.value >= expected.value)
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, port->device, port->port);
		SUMMARY(finding, "%s port %d runs at %g Gb/s instead of %g.", port->device,
			port->port, gigabits(port->link.rate), gigabits(expected));
		finding_cite(finding, "--expect.rate is %g", gigabits(expected));
		if (reading_known(port->link.width))
			finding_cite(finding, "the link has %" PRIu64 " lanes",
				     port->link.width.value);
		ADVICE(finding,
		       "Reseat or replace the cable, and compare the speeds enabled at both ends; "
		       "`ibstatus %s` shows the result.",
		       SHELL_WORD(port->device));
	}
	check_cables(inspection);
}

const struct check link_degraded_check = {
	.name = "link_degraded",
	.run = check_link_degraded,
	.needs = { &port_table },
	.uses = { &fabric_port_table },

	.symptom = "no error, only less bandwidth",
};

static void check_ethernet_link_layer(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct finding_row *finding;

		if (!port_row_is_ethernet(port) || port_row_is_auxiliary(port))
			continue;
		finding = finding_add(inspection, SEVERITY_INFO, port->device, port->port);
		SUMMARY(finding,
			"%s port %d is Ethernet: it has no subnet manager and no LID, and the ib* "
			"management tools do not work on it.",
			port->device, port->port);
		finding_cite(finding, "link layer Ethernet, so it speaks RoCE or iWARP");
		ADVICE(finding,
		       "Test it with `rping`, and look at it with `rdma link` and `ethtool`.");
	}
}

const struct check ethernet_link_layer_check = {
	.name = "ethernet_link_layer",
	.run = check_ethernet_link_layer,
	.needs = { &port_table },

	.symptom = "ibping, ibnetdiscover and sminfo say \"can't open UMAD port\"",
	.doctor_only = true,
};
