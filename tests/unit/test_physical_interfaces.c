/* Which interfaces ethtool may be asked about, on trees that no test kernel can make. */
#include <limits.h>
#include <unistd.h>

#include "access/sysfs/physical_interfaces.h"
#include "support/scratch.h"
#include "test.h"

/* Unlike scratch_directory(), it allows for one that is there already. */
#define DIRECTORY(...)                                                                             \
	do {                                                                                       \
		if (access(scratch_path(__VA_ARGS__), F_OK))                                       \
			scratch_directory(__VA_ARGS__);                                            \
	} while (0)

static void add_link(const char *path, const char *target)
{
	char full_target[PATH_MAX];

	DIRECTORY("%s", target);
	TEXT_COPY(full_target, scratch_path("%s", target));
	ck_assert_int_eq(symlink(full_target, scratch_path("%s", path)), 0);
}

#define ADD_LINK(target, ...)                                                                      \
	do {                                                                                       \
		char path[PATH_MAX];                                                               \
		TEXT_FORMAT(path, __VA_ARGS__);                                                    \
		add_link(path, target);                                                            \
	} while (0)

/* `function` is the directory of its PCI function, or NULL. */
static void add_interface(const char *name, const char *function)
{
	char directory[PATH_MAX];

	scratch_write("1\n", "class/net/%s/type", name);
	if (!function)
		return;
	TEXT_FORMAT(directory, "class/net/%s", name);
	DIRECTORY("%s/net", function);
	ADD_LINK(function, "class/net/%s/device", name);
	ADD_LINK(directory, "%s/net/%s", function, name);
}

static void stack(const char *upper, const char *lower)
{
	DIRECTORY("class/net/%s/lower_%s", upper, lower);
}

static void add_bond_of_eth0_and_eth1(void)
{
	add_interface("bond0", NULL);
	DIRECTORY("class/net/bond0/bonding");
	for (int i = 0; i < 2; i++) {
		DIRECTORY("class/net/bond0/lower_eth%d", i);
		ADD_LINK("class/net/bond0", "class/net/eth%d/master", i);
	}
}

/* `netdev` is what the GID table names, or NULL if that is empty. */
static void add_device(const char *name, const char *function, const char *netdev)
{
	scratch_write("Ethernet\n", "class/infiniband/%s/ports/1/link_layer", name);
	if (netdev)
		scratch_write(netdev, "class/infiniband/%s/ports/1/gid_attrs/ndevs/0", name);
	DIRECTORY("%s/infiniband/%s", function, name);
	ADD_LINK(function, "class/infiniband/%s/device", name);
}

/* Each as PORT:NAME, with + after a bond's member. */
static const char *chosen_for(const char *device)
{
	static char text[256];
	struct config config = { .sysfs = scratch_root() };
	struct context context = { .config = &config, .round = 1 };
	struct output output = { 0 };
	LOCAL_BUFFER(chosen);
	LOCAL_BUFFER(words);

	inventory_list(&context, &output);
	physical_interfaces_choose(&context, inventory_find(&context, device), &chosen);
	for (size_t i = 0; i < BUFFER_COUNT(&chosen, struct physical_interface); i++) {
		const struct physical_interface *one =
			&BUFFER_ITEMS(&chosen, struct physical_interface)[i];

		buffer_printf(&words, "%s%d:%s%s", i ? " " : "", one->port, one->name,
			      one->member[0] ? "+" : "");
	}
	context_release(&context);
	output_free(&output);
	TEXT_COPY(text, buffer_string(&words));
	return text;
}

TEST(a_port_has_its_own_interface_even_if_its_gid_table_names_a_vlan)
{
	add_interface("eth0", "pf0");
	add_interface("eth0.7", NULL);
	stack("eth0.7", "eth0");
	add_device("own", "pf0", "eth0");
	add_device("tagged", "pf0", "eth0.7");
	add_device("empty", "pf0", NULL);
	ck_assert_str_eq(chosen_for("own"), "1:eth0");
	ck_assert_str_eq(chosen_for("tagged"), "1:eth0");
	ck_assert_str_eq(chosen_for("empty"), "1:eth0");
}

TEST(virtual_and_scalable_functions_and_infiniband_ports_have_none)
{
	add_interface("vf", "vf0");
	add_link("vf0/physfn", "pf0");
	add_device("virtual", "vf0", "vf");
	add_interface("sf", "sf0");
	scratch_write("4\n", "sf0/sfnum");
	add_device("scalable", "sf0", "sf");
	add_interface("eth0", "pf0");
	add_device("ib", "pf0", "eth0");
	scratch_write("InfiniBand\n", "class/infiniband/ib/ports/1/link_layer");
	ck_assert_str_eq(chosen_for("virtual"), "");
	ck_assert_str_eq(chosen_for("scalable"), "");
	ck_assert_str_eq(chosen_for("ib"), "");
}

TEST(a_guest_knows_an_mlx5_virtual_function_by_its_pci_id)
{
	add_interface("eth0", "function");
	add_device("mlx5_0", "function", "eth0");
	scratch_write("0x15b3\n", "function/vendor");
	scratch_write("0x101e\n", "function/device");
	ck_assert_str_eq(chosen_for("mlx5_0"), "");

	/* A whole ConnectX-6 Dx that was passed through, and another vendor's card. */
	scratch_write("0x101d\n", "function/device");
	ck_assert_str_eq(chosen_for("mlx5_0"), "1:eth0");
	scratch_write("0x8086\n", "function/vendor");
	scratch_write("0x101e\n", "function/device");
	ck_assert_str_eq(chosen_for("mlx5_0"), "1:eth0");
}

TEST(soft_roce_on_a_virtual_function_or_a_representor_has_none)
{
	add_interface("eth0", "vf0");
	add_link("vf0/physfn", "pf0");
	add_interface("eth1", "pf0");
	scratch_write("pf0vf0\n", "class/net/eth1/phys_port_name");
	add_interface("eth2", "pf0");
	for (int i = 0; i < 3; i++) {
		scratch_write("Ethernet\n", "class/infiniband/rxe%d/ports/1/link_layer", i);
		scratch_write((char[]){ 'e', 't', 'h', (char)('0' + i), 0 },
			      "class/infiniband/rxe%d/parent", i);
	}
	ck_assert_str_eq(chosen_for("rxe0"), "");
	ck_assert_str_eq(chosen_for("rxe1"), "");
	ck_assert_str_eq(chosen_for("rxe2"), "1:eth2");
}

TEST(an_adapter_that_bonds_its_ports_has_every_member)
{
	add_interface("eth0", "pf0");
	add_interface("eth1", "pf1");
	add_bond_of_eth0_and_eth1();
	add_device("mlx5_bond_0", "pf0", "bond0");
	ck_assert_str_eq(chosen_for("mlx5_bond_0"), "1:eth0+ 1:eth1+");
}

TEST(members_with_devices_of_their_own_are_each_read_once)
{
	add_interface("eth0", "pf0");
	add_interface("eth1", "pf1");
	add_bond_of_eth0_and_eth1();
	add_device("active", "pf0", "bond0");
	add_device("backup", "pf1", NULL);
	ck_assert_str_eq(chosen_for("active"), "1:eth0+");
	ck_assert_str_eq(chosen_for("backup"), "1:eth1+");
}

TEST(in_switchdev_mode_only_the_uplink_is_physical)
{
	add_interface("en3f0pf0sf0", "pf0");
	scratch_write("pf0sf0\n", "class/net/en3f0pf0sf0/phys_port_name");
	add_interface("eth0", "pf0");
	scratch_write("p0\n", "class/net/eth0/phys_port_name");
	add_link("pf0/driver", "drivers/mlx5_core");
	add_device("mlx5_0", "pf0", NULL);
	DIRECTORY("class/infiniband/mlx5_0/hw_counters");
	scratch_write("Ethernet\n", "class/infiniband/mlx5_0/ports/2/link_layer");
	ck_assert_str_eq(chosen_for("mlx5_0"), "1:eth0");

	add_interface("eth1", "pf1");
	add_bond_of_eth0_and_eth1();
	ck_assert_str_eq(chosen_for("mlx5_0"), "1:eth0+ 1:eth1+");
}
