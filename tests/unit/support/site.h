/*
 * A fabric that a test can break and mend, with a clock of its own. Its sweeps go to a server's
 * memory. Nodes are called leaf1, spine1 and "host1 mlx5_0"; host1 runs the exporter.
 */
#ifndef SUPPORT_SITE_H
#define SUPPORT_SITE_H

#include "memory/memory.h"
#include "snapshot/memory_tables.h"
#include "snapshot/plan_table.h"
#include "support/host.h"

#define SITE_HOSTS_ON_LEAF 4

/*
 * Builds 4 leaves, each with 4 hosts on ports 1 to 4 and two cables to each of 2 spines on ports 5
 * to 8, and sweeps once. leafN's ports 5 and 6 lead to ports 2N-1 and 2N of spine1.
 */
void site_build(void);

/* Returns the node's row, which the test may change. GUIDs rise in the order of adding. */
struct graph_node_row *site_add(const char *name, enum node_role role);
struct graph_node_row *site_node(const char *name);

/* The row holds the link's rate, which the test may change. */
struct graph_port_row *site_plug(const char *a, int port_a, const char *b, int port_b);
void site_unplug(const char *name, int port);
void site_set_rate(const char *name, int port, uint64_t gigabits);

/* Gives every link this rate, as what it should run at too. They start as NDR, at 400. */
void site_set_generation(uint64_t gigabits);

/* A node that is off has no links. One that is hung has links, and does not answer. */
enum site_health {
	SITE_WELL,
	SITE_OFF,
	SITE_HUNG
};
void site_set(const char *name, enum site_health health);

void site_count(const char *name, int port, enum cable_counter counter, uint64_t total);

/* Each first lets 30 s go by. The second gives the memory no sweep, as when our port is down. */
void site_sweep(void);
void site_sweep_nothing(void);
void site_wait(int64_t duration);

/* A walk in which these managers answer. The second may be NULL. */
void site_census(const char *master, const char *standby, bool is_complete);

/* Ends the memory and starts another, with host_config's state directory if it has one. */
void site_restart(void);

/* Plans a cable. A name that the site lacks stands for a node with this role. */
struct planned_cable_row *site_plan(const char *a, int port_a, const char *b, int port_b,
				    enum node_role role_if_absent);

/* Gives the host all that is remembered, for FIRES and QUIET. */
void site_show(void);

/* One line for each finding above info, or for each event: "check: summary", or its words. */
const char *site_faults(void);
const char *site_events(void);

/* What the server's snapshot would have of the fabric. The caller frees it. */
struct snapshot *site_snapshot(void);

#endif
