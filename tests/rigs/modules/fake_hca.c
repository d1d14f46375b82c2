// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * Two InfiniBand adapters, fake0 and fake1, cabled to each other and carrying only management
 * datagrams. That is enough for the real ib_mad and ib_umad, OpenSM and the diagnostic tools.
 * There is no uverbs device. It is for a throw-away VM: never load it on a host.
 *
 * Each borrows a virtio PCI function as its parent. In debugfs, under fake_hca/NAME/:
 *
 *	symbol_errors, link_downed, xmit_data	its performance counters
 *	port_queries, agent_queries	count the calls of query_port and the agents' answers
 *	port_error	the errno with which query_port fails, or 0
 *	stuck		while 1, query_port waits in state D
 *	deaf		while 1, it loses every datagram sent to it over the cable
 *	fault		write 1 to report an error to the devlink health reporter fw_fatal, 2 for
 *			one from which it recovers, and 3 for one on its devlink port's reporter tx
 *	devlink_busy	writing 1 holds devlink's lock, as a reset does, until another writes 0
 *	add_qp		write an enum ib_qp_type to make a queue pair, which has no port. A raw
 *			packet one cannot be queried, like mlx5's for receive side scaling.
 *
 * With the parameter millidegrees=N, each also has a hwmon sensor that reads N.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/hwmon.h>
#include <linux/kfifo.h>
#include <linux/module.h>
#include <linux/pci.h>
#include <linux/version.h>
#include <net/devlink.h>
#include <rdma/ib_mad.h>
#include <rdma/ib_pma.h>
#include <rdma/ib_smi.h>
#include <rdma/ib_verbs.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 11, 0)
#define CREATE_CQ_CONTEXT struct uverbs_attr_bundle
#else
#define CREATE_CQ_CONTEXT struct ib_udata
#endif

#define FIRST_GUID 0x0200000000000010ULL
#define PERMISSIVE_LID 0xffff
#define PMA_DATA_OFFSET 40
#define MOST_ADDED_QPS 8

struct cq {
	struct ib_cq ib;
	bool armed;
	DECLARE_KFIFO_PTR(completions, struct ib_wc);
};

struct receive {
	struct ib_cqe *cqe;
	void *buffer;
};

struct qp {
	struct ib_qp ib;
	DECLARE_KFIFO_PTR(receives, struct receive);
};

struct ah {
	struct ib_ah ib;
	u16 dlid;
};

struct pd {
	struct ib_pd ib;
};

struct hca {
	struct ib_device ib;
	int index;
	struct qp *qps[2]; /* by number: subnet management, then general services */
	struct ib_port_info port;
	struct ib_qp *added_qps[MOST_ADDED_QPS];
	int n_added_qps;
	u16 symbol_errors;
	u8 link_downed;
	u64 xmit_data;
	atomic_t port_queries, agent_queries;
	u8 port_error;
	bool stuck, deaf;
	struct device *hwmon;
	struct devlink *devlink;
	struct devlink_port devlink_port;
	struct devlink_health_reporter *reporter, *port_reporter;
	bool devlink_busy;
};

#define to_hca(device) container_of(device, struct hca, ib)
#define to_cq(queue) container_of(queue, struct cq, ib)
#define to_qp(pair) container_of(pair, struct qp, ib)

static struct hca *hcas[2];
static struct dentry *root;
static DEFINE_SPINLOCK(lock); /* guards hcas and every queue */

static void complete_work(struct ib_cq *cq, const struct ib_wc *wc)
{
	WARN_ON_ONCE(!kfifo_put(&to_cq(cq)->completions, *wc));
	if (to_cq(cq)->armed) {
		to_cq(cq)->armed = false;
		cq->comp_handler(cq, cq->cq_context);
	}
}

static void deliver(struct hca *from, const struct ib_ud_wr *send)
{
	u16 dlid = container_of(send->ah, struct ah, ib)->dlid;
	u16 slid = be16_to_cpu(from->port.lid);
	struct hca *to = dlid == slid ? from : hcas[!from->index];
	struct ib_wc wc = { .opcode = IB_WC_RECV, .port_num = 1 };
	struct receive receive;
	struct qp *qp;

	if (!to || (to != from && to->deaf) || send->remote_qpn > 1)
		return;
	if (dlid != PERMISSIVE_LID && dlid != be16_to_cpu(to->port.lid))
		return;
	qp = to->qps[send->remote_qpn];
	if (!qp || !kfifo_get(&qp->receives, &receive))
		return;

	/* With no DMA device, a buffer's address is a kernel pointer. */
	wc.byte_len = sizeof(struct ib_grh);
	for (int i = 0; i < send->wr.num_sge; i++) {
		const struct ib_sge *part = &send->wr.sg_list[i];

		if (wc.byte_len + part->length > sizeof(struct ib_grh) + sizeof(struct ib_mad))
			break;
		memcpy(receive.buffer + wc.byte_len, (void *)part->addr, part->length);
		wc.byte_len += part->length;
	}
	wc.wr_cqe = receive.cqe;
	wc.qp = &qp->ib;
	wc.src_qp = send->remote_qpn;
	wc.slid = dlid == PERMISSIVE_LID ? PERMISSIVE_LID : slid;
	complete_work(qp->ib.recv_cq, &wc);
}

static int post_send(struct ib_qp *qp, const struct ib_send_wr *wr, const struct ib_send_wr **bad)
{
	unsigned long flags;

	spin_lock_irqsave(&lock, flags);
	for (; wr; wr = wr->next) {
		struct ib_wc wc = { .wr_cqe = wr->wr_cqe, .opcode = IB_WC_SEND, .qp = qp };

		complete_work(qp->send_cq, &wc);
		deliver(to_hca(qp->device), ud_wr(wr));
	}
	spin_unlock_irqrestore(&lock, flags);
	return 0;
}

/* ib_mad, the only user, posts one buffer at a time. */
static int post_recv(struct ib_qp *qp, const struct ib_recv_wr *wr, const struct ib_recv_wr **bad)
{
	struct receive receive = { wr->wr_cqe, (void *)wr->sg_list[0].addr };

	*bad = wr;
	return kfifo_in_spinlocked(&to_qp(qp)->receives, &receive, 1, &lock) ? 0 : -ENOMEM;
}

static int poll_cq(struct ib_cq *cq, int count, struct ib_wc *wc)
{
	return kfifo_out_spinlocked(&to_cq(cq)->completions, wc, count, &lock);
}

static int req_notify_cq(struct ib_cq *cq, enum ib_cq_notify_flags how)
{
	unsigned long flags;
	bool missed;

	spin_lock_irqsave(&lock, flags);
	to_cq(cq)->armed = true;
	missed = !kfifo_is_empty(&to_cq(cq)->completions);
	spin_unlock_irqrestore(&lock, flags);
	return missed && (how & IB_CQ_REPORT_MISSED_EVENTS);
}

static int create_cq(struct ib_cq *cq, const struct ib_cq_init_attr *attr, CREATE_CQ_CONTEXT *user)
{
	cq->cqe = attr->cqe;
	return kfifo_alloc(&to_cq(cq)->completions, attr->cqe, GFP_KERNEL);
}

static int destroy_cq(struct ib_cq *cq, struct ib_udata *user)
{
	kfifo_free(&to_cq(cq)->completions);
	return 0;
}

static void publish_qp(struct ib_qp *qp, struct qp *value)
{
	spin_lock_irq(&lock);
	to_hca(qp->device)->qps[qp->qp_num] = value;
	spin_unlock_irq(&lock);
}

static int create_qp(struct ib_qp *qp, struct ib_qp_init_attr *attr, struct ib_udata *user)
{
	if (attr->qp_type != IB_QPT_SMI && attr->qp_type != IB_QPT_GSI) {
		qp->qp_num = ARRAY_SIZE(hcas[0]->qps) + to_hca(qp->device)->n_added_qps;
		return 0;
	}
	if (kfifo_alloc(&to_qp(qp)->receives, attr->cap.max_recv_wr, GFP_KERNEL))
		return -ENOMEM;
	qp->qp_num = attr->qp_type == IB_QPT_GSI;
	publish_qp(qp, to_qp(qp));
	return 0;
}

static int modify_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask, struct ib_udata *user)
{
	return 0;
}

static int query_qp(struct ib_qp *qp, struct ib_qp_attr *attr, int mask,
		    struct ib_qp_init_attr *init)
{
	if (qp->qp_type == IB_QPT_RAW_PACKET)
		return -ENOSYS;
	*attr = (struct ib_qp_attr){ .qp_state = IB_QPS_RTS, .port_num = 1 };
	*init = (struct ib_qp_init_attr){ .qp_type = qp->qp_type };
	return 0;
}

static int destroy_qp(struct ib_qp *qp, struct ib_udata *user)
{
	if (qp->qp_num >= ARRAY_SIZE(hcas[0]->qps))
		return 0;
	publish_qp(qp, NULL);
	kfifo_free(&to_qp(qp)->receives);
	return 0;
}

static int create_ah(struct ib_ah *ah, struct rdma_ah_init_attr *attr, struct ib_udata *user)
{
	container_of(ah, struct ah, ib)->dlid = rdma_ah_get_dlid(attr->ah_attr);
	return 0;
}

/* Without this, ib_mad matches no LID-routed response to its request. */
static int query_ah(struct ib_ah *ah, struct rdma_ah_attr *attr)
{
	*attr = (struct rdma_ah_attr){ .type = ah->type, .port_num = 1 };
	rdma_ah_set_dlid(attr, container_of(ah, struct ah, ib)->dlid);
	return 0;
}

static int destroy_ah(struct ib_ah *ah, u32 flags)
{
	return 0;
}

static int accept_pd(struct ib_pd *pd, struct ib_udata *user)
{
	return 0;
}

/* These three are never called, but without them the kernel gives the device no ib_mad. */
static struct ib_mr *get_dma_mr(struct ib_pd *pd, int access)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static struct ib_mr *reg_user_mr(struct ib_pd *pd, u64 start, u64 length, u64 address, int access,
				 struct ib_udata *user)
{
	return ERR_PTR(-EOPNOTSUPP);
}

static int dereg_mr(struct ib_mr *mr, struct ib_udata *user)
{
	return 0;
}

/* Without this, a device cannot change network namespace. */
static void disassociate_ucontext(struct ib_ucontext *context)
{
}

static int query_device(struct ib_device *device, struct ib_device_attr *attr,
			struct ib_udata *user)
{
	attr->sys_image_guid = device->node_guid;
	attr->kernel_cap_flags = IBK_LOCAL_DMA_LKEY;
	attr->max_pkeys = 1;
	return 0;
}

static int query_port(struct ib_device *device, u32 number, struct ib_port_attr *attr)
{
	struct hca *hca = to_hca(device);
	const struct ib_port_info *port = &hca->port;

	atomic_inc(&hca->port_queries);
	while (READ_ONCE(hca->stuck))
		msleep(20);
	if (hca->port_error)
		return -hca->port_error;
	attr->state = port->linkspeed_portstate & 0xf;
	attr->phys_state = IB_PORT_PHYS_STATE_LINK_UP;
	attr->lid = be16_to_cpu(port->lid);
	attr->sm_lid = be16_to_cpu(port->sm_lid);
	attr->port_cap_flags = be32_to_cpu(port->cap_mask);
	attr->max_mtu = attr->active_mtu = IB_MTU_4096;
	attr->active_width = IB_WIDTH_4X;
	attr->active_speed = IB_SPEED_QDR;
	attr->gid_tbl_len = attr->pkey_tbl_len = 1;
	return 0;
}

/* Opening an issm device sets IsSM this way. */
static int modify_port(struct ib_device *device, u32 number, int mask, struct ib_port_modify *how)
{
	to_hca(device)->port.cap_mask |= cpu_to_be32(how->set_port_cap_mask);
	to_hca(device)->port.cap_mask &= ~cpu_to_be32(how->clr_port_cap_mask);
	return 0;
}

static int get_port_immutable(struct ib_device *device, u32 number, struct ib_port_immutable *port)
{
	port->gid_tbl_len = port->pkey_tbl_len = 1;
	port->core_cap_flags = RDMA_CORE_PORT_IBA_IB;
	port->max_mad_size = IB_MGMT_MAD_SIZE;
	return 0;
}

static int query_gid(struct ib_device *device, u32 number, int index, union ib_gid *gid)
{
	gid->global.subnet_prefix = to_hca(device)->port.gid_prefix;
	gid->global.interface_id = device->node_guid;
	return 0;
}

static int query_pkey(struct ib_device *device, u32 number, u16 index, u16 *pkey)
{
	*pkey = IB_DEFAULT_PKEY_FULL;
	return 0;
}

static void set_port_info(struct hca *hca, const struct ib_port_info *wanted)
{
	struct ib_event event = { .device = &hca->ib, .event = IB_EVENT_LID_CHANGE };
	struct ib_port_info *port = &hca->port;

	port->gid_prefix = wanted->gid_prefix;
	port->lid = wanted->lid;
	port->sm_lid = wanted->sm_lid;
	port->neighbormtu_mastersmsl = wanted->neighbormtu_mastersmsl;
	if (wanted->linkspeed_portstate & 0xf)
		port->linkspeed_portstate =
			(port->linkspeed_portstate & 0xf0) | (wanted->linkspeed_portstate & 0xf);
	event.element.port_num = 1;
	ib_dispatch_event(&event);
}

/* The subnet management agent. Returns whether it knows the attribute. */
static bool answer_smp(struct hca *hca, struct ib_smp *smp)
{
	struct ib_node_info node = {
		.base_version = 1,
		.class_version = 1,
		.node_type = RDMA_NODE_IB_CA,
		.num_ports = 1,
		.sys_guid = hca->ib.node_guid,
		.node_guid = hca->ib.node_guid,
		.port_guid = hca->ib.node_guid,
		.partition_cap = cpu_to_be16(1),
		.local_port_num = 1,
	};

	if (smp->attr_id == IB_SMP_ATTR_PORT_INFO && smp->method == IB_MGMT_METHOD_SET)
		set_port_info(hca, (void *)smp->data);
	memset(smp->data, 0, sizeof(smp->data));
	if (smp->attr_id == IB_SMP_ATTR_NODE_INFO)
		memcpy(smp->data, &node, sizeof(node));
	else if (smp->attr_id == IB_SMP_ATTR_NODE_DESC)
		memcpy(smp->data, hca->ib.node_desc, sizeof(smp->data));
	else if (smp->attr_id == IB_SMP_ATTR_PORT_INFO)
		memcpy(smp->data, &hca->port, sizeof(hca->port));
	else if (smp->attr_id == IB_SMP_ATTR_PKEY_TABLE)
		*(__be16 *)smp->data = cpu_to_be16(IB_DEFAULT_PKEY_FULL);
	else
		return false;
	return true;
}

/* The performance management agent. It ignores resets. */
static bool answer_pma(struct hca *hca, struct ib_mad *mad)
{
	void *data = mad->data + PMA_DATA_OFFSET;

	memset(mad->data, 0, sizeof(mad->data));
	if (mad->mad_hdr.attr_id == IB_PMA_CLASS_PORT_INFO) {
		struct ib_class_port_info *info = data;

		info->base_version = info->class_version = 1;
		info->capability_mask = IB_PMA_CLASS_CAP_EXT_WIDTH;
	} else if (mad->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS) {
		struct ib_pma_portcounters *counters = data;

		counters->port_select = 1;
		counters->symbol_error_counter = cpu_to_be16(hca->symbol_errors);
		counters->link_downed_counter = hca->link_downed;
	} else if (mad->mad_hdr.attr_id == IB_PMA_PORT_COUNTERS_EXT) {
		struct ib_pma_portcounters_ext *counters = data;

		counters->port_select = 1;
		counters->port_xmit_data = cpu_to_be64(hca->xmit_data);
	} else {
		return false;
	}
	return true;
}

static int process_mad(struct ib_device *device, int flags, u32 number, const struct ib_wc *wc,
		       const struct ib_grh *grh, const struct ib_mad *in, struct ib_mad *out,
		       size_t *size, u16 *pkey_index)
{
	const struct ib_mad_hdr *header = &in->mad_hdr;
	bool directed = header->mgmt_class == IB_MGMT_CLASS_SUBN_DIRECTED_ROUTE;
	bool smp = directed || header->mgmt_class == IB_MGMT_CLASS_SUBN_LID_ROUTED;
	struct hca *hca = to_hca(device);
	bool known;

	/* Success with no reply passes the datagram on to whoever registered for it. */
	if (header->method != IB_MGMT_METHOD_GET && header->method != IB_MGMT_METHOD_SET)
		return IB_MAD_RESULT_SUCCESS;
	if (smp ? header->attr_id == IB_SMP_ATTR_SM_INFO :
		  header->mgmt_class != IB_MGMT_CLASS_PERF_MGMT)
		return IB_MAD_RESULT_SUCCESS;

	atomic_inc(&hca->agent_queries);
	*out = *in;
	known = smp ? answer_smp(hca, (void *)out) : answer_pma(hca, out);
	out->mad_hdr.method = IB_MGMT_METHOD_GET_RESP;
	out->mad_hdr.status = cpu_to_be16(known ? 0 : IB_MGMT_MAD_STATUS_UNSUPPORTED_METHOD_ATTRIB);
	if (directed)
		out->mad_hdr.status |= IB_SMP_DIRECTION;
	return IB_MAD_RESULT_SUCCESS | IB_MAD_RESULT_REPLY;
}

static const struct ib_device_ops hca_ops = {
	.owner = THIS_MODULE,
	.driver_id = RDMA_DRIVER_UNKNOWN,
	.alloc_pd = accept_pd,
	.create_ah = create_ah,
	.create_cq = create_cq,
	.create_qp = create_qp,
	.dealloc_pd = accept_pd,
	.dereg_mr = dereg_mr,
	.destroy_ah = destroy_ah,
	.destroy_cq = destroy_cq,
	.destroy_qp = destroy_qp,
	.disassociate_ucontext = disassociate_ucontext,
	.get_dma_mr = get_dma_mr,
	.get_port_immutable = get_port_immutable,
	.modify_port = modify_port,
	.modify_qp = modify_qp,
	.poll_cq = poll_cq,
	.post_recv = post_recv,
	.post_send = post_send,
	.process_mad = process_mad,
	.query_ah = query_ah,
	.query_device = query_device,
	.query_gid = query_gid,
	.query_pkey = query_pkey,
	.query_port = query_port,
	.query_qp = query_qp,
	.reg_user_mr = reg_user_mr,
	.req_notify_cq = req_notify_cq,
	INIT_RDMA_OBJ_SIZE(ib_ah, ah, ib),
	INIT_RDMA_OBJ_SIZE(ib_cq, cq, ib),
	INIT_RDMA_OBJ_SIZE(ib_pd, pd, ib),
	INIT_RDMA_OBJ_SIZE(ib_qp, qp, ib),
};

/* It shares the protection domain and completion queue that ib_mad has made. */
static int add_qp(void *data, u64 type)
{
	struct hca *hca = data;
	const struct ib_qp *general = &hca->qps[1]->ib;
	struct ib_qp_init_attr attr = {
		.qp_type = type,
		.send_cq = general->send_cq,
		.recv_cq = general->recv_cq,
	};
	struct ib_qp *qp;

	if (hca->n_added_qps == MOST_ADDED_QPS)
		return -ENOSPC;
	qp = ib_create_qp(general->pd, &attr);
	if (IS_ERR(qp))
		return PTR_ERR(qp);
	hca->added_qps[hca->n_added_qps++] = qp;
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(add_qp_fops, NULL, add_qp, "%llu\n");

enum fault {
	FAULT_LASTING = 1,
	FAULT_RECOVERED,
	FAULT_ON_PORT
};

static int report_fault(void *data, u64 fault)
{
	struct hca *hca = data;

	devlink_health_report(fault == FAULT_ON_PORT ? hca->port_reporter : hca->reporter, "fault",
			      NULL);
	if (fault == FAULT_RECOVERED) {
		devlink_health_reporter_state_update(hca->reporter,
						     DEVLINK_HEALTH_REPORTER_STATE_HEALTHY);
		devlink_health_reporter_recovery_done(hca->reporter);
	}
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(fault_fops, NULL, report_fault, "%llu\n");

static int get_devlink_busy(void *data, u64 *busy)
{
	*busy = READ_ONCE(((struct hca *)data)->devlink_busy);
	return 0;
}

static int set_devlink_busy(void *data, u64 busy)
{
	struct hca *hca = data;

	if (!busy) {
		WRITE_ONCE(hca->devlink_busy, false);
		return 0;
	}
	devl_lock(hca->devlink);
	WRITE_ONCE(hca->devlink_busy, true);
	while (READ_ONCE(hca->devlink_busy))
		msleep(20);
	devl_unlock(hca->devlink);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(devlink_busy_fops, get_devlink_busy, set_devlink_busy, "%llu\n");

static int add_devlink(struct hca *hca)
{
	static const struct devlink_health_reporter_ops reporter_ops = { .name = "fw_fatal" };
	static const struct devlink_health_reporter_ops port_reporter_ops = { .name = "tx" };
	static const struct devlink_ops devlink_ops;

	hca->devlink = devlink_alloc(&devlink_ops, 0, hca->ib.dev.parent);
	if (!hca->devlink)
		return -ENOMEM;
	/* These fail only for want of memory. */
	WARN_ON(devlink_port_register(hca->devlink, &hca->devlink_port, 1));
	devlink_port_type_ib_set(&hca->devlink_port, NULL);
	hca->reporter = devlink_health_reporter_create(hca->devlink, &reporter_ops, 0, NULL);
	hca->port_reporter = devlink_port_health_reporter_create(&hca->devlink_port,
								 &port_reporter_ops, 0, NULL);
	WARN_ON(IS_ERR(hca->reporter) || IS_ERR(hca->port_reporter));
	devlink_register(hca->devlink);
	return 0;
}

static void remove_devlink(struct hca *hca)
{
	devlink_unregister(hca->devlink);
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 3, 0)
	devlink_health_reporter_destroy(hca->port_reporter);
#else
	devlink_port_health_reporter_destroy(hca->port_reporter);
#endif
	devlink_health_reporter_destroy(hca->reporter);
	devlink_port_type_clear(&hca->devlink_port);
	devlink_port_unregister(&hca->devlink_port);
	devlink_free(hca->devlink);
}

static void add_controls(struct hca *hca)
{
	struct dentry *dir = debugfs_create_dir(dev_name(&hca->ib.dev), root);

	debugfs_create_u16("symbol_errors", 0600, dir, &hca->symbol_errors);
	debugfs_create_u8("link_downed", 0600, dir, &hca->link_downed);
	debugfs_create_u64("xmit_data", 0600, dir, &hca->xmit_data);
	debugfs_create_atomic_t("port_queries", 0600, dir, &hca->port_queries);
	debugfs_create_atomic_t("agent_queries", 0600, dir, &hca->agent_queries);
	debugfs_create_u8("port_error", 0600, dir, &hca->port_error);
	debugfs_create_bool("stuck", 0600, dir, &hca->stuck);
	debugfs_create_bool("deaf", 0600, dir, &hca->deaf);
	debugfs_create_file_unsafe("add_qp", 0200, dir, hca, &add_qp_fops);
	debugfs_create_file_unsafe("fault", 0200, dir, hca, &fault_fops);
	debugfs_create_file_unsafe("devlink_busy", 0600, dir, hca, &devlink_busy_fops);
}

static int millidegrees;
module_param(millidegrees, int, 0444);

static ssize_t temp1_input_show(struct device *dev, struct device_attribute *attribute, char *text)
{
	return sysfs_emit(text, "%d\n", millidegrees);
}

static DEVICE_ATTR_RO(temp1_input);
static struct attribute *sensor_attrs[] = { &dev_attr_temp1_input.attr, NULL };
ATTRIBUTE_GROUPS(sensor);

static void publish_hca(int index, struct hca *value)
{
	spin_lock_irq(&lock);
	hcas[index] = value;
	spin_unlock_irq(&lock);
}

static int add_hca(int index, struct device *parent)
{
	struct hca *hca = ib_alloc_device(hca, ib);
	int result;

	if (!hca)
		return -ENOMEM;
	hca->index = index;
	hca->port = (struct ib_port_info){
		.gid_prefix = cpu_to_be64(0xfe80ULL << 48),
		.local_port_num = 1,
		.link_width_enabled = IB_WIDTH_4X,
		.link_width_supported = IB_WIDTH_4X,
		.link_width_active = IB_WIDTH_4X,
		.linkspeed_portstate = IB_SPEED_QDR << 4 | IB_PORT_INIT,
		.portphysstate_linkdown = IB_PORT_PHYS_STATE_LINK_UP << 4,
		.linkspeedactive_enabled = IB_SPEED_QDR << 4 | IB_SPEED_QDR,
		.neighbormtu_mastersmsl = IB_MTU_4096 << 4,
		.vlcap_inittype = 1 << 4,
		.inittypereply_mtucap = IB_MTU_4096,
		.operationalvl_pei_peo_fpi_fpo = 1 << 4,
		.guid_cap = 1,
	};
	hca->ib.dev.parent = parent;
	hca->ib.node_type = RDMA_NODE_IB_CA;
	hca->ib.node_guid = cpu_to_be64(FIRST_GUID + index);
	hca->ib.phys_port_cnt = 1;
	hca->ib.num_comp_vectors = 1;
	snprintf(hca->ib.node_desc, sizeof(hca->ib.node_desc), "host%d HCA-1", index);
	ib_set_device_ops(&hca->ib, &hca_ops);

	result = add_devlink(hca);
	if (!result) {
		result = ib_register_device(&hca->ib, "fake%d", NULL);
		if (result)
			remove_devlink(hca);
	}
	if (result) {
		ib_dealloc_device(&hca->ib);
		return result;
	}
	if (millidegrees)
		hca->hwmon = hwmon_device_register_with_groups(parent, "fake", NULL, sensor_groups);
	add_controls(hca);
	publish_hca(index, hca);
	return 0;
}

static void remove_hcas(void)
{
	debugfs_remove_recursive(root);
	for (int i = 0; i < ARRAY_SIZE(hcas); i++) {
		struct hca *hca = hcas[i];

		if (!hca)
			continue;
		publish_hca(i, NULL);
		while (hca->n_added_qps)
			ib_destroy_qp(hca->added_qps[--hca->n_added_qps]);
		if (!IS_ERR_OR_NULL(hca->hwmon))
			hwmon_device_unregister(hca->hwmon);
		remove_devlink(hca);
		ib_unregister_device(&hca->ib);
		ib_dealloc_device(&hca->ib);
	}
}

static int __init add_hcas(void)
{
	struct pci_dev *parent = NULL;
	int result = 0;

	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	for (int i = 0; i < ARRAY_SIZE(hcas) && !result; i++) {
		parent = pci_get_device(PCI_VENDOR_ID_REDHAT_QUMRANET, PCI_ANY_ID, parent);
		result = parent ? add_hca(i, &parent->dev) : -ENODEV;
	}
	pci_dev_put(parent);
	if (result)
		remove_hcas();
	return result;
}

module_init(add_hcas);
module_exit(remove_hcas);
MODULE_DESCRIPTION("Two InfiniBand adapters that carry only management datagrams, for tests");
MODULE_LICENSE("Dual MIT/GPL");
