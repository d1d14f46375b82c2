/* The port collector's column tables. */
#include <fnmatch.h>

#include "access/sysfs/parse.h"
#include "port/hw_counters.h"
#include "rows/pod.h"
#include "rows/port.h"

const char *const function_names[] = {
	[FUNCTION_UNKNOWN] = "",
	[FUNCTION_PHYSICAL] = "physical",
	[FUNCTION_VIRTUAL] = "virtual",
	[FUNCTION_SMI] = "smi",
	[FUNCTION_MANAGEMENT] = "management",
	[FUNCTION_SOFTWARE] = "software",
	[FUNCTION_REPRESENTOR] = "representor",
	NULL,
};

const char *const link_layer_names[] = {
	[LINK_LAYER_UNREAD] = "",
	[LINK_LAYER_INFINIBAND] = "InfiniBand",
	[LINK_LAYER_ETHERNET] = "Ethernet",
	[LINK_LAYER_OTHER] = "Unknown",
	NULL,
};

static const struct label host_details[] = {
	{ LABEL("memlock", LABEL_NUMBER, host_row, memlock),
	  .help = "The bytes that the command itself may lock, if that is limited and is not just "
		  "its own container's limit." },
	{ 0 },
};

const struct table host_table = {
	.name = "host",
	.help = "One row, if the devices could be listed.",
	.prefix = "rdma_",
	.row_size = sizeof(struct host_row),
	.details = host_details,
	.groups = { { (const struct column[]){
		{ GAUGE("devices", host_row, devices),
		  .help = "RDMA devices that pass the device filter." },
		{ 0 },
	} } },
};

static const struct label device_keys[] = {
	{ DEVICE_LABEL(device_row) },
	{ 0 },
};

/* Only NVIDIA's form is known to be safe: bnxt_re and ionic give the node description here. */
static bool names_a_chip(const void *row)
{
	const struct device_row *device = row;

	return fnmatch("MT[0-9]*[0-9]", device->hca_type, 0) == 0;
}

static const struct label device_labels[] = {
	{ NODE_GUID_LABEL(device_row) },
	{ LABEL("node_desc", LABEL_TEXT, device_row, node_desc), .privacy = PRIVATE_HOST,
	  .help = "The description by which the fabric knows the device." },
	{ LABEL("node_type", LABEL_TEXT, device_row, node_type), .privacy = PUBLIC,
	  .help = "ca, switch, router, rnic or other." },
	{ LABEL("firmware_version", LABEL_TEXT, device_row, firmware_version), .privacy = PUBLIC,
	  .help = "The version of its firmware." },
	{ LABEL("board_id", LABEL_TEXT, device_row, board_id), .privacy = PUBLIC,
	  .help = "The model of the card." },
	{ LABEL("hca_type", LABEL_TEXT, device_row, hca_type), .privacy = PRIVATE_HOST,
	  .is_public = names_a_chip, .help = "The model of the chip." },
	{ LABEL("driver", LABEL_TEXT, device_row, driver), .privacy = PUBLIC,
	  .help = "The driver of its parent device." },
	{ LABEL("pci_address", LABEL_TEXT, device_row, pci_address), .privacy = PUBLIC,
	  .help = "Its place on the PCI bus." },
	{ LABEL("function", LABEL_ENUM, device_row, function), .names = function_names,
	  .help = "physical, virtual, smi, management or software." },
	{ 0 },
};

static const struct label device_compat_labels[] = {
	{ LABEL("board_id", LABEL_TEXT, device_row, board_id) },
	{ LABEL("firmware_version", LABEL_TEXT, device_row, firmware_version) },
	{ LABEL("hca_type", LABEL_TEXT, device_row, hca_type) },
	{ 0 },
};

static const struct label device_details[] = {
	{ LABEL("parent_pci_address", LABEL_TEXT, device_row, parent_pci_address),
	  .privacy = PUBLIC,
	  .help = "For a virtual function, the place of its physical function." },
	{ LABEL("pci_device_id", LABEL_TEXT, device_row, pci_device_id), .privacy = PUBLIC,
	  .help = "What tells its model, if its driver gives no board id." },
	{ LABEL("counters_hidden", LABEL_NUMBER, device_row, counters_hidden),
	  .help = "1 if its ports lack the counters that their driver always makes." },
	{ 0 },
};

static const struct column device_columns[] = {
	{ GAUGE("info", device_row, info), .labels = device_labels, .compat = "info",
	  .compat_labels = device_compat_labels,
	  .help = "Identity of the device; always 1. The function is physical, virtual, smi, "
		  "management or software." },
	{ GAUGE("pcie_width_lanes", device_row, pcie_width), .file = "device/current_link_width",
	  .parse = parse_pcie_width, .help = "PCIe lanes in use." },
	{ GAUGE("pcie_max_width_lanes", device_row, pcie_max_width),
	  .file = "device/max_link_width", .constant = true, .parse = parse_pcie_width,
	  .help = "PCIe lanes that the adapter supports." },
	{ GAUGE("pcie_speed_transfers_per_second", device_row, pcie_speed),
	  .file = "device/current_link_speed", .parse = parse_pcie_speed,
	  .help = "PCIe speed in use, for each lane." },
	{ GAUGE("pcie_max_speed_transfers_per_second", device_row, pcie_max_speed),
	  .file = "device/max_link_speed", .constant = true, .parse = parse_pcie_speed,
	  .help = "PCIe speed that the adapter supports, for each lane." },
	{ GAUGE(NULL, device_row, slot_max_width), .file = "device/../max_link_width",
	  .constant = true, .parse = parse_pcie_width,
	  .help = "PCIe lanes that the slot supports." },
	{ GAUGE(NULL, device_row, slot_max_speed), .file = "device/../max_link_speed",
	  .constant = true, .parse = parse_pcie_speed,
	  .help = "PCIe speed that the slot supports, for each lane." },
	{ 0 },
};

const struct table device_table = {
	.name = "devices",
	.help = "Each RDMA device.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct device_row),
	.keys = device_keys,
	.details = device_details,
	.groups = { { device_columns, .with_compat = true } },
};

static const struct label device_pod_keys[] = {
	{ DEVICE_LABEL(device_pod_row) },
	{ 0 },
};

static const struct label device_pod_labels[] = {
	{ LABEL("pod_uid", LABEL_TEXT, device_pod_row, pod_uid), .privacy = PRIVATE_WORKLOAD,
	  .help = "The pod's UID. It is empty if the namespace is not one pod's." },
	POD_NAME_LABELS(device_pod_row),
	{ 0 },
};

static const struct column device_pod_columns[] = {
	{ GAUGE("pod_info", device_pod_row, info), .labels = device_pod_labels,
	  .help = "The pod whose network namespace has the device; always 1. It takes "
		  "--collector.port.pods. The names are empty if the node does not offer them." },
	{ 0 },
};

const struct table device_pod_table = {
	.name = "device_pods",
	.help = "Each device that is in another network namespace than the host's.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct device_pod_row),
	.keys = device_pod_keys,
	.groups = { { device_pod_columns } },
};

static const struct label port_keys[] = {
	{ DEVICE_LABEL(port_row) },
	{ PORT_LABEL(port_row) },
	{ 0 },
};

static const struct label port_labels[] = {
	{ LABEL("link_layer", LABEL_ENUM, port_row, link_layer), .names = link_layer_names,
	  .help = "InfiniBand, Ethernet or Unknown." },
	{ LABEL("netdev", LABEL_TEXT, port_row, netdev), .privacy = PUBLIC,
	  .help = "The port's own network interface." },
	{ NODE_GUID_LABEL(port_row) },
	{ LABEL("port_guid", LABEL_GUID, port_row, port_guid), .help = "The GUID of the port." },
	{ LABEL("function", LABEL_ENUM, port_row, function), .names = function_names,
	  .help = "The device's function, or representor." },
	{ SUBNET_LABEL(port_row) },
	{ 0 },
};

static const struct label port_details[] = {
	{ LABEL("parent", LABEL_TEXT, port_row, parent), .privacy = PUBLIC,
	  .help = "For a virtual function, its parent's RDMA device, if that is listed." },
	{ LABEL("is_switchdev_uplink", LABEL_FLAG, port_row, is_switchdev_uplink),
	  .help = "Whether it is the first port of an mlx5 device in switchdev mode." },
	{ 0 },
};

#define BASIC(field, name)                                                                         \
	COUNTER(NULL, port_row, counters.field),                                                   \
		.compat = (name), .help = "The count in counters/, which node_exporter exports."
#define EXTENDED(field, source, name)                                                              \
	COUNTER(NULL, port_row, counters_ext.field),                                               \
		.file = "counters_ext/" source, .compat = "legacy_" name,                          \
		.help = "The count in counters_ext/, which Mellanox OFED adds."

static const struct column port_columns[] = {
	{ GAUGE("info", port_row, info), .labels = port_labels,
	  .help = "Identity of the port; always 1. node_guid and port join to the fabric "
		  "metrics." },
	{ GAUGE("auxiliary", port_row, auxiliary),
	  .help = "1, and present only, for a port that raises no alarm of its own: smi, "
		  "management, representor and switchdev uplink ports, ports in pods, and virtual "
		  "functions that are unassigned or whose parent is listed." },
	{ GAUGE(NULL, port_row, port_guid), .file = "gids/0", .parse = parse_gid },

	{ BASIC(received_bytes, "port_data_received_bytes_total") },
	{ BASIC(transmitted_bytes, "port_data_transmitted_bytes_total") },
	{ BASIC(received_packets, "port_packets_received_total") },
	{ BASIC(transmitted_packets, "port_packets_transmitted_total") },
	{ BASIC(unicast_received, "unicast_packets_received_total") },
	{ BASIC(unicast_transmitted, "unicast_packets_transmitted_total") },
	{ BASIC(multicast_received, "multicast_packets_received_total") },
	{ BASIC(multicast_transmitted, "multicast_packets_transmitted_total") },

	/* Mellanox OFED keeps mlx4's 64-bit counts here. */
	{ EXTENDED(received_bytes, "port_rcv_data_64", "data_received_bytes_total"), .shift = 2 },
	{ EXTENDED(transmitted_bytes, "port_xmit_data_64", "data_transmitted_bytes_total"),
	  .shift = 2 },
	{ EXTENDED(received_packets, "port_rcv_packets_64", "packets_received_total") },
	{ EXTENDED(transmitted_packets, "port_xmit_packets_64", "packets_transmitted_total") },
	{ EXTENDED(unicast_received, "port_unicast_rcv_packets",
		   "unicast_packets_received_total") },
	{ EXTENDED(unicast_transmitted, "port_unicast_xmit_packets",
		   "unicast_packets_transmitted_total") },
	{ EXTENDED(multicast_received, "port_multicast_rcv_packets",
		   "multicast_packets_received_total") },
	{ EXTENDED(multicast_transmitted, "port_multicast_xmit_packets",
		   "multicast_packets_transmitted_total") },

	{ GAUGE(NULL, port_row, lifespan), .file = "hw_counters/lifespan", .parse = parse_lifespan,
	  .compat = "lifespan_seconds",
	  .help = "For how many seconds the kernel caches hw_counters." },
	{ 0 },
};

static const struct column infiniband_columns[] = {
	{ GAUGE("lid", port_row, lid), .file = "lid", .parse = parse_hex,
	  .help = "The port's InfiniBand address. 0 and 65535 mean that no subnet manager has "
		  "given it one." },
	{ GAUGE("sm_lid", port_row, sm_lid), .file = "sm_lid", .parse = parse_hex,
	  .help = "LID of the subnet manager that last configured the port. It should be the same "
		  "across a subnet." },
	{ GAUGE("is_sm", port_row, is_sm), .file = "cap_mask", .parse = parse_is_sm,
	  .help = "1 if a subnet manager runs on this port." },
	{ GAUGE(NULL, port_row, sm_disabled), .file = "cap_mask", .parse = parse_sm_disabled,
	  .help = "1 if the port is barred from running a subnet manager, as in a guest." },
	{ 0 },
};

const struct table port_table = {
	.name = "ports",
	.help = "Each port of this host.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct port_row),
	.keys = port_keys,
	.details = port_details,
	.groups = {
		{ port_columns, .with_compat = true },
		{ infiniband_columns, .infiniband_only = true },
		{ link_columns, offsetof(struct port_row, link), .with_compat = true },
		{ transport_columns, offsetof(struct port_row, transport) },
	},
};

static const struct label hw_name = { LABEL("name", LABEL_TEXT, hw_counter_row, name),
				      .privacy = PUBLIC,
				      .help = "The counter's file, as a part of a metric's name." };

static const struct label port_hw_keys[] = {
	{ DEVICE_LABEL(hw_counter_row) },
	{ PORT_LABEL(hw_counter_row) },
	{ 0 },
};

static const struct label device_hw_keys[] = {
	{ DEVICE_LABEL(hw_counter_row) },
	{ 0 },
};

static const struct label device_hw_details[] = {
	{ LABEL("port", LABEL_INDEX, hw_counter_row, port),
	  .help = "None, since it counts for the whole device." },
	{ 0 },
};

static const struct column hw_columns[] = {
	{ COUNTER("NAME_total", hw_counter_row, value),
	  .help = "Each file of hw_counters but lifespan. Known gauges have no _total." },
	{ 0 },
};

const struct table device_hw_table = {
	.name = "device_hw_counters",
	.help = "Each file of a device's hw_counters.",
	.prefix = "rdma_device_hw_",
	.row_size = sizeof(struct hw_counter_row),
	.most_rows = 100000,
	.keys = device_hw_keys,
	.details = device_hw_details,
	.groups = { { hw_columns } },
	.metric_name = &hw_name,
	.describe = hw_counter_describe,
};

const struct table port_hw_table = {
	.name = "port_hw_counters",
	.help = "Each file of a port's hw_counters.",
	.prefix = "rdma_port_hw_",
	.row_size = sizeof(struct hw_counter_row),
	.most_rows = 300000,
	.keys = port_hw_keys,
	.groups = { { hw_columns, .with_compat = true } },
	.metric_name = &hw_name,
	.describe = hw_counter_describe,
};

static const struct label cm_keys[] = {
	{ DEVICE_LABEL(cm_message_row) },
	{ PORT_LABEL(cm_message_row) },
	{ LABEL("message", LABEL_TEXT, cm_message_row, message), .privacy = PUBLIC,
	  .help = "The kind of message, such as req or rej." },
	{ 0 },
};

/* Here `file` is a directory, with a file for each message. */
static const struct column cm_columns[] = {
	{ COUNTER("sent_messages_total", cm_message_row, sent), .file = "cm_tx_msgs",
	  .help = "Connection manager messages sent. A rise in rej means that this host refuses "
		  "connections." },
	{ COUNTER("received_messages_total", cm_message_row, received), .file = "cm_rx_msgs",
	  .help = "Connection manager messages received. A rise in rej means that peers refuse "
		  "connections." },
	{ COUNTER("retried_messages_total", cm_message_row, retried), .file = "cm_tx_retries",
	  .help = "Connection manager messages sent again because no answer came." },
	{ COUNTER("duplicate_messages_total", cm_message_row, duplicate),
	  .file = "cm_rx_duplicates",
	  .help = "Connection manager messages received twice: this host answered too late." },
	{ 0 },
};

const struct table cm_message_table = {
	.name = "cm_messages",
	.help = "The connection manager's counters, by port and message.",
	.prefix = "rdma_port_cm_",
	.row_size = sizeof(struct cm_message_row),
	.most_rows = 110000,
	.keys = cm_keys,
	.groups = { { cm_columns } },
};
