/* The functions of the check table. docs/troubleshooting.md says when each holds. */
#ifndef CHECKS_CHECKS_H
#define CHECKS_CHECKS_H

#include "checks/check.h"

#define NO_EXPECTATION "no --expect.* flag says what this site calls healthy"

static inline bool expectation_applies(const struct expectation *expectation, const char *subnet)
{
	return !expectation->subnet[0] || text_equal(expectation->subnet, subnet);
}

/* check_ports.c */
void check_netdev_down(struct inspection *inspection);
void check_port_down(struct inspection *inspection);
void check_too_few_ports(struct inspection *inspection);
void check_link_degraded(struct inspection *inspection);
void check_ethernet_link_layer(struct inspection *inspection);

/* check_devices.c */
void check_device_hung(struct inspection *inspection);
void check_module_missing(struct inspection *inspection);
void check_pcie_degraded(struct inspection *inspection);
void check_counters_hidden(struct inspection *inspection);

/* check_counters.c */
void check_counter_at_ceiling(struct inspection *inspection);
void check_remote_invalid_request(struct inspection *inspection);
void check_local_length_error(struct inspection *inspection);

/* check_addresses.c */
void check_peer_not_on_rdma(struct inspection *inspection);
void check_no_ip_address(struct inspection *inspection);

/* check_managers.c */
void check_multiple_masters(struct inspection *inspection);
void check_unexpected_sm(struct inspection *inspection);
void check_no_subnet_manager(struct inspection *inspection);
void check_orphaned_ports(struct inspection *inspection);
void check_local_sm(struct inspection *inspection);

/* check_workloads.c */
void check_stuck_task(struct inspection *inspection);
void check_qp_error(struct inspection *inspection);
void check_resource_near_limit(struct inspection *inspection);

#endif
