/* Pods' names, from the kubelet's directories of logs, which are called NAMESPACE_NAME_UID. */
#ifndef ACCESS_PODS_NAMES_H
#define ACCESS_PODS_NAMES_H

#include "access/sysfs/files.h"
#include "rows/pod.h"

/* Lists those directories. A node that does not offer them gives an empty listing. */
void pod_names_list(const struct config *config, struct listing *logs);

/* Both names are empty if the listing lacks the pod. */
struct pod_names pod_names_find(const struct listing *logs, const char *uid);

#endif
