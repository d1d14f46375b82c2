/* Checks of whether this host has the ports that it should. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/port_count.h"
#include "checks/ports.h"
#include "snapshot/own_tables.h"

#define MOST_PORTS_CITED 16

static void report_too_few(struct inspection *inspection, const struct expectation *expectation,
			   uint64_t active)
{
	struct finding_row *finding = finding_add(inspection, SEVERITY_CRITICAL, "", NO_PORT);
	size_t cited = 0;

	TEXT_COPY(finding->subnet, expectation->subnet);
	TEXT_COPY(finding->subject, expectation->subnet);
	SUMMARY(finding, "%" PRIu64 " of the %" PRIu64 " expected ports%s%s are active.", active,
		expectation->value, expectation->subnet[0] ? " on subnet " : "",
		expectation->subnet);
	finding_cite(finding, "--expect.active-ports is %" PRIu64, expectation->value);
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (!port_is_counted(port, expectation) || port_row_is_active(port) ||
		    port_is_lent_function(inspection, port))
			continue;
		if (cited++ < MOST_PORTS_CITED)
			finding_cite(finding, "%s port %d is %s", port->device, port->port,
				     port_state_name(port->link.state));
	}
	if (cited > MOST_PORTS_CITED)
		finding_cite(finding, "%zu more are not active", cited - MOST_PORTS_CITED);
	if (active + cited >= expectation->value)
		ADVICE(finding,
		       "Bring up the ports that are named here; `rdma link` shows their state.");
	else
		ADVICE(finding, "Compare `rdma link` with `lspci`: an adapter that only the second "
				"lists has lost its driver, and `dmesg` says why.");
}

static void check_too_few_ports(struct inspection *inspection)
{
	const struct buffer *expected = &inspection->config->expected_active_ports;
	struct port_count *counts;

	if (!expected->length)
		check_skip(inspection, NO_EXPECTATION);
	if (!rows_in(inspection, &host_table).count) {
		if (expected->length)
			check_cannot_answer(
				inspection,
				"no port was read, so --expect.active-ports cannot be checked");
		return;
	}
	counts = count_expected_ports(inspection);
	for (size_t i = 0; i < BUFFER_COUNT(expected, struct expectation); i++) {
		const struct expectation *expectation =
			&BUFFER_ITEMS(expected, struct expectation)[i];

		if (falls_short(counts[i], expectation))
			report_too_few(inspection, expectation, counts[i].active);
		else if (counts[i].active < expectation->value)
			check_cannot_answer(inspection, "some ports show no state, so "
							"--expect.active-ports cannot be checked");
	}
	free(counts);
}

const struct check too_few_ports_check = {
	.name = "too_few_ports",
	.run = check_too_few_ports,
	.needs = { &host_table, &port_table },
	.uses = { &job_table, &subnet_table },
	.symptom = NO_PORTS,
};

extern const struct check device_hung_check, netdev_down_check, port_down_check,
	no_subnet_manager_check;

static bool is_explained(const struct inspection *inspection)
{
	static const struct check *const causes[] = {
		&device_hung_check,   &netdev_down_check,	&port_down_check,
		&too_few_ports_check, &no_subnet_manager_check,
	};

	for (size_t i = 0; i < ARRAY_SIZE(causes); i++) {
		if (check_has_found(inspection, causes[i], SEVERITY_CRITICAL))
			return true;
	}
	return false;
}

static void advise_for_inactive(struct finding_row *finding, const struct port_row *port)
{
	if (port_row_is_unassigned(port) && reading_is(port->node_guid, 0))
		ADVICE(finding,
		       "On the host, give the virtual function its GUIDs with `ip link set PARENT "
		       "vf N node_guid GUID port_guid GUID`, and bind it to its driver again.");
	else if (reading_is(port->link.state, PORT_ARMED))
		ADVICE(finding, "The subnet manager has begun to configure the port, and has not "
				"finished. If that lasts, its log says why.");
	else if (reading_is(port->link.state, PORT_INIT) && port_row_is_ethernet(port))
		ADVICE(finding,
		       "An iWARP port stays in Init until it has an IPv4 address: `ip address add "
		       "ADDRESS/PREFIX dev %s`.",
		       SHELL_WORD_OR(port->netdev, "INTERFACE"));
	else if (port->function == FUNCTION_VIRTUAL)
		ADVICE(finding, "On the host, see the parent's port with `rdma link`, and the "
				"function's link state and GUID with `ip link show PARENT`.");
	else
		ADVICE(finding,
		       "`rdma link` shows each port's state, and `dmesg` what its driver says.");
}

static void check_no_usable_port(struct inspection *inspection)
{
	struct view ports = rows_in(inspection, &port_table);
	const struct port_row *first = NULL;
	struct finding_row *finding;
	size_t cited = 0, own = 0;

	/* A pod can take its own link down, and that must not drain the host. */
	FOR_EACH_ROW(port_row, port, ports) {
		if (port_may_be_usable(port))
			return;
		if (!port_is_in_pod(inspection, port))
			own++;
	}
	if (!own || !table_is_complete(inspection, &port_table) || is_explained(inspection))
		return;
	finding = finding_add(inspection, SEVERITY_CRITICAL, "", NO_PORT);
	SUMMARY(finding, "No port that a job could use is active.");
	FOR_EACH_ROW(port_row, port, ports) {
		if (!port_row_carries_jobs(port) || cited++ >= MOST_PORTS_CITED)
			continue;
		if (!first)
			first = port;
		finding_cite(finding, "%s port %d is %s%s", port->device, port->port,
			     port_state_name(port->link.state),
			     reading_is(port->node_guid, 0) ? " and has no GUID" : "");
	}
	if (!first) {
		finding_cite(finding, "the only ports are smi, management or representor ports");
		first = ports.rows[0];
	}
	advise_for_inactive(finding, first);
}

const struct check no_usable_port_check = {
	.name = "no_usable_port",
	.run = check_no_usable_port,
	.needs = { &port_table },
	.symptom = NO_PORTS,
};

static void report_not_active(struct inspection *inspection, const struct port_row *port)
{
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_WARNING, port->device, port->port);

	if (reading_is(port->link.state, PORT_ARMED)) {
		SUMMARY(finding, "%s port %d is Armed but not Active, so it sends nothing.",
			port->device, port->port);
		finding_cite(finding, "state Armed");
	} else {
		SUMMARY(finding, "%s port %d cannot say what state it is in.", port->device,
			port->port);
		finding_cite(finding, "its state cannot be read, or is none that is known");
	}
	finding_cite(finding, "physical state %s", physical_state_name(port->link.physical_state));
	advise_for_inactive(finding, port);
}

static bool state_is_in_doubt(const struct port_row *port)
{
	struct reading state = port->link.state;

	if (state.state == READING_FAILED)
		return true;
	return reading_known(state) && (state.value < PORT_DOWN || state.value > PORT_ACTIVE_DEFER);
}

static void report_management(struct inspection *inspection)
{
	struct finding_row *finding = finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);

	TEXT_COPY(finding->subject, "management");
	SUMMARY(finding, "No NVLink management port is active, so the GPUs' fabric cannot start.");
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (port->function == FUNCTION_MANAGEMENT)
			finding_cite(finding, "%s port %d is %s", port->device, port->port,
				     port_state_name(port->link.state));
	}
	TEXT_COPY(finding->symptom, NO_NVLINK);
	ADVICE(finding, "Their subnet manager comes with the fabric manager, and needs ib_umad: "
			"`systemctl status nvidia-fabricmanager`.");
}

static void check_port_not_active(struct inspection *inspection)
{
	struct view ports = rows_in(inspection, &port_table);

	if (check_has_found(inspection, &no_usable_port_check, SEVERITY_CRITICAL))
		return;
	FOR_EACH_ROW(port_row, port, ports) {
		if (port_row_is_auxiliary(port))
			continue;
		if (reading_is(port->link.state, PORT_ARMED) || state_is_in_doubt(port))
			report_not_active(inspection, port);
		else if (!reading_known(port->link.state))
			check_skip(inspection, "some ports show no state");
	}
	if (management_is_dead(ports))
		report_management(inspection);
}

const struct check port_not_active_check = {
	.name = "port_not_active",
	.run = check_port_not_active,
	.needs = { &port_table },
	.symptom = NO_PORTS,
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
	.is_everyday = true,
};
