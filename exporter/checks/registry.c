#include "checks/check.h"

/* One line for each check, causes before effects. */
#define EACH_CHECK(X)                                                                              \
	X(device_hung)                                                                             \
	X(adapter_unhealthy)                                                                       \
	X(adapter_missing)                                                                         \
	X(module_missing)                                                                          \
	X(provider_missing)                                                                        \
	X(netdev_down)                                                                             \
	X(port_down)                                                                               \
	X(too_few_ports)                                                                           \
	X(switch_down)                                                                             \
	X(multiple_masters)                                                                        \
	X(unexpected_sm)                                                                           \
	X(no_subnet_manager)                                                                       \
	X(orphaned_ports)                                                                          \
	X(no_usable_port)                                                                          \
	X(port_not_active)                                                                         \
	X(rail_down)                                                                               \
	X(bond_degraded)                                                                           \
	X(peer_not_on_rdma)                                                                        \
	X(no_ip_address)                                                                           \
	X(zero_guid)                                                                               \
	X(stuck_task)                                                                              \
	X(miscabled)                                                                               \
	X(cable_down)                                                                              \
	X(overheating)                                                                             \
	X(fan_failed)                                                                              \
	X(link_flapping)                                                                           \
	X(link_errors)                                                                             \
	X(cable_flapping)                                                                          \
	X(cable_errors)                                                                            \
	X(module_alarm)                                                                            \
	X(pause_storm)                                                                             \
	X(no_standby_sm)                                                                           \
	X(pfc_differs)                                                                             \
	X(mtu_differs)                                                                             \
	X(gid_differs)                                                                             \
	X(arp_flux)                                                                                \
	X(transport_errors)                                                                        \
	X(qp_error)                                                                                \
	X(memlock_low)                                                                             \
	X(resource_near_limit)                                                                     \
	X(link_degraded)                                                                           \
	X(rail_slow)                                                                               \
	X(pcie_degraded)                                                                           \
	X(uneven_uplinks)                                                                          \
	X(plan_unmatched)                                                                          \
	X(counter_at_ceiling)                                                                      \
	X(counters_hidden)                                                                         \
	X(remote_invalid_request)                                                                  \
	X(local_length_error)                                                                      \
	X(peer_memory_missing)                                                                     \
	X(local_sm)                                                                                \
	X(ethernet_link_layer)

#define DECLARE(name) extern const struct check name##_check;
#define ADDRESS(name) &name##_check,

EACH_CHECK(DECLARE)

const struct check *const checks[] = { EACH_CHECK(ADDRESS) };
const size_t n_checks = ARRAY_SIZE(checks);
