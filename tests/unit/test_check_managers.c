/* The checks of the subnet managers. */
#include "rows/sm.h"
#include "support/host.h"

static struct census_row *add_census(uint64_t masters)
{
	add_port("mlx5_0");
	return ADD(census_table, census_row, .device = "mlx5_0", .port = 1, .method = "walk",
		   .masters = reading_of(masters), .complete = reading_of(1));
}

static void add_manager(const char *host, uint64_t guid, enum sm_state state)
{
	struct sm_row *sm =
		ADD(sm_table, sm_row, .device = "mlx5_0", .port = 1, .guid = reading_of(guid),
		    .node_guid = reading_of(guid - 1), .state = reading_of(state));

	TEXT_COPY(sm->node_desc, host);
}

static struct port_row *add_port_in_init(void)
{
	struct port_row *port = add_port("mlx5_0");

	port->link.state = reading_of(PORT_INIT);
	return port;
}

FIRES(multiple_masters, CRITICAL, with_two)
{
	add_census(2);
	add_manager("head", 0x11, SM_MASTER);
	add_manager("rogue", 0x21, SM_MASTER);
	add_manager("spare", 0x31, SM_STANDBY);
	says("\"head\"");
	says("\"rogue\"");
	never_says("spare");
}

FIRES(multiple_masters, CRITICAL, marks_a_list_that_is_cut)
{
	add_census(100);
	for (uint64_t guid = 1; guid <= 100; guid++)
		add_manager("node", guid, SM_MASTER);
	says("...\n");
}

QUIET(multiple_masters, with_a_standby)
{
	add_census(1);
	add_manager("head", 0x11, SM_MASTER);
	add_manager("spare", 0x31, SM_STANDBY);
}

FIRES(unexpected_sm, CRITICAL, even_as_a_standby)
{
	add_census(1);
	add_manager("head", 0x11, SM_MASTER);
	add_manager("rogue", 0x21, SM_STANDBY);
	expect_flag(&host_config.expected_sm_guids, "", 0x11);
	says("runs on \"rogue\"");
}

QUIET(unexpected_sm, given_the_guid_of_its_node)
{
	add_census(1);
	add_manager("head", 0x11, SM_MASTER);
	expect_flag(&host_config.expected_sm_guids, "", 0x10);
}

QUIET(unexpected_sm, where_the_flag_is_for_another_subnet)
{
	add_census(1);
	add_manager("head", 0x11, SM_MASTER);
	expect_flag(&host_config.expected_sm_guids, "storage", 0x99);
}

FIRES(no_subnet_manager, CRITICAL, on_a_port_in_init)
{
	add_port_in_init();
	says("systemctl start opensm");
}

FIRES(no_subnet_manager, CRITICAL, starts_none_where_the_port_knows_one)
{
	add_port_in_init()->sm_lid = reading_of(7);
	says("LID 7");
	never_says("start opensm");
}

FIRES(no_subnet_manager, CRITICAL, starts_none_in_a_guest)
{
	add_port_in_init()->function = FUNCTION_VIRTUAL;
	never_says("start opensm");
}

FIRES(no_subnet_manager, CRITICAL, starts_omni_paths_own)
{
	add_port_in_init();
	TEXT_COPY(host_device("mlx5_0")->driver, "hfi1");
	says("start opafm");
}

FIRES(no_subnet_manager, CRITICAL, where_the_port_is_active_and_no_master_answers)
{
	add_census(0);
	says("No master");
}

QUIET(no_subnet_manager, on_an_unassigned_virtual_function)
{
	struct port_row *function = add_function("mlx5_1", add_port("mlx5_0"));

	function->link.state = reading_of(PORT_INIT);
	function->lid = reading_of(UNASSIGNED_LID);
}

QUIET(no_subnet_manager, where_the_masters_could_not_be_counted)
{
	add_census(0)->masters = (struct reading){ 0 };
}

FIRES(orphaned_ports, CRITICAL, with_one)
{
	struct census_row *census = add_census(1);

	census->orphaned_ports = reading_of(1);
	census->orphaned_lid = reading_of(9);
	says("SM LID 9");
	says("pkill -HUP opensm");
}

QUIET(orphaned_ports, with_none)
{
	add_census(1)->orphaned_ports = reading_of(0);
}

FIRES(local_sm, INFO, where_the_port_says_so)
{
	add_port("mlx5_0")->is_sm = reading_of(1);
	says("runs a subnet manager on mlx5_0");
}

QUIET(local_sm, on_a_management_port)
{
	struct port_row *port = add_rails(2);

	port->function = FUNCTION_MANAGEMENT;
	port->is_sm = reading_of(1);
}
