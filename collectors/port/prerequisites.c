#include "port/prerequisites.h"

#include "access/sysfs/files.h"
#include "rows/port.h"
#include "text.h"

static const struct label keys[] = {
	{ LABEL("name", LABEL_TEXT, prerequisite_row, name), .privacy = PUBLIC,
	  .help = "A kernel module, or the path of a device file." },
	{ 0 },
};

static const struct label details[] = {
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

/* A module that is built in may have no directory of its own, but what it registers is there. */
static bool add_module(const struct config *config, struct rows *rows, const char *name,
		       const char *registered)
{
	struct prerequisite_row *row = rows_add(rows, &prerequisite_table);

	TEXT_COPY(row->name, name);
	row->missing = !file_exists("%s/module/%s", config->sysfs, name) &&
		       !file_exists("%s/class/%s", config->sysfs, registered);
	return !row->missing;
}

static void add_device_file(struct rows *rows, const char *name)
{
	struct prerequisite_row *row = rows_add(rows, &prerequisite_table);

	TEXT_FORMAT(row->name, "/dev/infiniband/%s", name);
	row->missing = !file_exists("%s", row->name);
}

static void add_verbs_files(const struct config *config, struct rows *rows)
{
	struct listing files = { 0 };
	char device[DEVICE_NAME_SIZE];

	listing_read(&files, "%s/class/infiniband_verbs", config->sysfs);
	for (size_t i = 0; i < files.count; i++) {
		const char *name = files.entries[i].name;

		if (!FILE_TEXT(device, "%s/class/infiniband_verbs/%s/ibdev", config->sysfs, name) &&
		    config_wants_device(config, device))
			add_device_file(rows, name);
	}
	listing_free(&files);
}

void prerequisites_check(const struct config *config, struct rows *rows)
{
	/* A confined server's /dev says nothing of the applications'. doctor runs where they do. */
	bool own_dev = config->diagnosing && text_equal(config->sysfs, "/sys");

	if (!file_exists("%s/module/ib_core", config->sysfs))
		return;
	if (add_module(config, rows, "ib_uverbs", "infiniband_verbs") && own_dev)
		add_verbs_files(config, rows);
	if (add_module(config, rows, "rdma_ucm", "misc/rdma_cm") && own_dev)
		add_device_file(rows, "rdma_cm");
}
