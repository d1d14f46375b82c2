/* Every check: what it needs, and what applications will be saying while it holds. */
#include "checks/checks.h"

#define ADDRESS_ERROR "RDMA_CM_EVENT_ADDR_ERROR, error -19"
#define NO_PORTS "no active ports, or a silent fall back to TCP"
#define NO_PATHS "RDMA_CM_EVENT_ROUTE_ERROR, or connections that fail or time out"

/* Among findings of one severity, those of an earlier check come first: causes before effects. */
const struct check checks[] = {
	{ "device_hung",
	  check_device_hung,
	  { "port" },
	  .symptom = "commands such as ibstat hang; \"timeout. Will cause a leak of a command "
		     "resource\" in dmesg" },
	{ "module_missing",
	  check_module_missing,
	  { "port" },
	  .symptom = "\"No IB devices found\", or \"rdma_create_event_channel: No such device\"" },
	{ "netdev_down",
	  check_netdev_down,
	  { "port", "netdev" },
	  .symptom = NO_PORTS "; ibnetdiscover says \"can't open UMAD port\"" },
	{ "port_down", check_port_down, { "port" }, .symptom = NO_PORTS },
	{ "too_few_ports", check_too_few_ports, { "port" }, .symptom = NO_PORTS },
	{ "multiple_masters",
	  check_multiple_masters,
	  { "sm" },
	  .symptom = NO_PATHS
	  ", on and off; \"rdma_create_ep: No space left on device\" has been seen" },
	{ "unexpected_sm",
	  check_unexpected_sm,
	  { "sm" },
	  .symptom = NO_PATHS ", if it takes over" },
	{ "no_subnet_manager", check_no_subnet_manager, { "port", "sm" }, .symptom = NO_PATHS },
	{ "orphaned_ports", check_orphaned_ports, { "sm" }, .symptom = NO_PATHS },
	{ "peer_not_on_rdma",
	  check_peer_not_on_rdma,
	  { "peer", "netdev" },
	  .symptom = ADDRESS_ERROR,
	  .doctor_only = true },
	{ "no_ip_address", check_no_ip_address, { "port", "netdev" }, .symptom = ADDRESS_ERROR },
	{ "stuck_task",
	  check_stuck_task,
	  { "task" },
	  .symptom = "a process that kill -9 does not end; \"blocked for more than 120 seconds\" "
		     "in dmesg" },
	{ "qp_error",
	  check_qp_error,
	  { "connection" },
	  .symptom = "a completion error such as \"remote invalid request\" or \"retry exceeded\", "
		     "then \"Work Request Flushed Error\"" },
	{ "resource_near_limit",
	  check_resource_near_limit,
	  { "resource", "connection" },
	  .symptom = "at the limit, \"Resource temporarily unavailable\" under a cgroup, or "
		     "\"Cannot allocate memory\" or \"Invalid argument\" from the device" },
	{ "link_degraded",
	  check_link_degraded,
	  { "port" },
	  .symptom = "no error, only less bandwidth" },
	{ "pcie_degraded",
	  check_pcie_degraded,
	  { "port" },
	  .symptom = "no error, only less bandwidth" },
	{ "counter_at_ceiling", check_counter_at_ceiling, { "port" } },
	{ "counters_hidden", check_counters_hidden, { "port" } },
	{ "remote_invalid_request",
	  check_remote_invalid_request,
	  { "port" },
	  .symptom = "\"remote invalid request error\" (completion status 9)" },
	{ "local_length_error",
	  check_local_length_error,
	  { "port" },
	  .symptom = "\"local length error\" (completion status 1)" },
	{ "local_sm", check_local_sm, { "port" } },
	{ "ethernet_link_layer",
	  check_ethernet_link_layer,
	  { "port" },
	  .symptom = "ibping, ibnetdiscover and sminfo say \"can't open UMAD port\"",
	  .doctor_only = true },
};

const size_t n_checks = ARRAY_SIZE(checks);
