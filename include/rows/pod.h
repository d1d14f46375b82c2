/* Pods, as the rows of the port and connection collectors name them. */
#ifndef ROWS_POD_H
#define ROWS_POD_H

#include "rows/owner.h"

/* Both are empty where the node does not offer them. The sizes are Kubernetes' limits. */
struct pod_names {
	char pod_name[254];
	char pod_namespace[64];
} PACKED;

/* The labels of a row that has them as its member `names`. */
// clang-format off
#define POD_NAME_LABELS(row)                                                                       \
	{ LABEL("pod_name", LABEL_TEXT, row, names.pod_name), .privacy = PRIVATE_WORKLOAD,         \
	  .help = "The pod's name, if the node offers it." },                                      \
	{ LABEL("pod_namespace", LABEL_TEXT, row, names.pod_namespace),                            \
	  .privacy = PRIVATE_WORKLOAD, .help = "Its Kubernetes namespace, likewise." }
// clang-format on

/* A device that has this row is in another network namespace, and is not the host's to use. */
struct device_pod_row {
	char device[DEVICE_NAME_SIZE];
	char pod_uid[WORKLOAD_SIZE]; /* "" if the namespace is not one pod's */
	struct pod_names names;
	struct reading info;
} PACKED;

extern const struct table device_pod_table;

#endif
