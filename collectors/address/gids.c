/* A RoCE port's GID table. The kernel answers from memory. */
#include <arpa/inet.h>

#include "access/sysfs/parse.h"
#include "address/address.h"
#include "text.h"

/* A host with a pod on each address could have hundreds, and one of each kind tells enough. */
#define MOST_FOREIGN_GIDS 16

static const struct label table_keys[] = {
	{ DEVICE_LABEL(gid_table_row) },
	{ PORT_LABEL(gid_table_row) },
	{ 0 },
};

static const struct label table_details[] = {
	{ LABEL("index_is_foreign", LABEL_FLAG, gid_table_row, index_is_foreign),
	  .help = "Whether the GID at that index is of an interface in another network "
		  "namespace." },
	{ LABEL("has_local_gid", LABEL_FLAG, gid_table_row, has_local_gid),
	  .help = "Whether any GID, if only a link-local one, is an address of this namespace." },
	{ 0 },
};

static const struct column table_columns[] = {
	{ GAUGE("gid_index", gid_table_row, index),
	  .help = "The first RoCE v2 slot of the GID table with an IPv4 address, or else with a "
		  "global IPv6 one. A fixed NCCL_IB_GID_INDEX fails wherever this differs." },
	{ 0 },
};

const struct table gid_table_table = {
	.name = "gid_tables",
	.help = "Each RoCE port whose GID table could be read.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct gid_table_row),
	.keys = table_keys,
	.details = table_details,
	.groups = { { table_columns } },
};

static const struct label gid_keys[] = {
	{ DEVICE_LABEL(gid_row) },
	{ PORT_LABEL(gid_row) },
	{ LABEL("address", LABEL_TEXT, gid_row, address), .privacy = PRIVATE_HOST,
	  .help = "The GID, as an IP address." },
	{ 0 },
};

static const struct label gid_details[] = {
	{ LABEL("netdev", LABEL_TEXT, gid_row, netdev), .privacy = PUBLIC,
	  .help = "Its interface, in whichever network namespace that is." },
	{ LABEL("is_local", LABEL_FLAG, gid_row, is_local),
	  .help = "Whether it is an address of this namespace." },
	{ 0 },
};

const struct table gid_table = {
	.name = "gids",
	.help = "The routable GIDs of each RoCE port: those of this namespace, and a few others.",
	.row_size = sizeof(struct gid_row),
	.most_rows = 50000,
	.keys = gid_keys,
	.details = gid_details,
};

struct slot {
	uint64_t index;
	struct ip_address address;
	char netdev[NETDEV_NAME_SIZE];
	bool is_version2;
	bool is_local;
};

/* Returns false for an empty slot, which reads as zeros and has no type. */
static bool read_slot(const struct port_job *job, const char *name, struct slot *slot)
{
	const char *path = job->port->path;
	char text[64], type[WORD_SIZE];
	struct in6_addr gid;

	*slot = (struct slot){ 0 };
	if (parse_decimal(name, &slot->index) || FILE_TEXT(text, "%s/gids/%s", path, name))
		return false;
	if (inet_pton(AF_INET6, text, &gid) != 1 || IN6_IS_ADDR_UNSPECIFIED(&gid))
		return false;
	if (FILE_TEXT(type, "%s/gid_attrs/types/%s", path, name))
		return false;
	slot->is_version2 = text_equal(type, "RoCE v2");
	FILE_TEXT(slot->netdev, "%s/gid_attrs/ndevs/%s", path, name);
	if (IN6_IS_ADDR_V4MAPPED(&gid)) {
		slot->address.family = AF_INET;
		memcpy(slot->address.bytes, &gid.s6_addr[12], sizeof(struct in_addr));
	} else {
		slot->address.family = AF_INET6;
		memcpy(slot->address.bytes, &gid, sizeof(gid));
	}
	slot->is_local = addresses_find(&job->namespace->addresses, &slot->address);
	return true;
}

bool job_has_gid(const struct port_job *job, const struct ip_address *address)
{
	for (size_t i = 0; i < BUFFER_COUNT(&job->gids, struct ip_address); i++) {
		if (ip_address_equal(&BUFFER_ITEMS(&job->gids, struct ip_address)[i], address))
			return true;
	}
	return false;
}

/* Each address is in the table twice, once for each version of RoCE. */
static void add_gid(struct port_job *job, const struct slot *slot, size_t *n_foreign)
{
	struct gid_row *row;

	if (ip_address_is_link_local(&slot->address) || job_has_gid(job, &slot->address))
		return;
	buffer_add(&job->gids, &slot->address, sizeof(slot->address));
	if (!slot->is_local && ++*n_foreign > MOST_FOREIGN_GIDS)
		return;
	row = rows_add(&job->output->rows, &gid_table);
	TEXT_COPY(row->device, job->adapter->name);
	row->port = job->port->number;
	inet_ntop(slot->address.family, slot->address.bytes, row->address, sizeof(row->address));
	TEXT_COPY(row->netdev, slot->netdev);
	row->is_local = slot->is_local;
}

/* Slots come in the order of their indexes. `best` has no address until one has been chosen. */
static bool is_better(const struct slot *slot, const struct slot *best)
{
	if (!slot->is_version2 || best->address.family == AF_INET)
		return false;
	if (slot->address.family == AF_INET)
		return true;
	return !best->address.family && !ip_address_is_link_local(&slot->address);
}

static bool is_foreign(const struct port_job *job, const struct slot *slot)
{
	if (slot->is_local || text_equal(slot->netdev, job->netdev))
		return false;
	return !file_exists("%s/class/net/%s/upper_%s", job->context->config->sysfs, job->netdev,
			    slot->netdev);
}

/* A removed address leaves a hole, so every slot is read. */
void gids_collect(struct port_job *job)
{
	struct gid_table_row row = { .port = job->port->number };
	struct slot slot, best = { 0 };
	struct listing slots = { 0 };
	size_t n_used = 0, n_foreign = 0;

	listing_read(&slots, "%s/gids", job->port->path);
	for (size_t i = 0; i < slots.count; i++) {
		if (clock_now() >= job->context->deadline) {
			job->output->outcome.truncated = true;
			break;
		}
		if (!read_slot(job, slots.entries[i].name, &slot))
			continue;
		n_used++;
		add_gid(job, &slot, &n_foreign);
		if (slot.is_local)
			row.has_local_gid = true;
		if (is_better(&slot, &best))
			best = slot;
	}
	listing_free(&slots);
	if (!n_used || job->output->outcome.truncated)
		return;
	TEXT_COPY(row.device, job->adapter->name);
	if (best.address.family) {
		row.index = reading_of(best.index);
		row.index_is_foreign = is_foreign(job, &best);
	}
	*(struct gid_table_row *)rows_add(&job->output->rows, &gid_table_table) = row;
}
