/* The parts of the address collector. */
#ifndef ADDRESS_ADDRESS_H
#define ADDRESS_ADDRESS_H

#include "access/netlink/rtnetlink.h"
#include "access/sysfs/inventory.h"
#include "rows/address.h"

/* What this network namespace has, as of the collector's listing. */
struct namespace
{
	struct buffer addresses; /* struct interface_address */
	struct buffer rules;	 /* struct ip_rule */
	int rules_error;
};

/* One port that is being read. */
struct port_job {
	struct context *context;
	const struct namespace *namespace;
	const struct adapter *adapter;
	const struct adapter_port *port;
	const char *netdev; /* the port's own interface, or "" */
	struct output *output;
	struct buffer gids; /* struct ip_address: the routable ones, once they have been read */
};

void gids_collect(struct port_job *job);

/* Call it after gids_collect(). */
void arp_collect(struct port_job *job);

bool job_has_gid(const struct port_job *job, const struct ip_address *address);

#endif
