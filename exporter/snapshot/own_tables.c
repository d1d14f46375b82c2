#include "snapshot/own_tables.h"

#define COLLECTOR_LABEL(row)                                                                       \
	LABEL("collector", LABEL_TEXT, row, collector), .privacy = PUBLIC, .help = "The collector."

static const struct label job_keys[] = {
	{ COLLECTOR_LABEL(job_row) },
	{ DEVICE_LABEL(job_row) },
	{ PORT_LABEL(job_row), .optional = true },
	{ 0 },
};

static const struct label job_details[] = {
	{ LABEL("answered", LABEL_FLAG, job_row, answered),
	  .help = "Whether the job came back, if only to say that it failed." },
	{ LABEL("hung", LABEL_FLAG, job_row, hung),
	  .help = "Whether it was still in a call at its timeout." },
	{ LABEL("problem", LABEL_TEXT, job_row, problem), .privacy = PRIVATE_MESSAGE,
	  .help = "Why it failed." },
	{ 0 },
};

static const struct column job_columns[] = {
	{ GAUGE("success", job_row, success),
	  .help = "1 if the job gave a result, or the collector had nothing to do. The log says "
		  "why not." },
	{ GAUGE("duration_seconds", job_row, duration), .exponent = -6,
	  .help = "How long the job took when it last ran." },
	{ GAUGE("last_success_timestamp_seconds", job_row, last_success), .exponent = -3,
	  .help = "When the job last succeeded. Collectors on a timer serve a result for up to "
		  "three intervals." },
	{ 0 },
};

const struct table job_table = {
	.name = "jobs",
	.help = "How each collector fared on each device or port.",
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct job_row),
	.most_rows = 100000,
	.keys = job_keys,
	.details = job_details,
	.groups = { { job_columns } },
};

static const struct label truncation_keys[] = {
	{ COLLECTOR_LABEL(truncation_row) },
	{ DEVICE_LABEL(truncation_row) },
	{ 0 },
};

static const struct column truncation_columns[] = {
	{ GAUGE("truncated", truncation_row, truncated),
	  .help = "1 when a cap, a deadline or a driver's refusal cut the result short, so that "
		  "counts are lower bounds." },
	{ 0 },
};

const struct table truncation_table = {
	.name = "truncations",
	.help = "The jobs whose result was cut short.",
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct truncation_row),
	.keys = truncation_keys,
	.groups = { { truncation_columns } },
};

static const struct label unavailable_keys[] = {
	{ COLLECTOR_LABEL(unavailable_row) },
	{ LABEL("reason", LABEL_TEXT, unavailable_row, reason), .privacy = PUBLIC,
	  .help = "What it lacks, in one word." },
	{ 0 },
};

static const struct label unavailable_details[] = {
	{ LABEL("message", LABEL_TEXT, unavailable_row, message), .privacy = PRIVATE_MESSAGE,
	  .help = "What it lacks, and what to do about it." },
	{ 0 },
};

static const struct column unavailable_columns[] = {
	{ GAUGE("unavailable", unavailable_row, unavailable),
	  .help = "1 while the collector lacks something that it needs. The log says what to do." },
	{ 0 },
};

const struct table unavailable_table = {
	.name = "unavailable",
	.help = "What collectors need and lack.",
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct unavailable_row),
	.keys = unavailable_keys,
	.details = unavailable_details,
	.groups = { { unavailable_columns } },
};

static const struct label request_keys[] = {
	{ COLLECTOR_LABEL(request_row) },
	{ 0 },
};

const struct table request_table = {
	.name = "requests",
	.help = "The collectors that a flag asked for. If one could not run, the verdict is not "
		"OK.",
	.row_size = sizeof(struct request_row),
	.keys = request_keys,
};

static const char *const blind_spot_names[] = {
	[BLIND_UNKNOWN] = "",
	[BLIND_NO_PRIVILEGE] = "no_privilege",
	[BLIND_PID_NAMESPACE] = "pid_namespace",
	[BLIND_CGROUP_NAMESPACE] = "cgroup_namespace",
	[BLIND_NETWORK_NAMESPACE] = "network_namespace",
	NULL,
};

static const struct label blind_spot_keys[] = {
	{ COLLECTOR_LABEL(blind_spot_row) },
	{ LABEL("reason", LABEL_ENUM, blind_spot_row, reason), .names = blind_spot_names,
	  .help = "no_privilege, pid_namespace, cgroup_namespace or network_namespace." },
	{ 0 },
};

static const struct column blind_spot_columns[] = {
	{ GAUGE("blind_spot", blind_spot_row, blind),
	  .help = "1 while a collector works but may miss things: stuck tasks for no_privilege, "
		  "other containers' processes for pid_namespace, cgroup limits for "
		  "cgroup_namespace, and Ethernet interfaces for network_namespace." },
	{ 0 },
};

const struct table blind_spot_table = {
	.name = "blind_spots",
	.help = "What collectors that work still cannot see.",
	.prefix = "rdma_exporter_collector_",
	.row_size = sizeof(struct blind_spot_row),
	.keys = blind_spot_keys,
	.groups = { { blind_spot_columns } },
};

static const struct label read_error_keys[] = {
	{ DEVICE_LABEL(read_error_row) },
	{ 0 },
};

static const struct column read_error_columns[] = {
	{ COUNTER("read_errors_total", read_error_row, errors),
	  .help = "Reads of sysfs that failed or made no sense. Each costs one value." },
	{ 0 },
};

const struct table read_error_table = {
	.name = "read_errors",
	.help = "The reads of sysfs that failed, by device.",
	.prefix = "rdma_exporter_",
	.row_size = sizeof(struct read_error_row),
	.keys = read_error_keys,
	.groups = { { read_error_columns } },
};

static const struct column log_columns[] = {
	{ COUNTER("lines_dropped_total", log_row, dropped),
	  .help = "Log lines that were lost, because nothing read standard error or writing it "
		  "failed." },
	{ 0 },
};

const struct table log_table = {
	.name = "log",
	.help = "How a server's log has fared.",
	.prefix = "rdma_exporter_log_",
	.row_size = sizeof(struct log_row),
	.groups = { { log_columns } },
};

static const struct label build_labels[] = {
	{ LABEL("version", LABEL_TEXT, process_row, version), .privacy = PUBLIC,
	  .help = "The exporter's version." },
	{ LABEL("revision", LABEL_TEXT, process_row, revision), .privacy = PUBLIC,
	  .help = "The commit that it was built from." },
	{ 0 },
};

static const struct label process_details[] = {
	{ LABEL("window", LABEL_NUMBER, process_row, window),
	  .help = "The --window between its two looks, in milliseconds." },
	{ 0 },
};

static const struct column process_columns[] = {
	{ GAUGE("rdma_exporter_build_info", process_row, info), .labels = build_labels,
	  .help = "The exporter's version; always 1." },
	{ COUNTER("process_cpu_seconds_total", process_row, cpu), .exponent = -6,
	  .help = "CPU time of all the exporter's processes." },
	{ GAUGE("process_resident_memory_bytes", process_row, resident),
	  .help = "Resident memory, summed over the exporter's processes; shared pages count in "
		  "each." },
	{ GAUGE("process_start_time_seconds", process_row, started), .exponent = -3,
	  .help = "When the exporter started." },
	{ 0 },
};

const struct table process_table = {
	.name = "exporter",
	.help = "One row, about the exporter itself.",
	.prefix = "",
	.row_size = sizeof(struct process_row),
	.details = process_details,
	.groups = { { process_columns } },
};

static const struct label subnet_keys[] = {
	{ DEVICE_LABEL(subnet_row) },
	{ 0 },
};

static const struct label subnet_details[] = {
	{ SUBNET_LABEL(subnet_row) },
	{ 0 },
};

const struct table subnet_table = {
	.name = "subnets",
	.help = "Each device that --subnet puts on a fabric, whether or not it answered.",
	.row_size = sizeof(struct subnet_row),
	.keys = subnet_keys,
	.details = subnet_details,
};

static const struct label node_name_keys[] = {
	{ NODE_GUID_LABEL(node_name_row) },
	{ 0 },
};

static const struct label node_name_details[] = {
	{ LABEL("name", LABEL_TEXT, node_name_row, name), .privacy = PRIVATE_HOST,
	  .help = "Its name, which is shown in place of its description." },
	{ 0 },
};

const struct table node_name_table = {
	.name = "node_names",
	.help = "What --node-name-map calls the nodes that the other tables mention.",
	.row_size = sizeof(struct node_name_row),
	.most_rows = 200000,
	.keys = node_name_keys,
	.details = node_name_details,
};

static const struct label origin_details[] = {
	{ LABEL("time", LABEL_TEXT, origin_row, time), .privacy = PUBLIC,
	  .help = "When it was made, in UTC, as 2026-01-31T12:00:00Z." },
	{ LABEL("version", LABEL_TEXT, origin_row, version), .privacy = PUBLIC,
	  .help = "The version of the exporter that made it." },
	{ LABEL("host", LABEL_TEXT, origin_row, host), .privacy = PRIVATE_HOST,
	  .help = "The name of the host." },
	{ LABEL("kernel", LABEL_TEXT, origin_row, kernel), .privacy = PUBLIC,
	  .help = "The release of its kernel." },
	{ LABEL("anonymized", LABEL_FLAG, origin_row, anonymized),
	  .help = "Whether its names have been replaced." },
	{ 0 },
};

const struct table origin_table = {
	.name = "origin",
	.help = "Where and when the report was made. These fields stand at its top level.",
	.row_size = sizeof(struct origin_row),
	.details = origin_details,
};
