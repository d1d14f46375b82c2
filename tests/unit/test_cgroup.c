#include "access/proc/cgroup.h"
#include "support/scratch.h"
#include "test.h"

#define UID "0f3c5a1e-9b7d-4c2a-8e61-d4b2a7c90e55"
#define UID_IN_SLICE "0f3c5a1e_9b7d_4c2a_8e61_d4b2a7c90e55"
#define STATIC_POD "5d1f2c7b9e8a4d3cb6a0f1e2d3c4b5a6"

static const struct {
	const char *text, *kind, *name;
} owners[] = {
	{ "0::/system.slice/slurmstepd.scope/job_17/step_0/user/task_0", "slurm", "17" },
	{ "0::/system.slice/node1_slurmstepd.scope/job_4", "slurm", "4" },
	/* The ids are those of Slurm's manual and of its own test of sluid2str(). */
	{ "0::/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0", "slurm",
	  "sEKNKTV3WPV500" },
	{ "0::/hpc.slice/node1_slurmstepd.scope/sBR1JB8J1YM400/step_batch/slurm", "slurm",
	  "sBR1JB8J1YM400" },
	{ "0::/kubepods/pod" UID "/ab12/system.slice/slurmstepd.scope/sEKNKTV3WPV500", "slurm",
	  "sEKNKTV3WPV500" },
	{ "0::/system.slice/slurmstepd.scope/sEKNKTV3WPV500/step_0/user/task_0/job_1", "slurm",
	  "sEKNKTV3WPV500" },
	{ "9:name=systemd:/system.slice/slurmd.service\n4:cpu,cpuacct:/slurm/uid_1000/job_17/"
	  "step_batch",
	  "slurm", "17" },
	{ "0::/kubepods.slice/kubepods-burstable.slice/kubepods-burstable-pod" UID_IN_SLICE
	  ".slice/cri-containerd-ab12.scope",
	  "pod", UID },
	{ "3:memory:/kubepods/besteffort/pod" UID "/ab12", "pod", UID },
	{ "0::/kubepods/pod" STATIC_POD "/ab12", "pod", STATIC_POD },
	{ "0::/../../kubepods-pod" UID_IN_SLICE ".slice/crio-ab12.scope", "pod", UID },
	{ "0::/system.slice/nfs-server.service\n", "systemd", "nfs-server.service" },
	{ "0::/system.slice/a:b.service/worker", "systemd", "a:b.service" },
	{ "0::/user.slice/user-1000.slice/user@1000.service/app.slice/train.scope", "systemd",
	  "train.scope" },
	/* Names that only look like those of a job or a pod. */
	{ "0::/system.slice/slurmd.service", "systemd", "slurmd.service" },
	{ "0::/system.slice/slurmstepd.scope/system", "systemd", "slurmstepd.scope" },
	{ "0::/system.slice/slurmstepd.scope/slurmd", "systemd", "slurmstepd.scope" },
	{ "0::/system.slice/slurmstepd.scope/sEKNKTV3WPV5000", "systemd", "slurmstepd.scope" },
	{ "0::/system.slice/slurmstepd.scope/sEKNKTV3WPV500x", "systemd", "slurmstepd.scope" },
	{ "0::/batch/sEKNKTV3WPV500", "unknown", "" },
	{ "0::/slurm/job_17b/step_0", "unknown", "" },
	{ "0::/batch/job_17", "unknown", "" },
	{ "0::/machine.slice/libpod-" STATIC_POD ".scope", "systemd",
	  "libpod-" STATIC_POD ".scope" },
	{ "0::/", "unknown", "" },
	{ "", "unknown", "" },
	{ "nonsense.service", "unknown", "" },
};

TEST_EACH(a_thread_belongs_to_its_job_pod_or_unit, owners)
{
	struct workload workload = cgroup_workload(owners[_i].text);

	ck_assert_str_eq(workload.kind, owners[_i].kind);
	ck_assert_str_eq(workload.name, owners[_i].name);
}

TEST(a_pod_cannot_take_another_name_by_naming_the_cgroups_within_it)
{
	struct workload pod = cgroup_pod("0::/kubepods/pod" UID "/slurm/job_1/pod" STATIC_POD);
	struct workload unit = cgroup_pod("0::/system.slice/containerd.service");

	ck_assert_str_eq(pod.name, UID);
	ck_assert_str_eq(unit.name, "");
}

TEST(a_controller_is_matched_by_its_whole_name)
{
	static const char text[] = "5:cpuset:/a\n4:cpu,cpuacct:/b\n0::/c:d";
	char path[CGROUP_PATH_SIZE];

	ck_assert(cgroup_path(text, "cpu", path));
	ck_assert_str_eq(path, "/b");
	ck_assert(cgroup_path(text, "", path));
	ck_assert_str_eq(path, "/c:d");
	ck_assert(!cgroup_path(text, "rdma", path));
}

TEST(a_figure_is_that_of_the_very_device)
{
	static const char text[] = "mlx5_10 hca_handle=7 hca_object=8 \n"
				   "mlx5_1 hca_handle=max hca_object=0 \n"
				   "mlx5_2 hca_handle=9 hca_object=9 \n";

	assert_absent(cgroup_rdma_value(text, "mlx5_1", "hca_handle"));
	assert_reading(cgroup_rdma_value(text, "mlx5_1", "hca_object"), 0);
	assert_absent(cgroup_rdma_value(text, "mlx5", "hca_object"));
}

static void set_limits(const char *path, const char *max, const char *current)
{
	scratch_write(max, "fs/cgroup%s/rdma.max", path);
	scratch_write(current, "fs/cgroup%s/rdma.current", path);
}

static struct cgroup_limit limits[N_CGROUP_RESOURCES];

static void find_limits(const char *text)
{
	cgroup_find_limits(&(struct config){ .sysfs = scratch_root() }, text, "hca", limits);
}

TEST(the_limit_that_is_nearest_counts_at_whichever_level)
{
	set_limits("/a", "hca hca_handle=10 hca_object=100 \n",
		   "hca hca_handle=2 hca_object=90 \n");
	set_limits("/a/b", "hca hca_handle=2 hca_object=20 \n", "hca hca_handle=1 hca_object=5 \n");
	find_limits("0::/a/b/c");
	assert_reading(limits[CGROUP_HANDLES].allowed, 2);
	ck_assert_str_eq(limits[CGROUP_HANDLES].path, "/a/b");
	assert_reading(limits[CGROUP_OBJECTS].allowed, 100);
	assert_reading(limits[CGROUP_OBJECTS].charged, 90);
}

TEST(version_1_has_a_hierarchy_of_its_own)
{
	set_limits("/rdma/a", "hca hca_handle=max hca_object=5 \n",
		   "hca hca_handle=1 hca_object=5 \n");
	find_limits("0::/b\n7:rdma:/a");
	assert_absent(limits[CGROUP_HANDLES].allowed);
	assert_reading(limits[CGROUP_OBJECTS].allowed, 5);
}

TEST(a_path_outside_our_namespace_is_not_followed)
{
	scratch_directory("fs/cgroup");
	set_limits("/../a", "hca hca_handle=1 hca_object=1 \n", "hca hca_handle=1 hca_object=1 \n");
	find_limits("0::/../a");
	assert_absent(limits[CGROUP_OBJECTS].allowed);
}
