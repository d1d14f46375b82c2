/* The check of the errors that an adapter reports of itself, through devlink and PCIe. */
#include <inttypes.h>

#include "checks/fabric_findings.h"
#include "rows/adapter.h"
#include "rows/port.h"

/* The other reporters are of single queues, whose errors the driver mends as a matter of course. */
static bool is_of_firmware(const struct health_row *row)
{
	return text_starts(row->reporter, "fw");
}

/* mlx5's fw reporter is for errors that are not fatal. It has no recovery, so it fails for good. */
static bool awaits_recovery(const struct device_row *device, const struct health_row *row)
{
	if (text_equal(device->driver, "mlx5_core") && text_equal(row->reporter, "fw"))
		return false;
	return reading_positive(row->failing);
}

/* Returns whether the device has reported any error, and says what is wrong now in `faults`. */
static bool weigh_health(const struct inspection *inspection, const struct device_row *device,
			 struct buffer *faults)
{
	const struct placement_row *bus =
		view_first(rows_with(inspection, &placement_table, device->device));
	bool any = false;

	FOR_EACH_ROW(health_row, row, rows_with(inspection, &health_table, device->device)) {
		struct rise rise = rise_of(inspection, &health_table, row, "errors");
		const char *separator = faults->length ? ", and " : "";

		if (awaits_recovery(device, row))
			buffer_printf(faults,
				      "%sits %s reporter has an error that is not recovered",
				      separator, row->reporter);
		else if (rise.amount && is_of_firmware(row))
			buffer_printf(faults, "%sits %s reporter counts errors, %s", separator,
				      row->reporter, rise_in_words(rise).text);
		if (reading_positive(row->errors) || reading_positive(row->failing))
			any = true;
	}
	if (bus && reading_positive(bus->fatal)) {
		buffer_printf(faults, "%sits PCIe link has had %" PRIu64 " fatal error%s",
			      faults->length ? ", and " : "", bus->fatal.value,
			      plural(bus->fatal.value));
		any = true;
	}
	return any;
}

static void cite_health(const struct inspection *inspection, struct finding_row *finding)
{
	const struct placement_row *bus =
		view_first(rows_with(inspection, &placement_table, finding->device));

	FOR_EACH_ROW(health_row, row, rows_with(inspection, &health_table, finding->device)) {
		if (!reading_positive(row->errors) && !reading_positive(row->failing))
			continue;
		finding_cite(finding, "reporter %s: errors %" PRIu64 ", recoveries %" PRIu64,
			     row->reporter, row->errors.value, row->recoveries.value);
	}
	if (bus && reading_positive(bus->fatal))
		finding_cite(finding, "aer_dev_fatal is %" PRIu64 " since the host started",
			     bus->fatal.value);
}

static void judge_health(struct inspection *inspection, const struct device_row *device)
{
	struct shell_word address = shell_word(device->pci_address, "ADDRESS");
	struct buffer faults = { 0 };
	struct finding_row *finding;

	if (!weigh_health(inspection, device, &faults))
		return;
	finding = finding_add(inspection, faults.length ? SEVERITY_WARNING : SEVERITY_INFO,
			      device->device, NO_PORT);
	cite_health(inspection, finding);
	if (faults.length) {
		SUMMARY(finding, "%s is unhealthy: %s.", device->device, buffer_string(&faults));
		ADVICE(finding,
		       "`dmesg -T | grep %s` says what happened and when, and `devlink health "
		       "show` has the state. Drain the host and restart it. If it comes back, "
		       "update the firmware, then reseat or replace the card.",
		       address.text);
	} else {
		SUMMARY(finding, "%s has reported errors of its own, and has carried on.",
			device->device);
		ADVICE(finding, "They may be old: `dmesg -T | grep %s` says when.", address.text);
		finding->symptom[0] = '\0';
	}
	buffer_free(&faults);
}

static void check_adapter_unhealthy(struct inspection *inspection)
{
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table))
		judge_health(inspection, device);
}

const struct check adapter_unhealthy_check = {
	.name = "adapter_unhealthy",
	.run = check_adapter_unhealthy,
	.needs = { &device_table, &placement_table },
	.uses = { &health_table, &other_rise_table },
	.symptom = "a \"device fatal\" event, after which every queue pair of the adapter fails",
};
