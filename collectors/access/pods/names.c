#include "access/pods/names.h"

#include "text.h"

void pod_names_list(const struct config *config, struct listing *logs)
{
	listing_read(logs, "%s", config->pod_logs);
}

/* Kubernetes allows no underscore in either name. */
struct pod_names pod_names_find(const struct listing *logs, const char *uid)
{
	struct pod_names names = { 0 };

	for (size_t i = 0; uid[0] && i < logs->count; i++) {
		const char *entry = logs->entries[i].name;
		const char *first = strchr(entry, '_'), *second;

		if (!first)
			continue;
		second = strchr(first + 1, '_');
		if (!second || !text_equal(second + 1, uid))
			continue;
		TEXT_FORMAT(names.pod_namespace, "%.*s", (int)(first - entry), entry);
		TEXT_FORMAT(names.pod_name, "%.*s", (int)(second - first - 1), first + 1);
		break;
	}
	return names;
}
