/* Whose a thread is, and what limits it, as its control groups tell. */
#ifndef ACCESS_PROC_CGROUP_H
#define ACCESS_PROC_CGROUP_H

#include "access/proc/thread.h"
#include "rows/connection.h"

#define CGROUP_TEXT_SIZE 4096
#define CGROUP_PATH_SIZE 1024

struct workload {
	const char *kind; /* slurm, pod, systemd, kernel or unknown */
	char name[WORKLOAD_SIZE];
};

/* Reads /proc/THREAD/cgroup, which never waits for the thread. It is "" if the thread is gone. */
void cgroup_read(const struct config *config, uint32_t thread, char text[CGROUP_TEXT_SIZE]);

/* These take that text. */
struct workload cgroup_workload(const char *text);

/* The outermost pod, whatever it has called the cgroups within it. The name is "" for none. */
struct workload cgroup_pod(const char *text);

/* The path in a version 1 controller's hierarchy, or with "" in version 2's. */
bool cgroup_path(const char *text, const char *controller, char path[CGROUP_PATH_SIZE]);

/* Version 1's freezer leaves threads in the state that stuck ones have. */
bool cgroup_is_frozen(const struct config *config, const char *text);

enum {
	CGROUP_HANDLES,
	CGROUP_OBJECTS,
	N_CGROUP_RESOURCES
};
extern const char *const cgroup_resource_names[N_CGROUP_RESOURCES];

struct cgroup_limit {
	struct reading charged, allowed;
	char path[FIELD_SIZE(struct workload_row, cgroup)];
};

/* Replaces each of `limits` with any on this device, from here up, that is nearer to being hit. */
void cgroup_find_limits(const struct config *config, const char *text, const char *device,
			struct cgroup_limit limits[N_CGROUP_RESOURCES]);

/* Whether this is a cgroup namespace of its own, from which others' limits cannot be found. */
bool cgroups_are_hidden(const struct config *config);

/* One figure of rdma.max or rdma.current. Absent for "max". */
struct reading cgroup_rdma_value(const char *file_text, const char *device, const char *resource);

/* The program, process and workload of the thread that has this status. */
struct thread_owner cgroup_owner(const struct config *config, uint32_t thread,
				 const struct thread_status *status);

#endif
