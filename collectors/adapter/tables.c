#include "rows/adapter.h"
#include "rows/link.h"

static const struct label placement_keys[] = {
	{ DEVICE_LABEL(placement_row) },
	{ 0 },
};

static const struct label placement_labels[] = {
	{ LABEL("numa_node", LABEL_INDEX, placement_row, numa_node), .help = "Its NUMA node." },
	{ LABEL("gpu_pci_address", LABEL_TEXT, placement_row, gpu_pci_address), .privacy = PUBLIC,
	  .help = "The nearest GPU; of several as near, the first." },
	{ LABEL("gpu_distance", LABEL_TEXT, placement_row, gpu_distance), .privacy = PUBLIC,
	  .help = "pix, pxb, phb or sys." },
	{ LABEL("parent", LABEL_TEXT, placement_row, parent), .privacy = PUBLIC,
	  .help = "For a virtual function, its parent's RDMA device." },
	{ 0 },
};

#define PCIE_ERRORS(member)                                                                        \
	COUNTER("pcie_errors_total", placement_row, member),                                       \
		.fixed_labels = { { "severity", #member } }

static const struct column placement_columns[] = {
	{ GAUGE("placement_info", placement_row, info), .labels = placement_labels,
	  .help = "Where the device sits; always 1. The nearest GPU is behind one PCIe switch "
		  "(pix), behind several (pxb), on the same CPU (phb) or on another (sys)." },
	{ PCIE_ERRORS(correctable), .help = "PCIe errors that the adapter has reported. They stay "
					    "at 0 where the system's firmware handles them." },
	{ PCIE_ERRORS(nonfatal) },
	{ PCIE_ERRORS(fatal), .window = ERROR_WINDOW },
	{ 0 },
};

const struct table placement_table = {
	.name = "placements",
	.help = "Each device that is on the PCI bus.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct placement_row),
	.keys = placement_keys,
	.groups = { { placement_columns } },
};

static const struct label link_keys[] = {
	{ DEVICE_LABEL(pcie_link_row) },
	{ LABEL("lower", LABEL_TEXT, pcie_link_row, lower), .privacy = PUBLIC,
	  .help = "The end that is nearer to the device: a switch's upstream port." },
	{ 0 },
};

#define LINK_NUMBER(member) LABEL(#member, LABEL_NUMBER, pcie_link_row, member)

static const struct label link_details[] = {
	{ LABEL("upper", LABEL_TEXT, pcie_link_row, upper), .privacy = PUBLIC,
	  .help = "The end that is nearer to the root." },
	{ LINK_NUMBER(width), .help = "The lanes in use." },
	{ LINK_NUMBER(lower_max_width), .help = "The lanes that the lower end supports." },
	{ LINK_NUMBER(upper_max_width), .help = "The lanes that the upper end supports." },
	{ LINK_NUMBER(speed), .help = "The speed in use, in transfers a second." },
	{ LINK_NUMBER(lower_max_speed), .help = "The speed that the lower end supports." },
	{ LINK_NUMBER(upper_max_speed), .help = "The speed that the upper end supports." },
	{ 0 },
};

const struct table pcie_link_table = {
	.name = "pcie_links",
	.help = "The links between each physical device's slot and the root.",
	.row_size = sizeof(struct pcie_link_row),
	.keys = link_keys,
	.details = link_details,
};

static const struct label temperature_keys[] = {
	{ DEVICE_LABEL(temperature_row) },
	{ LABEL("sensor", LABEL_TEXT, temperature_row, sensor), .privacy = PUBLIC,
	  .help = "The driver's name for the sensor, such as asic or Module0; else as temp1." },
	{ 0 },
};

#define MILLIDEGREES(metric, field)                                                                \
	GAUGE(metric, temperature_row, field), .exponent = -3, .is_signed = true

static const struct column temperature_columns[] = {
	{ MILLIDEGREES("temperature_celsius", temperature),
	  .help = "Temperature of the adapter's chip, or of a module that is plugged into it." },
	{ MILLIDEGREES("temperature_limit_celsius", limit),
	  .help = "The temperature that the device itself calls critical." },
	{ 0 },
};

const struct table temperature_table = {
	.name = "temperatures",
	.help = "Each temperature sensor of a physical device.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct temperature_row),
	.keys = temperature_keys,
	.groups = { { temperature_columns } },
};

static const struct label health_keys[] = {
	{ DEVICE_LABEL(health_row) },
	{ LABEL("reporter", LABEL_TEXT, health_row, reporter), .privacy = PUBLIC,
	  .help = "The part of the driver that reports, such as fw, fw_fatal or tx." },
	{ 0 },
};

static const struct column health_columns[] = {
	{ COUNTER("health_errors_total", health_row, errors), .window = ERROR_WINDOW,
	  .help = "Errors that the driver has reported to devlink since it was loaded." },
	{ COUNTER("health_recoveries_total", health_row, recoveries),
	  .help = "Times that the driver has recovered from such an error." },
	{ GAUGE("health_failing", health_row, failing),
	  .help = "1 if the driver has not recovered from the reporter's last error, else 0." },
	{ 0 },
};

const struct table health_table = {
	.name = "health_reporters",
	.help = "Each devlink health reporter of a device.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct health_row),
	.keys = health_keys,
	.groups = { { health_columns } },
};

static const struct label virtual_functions_keys[] = {
	{ DEVICE_LABEL(virtual_functions_row) },
	{ 0 },
};

#define VIRTUAL_FUNCTIONS(member)                                                                  \
	GAUGE("virtual_functions", virtual_functions_row, member),                                 \
		.fixed_labels = { { "location", #member } }

static const struct column virtual_functions_columns[] = {
	{ VIRTUAL_FUNCTIONS(host),
	  .help = "The device's virtual functions: on the host, or elsewhere, in pods or guests." },
	{ VIRTUAL_FUNCTIONS(elsewhere) },
	{ GAUGE(NULL, virtual_functions_row, in_namespaces),
	  .help = "Those elsewhere whose RDMA device is in another network namespace." },
	{ 0 },
};

const struct table virtual_functions_table = {
	.name = "virtual_functions",
	.help = "Each physical device that has virtual functions.",
	.prefix = "rdma_device_",
	.row_size = sizeof(struct virtual_functions_row),
	.keys = virtual_functions_keys,
	.groups = { { virtual_functions_columns } },
};
