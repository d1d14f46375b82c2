/* Checks of IP addressing, which rdma_cm needs in order to find a port. */
#include "checks/check.h"
#include "checks/ports.h"
#include "rows/netdev.h"
#include "rows/peer.h"
#include "rows/port.h"

#define ADDRESS_ERROR "RDMA_CM_EVENT_ADDR_ERROR, error -19"

/* The kernel shows an iWARP port with a carrier but no address as Init. */
static bool needs_address(const struct port_row *port)
{
	return !port_row_is_auxiliary(port) &&
	       (port_row_is_active(port) ||
		(port_row_is_ethernet(port) && reading_is(port->link.state, PORT_INIT)));
}

/* 1 or 0, or absent if it cannot be told. */
static struct reading has_address(const struct inspection *inspection, const struct port_row *port)
{
	/* An Ethernet port always has an interface; if none shows, it is in another namespace. */
	bool unknown = port_row_is_ethernet(port) && !port->netdev[0];

	FOR_EACH_ROW(netdev_row, netdev,
		     rows_of_port(inspection, &netdev_table, port->device, port->port)) {
		if (reading_is(netdev->up, 0))
			continue;
		if (reading_positive(netdev->addresses))
			return reading_of(1);
		unknown |= !reading_known(netdev->addresses);
	}
	return unknown ? (struct reading){ 0 } : reading_of(0);
}

static void report_no_address(struct inspection *inspection, const struct port_row *port)
{
	/* InfiniBand verbs work without IP, and a virtual function may have no tenant yet. */
	bool needed = port_row_is_ethernet(port) && port->function != FUNCTION_VIRTUAL;
	struct finding_row *finding = finding_add(
		inspection, needed ? SEVERITY_WARNING : SEVERITY_INFO, port->device, port->port);

	SUMMARY(finding,
		"%s port %d has no IP address, so programs that connect with rdma_cm cannot use "
		"it.",
		port->device, port->port);
	FOR_EACH_ROW(netdev_row, netdev,
		     rows_of_port(inspection, &netdev_table, port->device, port->port)) {
		finding_cite(finding,
			     reading_is(netdev->up, 0) ? "%s is down" :
							 "%s has no address beyond link-local ones",
			     netdev->netdev);
	}
	if (port->netdev[0]) {
		ADVICE(finding, "%s`ip address add ADDRESS/PREFIX dev %s` and `ip link set %s up`.",
		       needed ? "" : "If it needs one: ", SHELL_WORD(port->netdev),
		       SHELL_WORD(port->netdev));
		return;
	}
	finding_cite(finding, "it has no network interface");
	ADVICE(finding, "Programs that use verbs directly, as most MPIs do, need none.%s",
	       port_row_is_infiniband(port) ? " For the others, `modprobe ib_ipoib` and give the "
					      "new interface an address." :
					      "");
}

static void check_no_ip_address(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct reading addressed;

		if (!needs_address(port) ||
		    !rows_with(inspection, &port_netdev_table, port->device).count)
			continue;
		addressed = has_address(inspection, port);
		if (!reading_known(addressed))
			check_skip(inspection, "the interfaces of some ports cannot be seen from "
					       "this network namespace");
		else if (!addressed.value)
			report_no_address(inspection, port);
	}
}

const struct check no_ip_address_check = {
	.name = "no_ip_address",
	.run = check_no_ip_address,
	.needs = { &port_table, &netdev_table, &port_netdev_table },
	.symptom = ADDRESS_ERROR,
};

static bool is_rdma_interface(const struct inspection *inspection, const char *name)
{
	FOR_EACH_ROW(netdev_row, netdev, rows_in(inspection, &netdev_table)) {
		if (text_equal(netdev->netdev, name))
			return true;
	}
	return false;
}

static void report_peer(struct inspection *inspection, const struct peer_row *peer)
{
	struct finding_row *finding = finding_add(inspection, SEVERITY_CRITICAL, "", NO_PORT);

	TEXT_COPY(finding->subject, peer->peer);
	if (peer->problem[0]) {
		SUMMARY(finding, "%s cannot be reached over RDMA: %s.", peer->peer, peer->problem);
		finding_cite(finding, "%s", peer->problem);
	} else {
		SUMMARY(finding, "The route to %s leaves by %s, which is on no RDMA port.",
			peer->peer, peer->netdev);
		finding_cite(finding, "%s is reached from %s on %s", peer->address,
			     peer->source[0] ? peer->source : "no address", peer->netdev);
	}
	FOR_EACH_ROW(netdev_row, netdev, rows_in(inspection, &netdev_table))
		finding_cite(finding, "%s is on %s", netdev->netdev, netdev->device);
	if (peer->address[0])
		ADVICE(finding,
		       "Use the peer's address on the RDMA network, or give an RDMA interface here "
		       "an address on the peer's; `ip route get %s` shows the result.",
		       SHELL_WORD(peer->address));
	else
		ADVICE(finding,
		       "Check the spelling; `getent hosts NAME` shows what a name resolves to.");
}

static void check_peer_not_on_rdma(struct inspection *inspection)
{
	if (!inspection->config->peers.length)
		check_skip(inspection, "no --peer was given");
	FOR_EACH_ROW(peer_row, peer, rows_in(inspection, &peer_table)) {
		if (peer->problem[0])
			report_peer(inspection, peer);
		else if (!peer->netdev[0])
			check_skip(inspection, "the interface that leads to %s is unknown",
				   peer->peer);
		else if (table_is_complete(inspection, &netdev_table) &&
			 !is_rdma_interface(inspection, peer->netdev))
			report_peer(inspection, peer);
	}
}

const struct check peer_not_on_rdma_check = {
	.name = "peer_not_on_rdma",
	.run = check_peer_not_on_rdma,
	.needs = { &peer_table, &netdev_table },

	.symptom = ADDRESS_ERROR,
	.doctor_only = true,
};
