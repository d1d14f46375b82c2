#include "port/prerequisites.h"

#include "access/proc/surroundings.h"
#include "access/sysfs/identity.h"
#include "access/sysfs/uverbs.h"
#include "text.h"

static const char *const kind_names[] = {
	[PREREQUISITE_UNKNOWN] = "",
	[PREREQUISITE_MODULE] = "module",
	[PREREQUISITE_FILE] = "file",
	[PREREQUISITE_UVERBS] = "uverbs",
	[PREREQUISITE_PEER_MEMORY] = "peer_memory",
	NULL,
};

static const struct label keys[] = {
	{ LABEL("name", LABEL_TEXT, prerequisite_row, name), .privacy = PUBLIC,
	  .help = "A kernel module, the path of a device file, or uverbs." },
	{ DEVICE_LABEL(prerequisite_row) },
	{ 0 },
};

static const struct label details[] = {
	{ LABEL("kind", LABEL_ENUM, prerequisite_row, kind), .names = kind_names,
	  .help = "module, file, uverbs (one device's entry in the kernel) or peer_memory." },
	{ LABEL("missing", LABEL_FLAG, prerequisite_row, missing),
	  .help = "Whether it is missing." },
	{ 0 },
};

const struct table prerequisite_table = {
	.name = "prerequisites",
	.help = "What RDMA programs need of the host.",
	.row_size = sizeof(struct prerequisite_row),
	.keys = keys,
	.details = details,
};

static struct prerequisite_row *add_row(struct rows *rows, enum prerequisite_kind kind,
					const char *name, bool present)
{
	struct prerequisite_row *row = rows_add(rows, &prerequisite_table);

	TEXT_COPY(row->name, name);
	row->kind = kind;
	row->missing = !present;
	return row;
}

static bool is_loaded(const struct config *config, const char *module)
{
	return file_exists("%s/module/%s", config->sysfs, module);
}

/* A module that is built in may have no directory of its own, but what it registers is there. */
static bool add_module(const struct config *config, struct rows *rows, const char *name,
		       const char *registered)
{
	bool present =
		is_loaded(config, name) || file_exists("%s/class/%s", config->sysfs, registered);

	add_row(rows, PREREQUISITE_MODULE, name, present);
	return present;
}

/* A count spares each scrape the reading of every entry. An smi sub-device has none, by design. */
static bool may_lack_uverbs(const struct config *config, const struct inventory *inventory)
{
	struct listing entries = { .prefix = "uverbs" };
	size_t devices = 0, count;
	int error = listing_read(&entries, "%s/class/infiniband_verbs", config->sysfs);

	count = entries.count;
	listing_free(&entries);
	for (size_t i = 0; i < inventory->listing.count; i++) {
		if (!identity_is_smi(inventory->listing.entries[i].name))
			devices++;
	}
	if (error || count >= devices)
		return false;

	/* An empty directory with no sign of its module is a part of a copy of sysfs. */
	return count || is_loaded(config, "ib_uverbs") ||
	       file_exists("%s/class/infiniband_verbs/abi_version", config->sysfs);
}

static void add_uverbs(const struct config *config, const struct inventory *inventory,
		       bool with_files, struct rows *rows)
{
	bool may_lack = may_lack_uverbs(config, inventory);
	struct buffer files = { 0 };

	if (!may_lack && !with_files)
		return;
	uverbs_list(config, &files);
	for (size_t i = 0; i < inventory->count; i++) {
		const char *device = inventory->adapters[i]->name;
		const struct uverbs_file *file = uverbs_find(&files, device);

		if (file && with_files)
			add_row(rows, PREREQUISITE_FILE, file->path, file_exists("%s", file->path));
		if (!file && may_lack && !identity_is_smi(device)) {
			struct prerequisite_row *row =
				add_row(rows, PREREQUISITE_UVERBS, "uverbs", false);

			TEXT_COPY(row->device, device);
		}
	}
	buffer_free(&files);
}

static void add_peer_memory(const struct config *config, struct rows *rows)
{
	bool present;

	if (!is_loaded(config, "nvidia"))
		return;
	present = is_loaded(config, "nvidia_peermem") || is_loaded(config, "nv_peer_mem") ||
		  is_loaded(config, "efa_nv_peermem");
	add_row(rows, PREREQUISITE_PEER_MEMORY, "nvidia_peermem", present);
}

void prerequisites_check(const struct config *config, const struct inventory *inventory,
			 struct rows *rows)
{
	/* A server is confined, so its /dev says nothing of the applications'. */
	bool with_files = config->diagnosing && shares_device_files(config);
	const char *rdma_cm = "/dev/infiniband/rdma_cm";

	add_peer_memory(config, rows);
	if (!is_loaded(config, "ib_core"))
		return;
	if (add_module(config, rows, "ib_uverbs", "infiniband_verbs"))
		add_uverbs(config, inventory, with_files, rows);
	if (add_module(config, rows, "rdma_ucm", "misc/rdma_cm") && with_files)
		add_row(rows, PREREQUISITE_FILE, rdma_cm, file_exists("%s", rdma_cm));
	add_module(config, rows, "ib_umad", "infiniband_mad");
}
