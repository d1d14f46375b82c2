/* Sizes and labels that the rows of several collectors share. */
#ifndef ROWS_COMMON_H
#define ROWS_COMMON_H

#include "collector.h"

#define NODE_DESC_SIZE 65
#define NETDEV_NAME_SIZE 16
#define PCI_ADDRESS_SIZE 20
#define WORD_SIZE 16

/* Each takes the name of a row's struct, which has a member that is called like the label. */
#define DEVICE_LABEL(row)                                                                          \
	LABEL("device", LABEL_TEXT, row, device), .privacy = PUBLIC, .help = "The RDMA device."
#define PORT_LABEL(row) LABEL("port", LABEL_INDEX, row, port), .help = "The number of the port."
#define MEMBER_LABEL(row)                                                                          \
	LABEL("member", LABEL_TEXT, row, member),                                                  \
		.privacy = PUBLIC, .optional = true,                                               \
		.help = "The physical interface, only if the port is a bond."
#define SUBNET_LABEL(row)                                                                          \
	LABEL("subnet", LABEL_TEXT, row, subnet),                                                  \
		.privacy = PUBLIC, .optional = true,                                               \
		.help = "The name that --subnet gives the fabric."
#define NODE_GUID_LABEL(row)                                                                       \
	LABEL("node_guid", LABEL_GUID, row, node_guid), .help = "The GUID of the node."

#endif
