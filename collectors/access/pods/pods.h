/* Network namespaces that have RDMA devices, found through their processes. */
#ifndef ACCESS_PODS_PODS_H
#define ACCESS_PODS_PODS_H

#include <sys/types.h>

#include "access/sysfs/files.h"
#include "rows/pod.h"

/* Such a namespace. It holds no descriptor, so it keeps nothing of the pod alive. */
struct pod {
	uint64_t network; /* the namespace's inode number, as `lsns` shows it */
	uint32_t process; /* one that has the namespace's sysfs at /sys */
	dev_t sysfs;
	char uid[WORKLOAD_SIZE]; /* "" if its processes are not one pod's */
	uint32_t member;	 /* one that is in that pod's cgroup */
	struct pod_names names;
};

/* Returns false, and says in the output what is missing, if no pod could be read. */
bool pods_can_be_read(const struct config *config, struct output *output);

/* A search goes round the namespaces in order of number, and may take several calls to do it. */
struct pod_search {
	uint64_t next;	/* the namespace at which to go on */
	size_t visited; /* processes whose namespace it has looked at; 0 starts a search */
	size_t refused; /* processes that the kernel would not show */
};

/*
 * Searches for about this long. It adds the namespaces that `pods`, a buffer of struct pod, lacks,
 * and works out whose each is. Returns whether it has been all the way round.
 */
bool pods_search(struct context *context, struct pod_search *search, int64_t duration,
		 struct buffer *pods);

/* Enters its sysfs, as confined.h describes. Returns false if it is no longer as it was found. */
bool pod_enter(struct context *context, const struct pod *pod);

/* Lists the devices of the sysfs that has been entered. Returns whether there are any. */
bool pod_list_devices(struct listing *devices);

#endif
