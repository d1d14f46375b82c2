/* Checks of the adapters, and of what the host gives them. */
#include <inttypes.h>

#include "checks/check.h"
#include "rows/port.h"
#include "snapshot/own_tables.h"

static void check_device_hung(struct inspection *inspection)
{
	FOR_EACH_ROW(job_row, job, rows_in(inspection, &job_table)) {
		struct finding_row *finding;

		if (!job->hung || !job->device[0])
			continue;
		finding = finding_add(inspection, SEVERITY_CRITICAL, job->device, NO_PORT);
		SUMMARY(finding, "%s does not answer: its driver or firmware may be hung.",
			job->device);
		finding_cite(finding, "a call of the %s collector did not return in time",
			     job->collector);
		ADVICE(finding, "Drain the host, and read `dmesg -T`. It usually takes a firmware "
				"reset or a reboot.");
	}
}

const struct check device_hung_check = {
	.name = "device_hung",
	.run = check_device_hung,
	.needs = { &job_table, &device_table },

	.symptom = "commands such as ibstat hang; \"timeout. Will cause a leak of a command "
		   "resource\" in dmesg",
};

static void check_module_missing(struct inspection *inspection)
{
	struct view prerequisites = rows_in(inspection, &prerequisite_table);

	if (!prerequisites.count && rows_in(inspection, &device_table).count)
		check_skip(inspection, "the kernel's modules cannot be seen in this sysfs");
	FOR_EACH_ROW(prerequisite_row, row, prerequisites) {
		struct finding_row *finding;

		if (!row->missing)
			continue;
		/* Only doctor runs where the applications do, and sees the /dev that they see. */
		if (row->name[0] == '/' && !inspection->config->diagnosing)
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);
		TEXT_COPY(finding->subject, row->name);
		if (row->name[0] == '/') {
			SUMMARY(finding, "%s is missing, and RDMA programs need it.", row->name);
			finding_cite(finding, "its module is loaded, but the file is not there");
			ADVICE(finding, "In a container, pass /dev/infiniband in. On a host, try "
					"`udevadm trigger`.");
		} else {
			SUMMARY(finding, "The %s module is not loaded, and RDMA programs need it.",
				row->name);
			finding_cite(finding, "there are RDMA devices, but sysfs shows no %s",
				     row->name);
			ADVICE(finding, "`modprobe %s`, unless it was removed on purpose.",
			       SHELL_WORD(row->name));
		}
	}
}

const struct check module_missing_check = {
	.name = "module_missing",
	.run = check_module_missing,
	.needs = { &prerequisite_table },
	.uses = { &device_table },

	.symptom = "\"No IB devices found\", or \"rdma_create_event_channel: No such device\"",
};

/* The lesser of the two ends' best, or 0 if either is unknown. */
static uint64_t best_of_both(struct reading adapter, struct reading slot)
{
	if (!reading_known(adapter) || !reading_known(slot))
		return 0;
	return adapter.value < slot.value ? adapter.value : slot.value;
}

static void check_pcie_link(struct inspection *inspection, const struct device_row *device)
{
	uint64_t width = best_of_both(device->pcie_max_width, device->slot_max_width);
	uint64_t speed = best_of_both(device->pcie_max_speed, device->slot_max_speed);
	bool narrow = reading_known(device->pcie_width) && device->pcie_width.value < width;
	bool slow = reading_known(device->pcie_speed) && device->pcie_speed.value < speed;
	struct finding_row *finding;

	if (!width && !speed)
		check_skip(inspection,
			   "the PCIe link of some adapters cannot be seen from both ends");
	if (!narrow && !slow)
		return;
	finding = finding_add(inspection, SEVERITY_WARNING, device->device, NO_PORT);
	SUMMARY(finding, "The PCIe link of %s runs below what both its ends support.",
		device->device);
	if (narrow)
		finding_cite(finding, "x%" PRIu64 " instead of x%" PRIu64, device->pcie_width.value,
			     width);
	if (slow)
		finding_cite(finding, "%g GT/s instead of %g",
			     (double)device->pcie_speed.value / 1e9, (double)speed / 1e9);
	ADVICE(finding,
	       "Reseat the card and check the slot's firmware settings; `lspci -vvs %s` shows "
	       "LnkCap and LnkSta.",
	       SHELL_WORD_OR(device->pci_address, "ADDRESS"));
}

static void check_pcie_degraded(struct inspection *inspection)
{
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		if (device->function == FUNCTION_PHYSICAL)
			check_pcie_link(inspection, device);
	}
}

const struct check pcie_degraded_check = {
	.name = "pcie_degraded",
	.run = check_pcie_degraded,
	.needs = { &device_table },

	.symptom = "no error, only less bandwidth",
};

static void check_counters_hidden(struct inspection *inspection)
{
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		struct finding_row *finding;

		if (!reading_positive(device->counters_hidden))
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, device->device, NO_PORT);
		SUMMARY(finding, "The counters of %s are hidden from the exporter.",
			device->device);
		finding_cite(finding, "its ports have neither counters/ nor hw_counters/, as in a "
				      "sysfs that was mounted in another network namespace");
		ADVICE(finding, "Mount the host's /sys into the container, and name it with "
				"`--path.sysfs`.");
	}
}

const struct check counters_hidden_check = {
	.name = "counters_hidden",
	.run = check_counters_hidden,
	.needs = { &device_table },
};
