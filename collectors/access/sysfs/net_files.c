#include "access/sysfs/net_files.h"

#include <limits.h>
#include <net/if.h>

#include "access/sysfs/parse.h"
#include "text.h"

struct state {
	struct buffer all; /* struct net_files */
	size_t next;	   /* each round asks in the same order, so a search starts here */
};

static void close_files(struct reader *reader, struct net_files *files)
{
	attribute_release(reader, &files->ifindex);
	attribute_release(reader, &files->flags);
	attribute_release(reader, &files->carrier);
	attribute_release(reader, &files->mtu);
	attribute_release(reader, &files->bond_members);
}

static void release(void *memory)
{
	struct buffer *all = &((struct state *)memory)->all;

	for (size_t i = 0; i < BUFFER_COUNT(all, struct net_files); i++)
		close_files(&(struct reader){ 0 }, &BUFFER_ITEMS(all, struct net_files)[i]);
	buffer_free(all);
}

static const struct service service = { sizeof(struct state), release };

static struct net_files *find_or_add(struct state *state, const char *name)
{
	size_t count = BUFFER_COUNT(&state->all, struct net_files);
	struct net_files *files;

	for (size_t i = 0; i < count; i++) {
		files = &BUFFER_ITEMS(&state->all, struct net_files)[state->next++ % count];
		if (text_equal(files->name, name))
			return files;
	}
	files = buffer_push(&state->all, sizeof(*files));
	TEXT_COPY(files->name, name);
	return files;
}

static void reopen(struct reader *reader, struct net_files *files, const char *sysfs)
{
	char directory[PATH_MAX];

	close_files(reader, files);
	TEXT_FORMAT(directory, "%s/class/net/%s", sysfs, files->name);
	attribute_init(&files->ifindex, directory, "ifindex");
	attribute_init(&files->flags, directory, "flags");
	attribute_init(&files->carrier, directory, "carrier");
	attribute_init(&files->mtu, directory, "mtu");
	attribute_init(&files->bond_members, directory, "bonding/slaves");
}

static bool has_index(struct reader *reader, struct net_files *files, uint32_t index)
{
	return index && reading_is(attribute_value(reader, &files->ifindex, parse_decimal), index);
}

/*
 * Open files stay with an interface that is renamed. So they are reopened unless their ifindex is
 * that of the interface that has the name now.
 */
struct net_files *net_files_of(struct context *context, const char *name)
{
	struct net_files *files = find_or_add(context_service(context, &service), name);
	struct reader *reader = inventory_reader(context);

	files->used = true;
	files->own_index = if_nametoindex(name);
	if (has_index(reader, files, files->own_index))
		return files;
	reopen(reader, files, context->config->sysfs);
	if (!has_index(reader, files, files->own_index))
		files->own_index = 0;
	return files;
}

void net_files_prune(struct context *context)
{
	struct buffer *all = &((struct state *)context_service(context, &service))->all;
	struct net_files *files = BUFFER_ITEMS(all, struct net_files);
	size_t kept = 0;

	for (size_t i = 0; i < BUFFER_COUNT(all, struct net_files); i++) {
		if (!files[i].used) {
			close_files(inventory_reader(context), &files[i]);
			continue;
		}
		files[i].used = false;
		files[kept++] = files[i];
	}
	all->length = kept * sizeof(*files);
}
