/* Whose devlink reporters are whose, in layouts that the kernel tier's adapters cannot have. */
#include <unistd.h>

#include "adapter/health.h"
#include "rows/adapter.h"
#include "support/scratch.h"
#include "test.h"

#define FUNCTION "devices/pci0000:3a/0000:3b:00.0"

static void add_link(const char *target, const char *path)
{
	ck_assert_int_eq(symlink(target, scratch_path("%s", path)), 0);
}

TEST(a_function_has_the_reporters_of_its_ports_and_its_ethernet_child)
{
	static const struct devlink_reporter all[] = {
		{ "pci", "0000:3b:00.0", "tx", 1, 1, false },
		{ "auxiliary", "mlx5_core.eth.0", "tx", 20, 10, true },
		{ "auxiliary", "mlx5_core.eth.0", "tx", 300, 300, false },
		{ "auxiliary", "mlx5_core.sf.2", "tx", 4000, 0, true },
		{ "auxiliary", "mlx5_core.eth.9", "tx", 50000, 0, true },
		{ "pci", "0000:3b:00.1", "fw", 600000, 0, true },
	};
	struct config config = { .sysfs = scratch_root() };
	struct context context = { .config = &config, .round = 1 };
	struct output output = { 0 };
	const struct health_row *row;
	LOCAL_BUFFER(reporters);

	scratch_directory(FUNCTION "/infiniband/mlx5_0");
	scratch_directory("class/infiniband");
	scratch_directory("bus/auxiliary/devices");
	add_link("../../" FUNCTION "/infiniband/mlx5_0", "class/infiniband/mlx5_0");
	add_link("../../../0000:3b:00.0", FUNCTION "/infiniband/mlx5_0/device");
	add_link("../../../" FUNCTION "/mlx5_core.eth.0", "bus/auxiliary/devices/mlx5_core.eth.0");
	add_link("../../../" FUNCTION "/mlx5_core.sf.2", "bus/auxiliary/devices/mlx5_core.sf.2");
	buffer_add(&reporters, all, sizeof(all));

	health_add_rows(&context, &reporters, &output);
	ck_assert_uint_eq(rows_of(&output.rows, &health_table)->length, sizeof(*row));
	row = BUFFER_ITEMS(rows_of(&output.rows, &health_table), struct health_row);
	ck_assert_str_eq(row->device, "mlx5_0");
	assert_reading(row->errors, 321);
	assert_reading(row->recoveries, 311);
	assert_reading(row->failing, 1);
	ck_assert(output.outcome.look_again);
	output_free(&output);
	context_release(&context);
}
