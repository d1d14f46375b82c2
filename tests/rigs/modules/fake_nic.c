// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * An Ethernet interface that carries no traffic and tells ethtool and DCB whatever a
 * test wants. It is for a throw-away VM: never load it on a host.
 *
 *	ip link add eth0 type fake_nic
 *
 * Set the carrier with "ip link", pause with "ethtool -A", and PFC, ETS, buffers and the DSCP
 * map with "dcb". The rest is in debugfs, under fake_nic/NAME/ (the name at creation):
 *
 *	driver, bus_info	what "ethtool -i" says
 *	stats			"name: value" lines, as "ethtool -S" prints them
 *	eeprom			the module's memory, as "ethtool -m raw on" prints it
 *	eeprom_seen		a byte for each of those, which becomes 1 when that one is read
 *	speed, lanes, fec	Mb/s, a count, and an ETHTOOL_FEC_* bit
 *	down_state, down_substate	why there is no carrier; state 255 gives no reason
 *	counters/NAME		the standard statistics; all ones means "not reported"
 *	pfc_sent/N, pfc_received/N	DCB's requests and indications for priority N
 *	ops/OP/block		while 1, the operation sleeps in state D
 *	ops/OP/delay_ms, errno	it takes this long, and then fails so (if it can fail)
 *	ops/OP/calls		how often it was called
 *
 * The first four files are write-only. OP is link, reason, names, stats, standard, eeprom or dcb.
 * With nothing in "eeprom", the cage is empty.
 */
#include <linux/debugfs.h>
#include <linux/delay.h>
#include <linux/etherdevice.h>
#include <linux/ethtool.h>
#include <linux/module.h>
#include <linux/version.h>
#include <net/dcbnl.h>
#include <net/rtnetlink.h>

#define MAX_STATS 8192
#define MAX_BLOB (MAX_STATS * 64)
#define MAX_EEPROM 4096
#define PRIORITIES IEEE_8021QAZ_MAX_TCS

enum op_id {
	OP_LINK,
	OP_REASON,
	OP_NAMES,
	OP_STATS,
	OP_STANDARD,
	OP_EEPROM,
	OP_DCB,
	OP_COUNT
};

static const char *const op_names[OP_COUNT] = {
	"link", "reason", "names", "stats", "standard", "eeprom", "dcb",
};

struct op {
	atomic_t calls;
	u32 delay_ms, error;
	bool block;
};

/* A file's content. It changes all at once, when the writer closes the file. */
struct blob {
	char *data;
	size_t size;
};

struct draft {
	size_t size;
	char data[MAX_BLOB + 1];
};

struct nic {
	struct dentry *dir;
	struct op ops[OP_COUNT];
	struct blob driver, bus_info, stats, eeprom;
	u8 eeprom_seen[MAX_EEPROM];
	struct debugfs_blob_wrapper eeprom_seen_file;

	/* "stats" as last parsed. Guarded by rtnl_lock. */
	int stat_count;
	char stat_names[MAX_STATS][ETH_GSTRING_LEN];
	u64 stat_values[MAX_STATS];

	u32 speed, lanes, fec, link_down_events;
	u8 down_state, down_substate;
	u64 tx_pause, rx_pause, fcs_errors, symbol_errors;
	u64 corrected_blocks, uncorrectable_blocks, corrected_bits;
	u64 pfc_sent[PRIORITIES], pfc_received[PRIORITIES];

	struct ethtool_pauseparam pause;
	struct ieee_pfc pfc;
	struct ieee_ets ets;
	struct dcbnl_buffer buffer;
	u8 dcbx;
};

static struct dentry *root;
static DEFINE_MUTEX(blob_lock);
static DECLARE_WAIT_QUEUE_HEAD(unblocked);

/* Stands for a firmware command. Returns 0 or a negative errno. */
static int run_op(struct nic *nic, enum op_id id)
{
	struct op *op = &nic->ops[id];

	atomic_inc(&op->calls);
	wait_event(unblocked, !READ_ONCE(op->block));
	if (op->delay_ms)
		msleep(op->delay_ms);
	return -(int)min_t(u32, op->error, MAX_ERRNO);
}

static int block_get(void *op, u64 *value)
{
	*value = ((struct op *)op)->block;
	return 0;
}

static int block_set(void *op, u64 value)
{
	WRITE_ONCE(((struct op *)op)->block, value);
	wake_up_all(&unblocked);
	return 0;
}

DEFINE_DEBUGFS_ATTRIBUTE(block_fops, block_get, block_set, "%llu\n");

static int blob_open(struct inode *inode, struct file *file)
{
	if (file->f_mode & FMODE_READ)
		return -EACCES;
	file->private_data = kvzalloc(sizeof(struct draft), GFP_KERNEL);
	return file->private_data ? 0 : -ENOMEM;
}

static ssize_t blob_write(struct file *file, const char __user *from, size_t size, loff_t *offset)
{
	struct draft *draft = file->private_data;

	if (size > MAX_BLOB - draft->size)
		return -EFBIG;
	if (copy_from_user(draft->data + draft->size, from, size))
		return -EFAULT;
	draft->size += size;
	return size;
}

static int blob_release(struct inode *inode, struct file *file)
{
	struct draft *draft = file->private_data;
	struct blob *blob = inode->i_private;

	/* debugfs calls release even after the file is removed, when the blob has gone too. */
	if (!debugfs_file_get(file->f_path.dentry)) {
		char *data = kvmalloc(draft->size + 1, GFP_KERNEL);

		mutex_lock(&blob_lock);
		kvfree(blob->data);
		blob->data = data ? memcpy(data, draft->data, draft->size + 1) : NULL;
		blob->size = data ? draft->size : 0;
		mutex_unlock(&blob_lock);
		debugfs_file_put(file->f_path.dentry);
	}
	kvfree(draft);
	return 0;
}

static const struct file_operations blob_fops = {
	.owner = THIS_MODULE,
	.open = blob_open,
	.write = blob_write,
	.release = blob_release,
};

static void copy_first_line(char *to, size_t size, const struct blob *blob)
{
	mutex_lock(&blob_lock);
	if (blob->size)
		snprintf(to, size, "%.*s", (int)strcspn(blob->data, "\n"), blob->data);
	mutex_unlock(&blob_lock);
}

static void get_drvinfo(struct net_device *dev, struct ethtool_drvinfo *info)
{
	struct nic *nic = netdev_priv(dev);

	strscpy(info->driver, KBUILD_MODNAME, sizeof(info->driver));
	copy_first_line(info->driver, sizeof(info->driver), &nic->driver);
	copy_first_line(info->bus_info, sizeof(info->bus_info), &nic->bus_info);
}

/* The value follows the last colon: bnxt_en's names hold one too. Other lines are skipped. */
static void parse_stat(struct nic *nic, char *line)
{
	char *colon = strrchr(line, ':');

	if (!colon || kstrtou64(strim(colon + 1), 10, &nic->stat_values[nic->stat_count]))
		return;
	*colon = '\0';
	/* As in the real interface, a name that fills its slot has no terminator. */
	line = strim(line);
	memcpy_and_pad(nic->stat_names[nic->stat_count++], ETH_GSTRING_LEN, line, strlen(line), 0);
}

/* The kernel sizes its buffer from this and keeps rtnl_lock, so only here may the count change. */
static int get_sset_count(struct net_device *dev, int set)
{
	struct nic *nic = netdev_priv(dev);
	char line[128];

	if (set != ETH_SS_STATS)
		return -EOPNOTSUPP;
	nic->stat_count = 0;
	mutex_lock(&blob_lock);
	for (size_t at = 0; at < nic->stats.size && nic->stat_count < MAX_STATS;) {
		size_t length = strcspn(nic->stats.data + at, "\n");

		strscpy(line, nic->stats.data + at, min(length + 1, sizeof(line)));
		parse_stat(nic, line);
		at += length + 1;
	}
	mutex_unlock(&blob_lock);
	/* The kernel logs a warning if asked to read an empty set. */
	return nic->stat_count ? nic->stat_count : -EOPNOTSUPP;
}

static void get_strings(struct net_device *dev, u32 set, u8 *names)
{
	struct nic *nic = netdev_priv(dev);

	run_op(nic, OP_NAMES);
	if (set == ETH_SS_STATS)
		memcpy(names, nic->stat_names, nic->stat_count * ETH_GSTRING_LEN);
}

static void get_ethtool_stats(struct net_device *dev, struct ethtool_stats *stats, u64 *values)
{
	struct nic *nic = netdev_priv(dev);

	/* This cannot report failure: the caller gets zeros. */
	if (!run_op(nic, OP_STATS))
		memcpy(values, nic->stat_values, nic->stat_count * sizeof(*values));
}

static int get_link_ksettings(struct net_device *dev, struct ethtool_link_ksettings *link)
{
	struct nic *nic = netdev_priv(dev);
	bool up = netif_carrier_ok(dev);

	link->base.speed = up ? nic->speed : SPEED_UNKNOWN;
	link->base.duplex = up ? DUPLEX_FULL : DUPLEX_UNKNOWN;
	link->base.port = PORT_FIBRE;
	link->lanes = nic->lanes;
	return run_op(nic, OP_LINK);
}

static int get_link_ext_state(struct net_device *dev, struct ethtool_link_ext_state_info *info)
{
	struct nic *nic = netdev_priv(dev);

	if (netif_carrier_ok(dev) || nic->down_state == U8_MAX)
		return -ENODATA;
	info->link_ext_state = nic->down_state;
	info->__link_ext_substate = nic->down_substate;
	return run_op(nic, OP_REASON);
}

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
static void get_link_ext_stats(struct net_device *dev, struct ethtool_link_ext_stats *stats)
{
	stats->link_down_events = ((struct nic *)netdev_priv(dev))->link_down_events;
}
#endif

static void get_pauseparam(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	struct nic *nic = netdev_priv(dev);

	pause->rx_pause = nic->pause.rx_pause;
	pause->tx_pause = nic->pause.tx_pause;
}

static int set_pauseparam(struct net_device *dev, struct ethtool_pauseparam *pause)
{
	((struct nic *)netdev_priv(dev))->pause = *pause;
	return 0;
}

static void get_pause_stats(struct net_device *dev, struct ethtool_pause_stats *stats)
{
	struct nic *nic = netdev_priv(dev);

	if (run_op(nic, OP_STANDARD))
		return;
	stats->tx_pause_frames = nic->tx_pause;
	stats->rx_pause_frames = nic->rx_pause;
}

static int get_fecparam(struct net_device *dev, struct ethtool_fecparam *fec)
{
	fec->fec = ETHTOOL_FEC_AUTO;
	fec->active_fec = ((struct nic *)netdev_priv(dev))->fec;
	return 0;
}

static void get_fec_stats(struct net_device *dev, struct ethtool_fec_stats *stats)
{
	struct nic *nic = netdev_priv(dev);

	if (run_op(nic, OP_STANDARD))
		return;
	stats->corrected_blocks.total = nic->corrected_blocks;
	stats->uncorrectable_blocks.total = nic->uncorrectable_blocks;
	stats->corrected_bits.total = nic->corrected_bits;
}

static void get_eth_mac_stats(struct net_device *dev, struct ethtool_eth_mac_stats *stats)
{
	struct nic *nic = netdev_priv(dev);

	if (!run_op(nic, OP_STANDARD))
		stats->FrameCheckSequenceErrors = nic->fcs_errors;
}

static void get_eth_phy_stats(struct net_device *dev, struct ethtool_eth_phy_stats *stats)
{
	struct nic *nic = netdev_priv(dev);

	if (!run_op(nic, OP_STANDARD))
		stats->SymbolErrorDuringCarrier = nic->symbol_errors;
}

/* Upper page N is at 128 * (N + 1), and an SFP's second address is at 256. */
static int get_module_eeprom_by_page(struct net_device *dev,
				     const struct ethtool_module_eeprom *request,
				     struct netlink_ext_ack *extack)
{
	struct nic *nic = netdev_priv(dev);
	size_t at = request->offset + 128 * request->page + (request->i2c_address == 0x51) * 256;
	int result = run_op(nic, OP_EEPROM);

	if (result)
		return result;
	mutex_lock(&blob_lock);
	if (request->bank || at + request->length > min_t(size_t, nic->eeprom.size, MAX_EEPROM)) {
		result = nic->eeprom.size ? -EINVAL : -EIO;
	} else {
		memcpy(request->data, nic->eeprom.data + at, request->length);
		memset(nic->eeprom_seen + at, 1, request->length);
		result = request->length;
	}
	mutex_unlock(&blob_lock);
	return result;
}

static const struct ethtool_ops nic_ethtool_ops = {
	.cap_link_lanes_supported = true,
	.get_drvinfo = get_drvinfo,
	.get_sset_count = get_sset_count,
	.get_strings = get_strings,
	.get_ethtool_stats = get_ethtool_stats,
	.get_link = ethtool_op_get_link,
	.get_link_ksettings = get_link_ksettings,
	.get_link_ext_state = get_link_ext_state,
#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 2, 0)
	.get_link_ext_stats = get_link_ext_stats,
#endif
	.get_pauseparam = get_pauseparam,
	.set_pauseparam = set_pauseparam,
	.get_pause_stats = get_pause_stats,
	.get_fecparam = get_fecparam,
	.get_fec_stats = get_fec_stats,
	.get_eth_mac_stats = get_eth_mac_stats,
	.get_eth_phy_stats = get_eth_phy_stats,
	.get_module_eeprom_by_page = get_module_eeprom_by_page,
};

static int get_pfc(struct net_device *dev, struct ieee_pfc *pfc)
{
	struct nic *nic = netdev_priv(dev);

	*pfc = nic->pfc;
	pfc->pfc_cap = PRIORITIES;
	memcpy(pfc->requests, nic->pfc_sent, sizeof(pfc->requests));
	memcpy(pfc->indications, nic->pfc_received, sizeof(pfc->indications));
	return run_op(nic, OP_DCB);
}

/* DCB settings that are only stored and given back. */
#define DCB_ACCESSOR(name, type, statement)                                                        \
	static int name(struct net_device *dev, type *value)                                       \
	{                                                                                          \
		struct nic *nic = netdev_priv(dev);                                                \
		statement;                                                                         \
		return 0;                                                                          \
	}

DCB_ACCESSOR(set_pfc, struct ieee_pfc, nic->pfc = *value)
DCB_ACCESSOR(get_ets, struct ieee_ets, *value = nic->ets)
DCB_ACCESSOR(set_ets, struct ieee_ets, nic->ets = *value)
DCB_ACCESSOR(get_buffer, struct dcbnl_buffer, *value = nic->buffer)
DCB_ACCESSOR(set_buffer, struct dcbnl_buffer, nic->buffer = *value)

static u8 get_dcbx(struct net_device *dev)
{
	return ((struct nic *)netdev_priv(dev))->dcbx;
}

static u8 set_dcbx(struct net_device *dev, u8 mode)
{
	((struct nic *)netdev_priv(dev))->dcbx = mode;
	return 0;
}

/* With no hook for it, the kernel keeps the APP (DSCP) table itself. */
static const struct dcbnl_rtnl_ops nic_dcb_ops = {
	.ieee_getpfc = get_pfc,
	.ieee_setpfc = set_pfc,
	.ieee_getets = get_ets,
	.ieee_setets = set_ets,
	.dcbnl_getbuffer = get_buffer,
	.dcbnl_setbuffer = set_buffer,
	.getdcbx = get_dcbx,
	.setdcbx = set_dcbx,
};

static void add_counter(struct dentry *dir, const char *name, u64 *value)
{
	*value = ETHTOOL_STAT_NOT_SET;
	debugfs_create_u64(name, 0600, dir, value);
}

static void add_priorities(struct nic *nic, const char *name, u64 *values)
{
	struct dentry *dir = debugfs_create_dir(name, nic->dir);

	for (int i = 0; i < PRIORITIES; i++)
		debugfs_create_u64((char[]){ '0' + i, '\0' }, 0600, dir, &values[i]);
}

static int nic_init(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);
	struct dentry *dir;

	nic->dir = debugfs_create_dir(dev->name, root);
	if (IS_ERR(nic->dir))
		return PTR_ERR(nic->dir);
	debugfs_create_file("driver", 0200, nic->dir, &nic->driver, &blob_fops);
	debugfs_create_file("bus_info", 0200, nic->dir, &nic->bus_info, &blob_fops);
	debugfs_create_file("stats", 0200, nic->dir, &nic->stats, &blob_fops);
	debugfs_create_file("eeprom", 0200, nic->dir, &nic->eeprom, &blob_fops);
	nic->eeprom_seen_file.data = nic->eeprom_seen;
	nic->eeprom_seen_file.size = MAX_EEPROM;
	debugfs_create_blob("eeprom_seen", 0400, nic->dir, &nic->eeprom_seen_file);
	debugfs_create_u32("speed", 0600, nic->dir, &nic->speed);
	debugfs_create_u32("lanes", 0600, nic->dir, &nic->lanes);
	debugfs_create_u32("fec", 0600, nic->dir, &nic->fec);
	debugfs_create_u8("down_state", 0600, nic->dir, &nic->down_state);
	debugfs_create_u8("down_substate", 0600, nic->dir, &nic->down_substate);
	add_priorities(nic, "pfc_sent", nic->pfc_sent);
	add_priorities(nic, "pfc_received", nic->pfc_received);

	dir = debugfs_create_dir("counters", nic->dir);
	debugfs_create_u32("link_down_events", 0600, dir, &nic->link_down_events);
	add_counter(dir, "tx_pause", &nic->tx_pause);
	add_counter(dir, "rx_pause", &nic->rx_pause);
	add_counter(dir, "fcs_errors", &nic->fcs_errors);
	add_counter(dir, "symbol_errors", &nic->symbol_errors);
	add_counter(dir, "corrected_blocks", &nic->corrected_blocks);
	add_counter(dir, "uncorrectable_blocks", &nic->uncorrectable_blocks);
	add_counter(dir, "corrected_bits", &nic->corrected_bits);

	dir = debugfs_create_dir("ops", nic->dir);
	for (int i = 0; i < OP_COUNT; i++) {
		struct dentry *op = debugfs_create_dir(op_names[i], dir);

		debugfs_create_file_unsafe("block", 0600, op, &nic->ops[i], &block_fops);
		debugfs_create_u32("delay_ms", 0600, op, &nic->ops[i].delay_ms);
		debugfs_create_u32("errno", 0600, op, &nic->ops[i].error);
		debugfs_create_atomic_t("calls", 0600, op, &nic->ops[i].calls);
	}
	return 0;
}

static void nic_uninit(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);

	debugfs_remove_recursive(nic->dir);
	kvfree(nic->driver.data);
	kvfree(nic->bus_info.data);
	kvfree(nic->stats.data);
	kvfree(nic->eeprom.data);
}

static netdev_tx_t nic_transmit(struct sk_buff *skb, struct net_device *dev)
{
	dev_consume_skb_any(skb);
	return NETDEV_TX_OK;
}

static int nic_change_carrier(struct net_device *dev, bool up)
{
	if (up)
		netif_carrier_on(dev);
	else
		netif_carrier_off(dev);
	return 0;
}

static const struct net_device_ops nic_netdev_ops = {
	.ndo_init = nic_init,
	.ndo_uninit = nic_uninit,
	.ndo_start_xmit = nic_transmit,
	.ndo_change_carrier = nic_change_carrier,
	.ndo_set_mac_address = eth_mac_addr,
};

static void nic_setup(struct net_device *dev)
{
	struct nic *nic = netdev_priv(dev);

	ether_setup(dev);
	eth_hw_addr_random(dev);
	dev->max_mtu = 9978;
	dev->needs_free_netdev = true;
	dev->netdev_ops = &nic_netdev_ops;
	dev->ethtool_ops = &nic_ethtool_ops;
	dev->dcbnl_ops = &nic_dcb_ops;

	nic->speed = SPEED_400000;
	nic->lanes = 4;
	nic->fec = ETHTOOL_FEC_RS;
	nic->down_state = U8_MAX;
	nic->ets.ets_cap = PRIORITIES;
	nic->dcbx = DCB_CAP_DCBX_HOST | DCB_CAP_DCBX_VER_IEEE;
}

static struct rtnl_link_ops nic_link_ops = {
	.kind = KBUILD_MODNAME,
	.priv_size = sizeof(struct nic),
	.setup = nic_setup,
};

static int __init fake_nic_init(void)
{
	int result;

	root = debugfs_create_dir(KBUILD_MODNAME, NULL);
	result = rtnl_link_register(&nic_link_ops);
	if (result)
		debugfs_remove(root);
	return result;
}

static void __exit fake_nic_exit(void)
{
	rtnl_link_unregister(&nic_link_ops);
	debugfs_remove(root);
}

module_init(fake_nic_init);
module_exit(fake_nic_exit);
MODULE_DESCRIPTION("A scriptable Ethernet interface, for tests");
MODULE_LICENSE("Dual MIT/GPL");
