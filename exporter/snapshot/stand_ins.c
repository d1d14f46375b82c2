#include "snapshot/stand_ins.h"

#include <search.h>
#include <stdlib.h>

struct stand_in {
	char *name;
	size_t number;
};

static int compare_names(const void *a, const void *b)
{
	return strcmp(((const struct stand_in *)a)->name, ((const struct stand_in *)b)->name);
}

static const struct stand_in *find(const struct stand_ins *set, const char *name)
{
	const struct stand_in key = { .name = (char *)name };
	struct stand_in *const *found = tfind(&key, &set->tree, compare_names);

	return found ? *found : NULL;
}

void stand_ins_add(struct stand_ins *set, const char *name)
{
	struct stand_in *added;

	if (find(set, name))
		return;
	added = xcalloc(1, sizeof(*added));
	added->name = xprintf("%s", name);
	buffer_add(&set->names, &added, sizeof(struct stand_in *));
	if (!tsearch(added, &set->tree, compare_names))
		abort();
}

static int compare_as_keys(const void *a, const void *b)
{
	return strverscmp((*(struct stand_in *const *)a)->name,
			  (*(struct stand_in *const *)b)->name);
}

void stand_ins_settle(struct stand_ins *set)
{
	struct stand_in **names = BUFFER_ITEMS(&set->names, struct stand_in *);
	size_t count = BUFFER_COUNT(&set->names, struct stand_in *);

	sort(names, count, sizeof(struct stand_in *), compare_as_keys);
	for (size_t i = 0; i < count; i++)
		names[i]->number = i + 1;
}

size_t stand_ins_number(const struct stand_ins *set, const char *name)
{
	const struct stand_in *found = find(set, name);

	return found ? found->number : 0;
}

static void free_stand_in(void *stand_in)
{
	free(((struct stand_in *)stand_in)->name);
	free(stand_in);
}

void stand_ins_release(struct stand_ins *set)
{
	tdestroy(set->tree, free_stand_in);
	buffer_free(&set->names);
}
