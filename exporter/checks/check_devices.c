/* Checks of the adapters themselves. */
#include <inttypes.h>

#include "checks/check.h"
#include "checks/ports.h"
#include "rows/adapter.h"
#include "rows/address.h"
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

/* The module that makes a driver's RDMA devices, where that is a module of its own. */
static const char *rdma_module_of(const char *driver)
{
	if (text_equal(driver, "mlx5_core"))
		return "mlx5_ib";
	if (text_equal(driver, "mlx4_core"))
		return "mlx4_ib";
	return NULL;
}

static int compare_idle_cards(const void *a, const void *b)
{
	const struct idle_card_row *left = a, *right = b;
	int difference = strncmp(left->pci_address, right->pci_address,
				 card_address_length(left->pci_address) + 1);

	return difference ? difference : strcmp(left->driver, right->driver);
}

static void report_idle_card(struct inspection *inspection, struct view functions)
{
	const struct idle_card_row *card = functions.rows[0];
	struct finding_row *finding = finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);
	struct shell_word address = shell_word(card->pci_address, "ADDRESS");
	const char *module = rdma_module_of(card->driver);

	TEXT_COPY(finding->subject, card->pci_address);
	SUMMARY(finding, "The RDMA card at %s has no %s.", card->pci_address,
		card->driver[0] ? "RDMA device" : "driver");
	if (card->driver[0])
		finding_cite(finding,
			     "%s is bound to it, but has made neither an RDMA device nor a "
			     "network interface",
			     card->driver);
	else
		finding_cite(finding, "it is on the PCI bus, and no driver is bound to it");
	if (card->id[0])
		finding_cite(finding, "its id is %s", card->id);
	FOR_EACH_ROW(idle_card_row, other, functions) {
		if (other != card)
			finding_cite(finding, "the same holds for its function %s",
				     other->pci_address);
	}
	if (module)
		ADVICE(finding,
		       "`modprobe %s`. If that is loaded, `dmesg | grep %s` says why it "
		       "gave up.",
		       module, address.text);
	else
		ADVICE(finding,
		       "`dmesg | grep %s` says why a driver gave up, and `lspci -ks %s` "
		       "which one should have it.",
		       address.text, address.text);
}

static void check_adapter_missing(struct inspection *inspection)
{
	for_each_group(inspection, rows_in(inspection, &idle_card_table), compare_idle_cards,
		       report_idle_card);
}

const struct check adapter_missing_check = {
	.name = "adapter_missing",
	.run = check_adapter_missing,
	.needs = { &idle_card_table },
	.symptom = "\"No IB devices found\", or fewer devices than on the other hosts",
};

/* The lesser of the two ends' best, or 0 if either is unknown. */
static uint64_t best_of_both(struct reading adapter, struct reading slot)
{
	if (!reading_known(adapter) || !reading_known(slot))
		return 0;
	return adapter.value < slot.value ? adapter.value : slot.value;
}

/* What one link runs at, and the best that both its ends support. */
struct pcie_link {
	struct reading width, speed;
	uint64_t best_width, best_speed;
};

static bool is_below(struct reading value, uint64_t best)
{
	return reading_known(value) && value.value < best;
}

/* Appends "x8 instead of x16", and the same of the speed. Returns whether there was either. */
static bool describe_shortfall(struct buffer *out, struct pcie_link link)
{
	bool narrow = is_below(link.width, link.best_width),
	     slow = is_below(link.speed, link.best_speed);

	out->length = 0;
	if (narrow)
		buffer_printf(out, "x%" PRIu64 " instead of x%" PRIu64, link.width.value,
			      link.best_width);
	if (slow)
		buffer_printf(out, "%s%g GT/s instead of %g", narrow ? " and " : "",
			      (double)link.speed.value / 1e9, (double)link.best_speed / 1e9);
	return narrow || slow;
}

static struct finding_row *report_own_link(struct inspection *inspection,
					   const struct device_row *device, const char *shortfall)
{
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_WARNING, device->device, NO_PORT);

	SUMMARY(finding, "The PCIe link of %s runs below what both its ends support.",
		device->device);
	finding_cite(finding, "%s", shortfall);
	ADVICE(finding,
	       "Reseat the card and check the slot's firmware settings; `lspci -vvs %s` shows "
	       "LnkCap and LnkSta.",
	       SHELL_WORD_OR(device->pci_address, "ADDRESS"));
	return finding;
}

static struct finding_row *report_upper_link(struct inspection *inspection,
					     const struct pcie_link_row *link)
{
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_WARNING, link->device, NO_PORT);

	SUMMARY(finding,
		"A PCIe switch between %s and the CPU has a link that runs below what both its "
		"ends support.",
		link->device);
	ADVICE(finding,
	       "The card's own link is sound. Check the riser or the switch's board, and the "
	       "system's firmware settings; `lspci -vvs %s` shows LnkCap and LnkSta.",
	       SHELL_WORD_OR(link->lower, "ADDRESS"));
	return finding;
}

static void check_pcie_path(struct inspection *inspection, const struct device_row *device)
{
	struct pcie_link own = {
		device->pcie_width,
		device->pcie_speed,
		best_of_both(device->pcie_max_width, device->slot_max_width),
		best_of_both(device->pcie_max_speed, device->slot_max_speed),
	};
	struct finding_row *finding = NULL;
	struct buffer shortfall = { 0 };

	if (!own.best_width && !own.best_speed)
		check_skip(inspection,
			   "the PCIe link of some adapters cannot be seen from both ends");
	if (describe_shortfall(&shortfall, own))
		finding = report_own_link(inspection, device, buffer_string(&shortfall));
	FOR_EACH_ROW(pcie_link_row, row, rows_with(inspection, &pcie_link_table, device->device)) {
		struct pcie_link upper = {
			row->width,
			row->speed,
			best_of_both(row->lower_max_width, row->upper_max_width),
			best_of_both(row->lower_max_speed, row->upper_max_speed),
		};

		if (!describe_shortfall(&shortfall, upper))
			continue;
		if (!finding)
			finding = report_upper_link(inspection, row);
		finding_cite(finding, "from %s to %s: %s", row->lower, row->upper,
			     buffer_string(&shortfall));
	}
	buffer_free(&shortfall);
}

static void check_pcie_degraded(struct inspection *inspection)
{
	check_skip_unseen(inspection, &pcie_link_table);
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		if (device->function == FUNCTION_PHYSICAL)
			check_pcie_path(inspection, device);
	}
}

const struct check pcie_degraded_check = {
	.name = "pcie_degraded",
	.run = check_pcie_degraded,
	.needs = { &device_table },
	.uses = { &pcie_link_table },

	.symptom = "no error, only less bandwidth",
};

/* A pod with an interface of its own on the device is there to use it, and not to watch it. */
static bool is_doctor_in_a_pod(const struct inspection *inspection, const struct device_row *device)
{
	if (!inspection->config->diagnosing)
		return false;
	FOR_EACH_ROW(gid_table_row, gids, rows_with(inspection, &gid_table_table, device->device)) {
		if (gids->has_local_gid)
			return true;
	}
	return false;
}

static void check_counters_hidden(struct inspection *inspection)
{
	FOR_EACH_ROW(device_row, device, rows_in(inspection, &device_table)) {
		enum severity severity = SEVERITY_WARNING;
		struct finding_row *finding;

		if (!reading_positive(device->counters_hidden))
			continue;
		if (is_doctor_in_a_pod(inspection, device))
			severity = SEVERITY_INFO;
		finding = finding_add(inspection, severity, device->device, NO_PORT);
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
	.uses = { &gid_table_table },
};
