/* Checks of the adapters, and of what the host gives them. */
#include <inttypes.h>

#include "checks/checks.h"
#include "runtime/health.h"

void check_device_hung(struct inspection *inspection)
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

void check_module_missing(struct inspection *inspection)
{
	struct view prerequisites = rows_in(inspection, &prerequisite_table);

	if (!prerequisites.count && rows_in(inspection, &device_table).count)
		check_skip(inspection, "the kernel's modules cannot be seen in %s",
			   inspection->config->sysfs);
	FOR_EACH_ROW(prerequisite_row, row, prerequisites) {
		struct finding_row *finding;

		if (!row->missing)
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
			       row->name);
		}
	}
}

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
	       device->pci_address[0] ? device->pci_address : "ADDRESS");
}

void check_pcie_degraded(struct inspection *inspection)
{
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		if (text_equal(device->function, "physical"))
			check_pcie_link(inspection, device);
	}
}

void check_counters_hidden(struct inspection *inspection)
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
