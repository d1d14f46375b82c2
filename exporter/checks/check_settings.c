/* Checks of settings in which like ports should agree. */
#include <inttypes.h>
#include <stdlib.h>

#include "checks/like_ports.h"
#include "checks/ports.h"
#include "rows/address.h"

struct setting {
	const char *name;
	struct reading (*read)(const struct inspection *inspection, const struct port_row *port);
	/* `usual` is absent if the ports have no majority. */
	void (*advise)(const struct inspection *inspection, struct finding_row *finding,
		       const struct port_row *port, struct reading usual);
};

/* The value that more than half of them have, by Boyer and Moore's vote, and how many have it. */
static struct reading find_majority(const struct reading *values, struct view group, size_t *count)
{
	struct reading candidate = { 0 };
	size_t lead = 0;

	for (size_t i = 0; i < group.count; i++) {
		if (!reading_known(values[i]))
			continue;
		if (!lead)
			candidate = values[i];
		if (values[i].value == candidate.value)
			lead++;
		else
			lead--;
	}
	*count = 0;
	for (size_t i = 0; i < group.count; i++) {
		if (reading_is(values[i], candidate.value))
			(*count)++;
	}
	return candidate;
}

/* The first port whose value is known and is not this one, or -1. */
static int first_other(const struct reading *values, size_t count, struct reading value)
{
	for (size_t i = 0; i < count; i++) {
		if (reading_known(values[i]) && !reading_is(value, values[i].value))
			return (int)i;
	}
	return -1;
}

static void report_odd_one(struct inspection *inspection, const struct setting *setting,
			   const struct port_row *port, uint64_t value, struct reading usual,
			   size_t agreeing)
{
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_WARNING, port->device, port->port);

	SUMMARY(finding, "%s port %d has %s %" PRIu64 ", and %zu like ports have %" PRIu64 ".",
		port->device, port->port, setting->name, value, agreeing, usual.value);
	finding_cite(finding, "most ports of its model, link layer and --subnet agree");
	setting->advise(inspection, finding, port, usual);
}

static void report_difference(struct inspection *inspection, const struct setting *setting,
			      const struct port_row *port, uint64_t value,
			      const struct port_row *other, uint64_t other_value)
{
	struct finding_row *finding =
		finding_add(inspection, SEVERITY_INFO, port->device, port->port);

	SUMMARY(finding, "%s port %d has %s %" PRIu64 ", and its like port %s/%d has %" PRIu64 ".",
		port->device, port->port, setting->name, value, other->device, other->port,
		other_value);
	finding_cite(finding,
		     "no value is shared by most ports of its model, link layer and --subnet");
	setting->advise(inspection, finding, port, (struct reading){ 0 });
}

/* Each port is set against the first that has a value, or else the first that differs from it. */
static void report_differences(struct inspection *inspection, const struct setting *setting,
			       struct view group, const struct reading *values)
{
	int first = first_other(values, group.count, (struct reading){ 0 });
	int second = first < 0 ? -1 : first_other(values, group.count, values[first]);

	if (second < 0)
		return;
	for (size_t i = 0; i < group.count; i++) {
		int other = values[i].value == values[first].value ? second : first;

		if (reading_known(values[i]))
			report_difference(inspection, setting, group.rows[i], values[i].value,
					  group.rows[other], values[other].value);
	}
}

static void judge_group(struct inspection *inspection, struct view group, void *data)
{
	const struct setting *setting = data;
	struct reading *values, usual;
	size_t agreeing;

	if (group.count < 2 || port_row_is_auxiliary(group.rows[0]))
		return;
	values = xcalloc(group.count, sizeof(*values));
	for (size_t i = 0; i < group.count; i++) {
		if (port_row_is_active(group.rows[i]))
			values[i] = setting->read(inspection, group.rows[i]);
	}
	usual = find_majority(values, group, &agreeing);
	if (is_most(agreeing, group)) {
		for (size_t i = 0; i < group.count; i++) {
			if (reading_known(values[i]) && values[i].value != usual.value)
				report_odd_one(inspection, setting, group.rows[i], values[i].value,
					       usual, agreeing);
		}
	} else {
		report_differences(inspection, setting, group, values);
	}
	free(values);
}

/* Pods take whichever slots are free, and each sees only its own index. */
static struct reading read_gid_index(const struct inspection *inspection,
				     const struct port_row *port)
{
	const struct gid_table_row *table =
		view_first(rows_of_port(inspection, &gid_table_table, port->device, port->port));

	if (!table || table->index_is_foreign)
		return (struct reading){ 0 };
	return table->index;
}

static void advise_for_gid(const struct inspection *inspection, struct finding_row *finding,
			   const struct port_row *port, struct reading usual)
{
	(void)inspection;
	(void)usual;
	ADVICE(finding,
	       "Leave NCCL_IB_GID_INDEX and UCX_IB_GID_INDEX unset, so that each port's own is "
	       "found. To move the GID back, end the jobs on the port, then delete the address of "
	       "%s and add it again.",
	       SHELL_WORD_OR(port->netdev, "its interface"));
}

static void check_gid_differs(struct inspection *inspection)
{
	struct setting setting = { "GID index", read_gid_index, advise_for_gid };

	if (rows_in(inspection, &gid_table_table).count)
		for_each_like_group(inspection, judge_group, &setting);
}

const struct check gid_differs_check = {
	.name = "gid_differs",
	.run = check_gid_differs,
	.needs = { &port_table, &device_table, &gid_table_table },
	.symptom = "with a fixed NCCL_IB_GID_INDEX, \"ibv_modify_qp failed\" with \"No such "
		   "device\" or \"Invalid argument\"",
};

/* Where the port's address is on a VLAN, rdma_cm takes the VLAN's MTU. */
static const struct netdev_row *interface_in_use(const struct inspection *inspection,
						 const struct port_row *port)
{
	const struct netdev_row *own = own_interface(inspection, port), *stacked = NULL;

	if (!own || !reading_is(own->addresses, 0) || !port_row_is_ethernet(port))
		return own;
	FOR_EACH_ROW(netdev_row, row,
		     rows_of_port(inspection, &netdev_table, port->device, port->port)) {
		if (!reading_positive(row->up) || !reading_positive(row->addresses))
			continue;

		/* Of several, nothing says which one carries RDMA. */
		if (stacked)
			return own;
		stacked = row;
	}
	return stacked ? stacked : own;
}

static struct reading read_mtu(const struct inspection *inspection, const struct port_row *port)
{
	const struct netdev_row *interface = interface_in_use(inspection, port);

	if (!interface || !reading_positive(interface->up))
		return (struct reading){ 0 };
	return interface->mtu;
}

static void advise_for_mtu(const struct inspection *inspection, struct finding_row *finding,
			   const struct port_row *port, struct reading usual)
{
	const struct netdev_row *interface = interface_in_use(inspection, port);
	const char *name = interface ? interface->netdev : port->netdev;
	struct shell_word netdev = shell_word(name, "INTERFACE");

	if (!text_equal(name, port->netdev))
		finding_cite(finding, "that is the MTU of %s, which has the port's address", name);
	if (port_row_is_infiniband(port))
		TEXT_COPY(finding->symptom,
			  "large IP packets over IPoIB are lost; verbs do not use this MTU");
	if (reading_known(usual))
		ADVICE(finding,
		       "`ip link set %s mtu %" PRIu64 "`, and the same in its saved settings.",
		       netdev.text, usual.value);
	else
		ADVICE(finding, "Give the ports of one fabric one MTU: `ip link set %s mtu BYTES`.",
		       netdev.text);
	finding_advise_more(finding, "If it is on another fabric, say so with `--subnet`.");
}

static void check_mtu_differs(struct inspection *inspection)
{
	struct setting setting = { "MTU", read_mtu, advise_for_mtu };

	if (rows_in(inspection, &netdev_table).count)
		for_each_like_group(inspection, judge_group, &setting);
}

const struct check mtu_differs_check = {
	.name = "mtu_differs",
	.run = check_mtu_differs,
	.needs = { &port_table, &device_table, &netdev_table },
	.symptom = "small messages pass, and large ones fail with \"local length error\", \"remote "
		   "invalid request\" or \"retry exceeded\"",
};
