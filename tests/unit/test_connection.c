#include "access/netlink/nldev_numbers.h"
#include "rows/connection.h"
#include "support/datagram.h"
#include "support/run.h"
#include "support/scratch.h"
#include "test.h"

/* The kernel's numbers. */
enum {
	GSI = 1,
	RC = 2,
	UD = 4,
	DRIVER = 0xff
};
enum {
	RTS = 3,
	ERR = 6
};
enum {
	CONNECT = 5,
	LISTEN = 8
};

enum kind {
	QP,
	CM_ID,
	CTX,
	MR
};

static const struct {
	const char *name;
	uint16_t command, list, entry;
} kinds[] = {
	{ "qp", RDMA_NLDEV_CMD_RES_QP_GET, RDMA_NLDEV_ATTR_RES_QP, RDMA_NLDEV_ATTR_RES_QP_ENTRY },
	{ "cm_id", RDMA_NLDEV_CMD_RES_CM_ID_GET, RDMA_NLDEV_ATTR_RES_CM_ID,
	  RDMA_NLDEV_ATTR_RES_CM_ID_ENTRY },
	{ "ctx", NLDEV_CMD_RES_CTX_GET, NLDEV_ATTR_RES_CTX, NLDEV_ATTR_RES_CTX_ENTRY },
	{ "mr", RDMA_NLDEV_CMD_RES_MR_GET, RDMA_NLDEV_ATTR_RES_MR, RDMA_NLDEV_ATTR_RES_MR_ENTRY },
};

/* An object's number is its index. */
static struct object {
	enum kind kind;
	uint32_t thread;
	uint8_t type, state;
	const char *module;
	bool has_no_port;
	uint32_t queue_pair; /* that a CM ID has */
	int refusal;	     /* what the driver says when it is queried */
} objects[32];

static size_t n_objects;
static uint32_t device_index = 3;
static int dump_error;

static bool has_attribute(const struct nlmsghdr *request, uint16_t type)
{
	const struct nlattr *attribute;

	mnl_attr_for_each(attribute, request, 0) {
		if (mnl_attr_get_type(attribute) == type)
			return true;
	}
	return false;
}

/* As in nldev.c of Linux 6.12, where a summary of all the devices never has details. */
static bool is_shown(const struct nlmsghdr *request, const struct object *object)
{
	if (has_attribute(request, RDMA_NLDEV_ATTR_PORT_INDEX) && object->has_no_port)
		return false;
	return object->type != DRIVER || (has_attribute(request, RDMA_NLDEV_ATTR_DEV_INDEX) &&
					  has_attribute(request, NLDEV_ATTR_DRIVER_DETAILS));
}

static void put_summary(const struct nlmsghdr *request, struct nlmsghdr *message)
{
	struct nlattr *summary = mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_RES_SUMMARY);

	for (enum kind kind = QP; kind <= MR; kind++) {
		struct nlattr *entry =
			mnl_attr_nest_start(message, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY);
		uint64_t count = 0;

		for (size_t i = 0; i < n_objects; i++)
			count += objects[i].kind == kind && is_shown(request, &objects[i]);
		mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_NAME,
				  kinds[kind].name);
		mnl_attr_put_u64(message, RDMA_NLDEV_ATTR_RES_SUMMARY_ENTRY_CURR, count);
		mnl_attr_nest_end(message, entry);
	}
	mnl_attr_nest_end(message, summary);
}

static void put_object(struct nlmsghdr *message, const struct object *object)
{
	struct nlattr *entry = mnl_attr_nest_start(message, kinds[object->kind].entry);

	if (object->kind == QP) {
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_PORT_INDEX, 1);
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_LQPN, object - objects);
	}
	if (object->queue_pair)
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_LQPN, object->queue_pair);
	if (object->kind == QP || object->kind == CM_ID) {
		mnl_attr_put_u8(message, RDMA_NLDEV_ATTR_RES_TYPE, object->type);
		mnl_attr_put_u8(message, RDMA_NLDEV_ATTR_RES_STATE, object->state);
	}
	if (object->module)
		mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_RES_KERN_NAME, object->module);
	else if (object->thread)
		mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_RES_PID, object->thread);
	mnl_attr_nest_end(message, entry);
}

static int respond(const struct nlmsghdr *request)
{
	uint16_t command = RDMA_NL_GET_OP(request->nlmsg_type);
	struct nlmsghdr *message;
	enum kind kind = QP;
	struct nlattr *list;
	int refusal = 0;

	if (command != RDMA_NLDEV_CMD_RES_GET && dump_error)
		return dump_error;
	message = datagram_add(request->nlmsg_type);
	mnl_attr_put_u32(message, RDMA_NLDEV_ATTR_DEV_INDEX, device_index);
	mnl_attr_put_strz(message, RDMA_NLDEV_ATTR_DEV_NAME, "hca");
	if (command == RDMA_NLDEV_CMD_RES_GET) {
		put_summary(request, message);
		return 0;
	}
	ck_assert_uint_eq(mnl_attr_get_u32(mnl_nlmsg_get_payload(request)), device_index);
	while (kinds[kind].command != command)
		ck_assert_msg(++kind <= MR, "it asked for a kind that the summary lacks");
	list = mnl_attr_nest_start(message, kinds[kind].list);
	for (size_t i = 0; i < n_objects; i++) {
		if (objects[i].kind != kind || !is_shown(request, &objects[i]))
			continue;
		refusal = objects[i].refusal;
		if (refusal)
			break;
		put_object(message, &objects[i]);
	}
	mnl_attr_nest_end(message, list);
	if (refusal)
		memcpy(mnl_nlmsg_put_extra_header(datagram_add(NLMSG_DONE), sizeof(refusal)),
		       &refusal, sizeof(refusal));
	return 0;
}

static void add(int count, struct object object)
{
	if (!netlink_responder)
		scratch_directory("class/infiniband/hca/ports/1");
	netlink_responder = respond;
	while (count--)
		objects[n_objects++] = object;
}

static void put_in_cgroup(uint32_t thread, const char *text)
{
	scratch_write(text, "%u/cgroup", thread);
}

static const char *queue_pairs(const char *type, const char *state)
{
	return series("rdma_queue_pairs{device=\"hca\",qp_type=\"%s\",state=\"%s\"}", type, state);
}

static const char *owned(const char *type, const char *kind, const char *workload)
{
	return series(
		"rdma_workload_resources{device=\"hca\",type=\"%s\",kind=\"%s\",workload=\"%s\"}",
		type, kind, workload);
}

TEST(objects_are_counted_by_state_as_rdma_res_spells_it)
{
	add(3, (struct object){ QP, 7, RC, RTS });
	add(1, (struct object){ QP, 7, RC, ERR });
	add(1, (struct object){ QP, 0, GSI, RTS, "ib_core" });
	add(1, (struct object){ QP, 7, DRIVER, RTS });
	add(2, (struct object){ QP, 7, 99, 99 });
	add(2, (struct object){ CM_ID, 7, RC, LISTEN });
	add(1, (struct object){ CM_ID, 7, UD, CONNECT });
	run_collector("connection");
	ck_assert_str_eq(queue_pairs("rc", "rts"), "3");
	ck_assert_str_eq(queue_pairs("rc", "err"), "1");
	ck_assert_str_eq(queue_pairs("gsi", "rts"), "1");
	ck_assert_str_eq(queue_pairs("driver", "rts"), "1");
	ck_assert_str_eq(queue_pairs("unknown", "unknown"), "2");
	ck_assert_str_eq(series("rdma_cm_ids{device=\"hca\",state=\"listen\"}"), "2");
	ck_assert_str_eq(series("rdma_cm_ids{device=\"hca\",state=\"connect\"}"), "1");
	ck_assert_uint_eq(count_series("rdma_"), 7);
}

TEST_TIMES(a_dump_is_marked_as_truncated_only_beyond_the_cap, 2)
{
	run.config.max_objects = 5;
	add(5 + _i, (struct object){ QP, 7, RC, RTS });
	run_collector("connection");
	ck_assert_str_eq(queue_pairs("rc", "rts"), "5");
	ck_assert_int_eq(run.outcome.truncated, _i);
}

TEST(a_dump_that_fails_gives_no_counts)
{
	add(1, (struct object){ QP, 7, RC, RTS });
	dump_error = -EIO;
	run_collector("connection");
	ck_assert(run.outcome.failed);
	ck_assert_uint_eq(count_series("rdma_"), 0);
}

TEST(a_device_with_only_the_drivers_own_queue_pairs_has_them_counted)
{
	add(2, (struct object){ QP, 7, DRIVER, RTS });
	run_collector("connection");
	ck_assert_str_eq(queue_pairs("driver", "rts"), "2");
	run_collector("resource");
	ck_assert_str_eq(series("rdma_resources{device=\"hca\",type=\"qp\"}"), "2");
}

TEST_TIMES(a_queue_pair_that_cannot_be_queried_is_passed_over, 3)
{
	static const struct object refused[] = {
		{ QP, 7, UD, .has_no_port = true, .refusal = -ENOSYS },
		{ QP, 7, UD, .has_no_port = true, .refusal = -EOPNOTSUPP },
		{ QP, 7, DRIVER, .refusal = -EINVAL },
	};

	add(1, (struct object){ QP, 7, RC, RTS });
	add(1, refused[_i]);
	add(2, (struct object){ QP, 7, RC, RTS });
	add(1, (struct object){ CM_ID, 7, RC, LISTEN });
	run_collector("connection");
	ck_assert_str_eq(queue_pairs("rc", "rts"), "3");
	ck_assert_str_eq(series("rdma_cm_ids"), "1");
	ck_assert(run.outcome.truncated && !run.outcome.failed);
}

TEST(a_refusal_that_cannot_be_passed_over_leaves_what_came_before)
{
	add(2, (struct object){ QP, 7, DRIVER, RTS });
	add(1, (struct object){ QP, 7, RC, .refusal = -EINVAL });
	add(1, (struct object){ CM_ID, 7, RC, LISTEN });
	run_collector("connection");
	ck_assert_str_eq(queue_pairs("driver", "rts"), "2");
	ck_assert_str_eq(series("rdma_cm_ids"), "1");
	ck_assert(run.outcome.truncated && !run.outcome.failed);
}

TEST(a_missing_netlink_is_given_as_the_reason)
{
	scratch_directory("class/infiniband/hca");
	run_collector("connection");
	ck_assert_str_eq(run.outcome.unavailable, "no_netlink");
}

static void add_workloads(void)
{
	run.config.workloads = run.config.export_workloads = true;
	put_in_cgroup(7, "0::/slurm/job_17/step_0\n");
	put_in_cgroup(8, "0::/slurm/job_17/step_1\n");
	put_in_cgroup(9, "0::/system.slice/store.service\n");
	add(2, (struct object){ QP, 7, RC, RTS });
	add(2, (struct object){ QP, 9, RC, RTS });
	add(3, (struct object){ QP, 8, RC, RTS });
	add(4, (struct object){ MR, 8 });
	add(1, (struct object){ QP, 0, GSI, RTS, "ib_core" });
	add(1, (struct object){ QP, 0, RC, RTS });
	add(1, (struct object){ QP, 1234, RC, RTS });
}

TEST(objects_add_up_by_workload_and_never_by_process)
{
	add_workloads();
	run_collector("connection");
	ck_assert_str_eq(owned("qp", "slurm", "17"), "5");
	ck_assert_str_eq(owned("mr", "slurm", "17"), "4");
	ck_assert_str_eq(owned("qp", "systemd", "store.service"), "2");
	ck_assert_str_eq(owned("qp", "kernel", "ib_core"), "1");
	ck_assert_str_eq(owned("qp", "unknown", ""), "2");
	ck_assert_uint_eq(count_series("rdma_workload_"), 5);
	ck_assert(!run.outcome.truncated);
}

TEST(only_a_cm_id_of_the_kernel_claims_a_queue_pair_and_only_one_that_rdma_cm_made)
{
	run.config.workloads = run.config.export_workloads = true;
	add(4, (struct object){ QP, 0, RC, RTS, "rdma_cm" });
	add(1, (struct object){ QP, 0, RC, RTS, "ib_ipoib" });
	add(1, (struct object){ CM_ID, 0, RC, LISTEN, "nvmet_rdma" });
	add(1, (struct object){ CM_ID, 0, RC, CONNECT, "nvme_rdma", .queue_pair = 2 });
	add(1, (struct object){ CM_ID, 0, RC, CONNECT, "rpcrdma", .queue_pair = 1 });
	add(1, (struct object){ CM_ID, 7, RC, CONNECT, .queue_pair = 3 });
	add(1, (struct object){ CM_ID, 0, RC, CONNECT, "rpcrdma", .queue_pair = 4 });
	run_collector("connection");
	ck_assert_str_eq(owned("qp", "kernel", "rpcrdma"), "1");
	ck_assert_str_eq(owned("qp", "kernel", "nvme_rdma"), "1");
	ck_assert_str_eq(owned("qp", "kernel", "rdma_cm"), "2");
	ck_assert_str_eq(owned("qp", "kernel", "ib_ipoib"), "1");
}

TEST(the_smallest_owners_beyond_the_cap_count_as_unknown)
{
	add_workloads();
	run.config.max_owners = 1;
	run_collector("connection");
	ck_assert_str_eq(owned("qp", "slurm", "17"), "5");
	ck_assert_str_eq(owned("qp", "unknown", ""), "5");
	ck_assert(run.outcome.truncated);
}

TEST_TIMES(a_cgroup_limit_reaches_the_checks_always_and_the_metrics_on_request, 2)
{
	const struct workload_row *row;

	run.config.workloads = run.config.export_workloads = _i;
	put_in_cgroup(7, "0::/store.service\n");
	scratch_write("hca hca_handle=max hca_object=20 \n", "fs/cgroup/store.service/rdma.max");
	scratch_write("hca hca_handle=1 hca_object=19 \n", "fs/cgroup/store.service/rdma.current");
	add(1, (struct object){ CTX, 7 });
	run_collector("connection");
	ck_assert_str_eq(owned("hca_object", "systemd", "store.service"), _i ? "19" : "none");
	ck_assert_str_eq(series("rdma_workload_resource_limit"), _i ? "20" : "none");
	row = snapshot_find(
		run.snapshot, &workload_table,
		&(struct workload_row){ "hca", "hca_object", "systemd", "store.service" });
	ck_assert_ptr_nonnull(row);
	assert_reading(row->allowed, 20);
}

static uint32_t failed_queue_pairs(void)
{
	uint32_t count = 0;

	run_collector("connection");
	FOR_EACH_ROW(qp_error_row, row, snapshot_view(run.snapshot, &qp_error_table))
		count += row->count.value;
	return count;
}

TEST(a_queue_pair_has_failed_only_if_the_same_one_is_in_error_twice)
{
	add(3, (struct object){ QP, 7, RC, ERR });
	add(1, (struct object){ QP, 0, GSI, ERR, "ib_core" });
	ck_assert_uint_eq(failed_queue_pairs(), 0);
	objects[0].thread = 8;
	ck_assert_uint_eq(failed_queue_pairs(), 2);
	device_index++;
	ck_assert_uint_eq(failed_queue_pairs(), 0);
}

TEST(a_second_look_is_asked_for_only_while_a_queue_pair_is_in_error)
{
	add(2, (struct object){ QP, 7, RC, RTS });
	ck_assert_uint_eq(failed_queue_pairs(), 0);
	ck_assert(!run.outcome.look_again);

	objects[0].state = ERR;
	ck_assert_uint_eq(failed_queue_pairs(), 0);
	ck_assert(run.outcome.look_again);
}
