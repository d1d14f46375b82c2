/* What the checks make of the ethernet and module collectors' rows. */
#include "rows/ethernet.h"
#include "support/transceiver.h"

#define RECEIVED "received_pause_microseconds"
#define SENT "transmitted_pause_microseconds"

/* It is lossless on priority 3, where DSCP 26 leads. */
static struct ethernet_row *add_interface(const struct port_row *port, const char *member)
{
	struct ethernet_row *row = ADD(ethernet_table, ethernet_row, .port = port->port,
				       .driver = "mlx5_core", .pfc_mask = reading_of(1 << 3));

	TEXT_COPY(row->device, port->device);
	TEXT_COPY(row->member, member);
	TEXT_COPY(row->netdev, member[0] ? member : port->netdev);
	memset(row->dscp_map, UNMAPPED_DSCP, N_DSCPS);
	row->dscp_map[26] = '3';
	return row;
}

static struct ethernet_row *add_one_interface(void)
{
	return add_interface(add_roce_rails(1), "");
}

/* Returns the last. */
static struct ethernet_row *add_interfaces(int count)
{
	struct ethernet_row *row = NULL;

	for (int i = 0; i < count; i++) {
		char device[DEVICE_NAME_SIZE], netdev[NETDEV_NAME_SIZE];

		TEXT_FORMAT(device, "mlx5_%d", i);
		TEXT_FORMAT(netdev, "eth%d", i);
		row = add_interface(add_roce_port(device, netdev), "");
	}
	return row;
}

static void pause_for(const struct ethernet_row *interface, uint8_t priority, const char *counter,
		      uint64_t milliseconds)
{
	struct priority_row *row =
		ADD(priority_table, priority_row, .port = interface->port, .priority = priority);

	TEXT_COPY(row->device, interface->device);
	TEXT_COPY(row->member, interface->member);
	add_other_rise(&priority_table, row, counter, milliseconds * 1000, 1);
}

/* A report can hold this many, and going through all of them for each would take minutes. */
FIRES(pause_storm, WARNING, for_one_of_thousands_of_members)
{
	const struct port_row *port = add_roce_rails(1);

	for (int i = 0; i < 9000; i++) {
		char member[NETDEV_NAME_SIZE];

		TEXT_FORMAT(member, "eth%d", i);
		pause_for(add_interface(port, member), 3, RECEIVED, i == 77 ? 920 : 1);
	}
	says("the interface is eth77;");
}

FIRES(pause_storm, WARNING, when_the_switch_stops_this_host)
{
	pause_for(add_one_interface(), 3, RECEIVED, 920);
	says("The switch is stopping this host on mlx5_0 port 1: priority 3 was paused for 92%");
	says("rx_prio3_pause_duration");
	says("beyond this host");
}

FIRES(pause_storm, WARNING, when_this_host_stops_the_switch)
{
	pause_for(add_one_interface(), PRIORITY_GLOBAL, SENT, 501);
	says("This host is stopping the switch on mlx5_0 port 1: all traffic was paused for 50%");
	says("`ethtool -S eth0`");
}

FIRES(pause_storm, WARNING, blames_this_host_where_both_stop_each_other)
{
	struct ethernet_row *interface = add_one_interface();

	pause_for(interface, 3, RECEIVED, 990);
	pause_for(interface, 4, SENT, 600);
	says("This host is stopping the switch");
	says("priority 3 was paused for 99% of 1.0 s by the switch");
}

FIRES(pause_storm, WARNING, never_says_more_than_all_the_time)
{
	pause_for(add_one_interface(), 3, RECEIVED, 2000);
	says("100%");
}

FIRES(pause_storm, WARNING, on_one_member_of_a_bond)
{
	struct port_row *port = add_roce_port("mlx5_bond_0", "bond0");

	add_interface(port, "eth0");
	pause_for(add_interface(port, "eth1"), 3, RECEIVED, 900);
	says("the interface is eth1");
}

FIRES(pause_storm, WARNING, when_the_driver_counts_a_storm)
{
	struct ethernet_row *interface = add_one_interface();

	interface->pause_storms = reading_of(4);
	add_other_rise(&ethernet_table, interface, "pause_storms", 1, 60);
	says("This host is stopping the switch");
	says("tx_pause_storm");
}

FIRES(pause_storm, WARNING, claims_no_direction_that_the_driver_does_not_give)
{
	struct ethernet_row *interface = add_one_interface();

	TEXT_COPY(interface->driver, "bnxt_en");
	interface->pause_storms = reading_of(4);
	add_other_rise(&ethernet_table, interface, "pause_storms", 1, 60);
	never_says("is stopping");
}

FIRES(pause_storm, INFO, for_old_storms)
{
	add_one_interface()->pause_storms = reading_of(4);
	says("They may be old");
}

QUIET(pause_storm, for_half_of_the_time_on_each_of_two_priorities)
{
	struct ethernet_row *interface = add_one_interface();

	pause_for(interface, 3, RECEIVED, 500);
	pause_for(interface, 4, RECEIVED, 500);
}

FIRES(pfc_differs, WARNING, for_the_one_port_that_has_it_off)
{
	add_interfaces(8)->pfc_mask = reading_of(0);
	says("mlx5_7 port 1 (eth7) has PFC off, and 7 like ports have PFC on priority 3.");
	says("`dcb pfc show dev eth7`");
}

FIRES(pfc_differs, WARNING, for_the_lossy_one_of_two)
{
	add_interfaces(2)->pfc_mask = reading_of(0);
	says("(eth1) has PFC off, and eth0 has PFC on priority 3.");
}

FIRES(pfc_differs, WARNING, names_the_dscp_that_should_be_lossless)
{
	struct ethernet_row *odd = add_interfaces(3);

	odd->dscp_map[8] = '1';
	odd->dscp_map[26] = UNMAPPED_DSCP;
	says("has no priority for DSCP 26, and 2 like ports have DSCP 26 on priority 3.");
}

FIRES(pfc_differs, WARNING, between_the_members_of_a_bond)
{
	struct port_row *port = add_roce_port("mlx5_bond_0", "bond0");

	add_interface(port, "eth0");
	add_interface(port, "eth1")->pfc_mask = reading_of(1 << 1 | 1 << 2);
	says("(eth1) has PFC on priorities 1, 2");
}

QUIET(pfc_differs, where_a_driver_does_not_say)
{
	add_interfaces(3)->pfc_mask = (struct reading){ 0 };
}

QUIET(pfc_differs, on_another_subnet_or_a_spare_port)
{
	struct port_row *storage = add_roce_port("mlx5_8", "eth8");
	struct port_row *spare = add_roce_port("mlx5_9", "eth9");

	add_interfaces(1);
	TEXT_COPY(storage->subnet, "storage");
	take_down(spare);
	add_interface(storage, "")->pfc_mask = reading_of(0);
	add_interface(spare, "")->pfc_mask = reading_of(0);
}

static struct port_row *add_port_with_crc_errors(uint64_t in_ten_seconds)
{
	struct port_row *port = add_roce_rails(1);
	struct ethernet_row *interface = add_interface(port, "");

	interface->crc = reading_of(5000);
	add_other_rise(&ethernet_table, interface, "crc", in_ten_seconds, 10);
	return port;
}

FIRES(link_errors, WARNING, for_crc_errors_with_the_weak_lane_as_evidence)
{
	add_host_module(add_port_with_crc_errors(11), "S1")->module.received.lanes[2] =
		MICROWATTS(50);
	says("rx_crc_errors_phy by 11 in 10 s");
	says("Acme AOC-10, serial S1: lane 3 receives -13.0 dBm");
}

FIRES(link_errors, INFO, for_one_crc_error_a_second)
{
	add_port_with_crc_errors(10);
	says("rx_crc_errors_phy 5000");
}

FIRES(link_errors, WARNING, on_a_switchdev_uplink_which_alone_sees_its_cable)
{
	add_port_with_crc_errors(500)->is_switchdev_uplink = true;
}

static void drop_bond_member(uint64_t in_an_hour)
{
	struct port_row *port = add_roce_port("mlx5_bond_0", "bond0");
	struct ethernet_row *member = add_interface(port, "eth1");

	add_interface(port, "eth0")->link_down = reading_of(40);
	member->link_down = reading_of(7);
	add_other_rise(&ethernet_table, member, "link_down", in_an_hour, 3600);
}

FIRES(link_flapping, WARNING, names_the_member_of_a_bond_that_drops_now)
{
	drop_bond_member(3);
	says("keeps dropping: 3 in 60 min");
	says("link_down_events_phy of eth1 is 7");
}

FIRES(link_flapping, INFO, for_two_ethernet_drops)
{
	drop_bond_member(2);
	says("has had 40 drops");
}

FIRES(port_down, CRITICAL, gives_the_drivers_reason_and_the_dark_lanes)
{
	struct port_row *port = add_roce_rails(1);
	struct ethernet_row *interface = add_interface(port, "");
	struct module_row *row = add_host_module(port, "S1");

	take_down(port);
	TEXT_COPY(interface->down_reason, "bad_signal_integrity");
	TEXT_COPY(interface->down_detail, "many physical errors");
	row->link_is_up = false;
	row->module.received.lanes[0] = row->module.received.lanes[3] = reading_of(0);
	row->module.received.lanes[1] = MICROWATTS(50);
	says("the driver's reason for eth0 is \"bad signal integrity: many physical errors\"");
	says("lanes 1, 4 receive no light");
}

FIRES(module_alarm, WARNING, for_weak_lanes)
{
	struct module_row *row = add_host_module(add_roce_rails(1), "S1");

	row->module.received.lanes[0] = MICROWATTS(99);
	row->module.received.lanes[2] = MICROWATTS(20);
	says("The module in mlx5_0 port 1 (eth0) is past its own limits: lanes 1, 3 receive as "
	     "little as -17.0 dBm, under its low alarm of -10.0 dBm.");
	says("Acme AOC-10, serial S1");
	says("Clean the connectors");
}

FIRES(module_alarm, WARNING, for_a_laser_that_is_too_strong)
{
	add_host_module(add_roce_rails(1), "S1")->module.transmitted.lanes[3] = MICROWATTS(5000);
	says("lane 4 sends 7.0 dBm, over its high alarm of 6.0 dBm");
	says("replace the module");
}

FIRES(module_alarm, WARNING, once_for_the_heat_of_a_split_cage)
{
	add_host_module(add_roce_port("mlx5_0", "eth0"), "S1")->module.temperature = CELSIUS(76);
	add_host_module(add_roce_port("mlx5_1", "eth1"), "S1")->module.temperature = CELSIUS(76);
	says("it is at 76.0 C, over its alarm of 75.0 C");
}

QUIET(module_alarm, at_its_limits_and_with_unused_lanes)
{
	struct module_row *row = add_host_module(add_roce_rails(1), "S1");

	row->module.temperature = CELSIUS(75);
	row->module.received.lanes[0] = MICROWATTS(100);
	row->module.received.lanes[1] = MICROWATTS(4000);
	row->module.received.lanes[2] = row->module.transmitted.lanes[2] = reading_of(0);
}
