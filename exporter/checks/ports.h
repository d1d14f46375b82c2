/* What checks and reports need to know, and say, about a port. */
#ifndef CHECKS_PORTS_H
#define CHECKS_PORTS_H

#include "checks/check.h"
#include "rows/netdev.h"
#include "rows/port.h"

#define NO_NVLINK "CUDA says \"system not yet initialized\""
#define NO_PORTS "no active ports, or a silent fall back to TCP"

/* The functions of one card share this much of their PCI address: all before the dot. */
static inline size_t card_address_length(const char *pci_address)
{
	return strcspn(pci_address, ".");
}

bool port_row_is_infiniband(const struct port_row *port);
bool port_row_is_ethernet(const struct port_row *port);

/* Whether it can carry jobs and is active, or cannot be shown not to be. */
bool port_may_be_usable(const struct port_row *port);

/* Whether there are management ports among these, and none of them is active. */
bool management_is_dead(struct view ports);

/* Whether its device is in another network namespace. A check need not name that table. */
bool port_is_in_pod(const struct inspection *inspection, const struct port_row *port);

/* Whether it is a virtual function there, which says nothing of the ports that this host has. */
bool port_is_lent_function(const struct inspection *inspection, const struct port_row *port);

enum severity warning_unless_auxiliary(const struct port_row *port);

/* The row of the port's own interface, or NULL. */
const struct netdev_row *own_interface(const struct inspection *inspection,
				       const struct port_row *port);

/* Its function, or "switchdev uplink". */
const char *role_name(const struct port_row *port);

/* Words for the numbers; "unknown" for an absent reading. */
const char *port_state_name(struct reading state);
const char *physical_state_name(struct reading state);
const char *sm_state_name(struct reading state);

static inline double gigabits(struct reading bytes_per_second)
{
	return (double)bytes_per_second.value * 8 / 1e9;
}

#endif
