/* Checks of how the ports' network interfaces are set up. */
#include <inttypes.h>

#include "checks/interface_evidence.h"
#include "checks/ports.h"
#include "rows/address.h"

static void check_bond_degraded(struct inspection *inspection)
{
	FOR_EACH_ROW(port_netdev_row, bond, rows_in(inspection, &port_netdev_table)) {
		const struct port_row *port;
		struct finding_row *finding;

		if (!reading_positive(bond->bond_members))
			continue;
		if (!reading_known(bond->bond_members_up)) {
			check_skip(inspection, "the members of some bonds cannot be seen");
			continue;
		}

		/* A port that is down for it has a finding already. */
		port = view_first(rows_of_port(inspection, &port_table, bond->device, bond->port));
		if (!port || !port_row_is_active(port) ||
		    bond->bond_members_up.value >= bond->bond_members.value)
			continue;
		finding = finding_add(inspection, warning_unless_auxiliary(port), port->device,
				      port->port);
		SUMMARY(finding,
			"The bond of %s port %d has a link on only %" PRIu64 " of its %" PRIu64
			" members.",
			port->device, port->port, bond->bond_members_up.value,
			bond->bond_members.value);
		finding_cite(finding, "down in %s: %s", port->netdev, bond->members_down);
		cite_down_interfaces(inspection, finding);
		finding_cite(finding, "the port still shows Active at its usual rate");
		ADVICE(finding,
		       "Check that member's cable and switch port; `ip link show master %s` shows "
		       "the result.",
		       SHELL_WORD_OR(port->netdev, "BOND"));
	}
}

const struct check bond_degraded_check = {
	.name = "bond_degraded",
	.run = check_bond_degraded,
	.needs = { &port_table, &port_netdev_table },
	.symptom = "no error, only less bandwidth",
};

#define STRICT_RP_FILTER 1

/* One IP subnet's interfaces, less those of auxiliary ports and those with their own routes. */
struct sharing {
	struct view rows;
	size_t interfaces;
	size_t silent; /* would answer for no address but their own, and then not at all */
	size_t eager;  /* would answer for the others' addresses too */
	size_t unknown;
	bool spans_ports;
};

static bool shares_main_table(const struct inspection *inspection, const struct arp_row *row)
{
	const struct port_row *port =
		view_first(rows_of_port(inspection, &port_table, row->device, row->port));

	return port && port_row_is_active(port) && !port_row_is_auxiliary(port) &&
	       !reading_positive(row->has_own_routes);
}

static struct sharing weigh_network(const struct inspection *inspection, struct view rows)
{
	struct sharing sharing = { .rows = rows };
	const struct arp_row *first = NULL;

	FOR_EACH_ROW(arp_row, row, rows) {
		if (!shares_main_table(inspection, row))
			continue;
		if (!first)
			first = row;
		if (first->port != row->port || !text_equal(first->device, row->device))
			sharing.spans_ports = true;
		sharing.interfaces++;
		if (!reading_known(row->arp_ignore) || !reading_known(row->rp_filter) ||
		    !reading_known(row->has_own_routes))
			sharing.unknown++;
		else if (row->arp_ignore.value == 0)
			sharing.eager++;
		else if (row->rp_filter.value == STRICT_RP_FILTER)
			sharing.silent++;
	}
	return sharing;
}

/* One interface holds the subnet's route, and strict filtering silences only the others. */
static void report_network(struct inspection *inspection, const struct sharing *sharing)
{
	const struct arp_row *first = view_first(sharing->rows);
	bool nobody_answers = sharing->silent >= 2;
	struct finding_row *finding = finding_add(
		inspection, nobody_answers ? SEVERITY_WARNING : SEVERITY_INFO, "", NO_PORT);
	const char *effect = "the wrong one may answer ARP";

	if (nobody_answers)
		effect = "all but one answer no ARP request";
	else if (!sharing->eager)
		effect = "one may answer no ARP request";
	TEXT_FORMAT(finding->subject, "%s/%d", first->network, first->prefix_length);
	SUMMARY(finding, "%zu RoCE interfaces share the IP subnet %s, and %s.", sharing->interfaces,
		finding->subject, effect);
	FOR_EACH_ROW(arp_row, row, sharing->rows) {
		if (shares_main_table(inspection, row))
			finding_cite(finding,
				     "%s (%s) has arp_ignore %" PRIu64 " and rp_filter %" PRIu64,
				     row->netdev, row->device, row->arp_ignore.value,
				     row->rp_filter.value);
	}
	finding_cite(finding, "no routing rule or VRF sets them apart");
	ADVICE(finding,
	       "Give each rail an IP subnet of its own. Or else `sysctl "
	       "net.ipv4.conf.all.arp_ignore=1 net.ipv4.conf.all.arp_announce=2 "
	       "net.ipv4.conf.all.rp_filter=2`, with a routing table for each source address.");
}

static bool is_same_network(const struct arp_row *a, const struct arp_row *b)
{
	return a->prefix_length == b->prefix_length && text_equal(a->network, b->network);
}

static void check_arp_flux(struct inspection *inspection)
{
	struct view all = rows_in(inspection, &arp_table);
	size_t start = 0;

	for (size_t end = 1; end <= all.count; end++) {
		struct sharing sharing;

		if (end < all.count && is_same_network(all.rows[start], all.rows[end]))
			continue;
		sharing = weigh_network(inspection, (struct view){ all.rows + start, end - start });
		start = end;
		if (sharing.spans_ports && sharing.unknown)
			check_skip(inspection, "the ARP settings or routing rules cannot be read");
		else if (sharing.spans_ports && (sharing.silent || sharing.eager))
			report_network(inspection, &sharing);
	}
}

const struct check arp_flux_check = {
	.name = "arp_flux",
	.run = check_arp_flux,
	.needs = { &port_table, &arp_table },
	.symptom = "RDMA_CM_EVENT_ADDR_ERROR, error -110, or \"retry exceeded\" (completion status "
		   "12) on some rails",
};
