/* What needs no kernel of its own. The rest is in scenarios/kernel/test_pod_devices.py. */
#include "access/pods/names.h"
#include "access/pods/pod_devices.h"
#include "support/scratch.h"
#include "test.h"

#define TEN "abcdefghij"
#define FIFTY TEN TEN TEN TEN TEN

/* The first is in the namespace 4026532001, and the second in 4026532002. The host has mlx5_0. */
static const struct {
	const char *names[2], *labels[2];
} namings[] = {
	{ { "mlx5_1", "mlx5_2" }, { "mlx5_1", "mlx5_2" } },
	{ { "mlx5_0", "mlx5_2" }, { "mlx5_0@4026532001", "mlx5_2" } },
	{ { "rdma0", "rdma0" }, { "rdma0@4026532001", "rdma0@4026532002" } },
	{ { "mlx5_0", "mlx5_0@4026532001" },
	  { "mlx5_0@4026532001", "mlx5_0@4026532001@4026532002" } },
	{ { FIFTY TEN, FIFTY TEN }, { FIFTY "ab@4026532001", FIFTY "ab@4026532002" } },
};

static void label(struct pod_device devices[2], const char *const names[2])
{
	const struct listing host = { .entries = &(struct entry){ "mlx5_0" }, .count = 1 };

	for (size_t i = 0; i < 2; i++) {
		devices[i] = (struct pod_device){ .pod.network = 4026532001 + i };
		TEXT_COPY(devices[i].name, names[i]);
	}
	pod_devices_label(devices, 2, &host);
}

TEST_EACH(a_device_keeps_its_name_unless_that_could_mean_another, namings)
{
	struct pod_device devices[2];

	label(devices, namings[_i].names);
	ck_assert_str_eq(devices[0].label, namings[_i].labels[0]);
	ck_assert_str_eq(devices[1].label, namings[_i].labels[1]);
}

TEST(names_that_only_print_alike_get_different_labels)
{
	struct pod_device devices[2];

	label(devices, (const char *const[]){ "rdma\xfe", "rdma\xff" });
	assert_contains(devices[0].label, "@4026532001");
	assert_contains(devices[1].label, "@4026532002");
}

static const struct {
	const char *uid, *pod_namespace, *pod_name;
} lookups[] = {
	{ "0f3c-55", "research", "llama-0.workers" },
	{ "5d1f2c", "kube-system", "etcd-node1" },
	{ "0f3c", "", "" },
	{ "55", "", "" },
	{ "", "", "" },
};

TEST_EACH(a_pod_is_named_by_the_directory_that_ends_in_its_whole_uid, lookups)
{
	const struct config config = { .pod_logs = scratch_root() };
	struct listing logs = { 0 };
	struct pod_names names;

	scratch_directory("research_llama-0.workers_0f3c-55");
	scratch_directory("kube-system_etcd-node1_5d1f2c");
	scratch_directory("0f3c");
	scratch_directory("old_55");
	scratch_directory("no_uid_");
	pod_names_list(&config, &logs);
	names = pod_names_find(&logs, lookups[_i].uid);
	ck_assert_str_eq(names.pod_namespace, lookups[_i].pod_namespace);
	ck_assert_str_eq(names.pod_name, lookups[_i].pod_name);
	listing_free(&logs);
}
