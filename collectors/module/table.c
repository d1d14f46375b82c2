#include "rows/module.h"

static const struct label keys[] = {
	{ DEVICE_LABEL(module_row) },
	{ PORT_LABEL(module_row) },
	{ MEMBER_LABEL(module_row) },
	{ 0 },
};

static const struct label details[] = {
	{ LABEL("netdev", LABEL_TEXT, module_row, netdev), .privacy = PUBLIC,
	  .help = "The physical interface." },
	{ LABEL("link_is_up", LABEL_FLAG, module_row, link_is_up),
	  .help = "Whether the interface had a link both before and after the module was read." },
	{ LABEL("no_answer", LABEL_FLAG, module_row, no_answer),
	  .help = "Whether the cage is empty, or holds a module that cannot be read." },
	{ 0 },
};

const struct table module_table = {
	.name = "modules",
	.help = "The transceiver or cable in each physical Ethernet interface of a port.",
	.prefix = "rdma_port_",
	.row_size = sizeof(struct module_row),
	.keys = keys,
	.details = details,
	.groups = { { module_columns } },
};
