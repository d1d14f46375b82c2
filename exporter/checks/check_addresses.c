/* Checks of what rdma_cm needs in order to find a port: an address, a route and a GUID. */
#include "checks/addressing.h"
#include "checks/like_ports.h"
#include "checks/ports.h"
#include "rows/peer.h"

#define ADDRESS_ERROR "RDMA_CM_EVENT_ADDR_ERROR, error -19"
#define MOST_INTERFACES_CITED 16

/* The kernel shows an iWARP port with a carrier but no address as Init. */
static bool needs_address(const struct port_row *port)
{
	if (port_row_is_auxiliary(port))
		return false;
	return port_row_is_active(port) ||
	       (port_row_is_ethernet(port) && reading_is(port->link.state, PORT_INIT));
}

static void explain_interfaces(const struct inspection *inspection, struct finding_row *finding,
			       const struct port_row *port)
{
	struct shell_word netdev = shell_word(port->netdev, "INTERFACE");
	const struct netdev_row *own = own_interface(inspection, port);

	if (!port->netdev[0] && !port_row_is_ethernet(port)) {
		finding_cite(finding, "it has no network interface");
		ADVICE(finding, "Programs that use verbs directly, as most MPIs do, need none.");
		if (port_row_is_infiniband(port))
			finding_advise_more(finding, "For the others, `modprobe ib_ipoib` and give "
						     "the new interface an address.");
		return;
	}
	FOR_EACH_ROW(netdev_row, row,
		     rows_of_port(inspection, &netdev_table, port->device, port->port)) {
		if (reading_is(row->up, 0))
			finding_cite(finding, "%s is down", row->netdev);
		else if (reading_known(row->addresses))
			finding_cite(finding, "%s has no address beyond link-local ones",
				     row->netdev);
	}
	if (rows_of_port(inspection, &gid_table_table, port->device, port->port).count)
		finding_cite(finding, "its GID table has no routable address of a pod's either");
	if (!finding->evidence[0])
		finding_cite(finding, "none of its interfaces has one");
	ADVICE(finding, "%s`ip address add ADDRESS/PREFIX dev %s`",
	       finding->severity == SEVERITY_INFO ? "If it needs one: " : "", netdev.text);
	if (!own || !reading_positive(own->up))
		finding_advise_more(finding, "and `ip link set %s up`", netdev.text);
}

static bool has_addressed_function(const struct inspection *inspection,
				   const struct port_row *parent)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		if (text_equal(port->parent, parent->device) &&
		    addressing_of(inspection, port) == ADDRESS_PRESENT)
			return true;
	}
	return false;
}

/*
 * InfiniBand verbs work without IP, a virtual function may have no tenant yet, and a parent may be
 * there only for its virtual functions.
 */
static bool misses_address(const struct inspection *inspection, const struct port_row *port)
{
	if (!port_row_is_ethernet(port) || port->function == FUNCTION_VIRTUAL)
		return false;
	return !has_addressed_function(inspection, port);
}

static void report_no_address(struct inspection *inspection, const struct port_row *port,
			      enum addressing addressing)
{
	bool needed = misses_address(inspection, port);
	struct finding_row *finding = finding_add(
		inspection, needed ? SEVERITY_WARNING : SEVERITY_INFO, port->device, port->port);
	bool in_pod = addressing == ADDRESS_NONE_IN_THIS_POD;

	SUMMARY(finding,
		"%s port %d has no IP address%s, so programs that connect with rdma_cm cannot use "
		"it.",
		port->device, port->port, in_pod ? " in this network namespace" : "");
	if (in_pod) {
		finding_cite(
			finding,
			"the interface that this namespace has on it has only link-local GIDs");
		ADVICE(finding, "`ip address` shows that interface. In a pod, its network's IPAM "
				"plugin gives the address.");
	} else {
		explain_interfaces(inspection, finding, port);
	}
}

static void check_no_ip_address(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		enum addressing addressing;

		if (!needs_address(port) ||
		    !rows_with(inspection, &port_netdev_table, port->device).count)
			continue;
		addressing = addressing_of(inspection, port);
		if (addressing == ADDRESS_UNKNOWN)
			check_skip(inspection, "the addresses of some ports cannot be seen from "
					       "this network namespace");
		else if (addressing != ADDRESS_PRESENT)
			report_no_address(inspection, port, addressing);
	}
}

const struct check no_ip_address_check = {
	.name = "no_ip_address",
	.run = check_no_ip_address,
	.needs = { &port_table, &netdev_table, &port_netdev_table },
	.uses = { &gid_table_table, &gid_table },
	.symptom = ADDRESS_ERROR,
	.is_everyday = true,
};

/* An interface of this network namespace that is on an RDMA port. */
struct way_out {
	const char *netdev;
	const char *source; /* the address that it must be used with, or "" for any */
	const char *device;
};

static int compare_ways(const void *a, const void *b)
{
	const struct way_out *left = a, *right = b;
	int difference = strcmp(left->netdev, right->netdev);

	return difference ? difference : strcmp(left->source, right->source);
}

/*
 * Lists them in order. An interface whose addresses were not looked for is another namespace's. In
 * a pod the interface is a child that sysfs does not tie to its port, but the GID table does.
 */
static void list_ways_out(const struct inspection *inspection, struct buffer *ways)
{
	FOR_EACH_ROW(netdev_row, netdev, rows_in(inspection, &netdev_table)) {
		struct way_out way = { netdev->netdev, "", netdev->device };

		if (netdev->addresses.state != READING_ABSENT)
			buffer_add(ways, &way, sizeof(way));
	}
	FOR_EACH_ROW(gid_row, gid, rows_in(inspection, &gid_table)) {
		struct way_out way = { gid->netdev, gid->address, gid->device };

		if (gid->is_local)
			buffer_add(ways, &way, sizeof(way));
	}
	sort(ways->data, BUFFER_COUNT(ways, struct way_out), sizeof(struct way_out), compare_ways);
}

static bool has_way_out(const struct buffer *ways, const char *netdev, const char *source)
{
	struct way_out like = { .netdev = netdev, .source = source };

	return search(&like, ways->data, BUFFER_COUNT(ways, struct way_out), sizeof(like),
		      compare_ways);
}

static bool leaves_by_rdma_port(const struct buffer *ways, const struct peer_row *peer)
{
	return has_way_out(ways, peer->netdev, "") || has_way_out(ways, peer->netdev, peer->source);
}

/* Writes "ib0 is on mlx5_0; ib1 is on mlx5_1". */
static void describe_ways_out(const struct buffer *ways, struct buffer *out)
{
	const struct way_out *all = BUFFER_ITEMS(ways, struct way_out);
	size_t interfaces = 0;

	for (size_t i = 0; i < BUFFER_COUNT(ways, struct way_out); i++) {
		if (i && text_equal(all[i].netdev, all[i - 1].netdev))
			continue;
		interfaces++;
		if (interfaces <= MOST_INTERFACES_CITED)
			buffer_printf(out, "%s%s is on %s", out->length ? "; " : "", all[i].netdev,
				      all[i].device);
	}
	if (interfaces > MOST_INTERFACES_CITED)
		buffer_printf(out, "; %zu more are on RDMA ports",
			      interfaces - MOST_INTERFACES_CITED);
}

static void report_peer(struct inspection *inspection, const struct peer_row *peer,
			const char *rdma_interfaces)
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
	if (rdma_interfaces[0])
		finding_cite(finding, "%s", rdma_interfaces);
	if (peer->address[0])
		ADVICE(finding,
		       "Use the peer's address on the RDMA network, or give an RDMA interface here "
		       "an address on the peer's; `ip route get %s` shows the result.",
		       SHELL_WORD(peer->address));
	else
		ADVICE(finding,
		       "Check the spelling; `getent hosts NAME` shows what a name resolves to.");
}

/* Without the GIDs, a pod's own interface would pass for one that is on no port. */
static bool sees_every_interface(const struct inspection *inspection)
{
	if (!table_is_complete(inspection, &netdev_table))
		return false;
	return !jobs_of(inspection, &gid_table).count || table_is_complete(inspection, &gid_table);
}

static void check_peer_not_on_rdma(struct inspection *inspection)
{
	bool can_tell = sees_every_interface(inspection);
	struct buffer ways = { 0 }, description = { 0 };

	list_ways_out(inspection, &ways);
	describe_ways_out(&ways, &description);
	if (!inspection->config->peers.length)
		check_skip(inspection, "no --peer was given");
	FOR_EACH_ROW(peer_row, peer, rows_in(inspection, &peer_table)) {
		bool is_reachable = !peer->problem[0];

		if (is_reachable && leaves_by_rdma_port(&ways, peer))
			continue;
		if (is_reachable && (!can_tell || !peer->netdev[0]))
			check_cannot_answer(
				inspection,
				"whether the route to %s leaves by an RDMA port cannot be told",
				peer->peer);
		else
			report_peer(inspection, peer, buffer_string(&description));
	}
	buffer_free(&ways);
	buffer_free(&description);
}

const struct check peer_not_on_rdma_check = {
	.name = "peer_not_on_rdma",
	.run = check_peer_not_on_rdma,
	.needs = { &peer_table, &netdev_table },
	.uses = { &gid_table },
	.symptom = ADDRESS_ERROR,
	.doctor_only = true,
};

static void check_zero_guid(struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		struct finding_row *finding;

		if (!reading_is(port->node_guid, 0) || !port_row_is_active(port) ||
		    !port_row_carries_jobs(port))
			continue;
		if (!text_starts(device_of(inspection, port)->driver, "mlx5") ||
		    addressing_of(inspection, port) != ADDRESS_PRESENT)
			continue;
		finding = finding_add(inspection, warning_unless_auxiliary(port), port->device,
				      port->port);
		SUMMARY(finding,
			"%s port %d has no GUID, so programs that connect with rdma_cm cannot use "
			"it.",
			port->device, port->port);
		finding_cite(finding, "it is active and has an address, but its node GUID is 0");
		ADVICE(finding,
		       "On the host, give the virtual function a MAC address (`ip link set PARENT "
		       "vf N mac MAC`) or on InfiniBand a GUID, and bind it to its driver again.");
	}
}

const struct check zero_guid_check = {
	.name = "zero_guid",
	.run = check_zero_guid,
	.needs = { &port_table, &device_table },
	.uses = { ADDRESSING_TABLES },
	.symptom = "\"No such device\" from rdma_bind_addr or rdma_resolve_addr",
};
