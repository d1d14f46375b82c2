/* The checks of addresses, routes and interfaces. */
#include "rows/address.h"
#include "rows/netdev.h"
#include "rows/peer.h"
#include "support/host.h"

static struct port_row *add_port_without_address(void)
{
	struct port_row *port = add_roce_port("mlx5_0", "eth0");

	host_interface("mlx5_0")->addresses = reading_of(0);
	return port;
}

static void add_pods_gid(bool is_local)
{
	ADD(gid_table_table, gid_table_row, .device = "mlx5_0", .port = 1);
	ADD(gid_table, gid_row, .device = "mlx5_0", .port = 1, .address = "10.1.0.5",
	    .netdev = "net1", .is_local = is_local);
}

FIRES(no_ip_address, WARNING, on_roce)
{
	add_port_without_address();
	says("`ip address add ADDRESS/PREFIX dev eth0`");
}

FIRES(no_ip_address, INFO, on_infiniband)
{
	add_port("mlx5_0");
	says("need none");
}

static void add_roce_function(const struct port_row *parent, uint64_t addresses)
{
	struct port_row *function = add_roce_port("mlx5_1", "eth0v0");

	function->function = FUNCTION_VIRTUAL;
	TEXT_COPY(function->parent, parent->device);
	host_interface("mlx5_1")->addresses = reading_of(addresses);
}

FIRES(no_ip_address, INFO, on_a_parent_whose_function_has_one)
{
	add_roce_function(add_port_without_address(), 1);
}

FIRES(no_ip_address, WARNING, on_a_parent_whose_function_has_none_either)
{
	add_roce_function(add_port_without_address(), 0);
}

QUIET(no_ip_address, where_a_pod_has_one)
{
	add_port_without_address();
	add_pods_gid(false);
}

static void add_route(const char *netdev)
{
	struct peer_row *peer = ADD(peer_table, peer_row, .peer = "storage1", .address = "10.1.0.9",
				    .source = "10.1.0.5");

	TEXT_COPY(peer->netdev, netdev);
	add_roce_port("mlx5_0", "eth0");
}

FIRES(peer_not_on_rdma, CRITICAL, where_the_route_leaves_by_another_interface)
{
	add_route("eno1");
	says("leaves by eno1");
	says("eth0 is on mlx5_0");
}

QUIET(peer_not_on_rdma, by_the_ports_interface)
{
	add_route("eth0");
}

QUIET(peer_not_on_rdma, by_a_pods_macvlan)
{
	add_route("net1");
	add_pods_gid(true);
}

FIRES(zero_guid, WARNING, on_a_port_with_an_address)
{
	add_roce_port("mlx5_0", "eth0")->node_guid = reading_of(0);
	says("has no GUID");
}

QUIET(zero_guid, on_a_driver_that_never_has_one)
{
	add_roce_port("efa_0", "eth0")->node_guid = reading_of(0);
	TEXT_COPY(host_device("efa_0")->driver, "efa");
}

static void add_bond(uint64_t members_up)
{
	ADD(port_netdev_table, port_netdev_row, .device = "mlx5_bond_0", .port = 1,
	    .bond_members = reading_of(2), .bond_members_up = reading_of(members_up),
	    .members_down = "eth1");
	add_roce_port("mlx5_bond_0", "bond0");
}

FIRES(bond_degraded, WARNING, with_a_dead_member)
{
	add_bond(1);
	says("only 1 of its 2 members");
	says("down in bond0: eth1");
}

QUIET(bond_degraded, with_every_member_up)
{
	add_bond(2);
}

/* Returns the second rail's row. */
static struct arp_row *share_a_subnet(uint64_t arp_ignore, uint64_t rp_filter)
{
	struct arp_row *row = NULL;

	add_roce_rails(2);
	for (int i = 0; i < 2; i++) {
		row = ADD(arp_table, arp_row, .network = "10.1.0.0", .prefix_length = 16, .port = 1,
			  .arp_ignore = reading_of(arp_ignore), .rp_filter = reading_of(rp_filter),
			  .has_own_routes = reading_of(0));
		TEXT_FORMAT(row->device, "mlx5_%d", i);
		TEXT_FORMAT(row->netdev, "eth%d", i);
	}
	return row;
}

FIRES(arp_flux, INFO, where_either_rail_may_answer)
{
	share_a_subnet(0, 2);
	says("10.1.0.0/16");
}

FIRES(arp_flux, WARNING, where_strict_filtering_silences_a_rail)
{
	share_a_subnet(1, 1);
	says("answer no ARP request");
}

QUIET(arp_flux, where_each_rail_answers_for_itself)
{
	share_a_subnet(1, 2);
}

QUIET(arp_flux, where_a_rail_has_its_own_routes)
{
	share_a_subnet(1, 1)->has_own_routes = reading_of(1);
}

QUIET(arp_flux, on_two_subnets)
{
	TEXT_COPY(share_a_subnet(1, 1)->network, "10.2.0.0");
}

FIRES(mtu_differs, WARNING, from_most_like_ports)
{
	add_roce_rails(4);
	host_interface("mlx5_1")->mtu = reading_of(1500);
	says("has MTU 1500, and 3 like ports have 9000.");
	says("`ip link set eth1 mtu 9000`");
}

FIRES(mtu_differs, WARNING, on_the_vlan_that_has_the_address)
{
	add_roce_rails(4);
	host_interface("mlx5_1")->addresses = reading_of(0);
	ADD(netdev_table, netdev_row, .device = "mlx5_1", .port = 1, .netdev = "eth1.5",
	    .up = reading_of(1), .mtu = reading_of(1500), .addresses = reading_of(1));
	says("`ip link set eth1.5 mtu 9000`");
}

QUIET(mtu_differs, on_another_subnet)
{
	TEXT_COPY(add_roce_rails(4)->subnet, "storage");
	host_interface("mlx5_3")->mtu = reading_of(1500);
}

/* Three rails have index 3. Returns the fourth's row, which has 5. */
static struct gid_table_row *move_a_gid(void)
{
	struct gid_table_row *row = NULL;

	add_roce_rails(4);
	for (int i = 0; i < 4; i++) {
		row = ADD(gid_table_table, gid_table_row, .port = 1,
			  .index = reading_of(i == 3 ? 5 : 3));
		TEXT_FORMAT(row->device, "mlx5_%d", i);
	}
	return row;
}

FIRES(gid_differs, WARNING, from_most_like_ports)
{
	move_a_gid();
	says("mlx5_3 port 1 has GID index 5, and 3 like ports have 3.");
}

QUIET(gid_differs, where_the_gid_is_a_pods)
{
	move_a_gid()->index_is_foreign = 1;
}
