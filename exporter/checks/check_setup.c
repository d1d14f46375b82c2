/* Checks of what the host gives to RDMA programs: modules, device files, libraries and limits. */
#include <inttypes.h>

#include "checks/addressing.h"
#include "checks/owners.h"
#include "checks/ports.h"
#include "rows/connection.h"
#include "rows/resource.h"

/* Programs that use verbs alone, as NCCL does, need neither an address nor rdma_cm. */
static bool may_use_rdma_cm(const struct inspection *inspection)
{
	FOR_EACH_ROW(port_row, port, rows_in(inspection, &port_table)) {
		enum addressing addressing = addressing_of(inspection, port);

		if (addressing == ADDRESS_PRESENT)
			return true;
		if (addressing == ADDRESS_UNKNOWN && port_row_is_ethernet(port) &&
		    port_row_is_active(port))
			return true;
	}
	return false;
}

/* Whether this host needs the modules that some hosts can do without. */
struct needs {
	bool rdma_cm;
	bool umad;
};

static struct finding_row *add_missing(struct inspection *inspection,
				       const struct prerequisite_row *row,
				       const struct needs *needs)
{
	bool is_rdma_cm = text_equal(row->name, "rdma_ucm") ||
			  text_equal(row->name, "/dev/infiniband/rdma_cm");
	bool needed = !is_rdma_cm || needs->rdma_cm;
	struct finding_row *finding = finding_add(
		inspection, needed ? SEVERITY_WARNING : SEVERITY_INFO, row->device, NO_PORT);

	TEXT_COPY(finding->subject, row->name);
	if (!needed)
		finding_cite(finding,
			     "no port has an IP address, so nothing here connects with rdma_cm");
	return finding;
}

static const char *who_needs(const struct finding_row *finding)
{
	if (finding->severity == SEVERITY_INFO)
		return "programs that connect with rdma_cm would need it";
	return "RDMA programs need it";
}

static void report_file(struct inspection *inspection, const struct prerequisite_row *row,
			const struct needs *needs)
{
	struct finding_row *finding = add_missing(inspection, row, needs);

	SUMMARY(finding, "%s is missing, and %s.", row->name, who_needs(finding));
	finding_cite(finding, "its module is loaded, but the file is not there");
	ADVICE(finding,
	       "In a container, pass /dev/infiniband in. On a host, try `udevadm trigger`.");
}

static void report_uverbs(struct inspection *inspection, const struct prerequisite_row *row,
			  const struct needs *needs)
{
	struct finding_row *finding = add_missing(inspection, row, needs);

	SUMMARY(finding, "%s has no uverbs file, so no program can open it.", row->device);
	finding_cite(finding,
		     "ib_uverbs is loaded, but class/infiniband_verbs has no entry for it");
	ADVICE(finding,
	       "`dmesg` may say why. Bind the device to its driver again, or restart the host.");
}

static void report_module(struct inspection *inspection, const struct prerequisite_row *row,
			  const struct needs *needs)
{
	bool is_umad = text_equal(row->name, "ib_umad");
	struct finding_row *finding;

	/* Jobs do not need it, but the subnet manager of the NVLink switches does. */
	if (is_umad && !needs->umad)
		return;
	finding = add_missing(inspection, row, needs);
	SUMMARY(finding, "The %s module is not loaded, and %s.", row->name,
		is_umad ? "NVLink's subnet manager needs it" : who_needs(finding));
	finding_cite(finding, "there are RDMA devices, but sysfs shows no %s", row->name);
	if (is_umad)
		TEXT_COPY(finding->symptom, NO_NVLINK);
	ADVICE(finding, "`modprobe %s`, unless it was removed on purpose.", SHELL_WORD(row->name));
}

static void check_module_missing(struct inspection *inspection)
{
	struct needs needs = {
		.rdma_cm = may_use_rdma_cm(inspection),
		.umad = management_is_dead(rows_in(inspection, &port_table)),
	};
	bool sees_modules = false;

	FOR_EACH_ROW(prerequisite_row, row, rows_in(inspection, &prerequisite_table)) {
		if (row->kind == PREREQUISITE_MODULE)
			sees_modules = true;
		if (!row->missing)
			continue;

		/* Only doctor runs where the applications do, and sees the /dev that they see. */
		if (row->kind == PREREQUISITE_FILE && inspection->config->diagnosing)
			report_file(inspection, row, &needs);
		else if (row->kind == PREREQUISITE_UVERBS)
			report_uverbs(inspection, row, &needs);
		else if (row->kind == PREREQUISITE_MODULE)
			report_module(inspection, row, &needs);
	}
	if (!sees_modules && rows_in(inspection, &port_table).count)
		check_skip(inspection, "the kernel's modules cannot be seen in this sysfs");
}

const struct check module_missing_check = {
	.name = "module_missing",
	.run = check_module_missing,
	.needs = { &prerequisite_table },
	.uses = { &port_table, ADDRESSING_TABLES },
	.symptom = "\"No IB devices found\", or \"rdma_create_event_channel: No such device\"",
};

static void check_provider_missing(struct inspection *inspection)
{
	FOR_EACH_ROW(verbs_row, row, rows_in(inspection, &verbs_table)) {
		struct finding_row *finding;

		/* A server runs as a user of its own, and may be refused what applications are not.
		 */
		if (row->fault != VERBS_NO_PROVIDER && !inspection->config->diagnosing)
			continue;
		finding = finding_add(inspection, SEVERITY_WARNING, row->device, NO_PORT);
		if (row->fault == VERBS_NO_PROVIDER) {
			SUMMARY(finding,
				"libibverbs has no provider for %s, so no program can open it.",
				row->device);
			finding_cite(
				finding,
				"the kernel offers %s, but libibverbs does not list the device",
				row->file);
			ADVICE(finding,
			       "Install the driver's provider library: ibverbs-providers on Debian "
			       "and Ubuntu, or the vendor's that matches the driver. `ibv_devices` "
			       "shows the result; a running exporter must be restarted.");
		} else if (row->fault == VERBS_DENIED) {
			SUMMARY(finding, "This user may not open %s, and so cannot use %s.",
				row->file, row->device);
			finding_cite(finding, "%s", row->reason);
			ADVICE(finding,
			       "rdma-core's udev rules open it to everyone: compare `ls -l %s`. A "
			       "container must be given the device.",
			       SHELL_WORD_OR(row->file, "/dev/infiniband"));
		} else {
			SUMMARY(finding, "libibverbs cannot open %s.", row->device);
			finding_cite(finding, "opening %s gave: %s", row->file, row->reason);
			ADVICE(finding,
			       "`ibv_devinfo -d %s` and `dmesg` may say why. A provider that does "
			       "not match the driver does this, as does a cgroup's limit.",
			       SHELL_WORD(row->device));
		}
	}
}

const struct check provider_missing_check = {
	.name = "provider_missing",
	.run = check_provider_missing,
	.needs = { &verbs_table },
	.symptom = "\"No IB devices found\", \"no userspace device-specific driver found\", or a "
		   "silent fall back to TCP",
};

#define RAISE_MEMLOCK                                                                              \
	"`ulimit -l` shows it. Make it unlimited: LimitMEMLOCK=infinity in the unit that starts "  \
	"the job, memlock in limits.conf, or `--ulimit memlock=-1` for a container."

/* The ranks of one job share a command and a limit, and are one finding. */
static void report_holders(struct inspection *inspection, struct view rows)
{
	struct finding_row *finding = finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);
	const struct memlock_row *first = view_first(rows);
	char owner[OWNER_TEXT_SIZE];

	TEXT_COPY(finding->subject, first->owner.command);
	SUMMARY(finding, "%s uses RDMA, and may lock only %" PRIu64 " KiB of memory.",
		first->owner.command, first->limit.value / 1024);
	FOR_EACH_ROW(memlock_row, row, rows) {
		describe_owner(owner, &row->owner);
		finding_cite(finding, "%s holds a verbs context, and lacks CAP_IPC_LOCK", owner);
	}
	ADVICE(finding, RAISE_MEMLOCK);
}

static int compare_commands(const void *a, const void *b)
{
	return strcmp(((const struct memlock_row *)a)->owner.command,
		      ((const struct memlock_row *)b)->owner.command);
}

static void check_memlock_low(struct inspection *inspection)
{
	const struct host_row *host = view_first(rows_in(inspection, &host_table));

	if (host && inspection->config->diagnosing && memlock_is_low(host->memlock)) {
		struct finding_row *finding =
			finding_add(inspection, SEVERITY_WARNING, "", NO_PORT);

		SUMMARY(finding,
			"Programs that are started as doctor was may lock only %" PRIu64
			" KiB of memory.",
			host->memlock.value / 1024);
		finding_cite(finding, "that is doctor's own limit, and it lacks CAP_IPC_LOCK");
		ADVICE(finding, RAISE_MEMLOCK);
	}
	for_each_group(inspection, rows_in(inspection, &memlock_table), compare_commands,
		       report_holders);
}

const struct check memlock_low_check = {
	.name = "memlock_low",
	.run = check_memlock_low,
	.needs = { &host_table },
	.uses = { &memlock_table },
	.symptom = "\"Couldn't register MR\", or \"Cannot allocate memory\" from ibv_reg_mr or "
		   "ibv_create_cq",
};

static void check_peer_memory_missing(struct inspection *inspection)
{
	FOR_EACH_ROW(prerequisite_row, row, rows_in(inspection, &prerequisite_table)) {
		struct finding_row *finding;

		if (row->kind != PREREQUISITE_PEER_MEMORY || !row->missing)
			continue;
		finding = finding_add(inspection, SEVERITY_INFO, "", NO_PORT);
		SUMMARY(finding, "NVIDIA's driver is loaded without nvidia_peermem, so GPU memory "
				 "can be registered only through dma-buf.");
		finding_cite(finding, "sysfs shows the nvidia module, and no peer-memory module");
		ADVICE(finding,
		       "If programs cannot register GPU memory, `modprobe nvidia_peermem`.");
	}
}

const struct check peer_memory_missing_check = {
	.name = "peer_memory_missing",
	.run = check_peer_memory_missing,
	.needs = { &prerequisite_table },
	.symptom = "\"Bad address\" from ibv_reg_mr on GPU memory, or NCCL without GPUDirect RDMA",
};
