/* The settings that collectors and checks read. Flags fill them, in every process alike. */
#ifndef CONFIG_H
#define CONFIG_H

#include "buffer.h"
#include "pattern.h"

#define SUBNET_NAME_SIZE 32

struct subnet_rule {
	char name[SUBNET_NAME_SIZE];
	struct pattern devices;
};

/* One --expect.* flag. An empty subnet means every subnet. */
struct expectation {
	char subnet[SUBNET_NAME_SIZE];
	uint64_t value;
};

/* One --expect.topology flag. An empty subnet means every subnet. */
struct plan_flag {
	char subnet[SUBNET_NAME_SIZE];
	const char *path;
};

enum sm_method {
	SM_QUERY,
	SM_WALK,
};

enum discovery_method {
	DISCOVERY_AUTO,
	DISCOVERY_LIBRARY,
	DISCOVERY_BUILTIN,
};

enum fabric_series {
	SERIES_ALL,
	SERIES_LEAN,
};

struct shard {
	unsigned int index;
	unsigned int count;
};

struct config {
	const char *sysfs;
	const char *procfs;
	const char *pod_logs;
	struct pattern device_include;
	struct pattern device_exclude;
	bool filters_devices; /* either of those two was given; with --from, to the report */
	struct pattern device_management;
	struct buffer subnets; /* struct subnet_rule */

	bool compat;
	bool cm_messages;
	bool pods;
	bool export_workloads;
	bool workloads; /* are looked for; doctor and report do that unasked */
	uint64_t max_objects;
	uint64_t max_owners;
	int64_t task_threshold;
	int sm_method; /* enum sm_method */
	struct shard shard;
	int fabric_series; /* enum fabric_series */
	int64_t topology_interval;
	int discovery; /* enum discovery_method */
	const char *m_key_file;
	const char *state_directory;
	const char *node_name_map;
	struct node_names *node_names; /* its contents, in the main process only */

	struct buffer expected_sm_guids; /* struct expectation, as are the next two */
	struct buffer expected_active_ports;
	struct buffer expected_rates; /* in bytes a second */

	/* With --from these may be the report's, whose files are never opened. */
	struct buffer plan_flags; /* struct plan_flag */
	struct plans *plans;	  /* the files that were read, in the main process only */

	/* There will be no later round, so what takes two looks must take both now. */
	bool diagnosing;
	int64_t window;	     /* between those two looks; 0 for only one */
	uint32_t asked_for;  /* collectors without which the verdict cannot be OK */
	const char *hosts;   /* what --hosts gives, or NULL */
	struct buffer peers; /* const char * */
};

extern const char *const sm_method_names[];
extern const char *const fabric_series_names[];
extern const char *const discovery_method_names[];

bool config_wants_device(const struct config *config, const char *device);

/* The name that --subnet gives the device's fabric, or "". The first matching rule wins. */
const char *config_subnet(const struct config *config, const char *device);

#endif
