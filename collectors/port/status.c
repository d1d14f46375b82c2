#include "port/status.h"

#include <errno.h>
#include <linux/magic.h>
#include <sys/utsname.h>
#include <sys/vfs.h>

#include "access/netlink/nldev_port.h"
#include "access/sysfs/parse.h"

#define FIRST_RETRY (10 * SECOND)
#define SLOWEST_RETRY (10 * MINUTE)

/* The last two share a file, so they must stay together and in this order. */
static const size_t members[] = {
	offsetof(struct port_row, link.state), offsetof(struct port_row, link.physical_state),
	offsetof(struct port_row, lid),	       offsetof(struct port_row, sm_lid),
	offsetof(struct port_row, is_sm),      offsetof(struct port_row, sm_disabled),
};

void status_plan(struct status_plan *plan, struct fields *fields)
{
	for (size_t i = 0; i < ARRAY_SIZE(members); i++)
		fields_move(fields, members[i], &plan->files);
}

/*
 * Older kernels hold one mutex over all of RDMA netlink, so that a hung adapter would stop the
 * requests for every other, and those of other programs.
 */
static bool kernel_answers_in_parallel(void)
{
	struct utsname system;

	return !uname(&system) && strverscmp(system.release, "5.5") >= 0;
}

static bool is_in_live_sysfs(const struct adapter *adapter)
{
	struct statfs mount;

	return !statfs(adapter->path, &mount) && mount.f_type == SYSFS_MAGIC;
}

static int ask_netlink(struct context *context, struct status_plan *plan,
		       const struct adapter *adapter, int32_t number, struct nldev_port *port)
{
	struct reading guid = adapter->identity.node_guid;

	if (!plan->identified) {
		if (!kernel_answers_in_parallel() || !is_in_live_sysfs(adapter) ||
		    !reading_known(guid) ||
		    nldev_identify(context, adapter->name, guid.value, &plan->index))
			return -ENODEV;
		plan->identified = true;
	}
	return nldev_query_port(plan->index, number, port);
}

/* Returns whether it filled the row. */
static bool read_by_netlink(struct context *context, struct status_plan *plan,
			    const struct adapter *adapter, struct port_row *row)
{
	int64_t now = inventory_reader(context)->now;
	struct nldev_port port = { 0 };

	/* Netlink shows only the devices of our own namespace. */
	if (adapter->in_pod || now < plan->retry_at)
		return false;
	if (ask_netlink(context, plan, adapter, row->port, &port)) {
		plan->identified = false;
		plan->retry_at = now + back_off(++plan->failures, FIRST_RETRY, SLOWEST_RETRY);
		return false;
	}
	plan->failures = 0;
	row->link.state = reading_of(port.state);
	row->link.physical_state = reading_of(port.physical_state);
	row->lid = reading_of(port.lid);
	row->sm_lid = reading_of(port.sm_lid);
	row->is_sm = reading_of((port.capabilities & CAPABILITY_IS_SM) != 0);
	row->sm_disabled = reading_of((port.capabilities & CAPABILITY_IS_SM_DISABLED) != 0);
	return true;
}

void status_read(struct context *context, struct status_plan *plan, const struct adapter *adapter,
		 struct port_row *row)
{
	/* After any failure the files decide what is missing, and what counts as a read error. */
	if (plan->files.count && !read_by_netlink(context, plan, adapter, row))
		fields_read(inventory_reader(context), &plan->files, row);
}
