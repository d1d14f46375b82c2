/* What the checks make of an adapter's own sensors and health, and of adapters in pods. */
#include "checks/verdict.h"
#include "render/summary.h"
#include "rows/adapter.h"
#include "rows/pod.h"
#include "support/transceiver.h"

static struct temperature_row *add_sensor(const char *device, const char *name, int millidegrees)
{
	struct temperature_row *row =
		ADD(temperature_table, temperature_row,
		    .temperature = reading_of_signed(millidegrees), .limit = reading_of(105000));

	TEXT_COPY(row->device, device);
	TEXT_COPY(row->sensor, name);
	return row;
}

FIRES(overheating, WARNING, once_for_both_functions_of_a_card)
{
	add_rails(2);
	TEXT_COPY(host_device("mlx5_0")->pci_address, "0000:3b:00.0");
	TEXT_COPY(host_device("mlx5_1")->pci_address, "0000:3b:00.1");
	add_sensor("mlx5_0", "asic", 105000);
	add_sensor("mlx5_1", "asic", 106000);
	says("mlx5_0 is too hot: its sensor asic reads 105.0 C, and its own limit is 105.0 C.");
}

QUIET(overheating, just_under_the_limit_or_without_one)
{
	add_rails(1);
	add_sensor("mlx5_0", "asic", 104999);
	add_sensor("mlx5_0", "cold", -110000);
	add_sensor("mlx5_0", "temp3", 120000)->limit = (struct reading){ 0 };
}

QUIET(overheating, for_a_cage_whose_module_has_the_finding)
{
	add_host_module(add_roce_rails(1), "S1")->module.temperature = CELSIUS(106);
	add_sensor("mlx5_0", "Module0", 106000);
	also_finds("module_alarm");
}

static struct health_row *add_reporter(const char *name, uint64_t errors, bool is_failing)
{
	struct health_row *row = ADD(
		health_table, health_row, .device = "mlx5_0", .errors = reading_of(errors),
		.recoveries = reading_of(errors - is_failing), .failing = reading_of(is_failing));

	add_rails(1);
	TEXT_COPY(row->reporter, name);
	return row;
}

FIRES(adapter_unhealthy, WARNING, until_the_firmware_has_recovered)
{
	add_reporter("fw_fatal", 2, true);
	says("mlx5_0 is unhealthy: its fw_fatal reporter has an error that is not recovered.");
	says("errors 2, recoveries 1");
}

FIRES(adapter_unhealthy, WARNING, for_a_new_error_of_the_firmware)
{
	add_other_rise(&health_table, add_reporter("fw_fatal", 2, false), "errors", 1, 60);
	says("counts errors, 1 in 60 s");
}

FIRES(adapter_unhealthy, INFO, for_an_old_error_that_was_recovered)
{
	add_reporter("fw_fatal", 1, false);
}

FIRES(adapter_unhealthy, INFO, for_an_old_error_of_mlx5_that_was_not_fatal)
{
	add_reporter("fw", 1, true);
}

FIRES(adapter_unhealthy, WARNING, for_the_same_state_of_bnxt_where_it_is_fatal)
{
	add_reporter("fw", 1, true);
	TEXT_COPY(host_device("mlx5_0")->driver, "bnxt_en");
}

FIRES(adapter_unhealthy, INFO, for_a_queue_that_the_driver_has_just_mended)
{
	add_other_rise(&health_table, add_reporter("tx", 9, false), "errors", 1, 60);
}

FIRES(adapter_unhealthy, WARNING, after_a_fatal_pcie_error)
{
	add_rails(1);
	ADD(placement_table, placement_row, .device = "mlx5_0", .fatal = reading_of(1));
	says("its PCIe link has had 1 fatal error.");
}

QUIET(adapter_unhealthy, for_pcie_errors_that_are_not_fatal)
{
	add_reporter("fw", 0, false);
	ADD(placement_table, placement_row, .device = "mlx5_0", .correctable = reading_of(900),
	    .nonfatal = reading_of(3), .fatal = reading_of(0));
}

static struct port_row *add_pod_port(const char *device, enum function function)
{
	struct port_row *port = add_port(device);

	TEXT_COPY(ADD(device_pod_table, device_pod_row, .pod_uid = "1234")->device, device);
	host_device(device)->function = port->function = function;
	port->auxiliary = reading_of(1);
	return port;
}

QUIET(no_usable_port, when_a_pod_has_taken_the_only_link_down)
{
	take_down(add_pod_port("mlx5_0", FUNCTION_PHYSICAL));
}

QUIET(too_few_ports, when_a_pod_has_a_whole_adapter)
{
	add_rails(1);
	add_pod_port("mlx5_1", FUNCTION_PHYSICAL);
	expect_flag(&host_config.expected_active_ports, "", 2);
}

FIRES(too_few_ports, CRITICAL, though_a_pod_has_an_active_virtual_function)
{
	add_rails(1);
	add_pod_port("mlx5_1", FUNCTION_VIRTUAL);
	expect_flag(&host_config.expected_active_ports, "", 2);
}

static struct summary summarize(void)
{
	struct snapshot *snapshot = host_snapshot();
	struct summary summary;
	LOCAL_BUFFER(storage);

	checks_run(snapshot);
	summary = summary_of_machine(snapshot, findings_worst_first(snapshot, &storage));
	snapshot_free(snapshot);
	return summary;
}

TEST(functions_that_are_elsewhere_are_counted_unless_they_were_read)
{
	struct virtual_functions_row *row = ADD(virtual_functions_table, virtual_functions_row,
						.device = "mlx5_0", .in_namespaces = reading_of(8));
	struct summary summary;

	add_rails(1);
	summary = summarize();
	ck_assert_int_eq(summary.verdict, VERDICT_OK);
	assert_contains(text_list_at(&summary.notes, 0), "8 virtual functions are elsewhere");
	summary_release(&summary);

	row->in_namespaces = reading_of(1);
	add_pod_port("mlx5_1", FUNCTION_VIRTUAL);
	summary = summarize();
	ck_assert_uint_eq(text_list_count(&summary.notes), 0);
	summary_release(&summary);
}

TEST(pods_that_were_asked_for_and_cannot_be_seen_are_not_ok)
{
	struct unavailable_row *row = ADD(unavailable_table, unavailable_row, .collector = "port",
					  .reason = "no_ptrace", .message = "add CAP_SYS_PTRACE");
	struct summary summary;

	add_rails(1);
	summary = summarize();
	ck_assert_int_eq(summary.verdict, VERDICT_UNKNOWN);
	assert_contains(buffer_string(&summary.reason), "add CAP_SYS_PTRACE");
	summary_release(&summary);

	TEXT_COPY(row->reason, "pod_unreadable");
	summary = summarize();
	ck_assert_int_eq(summary.verdict, VERDICT_OK);
	summary_release(&summary);
}
