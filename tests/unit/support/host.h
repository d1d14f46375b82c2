/* A host made of rows, for testing what the checks conclude from them. */
#ifndef SUPPORT_HOST_H
#define SUPPORT_HOST_H

#include "checks/check.h"
#include "rows/port.h"
#include "snapshot/own_tables.h"
#include "snapshot/rise_rows.h"
#include "test.h"

#define GIGABITS(n) ((n)*UINT64_C(125000000))

/* It starts as doctor's, with no flags. */
extern struct config host_config;

/* Adds a row, which the test may go on to change. */
void *host_add(const struct table *table, const void *row);
#define ADD(table, type, ...) ((struct type *)host_add(&(table), &(struct type){ __VA_ARGS__ }))

/* Each adds an adapter with one healthy, idle port. A RoCE port has an interface and an address. */
struct port_row *add_port(const char *device);
struct port_row *add_roce_port(const char *device, const char *netdev);

/* Adds mlx5_0, mlx5_1 and so on, with eth0, eth1 and so on for RoCE. Returns the last. */
struct port_row *add_rails(int count);
struct port_row *add_roce_rails(int count);

/* Adds a virtual function of a port that is listed. */
struct port_row *add_function(const char *device, const struct port_row *parent);

struct device_row *host_device(const char *device);
struct netdev_row *host_interface(const char *device);

void take_down(struct port_row *port);
void add_rise(const struct port_row *port, const char *counter, uint64_t amount, int seconds);

/* The same for a counter of a row in any other table than the ports'. */
void add_other_rise(const struct table *table, const void *row, const char *counter,
		    uint64_t amount, int seconds);

void expect_flag(struct buffer *expectations, const char *subnet, uint64_t value);

/* A snapshot of the rows so far, in which every collector has done well unless a row says not. */
struct snapshot *host_snapshot(void);

/* The finding's words must hold this text, or must not. */
void says(const char *text);
void never_says(const char *text);

/* Another check must be above info. A test fails if any is that it has not named. */
void also_finds(const char *check);

#define NO_FINDING (-1)

void judge_host(const char *check, int severity);
void note_test_of(const char *check, int severity);
bool has_test_of(const char *check, bool fires);

#define CHECK_TEST(check, name, severity)                                                          \
	static void build_##check##_##name(void);                                                  \
	__attribute__((constructor)) static void note_##check##_##name(void)                       \
	{                                                                                          \
		note_test_of(#check, severity);                                                    \
	}                                                                                          \
	TEST(check##_##name)                                                                       \
	{                                                                                          \
		build_##check##_##name();                                                          \
		judge_host(#check, severity);                                                      \
	}                                                                                          \
	static void build_##check##_##name(void)

/* The body builds a host, on which the check must make exactly one finding of this severity. */
#define FIRES(check, severity, name) CHECK_TEST(check, name, SEVERITY_##severity)

/* The body builds a near miss, on which the check must make no finding. */
#define QUIET(check, name) CHECK_TEST(check, name, NO_FINDING)

#endif
