#include "access/sysfs/uverbs.h"

#include "access/sysfs/files.h"
#include "text.h"

void uverbs_list(const struct config *config, struct buffer *files)
{
	struct listing entries = { .prefix = "uverbs" };

	listing_read(&entries, "%s/class/infiniband_verbs", config->sysfs);
	for (size_t i = 0; i < entries.count; i++) {
		const char *name = entries.entries[i].name;
		struct uverbs_file file;

		if (FILE_TEXT(file.device, "%s/class/infiniband_verbs/%s/ibdev", config->sysfs,
			      name))
			continue;
		TEXT_FORMAT(file.path, "/dev/infiniband/%s", name);
		buffer_add(files, &file, sizeof(file));
	}
	listing_free(&entries);
}

const struct uverbs_file *uverbs_find(const struct buffer *files, const char *device)
{
	for (size_t i = 0; i < BUFFER_COUNT(files, struct uverbs_file); i++) {
		const struct uverbs_file *file = &BUFFER_ITEMS(files, struct uverbs_file)[i];

		if (text_equal(file->device, device))
			return file;
	}
	return NULL;
}
