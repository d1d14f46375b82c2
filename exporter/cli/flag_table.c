/* Every flag but those that each collector gets from its descriptor. */
#include "cli/flag.h"
#include "cli/options.h"
#include "log.h"

#define AT(field) offsetof(struct options, field)
#define ONLY(command) .commands = COMMAND_BIT(command)
#define BOTH(one, other) .commands = (COMMAND_BIT(one) | COMMAND_BIT(other))

const struct flag flags[] = {
	{ "web.listen-address", "[HOST]:PORT", add_text, AT(listen_addresses),
	  .help = "Where to listen. Repeatable; put an IPv6 address in brackets. "
		  "Default: " DEFAULT_ADDRESS "." },
	{ "web.telemetry-path", "PATH", set_route, AT(telemetry_path), "/metrics",
	  .help = "Where the metrics are served." },
	{ "web.config.file", "FILE", set_text, AT(web_config_file),
	  .help = "TLS and basic authentication, in the Prometheus exporter-toolkit's format. "
		  "SIGHUP reloads it." },
	{ "web.systemd-socket", NULL, set_switch, AT(systemd_socket),
	  .help = "Listen on the sockets that systemd passes, instead of --web.listen-address." },
	{ "web.max-requests", "N", set_count, AT(max_requests), "40",
	  .help = "Scrapes served at once; more get status 503. 0 means no limit." },
	{ "from", "FILE", set_text, AT(from), .stage = STAGE_OUTPUT,
	  .help = "Take the data from this report, and read nothing of this host; - is standard "
		  "input. The report's --expect.* flags apply, unless they are given anew." },
	{ "path.sysfs", "DIR", set_text, AT(config.sysfs), "/sys",
	  .help = "Where sysfs is mounted." },
	{ "path.procfs", "DIR", set_text, AT(config.procfs), "/proc",
	  .help = "Where the host's procfs is mounted." },
	{ "path.pod-logs", "DIR", set_text, AT(config.pod_logs), "/var/log/pods",
	  .help = "The kubelet's directory of logs, whose listing gives pods' names. No log is "
		  "opened." },
	{ "device.include", "REGEX", add_pattern, AT(config.device_include),
	  .stage = STAGE_COLLECTING,
	  .help = "Read only devices whose name matches this unanchored POSIX extended "
		  "expression, which may have \\d, or be a list such as mlx5_0,mlx5_1. "
		  "Repeatable." },
	{ "device.exclude", "REGEX", add_pattern, AT(config.device_exclude),
	  .stage = STAGE_COLLECTING,
	  .help = "Never read devices whose name matches, nor report a card without a device whose "
		  "PCI address does. Repeatable." },
	{ "device.management", "REGEX", add_pattern, AT(config.device_management),
	  .stage = STAGE_COLLECTING,
	  .help = "Devices that manage NVLink switches. Those of HGX B200 and B300 are known "
		  "without this flag, and root can tell others. Repeatable." },
	{ "subnet", "NAME=DEVICE_REGEX", add_subnet, AT(config.subnets), .stage = STAGE_COLLECTING,
	  .help = "Name the fabric that those devices are on, for the subnet label. Repeatable." },
	{ "collector.disable-defaults", NULL, set_switch, AT(disable_defaults),
	  .help = "Run only the collectors that are named." },
	{ "collector.port.cm-messages", NULL, set_switch, AT(config.cm_messages),
	  .stage = STAGE_COLLECTING,
	  .help = "Export the connection manager's message counters: 44 series a port." },
	{ "collector.port.pods", NULL, set_switch, AT(config.pods), .stage = STAGE_COLLECTING,
	  .help = "Also read devices that are in pods' network namespaces. It needs the host's "
		  "PIDs and CAP_SYS_PTRACE." },
	{ "collector.connection.workloads", NULL, set_switch, AT(config.export_workloads),
	  .stage = STAGE_JUDGING,
	  .help = "Export resources by Slurm job, pod, systemd unit or kernel module. doctor "
		  "always looks." },
	{ "collector.connection.max-objects", "N", set_cap, AT(config.max_objects), "50000",
	  .stage = STAGE_COLLECTING,
	  .help = "The most objects of one type to list on a device. Each queue pair can cost a "
		  "firmware command." },
	{ "collector.connection.max-owners", "N", set_cap, AT(config.max_owners), "100",
	  .stage = STAGE_COLLECTING,
	  .help = "The most owners to name on a device; the smallest of the rest count as "
		  "unknown." },
	{ "collector.task.threshold", "DURATION", set_duration, AT(config.task_threshold),
	  .stage = STAGE_COLLECTING,
	  .help = "How long a thread must sleep in the kernel to be stuck. Default: 120s, or 2s in "
		  "doctor." },
	{ "collector.sm.method", "query|walk", set_choice, AT(config.sm_method),
	  .choices = sm_method_names, .stage = STAGE_COLLECTING,
	  .help = "query asks this port's subnet manager, and can miss a rogue one. walk asks "
		  "every port of the subnet; use it on one or two hosts. Default: query, or walk "
		  "with the fabric collector." },
	{ "collector.fabric.shard", "I/N", set_shard, AT(config.shard), "0/1",
	  .stage = STAGE_COLLECTING,
	  .help = "Read and export only the nodes whose GUID hashes to shard I of N." },
	{ "collector.fabric.series", "all|lean", set_choice, AT(config.fabric_series), "all",
	  .choices = fabric_series_names, .stage = STAGE_JUDGING,
	  .help = "lean exports 6 series for a healthy port, and its error counters once they are "
		  "above 0. Checks, reports and the map lose nothing." },
	{ "mad.topology-interval", "DURATION", set_duration, AT(config.topology_interval), "10m",
	  .help = "Longest time between discoveries of a subnet." },
	{ "mad.discovery", "auto|library|builtin", set_choice, AT(config.discovery), "auto",
	  .choices = discovery_method_names,
	  .help = "How to discover a subnet: with libibnetdisc, or with the built-in walk. auto "
		  "takes the walk where the library fails or cannot apply." },
	{ "mad.m-key-file", "FILE", set_text, AT(config.m_key_file),
	  .help = "A file that holds the subnet's M_Key, such as 0x1234." },
	{ "node-name-map", "FILE", set_text, AT(config.node_name_map),
	  .help = "Names for nodes, in ibnetdiscover's format. SIGHUP reloads it." },
	{ "state.directory", "DIR", set_text, AT(config.state_directory),
	  .help = "Where the server keeps what it has seen of the fabric, so that a restart "
		  "forgets "
		  "no dead switch. Other commands only read it." },
	{ "expect.sm-guid", "[SUBNET=]GUID", expect_guid, AT(config.expected_sm_guids),
	  .stage = STAGE_JUDGING,
	  .help = "The port GUID of a subnet manager that belongs here. Repeatable." },
	{ "expect.active-ports", "[SUBNET=]N", expect_count, AT(config.expected_active_ports),
	  .stage = STAGE_JUDGING,
	  .help = "How many ports should be active. smi, management and representor ports never "
		  "count. Repeatable." },
	{ "expect.rate", "[SUBNET=]GBITS", expect_rate, AT(config.expected_rates),
	  .stage = STAGE_JUDGING,
	  .help = "The least rate of an active port, in Gb/s. Repeatable." },
	{ "expect.topology", "[SUBNET=]FILE", expect_plan, AT(config.plan_flags),
	  .stage = STAGE_JUDGING,
	  .help = "The cabling plan: saved ibnetdiscover output, or a CSV file from the topology "
		  "command or with UFM's NDT columns. It turns on the fabric collector. "
		  "Repeatable; SIGHUP reloads it." },
	{ "compat.node-exporter", NULL, set_switch, AT(config.compat), .stage = STAGE_JUDGING,
	  .help = "Also export node_exporter's node_infiniband_* series." },
	{ "log.level", "debug|info|warn|error", set_choice, AT(log_level), "info",
	  .choices = log_level_names, .help = "The least important messages to log." },
	{ "log.format", "logfmt|json", set_choice, AT(log_format), "logfmt",
	  .choices = log_format_names, .help = "How to write the log." },
	{ "format", "prometheus|json", set_choice, AT(json), "prometheus",
	  .choices = (const char *const[]){ "prometheus", "json", NULL }, ONLY(COMMAND_DUMP),
	  .help = "What to print." },
	{ "output", "FILE", set_text, AT(output),
	  .commands = COMMAND_BIT(COMMAND_DUMP) | COMMAND_BIT(COMMAND_REPORT) |
		      COMMAND_BIT(COMMAND_TOPOLOGY),
	  .stage = STAGE_OUTPUT, .help = "Replace this file atomically, instead of printing." },
	{ "format", "text|json", set_choice, AT(json), "text",
	  .choices = (const char *const[]){ "text", "json", NULL }, ONLY(COMMAND_DOCTOR),
	  .help = "What to print." },
	{ "peer", "HOST", add_text, AT(config.peers), BOTH(COMMAND_DOCTOR, COMMAND_REPORT),
	  .stage = STAGE_COLLECTING, .privacy = PRIVATE_HOST,
	  .help = "Check that the route to this host leaves by an RDMA port. It is sent nothing. "
		  "Repeatable." },
	{ "hosts", "HOSTLIST", set_text, AT(config.hosts), ONLY(COMMAND_DOCTOR),
	  .help = "Show only what bears on these hosts in the fabric: their cables, and the "
		  "uplinks "
		  "between them. It takes Slurm's syntax, such as c[01-04],login1, and turns on "
		  "the "
		  "fabric collector." },
	{ "fail-on", "warning|critical", set_choice, AT(fail_on_critical), "warning",
	  .choices = (const char *const[]){ "warning", "critical", NULL }, ONLY(COMMAND_DOCTOR),
	  .help = "The exit status is 0 if healthy, 1 for a warning, 2 if critical and 3 if "
		  "nothing could be checked. With critical, a warning gives 0." },
	{ "exit-codes", "nagios|node-problem-detector", set_choice, AT(exit_codes), "nagios",
	  .choices = (const char *const[]){ "nagios", "node-problem-detector", NULL },
	  ONLY(COMMAND_DOCTOR),
	  .help = "With node-problem-detector the status is 0 if healthy, 1 at --fail-on or worse, "
		  "and 2 if it could not be checked." },
	{ "window", "DURATION", set_pause, AT(config.window), "1s",
	  BOTH(COMMAND_DOCTOR, COMMAND_REPORT), .stage = STAGE_COLLECTING,
	  .help = "The time between the two looks that tell whether errors are rising. 0s looks "
		  "once." },
	{ "verbose", NULL, set_switch, AT(verbose), ONLY(COMMAND_DOCTOR),
	  .help = "Also print the skipped checks, the evidence and advice of info findings, and "
		  "every table and port." },
	{ "anonymize", NULL, set_switch, AT(anonymize), ONLY(COMMAND_REPORT), .stage = STAGE_OUTPUT,
	  .help = "Replace host names, node descriptions, GUIDs, addresses, commands, jobs and "
		  "paths with stand-ins. The verdict stays the same." },
	{ "version", NULL, set_switch, AT(version), .help = "Print the version." },
	{ "help", NULL, set_switch, AT(help), .help = "Print this help." },
};

const size_t n_flags = ARRAY_SIZE(flags);
